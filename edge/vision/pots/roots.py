"""Which pieces of the mask are rooted in which pot: those that lie over its middle."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.vision.jit import kernel
from edge.vision.pots.tray import NO_POT, Distances, Indices, Tray

NO_PIECE = -1

# Distances are in pot radii. A leaf that reaches from the rim to the very centre has its middle at 0.5.
_ROOTED_WITHIN = 0.42
CORE = 0.3
_CORE_COVERED = 0.75
# Seen from the side, a plant stands above its pot, and only its base comes this near the middle.
_BASE_WITHIN = 0.55
# A plant that stands off centre shows as a body, larger than a leaf, with only a narrow neck across the rim.
_BODY_WITHIN, _BODY_SHARE, _BODY_OVER_NECK = 0.7, 0.04, 4.0
# A grass's blades are nowhere deeper than this. They are counted where they cross a ring round the middle.
_BLADE_DEPTH = 0.27
_RING_FROM, _RING_TO, _SECTORS = 0.55, 0.85, 24
# A larger plant reaches further: its paths start ahead by this many radii, best on simulated lettuce.
_HEAD_START = 1.5
# Plants that lean no more than this are seen from above. From the side, far leaf is still theirs.
_CENTRED_LEAN, _FEWEST_FOR_ROWS = 0.2, 4
_BORDER_DEPTH = 0.13  # of the pots' spacing; a grass's blade has 0.06

# The part of a piece that lies in one pot: counts of its cells, their summed offsets from the pot's centre,
# the least of their distances from it, their greatest depth, and a bit for each sector of the ring.
_PART = np.dtype(
    [(name, np.float64) for name in ("pot", "cells", "in_core", "on_rim", "dx", "dy", "closest", "depth")]
    + [("sectors", np.int64), ("sure", np.int64)]
)
# A rooted piece; whether it is plainly a plant, and not a neighbour's leaf; how far its part in the pot lies
# to one side; and how close it comes to the centre.
_MAIN = np.dtype([("piece", np.int32), ("sure", np.bool_), ("lean", np.float32), ("closest", np.float32)])


class Roots(NamedTuple):
    owner_at: Indices
    """The pot, in the innermost cells of each rooted piece. Its paths start there."""
    cost_at: Distances
    main: NDArray[Any]
    """For each pot, its largest and most central rooted piece: see `_MAIN`."""


def find_roots(piece_at: Indices, depth_at: Distances, tray: Tray) -> Roots:
    """`depth_at` is each cell's distance from the background."""
    roots = Roots(
        owner_at=np.full(piece_at.shape, NO_POT, np.int32),
        cost_at=np.full(piece_at.shape, np.inf, np.float32),
        main=np.full(tray.nobody, np.array((NO_PIECE, False, 0, 0), _MAIN)),
    )
    _root_all(piece_at, depth_at, tray, np.full(piece_at.max() + 1, NO_POT, _PART), roots)
    _root_border_rows(depth_at, tray, roots)
    return roots


def _root_border_rows(depth_at: Distances, tray: Tray, roots: Roots) -> None:
    """Seen from above, a solid mass of leaf a whole row away from the pots is a plant of its own."""
    leans = roots.main["lean"][roots.main["piece"] != NO_PIECE]
    if len(tray.places) >= _FEWEST_FOR_ROWS and len(leans) and np.median(leans) < _CENTRED_LEAN:
        is_border = tray.beyond_at & (depth_at >= _BORDER_DEPTH * tray.spacing)
        roots.owner_at[is_border] = tray.nobody
        roots.cost_at[is_border] = -_HEAD_START * np.minimum(depth_at[is_border], tray.spacing / 2)


@kernel
def _root_all(piece_at: Indices, depth_at: Distances, tray: Tray, parts: NDArray[Any], roots: Roots) -> None:
    pot_at, (owner_at, cost_at, mains) = tray.pot_at, roots
    pieces = np.empty(len(parts), np.int32)
    for pot in range(len(tray.places)):
        top, bottom, left, right = tray.windows[pot]
        centre_x, centre_y, radius = tray.places[pot]
        core_cells, count = _measure_parts(piece_at, depth_at, tray, pot, parts, pieces)
        main, most = mains[pot], 0.0
        for piece in pieces[:count]:
            part = parts[piece]
            part.sure = _is_sure(part, radius, core_cells)
            weight = part.cells * max(_BASE_WITHIN - part.closest / radius, 0.01 * part.sure)
            if weight > most:
                most, main.piece, main.sure = weight, piece, part.sure > 0
                main.lean, main.closest = _lean(part, radius), part.closest / radius
        for y in range(top, bottom):
            for x in range(left, right):
                if piece_at[y, x] == NO_PIECE or pot_at[y, x] != pot:
                    continue
                part, distance = parts[piece_at[y, x]], math.sqrt((x - centre_x) ** 2 + (y - centre_y) ** 2)
                if distance <= part.closest + CORE * radius and (part.sure or piece_at[y, x] == main.piece):
                    owner_at[y, x] = pot
                    cost_at[y, x] = distance - _HEAD_START * math.sqrt(part.cells / math.pi)


@kernel
def _measure_parts(
    piece_at: Indices, depth_at: Distances, tray: Tray, pot: int, parts: NDArray[Any], pieces: Indices
) -> tuple[int, int]:
    """List the pieces in one pot and fill in their `parts`. Return the cells of its core, and the pieces."""
    top, bottom, left, right = tray.windows[pot]
    centre_x, centre_y, radius = tray.places[pot]
    pot_at, core_cells, count = tray.pot_at, 0, 0
    for y in range(top, bottom):
        for x in range(left, right):
            dx, dy = x - centre_x, y - centre_y
            distance = math.sqrt(dx**2 + dy**2)
            core_cells += distance <= CORE * radius
            if piece_at[y, x] == NO_PIECE or pot_at[y, x] != pot:
                continue
            part = parts[piece_at[y, x]]
            if part.pot != pot:  # it still holds the piece's part in an earlier pot
                part.pot, part.closest, part.sectors = pot, distance, 0
                part.cells = part.in_core = part.on_rim = part.dx = part.dy = part.depth = 0
                pieces[count] = piece_at[y, x]
                count += 1
            part.cells += 1
            part.in_core += distance <= CORE * radius
            part.on_rim += _on_rim(pot_at, y, x)
            part.dx += dx
            part.dy += dy
            part.closest = min(part.closest, distance)
            part.depth = max(part.depth, depth_at[y, x])
            if part.depth <= _BLADE_DEPTH * radius and _RING_FROM <= distance / radius <= _RING_TO:
                part.sectors |= 1 << int(_SECTORS * (math.atan2(dy, dx) / math.tau + 1)) % _SECTORS
    return core_cells, count


@kernel
def _on_rim(pot_at: Indices, y: int, x: int) -> bool:
    pot, (height, width) = pot_at[y, x], pot_at.shape
    above, below = pot_at[max(y - 1, 0), x], pot_at[min(y + 1, height - 1), x]
    left, right = pot_at[y, max(x - 1, 0)], pot_at[y, min(x + 1, width - 1)]
    return bool(above != pot or below != pot or left != pot or right != pot)


@kernel
def _is_sure(part: Any, radius: float, core_cells: int) -> bool:
    blades = _stretches(part.sectors) if part.depth <= _BLADE_DEPTH * radius else 0
    is_body = part.cells >= _BODY_SHARE * (2 * radius) ** 2 and part.cells > _BODY_OVER_NECK * part.on_rim**2
    is_central = _lean(part, radius) <= (_BODY_WITHIN if is_body else _ROOTED_WITHIN)
    is_tuft = blades > 2 and part.in_core > 0
    may_pass_over = blades == 2  # one blade, in at one side and out at the other
    return bool(is_tuft or part.in_core > _CORE_COVERED * core_cells or (is_central and not may_pass_over))


@kernel
def _lean(part: Any, radius: float) -> float:
    return float(math.sqrt(part.dx**2 + part.dy**2) / (part.cells * radius))


@kernel
def _stretches(sectors: int) -> int:
    """How many unbroken stretches of the ring hold leaf."""
    count = 0
    for sector in range(_SECTORS):
        count += (sectors >> sector) & ~(sectors >> (sector + 1) % _SECTORS) & 1
    return count
