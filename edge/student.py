"""Student's t, for 95% intervals. SciPy has it too, but is too large for the smallest Pi."""

import functools
import math
import statistics

import numpy as np
from numpy.typing import NDArray

_LEVEL = 0.95
_NORMAL_QUANTILE = statistics.NormalDist().inv_cdf((1 + _LEVEL) / 2)
# These give nine digits even at one degree of freedom, which is the hardest case.
_NODES, _NEWTON_STEPS = 24, 6


def t_quantile(freedom: float) -> float:
    """The value that Student's t stays within 95% of the time. `freedom` is 1 or more, and need not be whole.

    With t = sqrt(freedom) tan(angle), the density is a power of cos(angle), which is easy to integrate.
    """
    height = 2 * math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(math.pi)
    angle = math.atan(_NORMAL_QUANTILE / math.sqrt(freedom))
    nodes, weights = _quadrature()
    for _ in range(_NEWTON_STEPS):
        within = height * angle / 2 * float(weights @ np.cos(angle / 2 * (nodes + 1)) ** (freedom - 1))
        angle += (_LEVEL - within) / (height * math.cos(angle) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(angle)


@functools.cache
def _quadrature() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return Gauss and Legendre's nodes and weights.

    They are not made at import, since that loads LAPACK, which a daemon without weighings does not need.
    """
    return np.polynomial.legendre.leggauss(_NODES)
