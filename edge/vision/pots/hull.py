"""The areas of many outlines' convex hulls. Only the ends of each row matter, so nothing needs sorting."""

import numpy as np
from numpy.typing import NDArray

from edge.vision.cluster.levels import Floats
from edge.vision.jit import kernel
from edge.vision.pots.outlines import Outlines

_NO_POINT = -(2**31)


def hull_areas(outlines: Outlines) -> Floats:
    areas = np.zeros(len(outlines.starts) - 1)
    reaches, corners = np.full((2, outlines.points[:, 1].max() + 1), _NO_POINT, np.int64)
    for side in (-1, 1):
        _add_side(*outlines, side, reaches, corners, areas)
    return areas


@kernel
def _add_side(
    points: NDArray[np.int32],
    starts: NDArray[np.int64],
    side: int,
    reaches: NDArray[np.int64],
    corners: NDArray[np.int64],
    areas: Floats,
) -> None:
    """Add the signed area between x = 0 and each hull's left side (-1) or right side (1)."""
    for outline in range(len(areas)):
        rows = 0
        for n in range(starts[outline], starts[outline + 1]):
            x, y = points[n, 0], points[n, 1]
            reaches[y], rows = max(reaches[y], side * x), max(rows, y + 1)
        for n in range(1, _find_corners(reaches[:rows], corners)):
            upper, lower = corners[n - 1], corners[n]
            areas[outline] += (lower - upper) * (reaches[upper] + reaches[lower]) / 2
        reaches[:rows] = _NO_POINT


@kernel
def _find_corners(reaches: NDArray[np.int64], corners: NDArray[np.int64]) -> int:
    """Andrew's monotone chain: list the rows that a taut string would touch, and return their count."""
    count = 0
    for y in range(len(reaches)):
        if reaches[y] == _NO_POINT:
            continue
        while count > 1:
            before, last = corners[count - 2], corners[count - 1]
            if (reaches[last] - reaches[before]) * (y - before) > (reaches[y] - reaches[before]) * (
                last - before
            ):
                break
            count -= 1
        corners[count] = y
        count += 1
    return count
