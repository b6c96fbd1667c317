"""Which plant each run of leaf belongs to.

A piece of the mask is rooted in a pot if it lies over that pot's middle. A piece rooted in one pot is all
that plant's, however far it overhangs. One rooted in several is split where paths through the leaves from
their roots meet. One rooted in none, such as a leaf whose stalk was missed, joins the plant beside it.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from edge.vision.jit import kernel
from edge.vision.pots.tray import NO_POT, Tray
from edge.vision.runs import Pieces, Runs, pieces_of

Indices: TypeAlias = NDArray[np.int32]
Costs: TypeAlias = NDArray[np.float32]

_NO_PIECE, _SHARED = -1, -2
# Distances are in pot radii. A leaf that reaches from the rim to the very centre has its middle at 0.5.
_ROOTED_WITHIN = 0.42
_CORE = 0.3
_CORE_COVERED = 0.75
# A plant that stands off centre shows as a body, larger than a leaf, with only a narrow neck across the rim.
_BODY_WITHIN, _BODY_SHARE, _BODY_OVER_NECK = 0.7, 0.04, 4.0
_JOINS_ACROSS, _STRAY_JOINS_ACROSS = 0.25, 0.6  # from within another pot, and from outside all pots
# A path pays this many times over for crossing background, so it follows the leaves.
_GAP_COST = 5.0
# A larger plant reaches further: its paths start ahead by this many radii, best on simulated lettuce.
_HEAD_START = 1.5
_SWEEPS = 4


class Owned(NamedTuple):
    runs: Runs
    """The mask's runs, cut where plants meet."""
    pots: Indices
    """Each run's pot; NO_POT for leaf that belongs to none."""
    touching: NDArray[np.bool_]


def find_owners(runs: Runs, tray: Tray) -> Owned:
    pieces = pieces_of(runs)
    count = int(pieces.max(initial=-1)) + 1
    piece_at = np.full(tray.pot_at.shape, _NO_PIECE, np.int32)
    _draw_pieces(runs, pieces, tray.cell_px, piece_at)

    owners, sharing = np.full(count, NO_POT, np.int32), np.zeros(len(tray.places), np.bool_)
    cost_at = np.full(piece_at.shape, np.inf, np.float32)
    owner_at = np.full(piece_at.shape, NO_POT, np.int32)
    _find_roots(
        piece_at, tray.pot_at, tray.places, tray.windows, np.zeros((count, 6)), owners, cost_at, owner_at
    )
    roots = owner_at != NO_POT
    sharing[owner_at[roots][owners[piece_at[roots]] == _SHARED]] = True

    gap_at = np.zeros(piece_at.shape, np.float32)
    _spread(piece_at, cost_at, owner_at, gap_at)
    nearest = np.full(count, np.inf, np.float32), owners.copy()
    _adopt(
        runs,
        pieces,
        tray.cell_px,
        tray.pot_at,
        tray.places,
        cost_at,
        owner_at,
        gap_at,
        nearest[0],
        nearest[1],
    )
    owners = np.where(owners == NO_POT, nearest[1], owners)[pieces]

    shared = runs[owners == _SHARED]
    most = len(runs) + int(((shared[:, 2] - shared[:, 1]) // tray.cell_px + 1).sum())
    cut, pots = np.empty((most, 3), np.int32), np.empty(most, np.int32)
    used = _cut(runs, owners, tray.cell_px, owner_at, cut, pots)
    return Owned(cut[:used], pots[:used], sharing)


@kernel
def _draw_pieces(runs: Runs, pieces: Pieces, cell_px: int, piece_at: Indices) -> None:
    for run in range(len(runs)):
        row = piece_at[runs[run, 0] // cell_px]
        for x in range(runs[run, 1] // cell_px, (runs[run, 2] - 1) // cell_px + 1):
            row[x] = pieces[run]


@kernel
def _find_roots(
    piece_at: Indices,
    pot_at: Indices,
    places: NDArray[np.float64],
    windows: Indices,
    sums: NDArray[np.float64],
    owners: Indices,
    cost_at: Costs,
    owner_at: Indices,
) -> None:
    """Claim the pieces rooted in each pot, and start that pot's paths from their innermost cells.

    For each piece `sums` holds its cells in this pot, their summed x and y, those in the core, how near to
    the centre it comes, and those on the rim. Three visits to a pot's cells fill that, use it and clear it.
    """
    for pot in range(len(places)):
        radius, core_cells = places[pot, 2], 0
        for visit in range(3):
            for y in range(windows[pot, 0], windows[pot, 1]):
                for x in range(windows[pot, 2], windows[pot, 3]):
                    dx, dy, piece = x - places[pot, 0], y - places[pot, 1], piece_at[y, x]
                    distance = math.sqrt(dx * dx + dy * dy)
                    core_cells += visit == 0 and distance <= _CORE * radius
                    if piece == _NO_PIECE or pot_at[y, x] != pot:
                        continue
                    cells, closest = sums[piece, 0], sums[piece, 4]
                    if visit == 0:
                        sums[piece, 0] += 1
                        sums[piece, 1] += dx
                        sums[piece, 2] += dy
                        sums[piece, 3] += distance <= _CORE * radius
                        sums[piece, 4] = min(closest, distance) if cells else distance
                        sums[piece, 5] += _on_rim(pot_at, y, x)
                    elif visit == 2:
                        for column in range(6):
                            sums[piece, column] = 0.0
                    elif distance <= closest + _CORE * radius and _is_rooted(sums[piece], radius, core_cells):
                        owners[piece] = pot if owners[piece] == NO_POT or owners[piece] == pot else _SHARED
                        cost_at[y, x] = distance - _HEAD_START * math.sqrt(cells / math.pi)
                        owner_at[y, x] = pot


@kernel
def _on_rim(pot_at: Indices, y: int, x: int) -> bool:
    pot, (height, width) = pot_at[y, x], pot_at.shape
    above, below = pot_at[max(y - 1, 0), x], pot_at[min(y + 1, height - 1), x]
    left, right = pot_at[y, max(x - 1, 0)], pot_at[y, min(x + 1, width - 1)]
    return bool(above != pot or below != pot or left != pot or right != pot)


@kernel
def _is_rooted(sums: NDArray[np.float64], radius: float, core_cells: int) -> bool:
    cells, in_core, on_rim = sums[0], sums[3], sums[5]
    off_centre = math.sqrt(sums[1] ** 2 + sums[2] ** 2) / (cells * radius)
    is_body = cells >= _BODY_SHARE * (2 * radius) ** 2 and cells > _BODY_OVER_NECK * on_rim**2
    return bool(
        off_centre <= (_BODY_WITHIN if is_body else _ROOTED_WITHIN) or in_core > _CORE_COVERED * core_cells
    )


@kernel
def _spread(piece_at: Indices, cost_at: Costs, owner_at: Indices, gap_at: Costs) -> None:
    """Give each cell its cheapest path from a root: the cost, whose it is, and the background it crosses."""
    height, width = piece_at.shape
    for sweep in range(_SWEEPS):
        way = 1 - 2 * (sweep % 2)
        for row in range(height):
            y = row if way > 0 else height - 1 - row
            for column in range(width):
                x = column if way > 0 else width - 1 - column
                bare = piece_at[y, x] == _NO_PIECE
                for back, aside, length in ((0, -1, 1.0), (1, -1, 1.414), (1, 0, 1.0), (1, 1, 1.414)):
                    from_y, from_x = y - way * back, x + way * aside
                    if 0 <= from_y < height and 0 <= from_x < width:
                        cost = np.float32(cost_at[from_y, from_x] + length * (_GAP_COST if bare else 1.0))
                        if cost < cost_at[y, x]:
                            cost_at[y, x], owner_at[y, x] = cost, owner_at[from_y, from_x]
                            gap_at[y, x] = gap_at[from_y, from_x] + length * bare


@kernel
def _adopt(
    runs: Runs,
    pieces: Pieces,
    cell_px: int,
    pot_at: Indices,
    places: NDArray[np.float64],
    cost_at: Costs,
    owner_at: Indices,
    gap_at: Costs,
    lowest: Costs,
    adopters: Indices,
) -> None:
    """Give each piece to the plant that reaches it first if the gap is short, or else to its own pot."""
    for run in range(len(runs)):
        piece, y, x = pieces[run], runs[run, 0] // cell_px, (runs[run, 1] + runs[run, 2] - 1) // 2 // cell_px
        neighbour, home = owner_at[y, x], pot_at[y, x]
        reach = _STRAY_JOINS_ACROSS if home == NO_POT else _JOINS_ACROSS
        if neighbour != NO_POT and gap_at[y, x] <= reach * places[neighbour, 2]:
            if cost_at[y, x] < lowest[piece]:
                lowest[piece], adopters[piece] = cost_at[y, x], neighbour
        elif adopters[piece] == NO_POT:
            adopters[piece] = home


@kernel
def _cut(runs: Runs, owners: Indices, cell_px: int, owner_at: Indices, cut: Runs, pots: Indices) -> int:
    used = 0
    for run in range(len(runs)):
        y, start, stop = runs[run, 0], np.int64(runs[run, 1]), np.int64(runs[run, 2])
        row = owner_at[y // cell_px]
        while start < stop:
            pot, end = owners[run], stop
            if pot == _SHARED:
                cell = start // cell_px
                pot = row[cell]
                while cell * cell_px < stop and row[cell] == pot:
                    cell += 1
                end = min(cell * cell_px, stop)
            cut[used, 0], cut[used, 1], cut[used, 2], pots[used] = y, start, end, pot
            used, start = used + 1, end
    return used
