"""Where the pots lie, on a coarse grid of cells whose number does not grow with the frame."""

import functools
import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.config.layout import Pot
from edge.model.pictures import Size
from edge.vision.shapes import fill

type Indices = NDArray[np.int32]
type Distances = NDArray[np.float32]

NO_POT = -1
# A cell is then a fortieth of a pot's width with 20 pots, and a tenth with 400.
_CELLS = 50_000
_NEXT_ROW, _CLEAR_OF_POTS = 0.85, 0.15  # of the spacing; rows may be staggered


class Tray(NamedTuple):
    cell_px: int
    pot_at: Indices
    """For each cell, the index of the pot that holds it."""
    places: NDArray[np.float64]
    """For each pot, its centre's x and y and its radius, in cells."""
    windows: Indices
    """For each pot, the top, bottom, left and right of its cells."""
    usual_radius: float
    spacing: float
    """The usual distance from a pot's centre to the next one's."""
    beyond_at: NDArray[np.bool_]
    """The cells that lie where a next row of plants would, or further out."""
    nobody: int
    """The index after the last pot's. It owns the plants of border rows."""


@functools.lru_cache(maxsize=8)
def tray_of(pots: tuple[Pot, ...], size: Size) -> Tray:
    """Where pots overlap, a cell is the nearer one's."""
    cell_px = math.ceil(math.sqrt(size[0] * size[1] / _CELLS))
    cells = math.ceil(size[0] / cell_px), math.ceil(size[1] / cell_px)
    pot_at, nearest = np.full(cells[::-1], NO_POT, np.int32), np.full(cells[::-1], np.inf)
    places, windows = np.empty((len(pots), 3)), np.empty((len(pots), 4), np.int32)
    for index, pot in enumerate(pots):
        (rows, columns), covered = fill(pot, cells)
        ys, xs = np.nonzero(covered)
        ys, xs = ys + rows.start, xs + columns.start
        x, y = np.multiply(pot.centre(), cells) - 0.5 if pot.circle else (xs.mean(), ys.mean())
        distances = np.hypot(xs - x, ys - y)
        won = distances < nearest[ys, xs]
        pot_at[ys[won], xs[won]], nearest[ys[won], xs[won]] = index, distances[won]
        places[index] = x, y, math.sqrt(len(xs)) / 2
        windows[index] = rows.start, rows.stop, columns.start, columns.stop
    radius = float(np.median(places[:, 2]))
    spacing = max(2 * radius, _spacing(places[:, :2]))
    return Tray(
        cell_px, pot_at, places, windows, radius, spacing, _beyond(pot_at, places, spacing), len(pots)
    )


def _spacing(centres: NDArray[np.float64]) -> float:
    points = centres @ (1, 1j)
    gaps = [np.sort(np.abs(points - point))[:2].max() for point in points[:: len(points) // 100 + 1]]
    return float(np.median(gaps))


def _beyond(pot_at: Indices, places: NDArray[np.float64], spacing: float) -> NDArray[np.bool_]:
    is_centre = np.zeros(pot_at.shape, np.bool_)
    xs, ys = np.rint(places[:, :2].T).astype(int)
    is_centre[ys.clip(0, len(pot_at) - 1), xs.clip(0, pot_at.shape[1] - 1)] = True
    from_centres, from_pots = (distances_from(cells) for cells in (is_centre, pot_at != NO_POT))
    return np.asarray((from_centres >= _NEXT_ROW * spacing) & (from_pots >= _CLEAR_OF_POTS * spacing))


def distances_from(cells: NDArray[np.bool_]) -> Distances:
    """For each cell, how far it is to the nearest of these."""
    return np.asarray(cv2.distanceTransform((~cells).view(np.uint8), cv2.DIST_L2, 5), np.float32)
