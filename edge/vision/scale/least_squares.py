"""Gauss and Newton's method, for the two small fits here. SciPy is too large for the default install."""

from collections.abc import Callable

import numpy as np

from edge.model.pictures import Float64s

_STEP, _ROUNDS = 1e-6, 12


def least_squares(misfits_of: Callable[[Float64s], Float64s], numbers: Float64s) -> tuple[Float64s, Float64s]:
    """Return the numbers with the least squared misfits, and their normal matrix.

    `numbers` must start near the answer. This may raise LinAlgError.
    """
    for _ in range(_ROUNDS):
        misfits, steps = misfits_of(numbers), _STEP * np.eye(len(numbers))
        slopes = np.array([misfits_of(numbers + step) - misfits for step in steps]) / _STEP
        normal = slopes @ slopes.T
        change = np.linalg.solve(normal, slopes @ misfits)
        numbers = numbers - change
        if np.abs(change).max() < 10 * _STEP:
            break
    return numbers, normal
