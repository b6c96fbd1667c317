"""The one way that kernels are compiled."""

import os
from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

from edge.model import NO_KERNEL_CACHE

P = ParamSpec("P")
R = TypeVar("R")

# Reordered sums and unchecked division let loops vectorise. Infinity keeps its meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, keep the result on disk, and run without the GIL."""
    cache = NO_KERNEL_CACHE not in os.environ
    compiler = numba.njit(cache=cache, nogil=True, error_model="numpy", fastmath=_FAST_MATH)
    return cast(Callable[P, R], compiler(function))
