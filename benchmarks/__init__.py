"""Measurements for the docs. Run each from the project's folder, as `python -m benchmarks.NAME`."""

import os

from edge.store import kernel_cache

# Every contender gets one thread.
os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1"))
kernel_cache.prepare()
