"""The one way that kernels are compiled."""

import os
from collections.abc import Callable
from typing import Any, cast

import numba

from edge.model.constants import NO_KERNEL_CACHE

_OPTIONS: dict[str, Any] = {
    # Reordered sums and unchecked division let loops vectorise. Infinity keeps its meaning.
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    "nogil": True,
    "no_cfunc_wrapper": True,  # nothing calls a kernel from C, and the wrapper takes time to compile
}


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, keep the result on disk, and run without the GIL.

    Callers make most arrays, since each kind that a kernel makes costs time and memory to compile.
    """
    cache = NO_KERNEL_CACHE not in os.environ
    return cast(Callable[P, R], numba.njit(cache=cache, **_OPTIONS)(function))
