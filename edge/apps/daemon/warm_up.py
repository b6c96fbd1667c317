"""Getting the kernels that some settings need ready, so that no frame waits for them.

The compiler takes about 80 MiB and never gives it back. So it runs in short-lived processes, a part of the
pipeline in each, and the daemon only loads what they leave in the cache.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time

import numpy as np
from msgspec.structs import replace

from edge.capture.greenhouse import Greenhouse
from edge.config.analysis import Analysis
from edge.store import kernel_cache
from edge.vision.runs import painted
from edge.vision.survey import survey

_WATCH_S = 0.2

_lock = threading.Lock()  # one compiler at a time
_warm: set[str] = set()


def warm_up(settings: Analysis) -> None:
    """Cameras whose settings need the same kernels are warmed once."""
    fill_cache(settings)
    with _lock:
        if _kernels_of(settings) not in _warm:
            _measure_a_sample(settings)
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
        clustering = Analysis(method=settings.method, channel="exg")
        if settings.channel == "large":  # it has the default's kernels, which need no PyTorch to compile
            settings = replace(settings, channel="auto")
        for part in clustering, replace(settings, grid=None, pot=()), settings:
            command = [sys.executable, "-P", "-m", __name__]
            subprocess.run(
                command, input=pickle.dumps((os.getpid(), part)), check=False, start_new_session=True
            )
        with contextlib.suppress(OSError):
            marker.touch()


def _measure_a_sample(settings: Analysis) -> None:
    if settings.has_scale:  # a marker would not be found, and so not be used
        settings = replace(settings, mm_per_px=1.0, scale=None, scale_size=None, lens=None)
    survey(Greenhouse(128, 96, rows=1, columns=1).render(20.5).bgr, settings)
    # Pots paint in another type. Were that compiled after the seal, the kernel would be lost at every start.
    painted(np.zeros((0, 3), np.int32), np.zeros(0, np.uint16), (1, 1))
    kernel_cache.seal()


def _exit_with_parent(daemon_pid: int) -> None:
    while os.getppid() == daemon_pid:
        time.sleep(_WATCH_S)
    os._exit(1)


if __name__ == "__main__":
    pid, wanted = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_parent, args=[pid], daemon=True).start()
    _measure_a_sample(wanted)
