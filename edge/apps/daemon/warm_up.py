"""Getting the kernels that some settings need ready, so that no frame waits for them.

The compiler takes about 80 MiB and never gives it back. So it runs in short-lived processes, a part of the
pipeline in each, and the daemon only loads what they leave in the cache.
"""

import os
import pickle
import subprocess
import sys
import threading
import time

from msgspec.structs import replace

from edge.capture.greenhouse import Greenhouse
from edge.config.analysis import Analysis
from edge.store import kernel_cache
from edge.vision.survey import survey

_WATCH_S = 0.2


def warm_up(settings: Analysis) -> None:
    fill_cache(settings)
    _exercise(settings)


def fill_cache(settings: Analysis) -> None:
    kinds = (
        settings.method,
        settings.channel,
        bool(settings.colour_table),
        bool(settings.pots()),
        settings.has_scale,
    )
    marker = kernel_cache.warm_marker("-".join(map(str, kinds)))
    if marker and not marker.exists():
        clustering = Analysis(method=settings.method, channel="exg")
        if settings.channel == "large":  # it has the default's kernels, which need no PyTorch to compile
            settings = replace(settings, channel="auto")
        for part in clustering, replace(settings, grid=None, pot=()), settings:
            command = [sys.executable, "-P", "-m", __name__]
            subprocess.run(
                command, input=pickle.dumps((os.getpid(), part)), check=False, start_new_session=True
            )
        marker.touch()


def _exercise(settings: Analysis) -> None:
    if settings.has_scale:  # a marker would not be found, and so not be used
        settings = replace(settings, mm_per_px=1.0, scale=None, scale_size=None, lens=None)
    survey(Greenhouse(128, 96, rows=1, columns=1).render(20.5).bgr, settings)
    kernel_cache.seal()


def _end_with(daemon_pid: int) -> None:
    while os.getppid() == daemon_pid:
        time.sleep(_WATCH_S)
    os._exit(1)


if __name__ == "__main__":
    pid, wanted = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with, args=[pid], daemon=True).start()
    _exercise(wanted)
