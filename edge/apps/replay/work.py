"""Measuring many frames at once, on this machine's cores or a Dask cluster, with results in order."""

import contextlib
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from edge.apps.analyse import analyse
from edge.capture.pictures import decode_picture, read_bytes, read_header
from edge.config.analysis import Analysis
from edge.model import LeafedgeError, Missing, Origin, Outcome, Picture, PictureError, digest

_WORKERS_WAIT_S = 60


@dataclass(frozen=True)
class Job:
    entry: int
    source: "Path | Picture | Missing"
    origin: Origin
    settings: Analysis


def measure_job(job: Job) -> tuple[int, Outcome]:
    return job.entry, analyse(*_frame_of(job), job.settings)[0]


def _frame_of(job: Job) -> "tuple[Picture | Missing, Origin]":
    """A frame's id comes from its name and content, so that replaying it again gives the same one."""
    pixels, origin, content = job.source, job.origin, b""
    if isinstance(pixels, Path):
        path = pixels
        try:
            content = read_bytes(path)
            pixels = decode_picture(content)
            if origin.time_source == "archive" and (live := read_header(path).origin):
                live = replace(
                    live, time_source="archive", capture=replace(live.capture, file=origin.capture.file)
                )
                return pixels, replace(live, scale_size=live.scale_size or origin.scale_size)
        except PictureError as error:
            pixels = Missing("unreadable", str(error))
    elif not isinstance(pixels, Missing):
        content = pixels[::16].tobytes()
    frame_id = digest(origin.frame_id, str(zlib.crc32(content)))
    return pixels, replace(origin, frame_id=frame_id)


def measure_all(jobs: Iterable[Job], threads: int, dask_address: str | None) -> Iterator[tuple[int, Outcome]]:
    """Only a few frames are under way at once, so memory does not grow with their number."""
    with _dask(dask_address) if dask_address else _threads(threads) as (executor, workers):
        running: deque[Future[tuple[int, Outcome]]] = deque()
        for job in jobs:
            running.append(executor.submit(measure_job, job))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@contextlib.contextmanager
def _threads(count: int) -> Iterator[tuple[Executor, int]]:
    """Decoding and the kernels release the GIL, and threads share one copy of the compiled code."""
    with ThreadPoolExecutor(count) as executor:
        yield executor, count


@contextlib.contextmanager
def _dask(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError:
        raise LeafedgeError(
            "--dask needs the extra: in leafedge's folder, run pip install '.[dask]'"
        ) from None
    try:
        client = Client(address)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise LeafedgeError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKERS_WAIT_S)
        except TimeoutError:
            raise LeafedgeError(f"the Dask scheduler at {address} has no workers") from None
        threads = sum(client.nthreads().values())  # type: ignore[no-untyped-call]
        yield client.get_executor(pure=False), 2 * threads  # type: ignore[no-untyped-call]
