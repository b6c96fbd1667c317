"""What every method needs from a histogram: its range, and ways to place centres in it."""

import numpy as np

from edge.model.pictures import Float64s
from edge.vision.jit import kernel

LEVELS = 256


@kernel
def used_range(histogram: Float64s) -> tuple[int, int]:
    """The papers' [a, b]: the lowest and highest level that any pixel has."""
    low, high = 0, LEVELS - 1
    while low < high and histogram[low] == 0:
        low += 1
    while high > low and histogram[high] == 0:
        high -= 1
    return low, high


@kernel
def roulette(weights: Float64s) -> int:
    """Draw a level with a chance in proportion to its weight."""
    total = 0.0
    for level in range(LEVELS):
        total += weights[level]
    left = total * np.random.random()
    for level in range(LEVELS - 1):
        left -= weights[level]
        if left < 0:
            return level
    return LEVELS - 1


@kernel
def relocate(histogram: Float64s, centres: Float64s, moved: int) -> Float64s:
    """Return a new start for the polish: these centres, with one moved to a level that is far from all.

    Levels are drawn by pixels times squared distance to the nearest centre, as in k-means++.
    """
    weights = np.empty(LEVELS)
    for level in range(LEVELS):
        weights[level] = np.inf
    for centre in centres:
        for level in range(LEVELS):
            weights[level] = min(weights[level], histogram[level] * (level - centre) ** 2)
    start = centres.copy()
    start[moved] = roulette(weights)
    sort_centres(start)
    return start


@kernel
def sort_centres(centres: Float64s) -> None:
    """Sort in place. numba's own sort takes seconds to compile, and there are six values at most."""
    for end in range(1, len(centres)):
        for k in range(end, 0, -1):
            if centres[k] < centres[k - 1]:
                centres[k], centres[k - 1] = centres[k - 1], centres[k]
