"""The areas of many plants' convex hulls. Only the ends of each row matter, so nothing needs sorting."""

import numpy as np
from numpy.typing import NDArray

from edge.vision.cluster.levels import Floats
from edge.vision.jit import kernel
from edge.vision.pots.tray import Indices
from edge.vision.runs import Runs

_NO_PIXEL = -(2**31)


def hull_areas(runs: Runs, plants: Indices, boxes: NDArray[np.int64]) -> Floats:
    """A plant's box is its left, top, right and bottom."""
    tops, heights = boxes[:, 1], boxes[:, 3] - boxes[:, 1]
    starts = np.append(0, heights.cumsum())
    # For each row of each plant in turn, how far it reaches to the left, as -x, and to the right.
    left, right = np.full((2, starts[-1]), _NO_PIXEL, np.int64)
    _find_reaches(runs, plants, starts[:-1] - tops, left, right)
    areas, corners = np.zeros(len(boxes)), np.empty(heights.max(), np.int64)
    for side in left, right:
        _add_side(side, starts, corners, areas)
    return areas


@kernel
def _find_reaches(
    runs: Runs, plants: Indices, offsets: NDArray[np.int64], left: NDArray[np.int64], right: NDArray[np.int64]
) -> None:
    for run in range(len(runs)):
        row = offsets[plants[run]] + runs[run, 0]
        if left[row] == _NO_PIXEL:
            left[row] = -runs[run, 1]
        right[row] = runs[run, 2] - 1


@kernel
def _add_side(
    side: NDArray[np.int64], starts: NDArray[np.int64], corners: NDArray[np.int64], areas: Floats
) -> None:
    """Add the signed area between x = 0 and one side of each hull."""
    for plant in range(len(areas)):
        reaches = side[starts[plant] : starts[plant + 1]]
        for n in range(1, _find_corners(reaches, corners)):
            upper, lower = corners[n - 1], corners[n]
            areas[plant] += (lower - upper) * (reaches[upper] + reaches[lower]) / 2


@kernel
def _find_corners(reaches: NDArray[np.int64], corners: NDArray[np.int64]) -> int:
    """Andrew's monotone chain: list the rows that a taut string would touch, and return their count."""
    count = 0
    for y in range(len(reaches)):
        if reaches[y] == _NO_PIXEL:
            continue
        while count > 1:
            before, last = corners[count - 2], corners[count - 1]
            to_last, to_here = reaches[last] - reaches[before], reaches[y] - reaches[before]
            if to_last * (y - before) > to_here * (last - before):
                break
            count -= 1
        corners[count] = y
        count += 1
    return count
