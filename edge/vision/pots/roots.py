"""Which pieces of the mask are rooted in which pot: those that lie over its middle."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.vision.jit import kernel
from edge.vision.pots.tray import NO_POT, Indices, Tray

NO_PIECE = -1

# Distances are in pot radii. A leaf that reaches from the rim to the very centre has its middle at 0.5.
_ROOTED_WITHIN = 0.42
_CORE = 0.3
_CORE_COVERED = 0.75
# A plant that stands off centre shows as a body, larger than a leaf, with only a narrow neck across the rim.
_BODY_WITHIN, _BODY_SHARE, _BODY_OVER_NECK = 0.7, 0.04, 4.0
# A larger plant reaches further: its paths start ahead by this many radii, best on simulated lettuce.
_HEAD_START = 1.5

# The part of a piece that lies in one pot: counts of its cells, their summed offsets from the pot's centre,
# and the least of their distances from it.
_PART = np.dtype(
    [(name, np.float64) for name in ("pot", "cells", "in_core", "on_rim", "dx", "dy", "closest")]
)


class Roots(NamedTuple):
    """The innermost cells of each rooted piece, from which its pot's paths start."""

    owner_at: Indices
    cost_at: NDArray[np.float32]


def find_roots(piece_at: Indices, tray: Tray) -> Roots:
    roots = Roots(np.full(piece_at.shape, NO_POT, np.int32), np.full(piece_at.shape, np.inf, np.float32))
    _root_all(piece_at, tray, np.full(piece_at.max() + 1, NO_POT, _PART), roots)
    return roots


@kernel
def _root_all(piece_at: Indices, tray: Tray, parts: NDArray[Any], roots: Roots) -> None:
    pot_at, (owner_at, cost_at) = tray.pot_at, roots
    for pot in range(len(tray.places)):
        top, bottom, left, right = tray.windows[pot]
        core_cells = _measure_parts(piece_at, tray, pot, parts)
        centre_x, centre_y, radius = tray.places[pot]
        for y in range(top, bottom):
            for x in range(left, right):
                if piece_at[y, x] == NO_PIECE or pot_at[y, x] != pot:
                    continue
                part, distance = parts[piece_at[y, x]], math.sqrt((x - centre_x) ** 2 + (y - centre_y) ** 2)
                if distance <= part.closest + _CORE * radius and _is_rooted(part, radius, core_cells):
                    owner_at[y, x] = pot
                    cost_at[y, x] = distance - _HEAD_START * math.sqrt(part.cells / math.pi)


@kernel
def _measure_parts(piece_at: Indices, tray: Tray, pot: int, parts: NDArray[Any]) -> int:
    """Fill in `parts` for the pieces in one pot, and count the cells of the pot's core."""
    top, bottom, left, right = tray.windows[pot]
    centre_x, centre_y, radius = tray.places[pot]
    pot_at, core_cells = tray.pot_at, 0
    for y in range(top, bottom):
        for x in range(left, right):
            distance = math.sqrt((x - centre_x) ** 2 + (y - centre_y) ** 2)
            core_cells += distance <= _CORE * radius
            if piece_at[y, x] == NO_PIECE or pot_at[y, x] != pot:
                continue
            part = parts[piece_at[y, x]]
            if part.pot != pot:  # it still holds the piece's part in an earlier pot
                part.pot, part.closest = pot, distance
                part.cells = part.in_core = part.on_rim = part.dx = part.dy = 0
            part.cells += 1
            part.in_core += distance <= _CORE * radius
            part.on_rim += _on_rim(pot_at, y, x)
            part.dx += x - centre_x
            part.dy += y - centre_y
            part.closest = min(part.closest, distance)
    return core_cells


@kernel
def _on_rim(pot_at: Indices, y: int, x: int) -> bool:
    pot, (height, width) = pot_at[y, x], pot_at.shape
    above, below = pot_at[max(y - 1, 0), x], pot_at[min(y + 1, height - 1), x]
    left, right = pot_at[y, max(x - 1, 0)], pot_at[y, min(x + 1, width - 1)]
    return bool(above != pot or below != pot or left != pot or right != pot)


@kernel
def _is_rooted(part: Any, radius: float, core_cells: int) -> bool:
    off_centre = math.sqrt(part.dx**2 + part.dy**2) / (part.cells * radius)
    is_body = part.cells >= _BODY_SHARE * (2 * radius) ** 2 and part.cells > _BODY_OVER_NECK * part.on_rim**2
    is_central = off_centre <= (_BODY_WITHIN if is_body else _ROOTED_WITHIN)
    return bool(is_central or part.in_core > _CORE_COVERED * core_cells)
