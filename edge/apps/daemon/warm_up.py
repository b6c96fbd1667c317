"""Getting the kernels that some settings need ready, so that no frame waits for them.

The compiler takes about 80 MiB and never gives it back. So it runs in short-lived processes, a part of the
pipeline in each, and the daemon only loads what they leave in the cache. As many run at once as there are
cores and memory for.
"""

import contextlib
import itertools
import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from msgspec.structs import replace

from edge.apps.cores import Cores
from edge.config.analysis import Analysis
from edge.config.layout import Grid
from edge.model.pictures import Picture
from edge.store import kernel_cache
from edge.vision.channel import channel_of
from edge.vision.cluster import find_centres
from edge.vision.cluster.levels import LEVELS
from edge.vision.survey import survey

_WATCH_S = 0.2
_SOIL, _LEAF = (50, 70, 90), (50, 160, 70)

_lock = threading.Lock()  # one compiler at a time
_warm: set[str] = set()


def warm_up(settings: Analysis) -> None:
    """Cameras whose settings need the same kernels are warmed once."""
    fill_cache(settings)
    with _lock:
        if _kernels_of(settings) not in _warm:
            for part in PARTS.values():
                part(settings)
            kernel_cache.seal()
            _warm.add(_kernels_of(settings))


def fill_cache(settings: Analysis) -> None:
    with _lock:
        _compile(settings)


def _kernels_of(settings: Analysis) -> str:
    choices = settings.colour_table, settings.network, settings.pots(), settings.has_scale
    return "-".join([settings.method, settings.channel, *(str(bool(choice)) for choice in choices)])


def _compile(settings: Analysis) -> None:
    marker = kernel_cache.warm_marker(_kernels_of(settings))
    if marker and not marker.exists():
        if settings.channel == "large":  # it has the default's kernels, which need no PyTorch to compile
            settings = replace(settings, channel="auto")
        with ThreadPoolExecutor(Cores().count) as waiters:
            list(waiters.map(_compile_in_a_process, PARTS, itertools.repeat(settings)))
        with contextlib.suppress(OSError):
            marker.touch()


def _compile_in_a_process(part: str, settings: Analysis) -> None:
    command = [sys.executable, "-P", "-m", __name__]
    subprocess.run(
        command, input=pickle.dumps((os.getpid(), part, settings)), check=False, start_new_session=True
    )


def _sample() -> Picture:
    bgr = np.full((48, 64, 3), _SOIL, np.uint8)
    bgr[12:36, 16:48] = _LEAF
    return bgr


def _make_a_channel(settings: Analysis) -> None:
    channel_of(_sample(), settings)
    if settings.pots() and not settings.weights():  # traits may need the network's kernels even so
        channel_of(_sample(), Analysis())


def _cluster(settings: Analysis) -> None:
    find_centres(np.ones(LEVELS), settings)


def _measure_a_mask(settings: Analysis) -> None:
    """Two colours need no clustering. The traits that run a network would share the channel's kernels."""
    plain = Analysis(
        channel="exg",
        grid=Grid(rows=1, columns=2) if settings.pots() else None,
        mm_per_px=1.0 if settings.has_scale else None,
        leaf_health=False,
        leaf_count=False,
    )
    survey(_sample(), plain).labels()


PARTS = {"mask": _measure_a_mask, "channel": _make_a_channel, "clusters": _cluster}
"""They may be compiled side by side, so no two may share a kernel: numba's cache has no lock."""


def _exit_with_parent(daemon_pid: int) -> None:
    while os.getppid() == daemon_pid:
        time.sleep(_WATCH_S)
    os._exit(1)


if __name__ == "__main__":
    pid, name, wanted = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_parent, args=[pid], daemon=True).start()
    PARTS[name](wanted)
    kernel_cache.seal()
