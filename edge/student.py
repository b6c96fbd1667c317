"""Student's t, for 95% intervals. SciPy has it too, but is too large for the smallest Pi."""

import math
import statistics

import numpy as np

_LEVEL = 0.95
_NORMAL_QUANTILE = statistics.NormalDist().inv_cdf((1 + _LEVEL) / 2)
# These give nine digits even at one degree of freedom, which is the hardest case.
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)
_NEWTON_STEPS = 6


def t_quantile(freedom: float) -> float:
    """The value that Student's t stays within 95% of the time. `freedom` is 1 or more, and need not be whole.

    With t = sqrt(freedom) tan(angle), the density is a power of cos(angle), which is easy to integrate.
    """
    height = 2 * math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(math.pi)
    angle = math.atan(_NORMAL_QUANTILE / math.sqrt(freedom))
    for _ in range(_NEWTON_STEPS):
        within = height * angle / 2 * float(_WEIGHTS @ np.cos(angle / 2 * (_NODES + 1)) ** (freedom - 1))
        angle += (_LEVEL - within) / (height * math.cos(angle) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(angle)
