"""Measuring many frames at once, on this machine's cores or a Dask cluster, with results in order."""

import contextlib
import dataclasses
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from edge.apps.analyse import analyse, is_out_of_memory
from edge.apps.report.previews import previews_of
from edge.capture.pictures import load_picture
from edge.config.analysis import Analysis
from edge.model.constants import LABELS, MASKS, OVERLAYS
from edge.model.errors import LeafedgeError, missing_extra
from edge.model.frames import Missing, Origin
from edge.model.ids import digest
from edge.model.pictures import Picture
from edge.model.rows import Outcome
from edge.png import encode_labels
from edge.vision.drawing import jpeg, overlay

_WORKERS_WAIT_S = 60
_NO_MEMORY = Missing("unreadable", "there is too little memory for this frame; try --jobs 1 with --overwrite")


@dataclasses.dataclass(frozen=True)
class Job:
    entry: int
    source: Path | Picture | Missing
    origin: Origin
    settings: Analysis
    extras: tuple[str, ...] = ()
    """Which pictures to draw besides the mask, by their folders."""


class JobResult(NamedTuple):
    entry: int
    outcome: Outcome
    pictures: dict[str, bytes]
    """The mask, overlay and labels, each by the name of its folder."""
    previews: dict[str, bytes]
    """The report's small copies, each by its file name."""


def measure_job(job: Job) -> JobResult:
    try:
        return _measure(job)
    except Exception as error:
        if not is_out_of_memory(error):
            raise
    return _measure(dataclasses.replace(job, source=_NO_MEMORY))


def _measure(job: Job) -> JobResult:
    pixels, origin = _frame_of(job)
    outcome, found = analyse(pixels, origin, job.settings)
    pictures = {MASKS: outcome.mask_png} if outcome.mask_png else {}
    if isinstance(pixels, Missing):
        return JobResult(job.entry, outcome, pictures, {})
    if (leaf := found.leaf()) is not None:
        if OVERLAYS in job.extras:
            pictures[OVERLAYS] = jpeg(overlay(pixels, leaf, job.settings.pots(), card=found.card))
        if LABELS in job.extras:
            pictures[LABELS] = encode_labels(leaf)
    return JobResult(
        job.entry, outcome, pictures, previews_of(outcome.reading.id, pixels, leaf, job.settings.pots())
    )


def _frame_of(job: Job) -> tuple[Picture | Missing, Origin]:
    if not isinstance(job.source, Path):
        sample = b"" if isinstance(job.source, Missing) else job.source[::16].tobytes()
        return job.source, _identified(job.origin, sample)
    file = load_picture(job.source)
    if file.origin:
        return file.pixels, _as_archived(file.origin, job.origin)
    return file.pixels, _identified(job.origin, file.data)


def _identified(origin: Origin, content: bytes) -> Origin:
    """Make the frame's id from its name and content, so that replaying it again gives the same id."""
    return replace(origin, frame_id=digest(origin.frame_id, str(zlib.crc32(content))))


def _as_archived(live: Origin, planned: Origin) -> Origin:
    return replace(
        live,
        time_source="archive",
        scale_size=live.scale_size or planned.scale_size,
        capture=replace(live.capture, file=planned.capture.file),
    )


@contextlib.contextmanager
def explaining_lack_of_memory() -> Iterator[None]:
    """Turn a lack of memory into an error with advice.

    This is for work that belongs to no single frame, such as decoding a video or writing the report.
    """
    try:
        yield
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        raise LeafedgeError("there is too little memory; run again with --jobs 1 to go on") from None


def measure_all(jobs: Iterable[Job], threads: int, dask_address: str | None) -> Iterator[JobResult]:
    """Only a few frames are under way at once, so memory does not grow with their number."""
    with _dask(dask_address) if dask_address else _threads(threads) as (executor, workers):
        # Dask's executor has a `map` of its own, which takes all the jobs at once.
        yield from Executor.map(executor, measure_job, jobs, buffersize=2 * workers)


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
        raise missing_extra("--dask", "dask") from None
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
