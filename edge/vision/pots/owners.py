"""Which plant each run of leaf belongs to.

A piece of the mask is rooted in a pot if it lies over that pot's middle. A piece rooted in one pot is all
that plant's, however far it overhangs. One rooted in several is split where paths through the leaves from
their roots meet. One rooted in none, such as a leaf whose stalk was missed, joins the plant beside it.
Plants of border rows have roots too, which are nobody's.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.vision.jit import kernel
from edge.vision.pots.paths import Contacts, Paths, spread
from edge.vision.pots.roots import CORE, NO_PIECE, Roots, find_roots
from edge.vision.pots.tray import NO_POT, Distances, Indices, Tray, distances_from
from edge.vision.runs import Pieces, Runs, lengths_px

_SHARED = -2
# The widest gap, in pot radii, that a loose piece joins across: from within a pot, and from outside all pots.
_JOINS_ACROSS, _STRAY_JOINS_ACROSS = 0.25, 0.6
# A bond is the length of a plant's joins over its own width, raised where it is smaller than its neighbour.
# Real grasses and lettuces had less than these, and their leaves over empty pots more.
_DOUBTFUL_BOND, _SURE_BOND, _SURE_SHARE = 3.4, 2.2, 0.5
_BOND_OFF_CENTRE = 8.0  # what a bond gains for each radius by which the leaf misses the pot's centre
_ROUNDS = 3


class Owned(NamedTuple):
    runs: Runs
    """The runs that belong to a pot, cut where plants meet."""
    pots: Indices
    """Each run's pot."""
    touching: NDArray[np.bool_]
    """For each pot, whether its plant shares a piece with another."""
    neighbours: Indices
    """For each pot, the one whose leaf it most touches or lies under; or NO_POT."""
    covered: NDArray[np.bool_]
    """For each pot, whether another's leaf hides its middle, so that what it holds cannot be known."""


def find_owners(runs: Runs, pieces: Pieces, tray: Tray) -> Owned:
    piece_at = np.full(tray.pot_at.shape, NO_PIECE, np.int32)
    _draw_pieces(runs, pieces, tray.cell_px, piece_at)
    depth_at = distances_from(piece_at == NO_PIECE)
    roots = find_roots(piece_at, depth_at, tray)
    paths, neighbours, overhung = _paths_from_plants(roots, piece_at, depth_at, tray)

    is_root = roots.owner_at != NO_POT
    root_pieces, root_pots = piece_at[is_root], roots.owner_at[is_root]
    owners = np.full(pieces.max(initial=0) + 1, NO_POT, np.int32)
    owners[root_pieces] = root_pots
    owners[root_pieces[owners[root_pieces] != root_pots]] = _SHARED
    touching = np.zeros(tray.nobody + 1, np.bool_)
    touching[root_pots[owners[root_pieces] == _SHARED]] = True
    covered = overhung & (roots.main["closest"] <= CORE)
    touching[neighbours[covered]] = True
    touching[:-1] |= covered

    adopters = np.full_like(owners, NO_POT)
    _adopt(runs, pieces, tray, paths, np.full(len(owners), np.inf, np.float32), adopters)
    run_owners = np.where(owners == NO_POT, adopters, owners)[pieces]

    most = len(runs) + int((lengths_px(runs)[run_owners == _SHARED] // tray.cell_px + 1).sum())
    cut, pots = np.empty((most, 3), np.int32), np.empty(most, np.int32)
    used = _cut(runs, run_owners, tray, paths.owner_at, cut, pots)
    covered &= np.bincount(pots[:used], minlength=tray.nobody) == 0
    neighbours[~touching[:-1] | (neighbours == tray.nobody)] = NO_POT
    return Owned(cut[:used], pots[:used], touching[:-1], neighbours, covered)


def _paths_from_plants(
    roots: Roots, piece_at: Indices, depth_at: Distances, tray: Tray
) -> tuple[Paths, Indices, NDArray[np.bool_]]:
    """Also returns each pot's neighbour, and which pots only lie under its leaf. Those lose their roots."""
    overhung, hosts = np.zeros(tray.nobody, np.bool_), np.full(tray.nobody, NO_POT, np.int32)
    for rounds_left in reversed(range(_ROUNDS)):
        paths = spread(roots.owner_at, roots.cost_at, depth_at)
        contacts = paths.contacts(tray.nobody + 1, _JOINS_ACROSS * tray.usual_radius)
        held = np.bincount(paths.owner_at[depth_at > 0] + 1, minlength=tray.nobody + 2)[1:]
        leaves = _mere_leaves(held, contacts, roots.main) & ~overhung
        if not (leaves.any() and rounds_left):
            break
        overhung[leaves], hosts[leaves] = True, contacts.neighbours[:-1][leaves]
        uprooted = np.append(np.where(leaves, roots.main["piece"], NO_PIECE), [NO_PIECE, NO_PIECE])
        roots.owner_at[uprooted[roots.owner_at] == piece_at] = NO_POT
    return paths, np.where(overhung, hosts, contacts.neighbours[:-1]), overhung


def _mere_leaves(held: NDArray[np.int64], contacts: Contacts, main: NDArray[Any]) -> NDArray[np.bool_]:
    """Which pots hold only part of a neighbour: a plant joins by its tips, and a leaf by its width."""
    neighbours, own = contacts.neighbours[:-1], held[:-1].clip(1)
    held[-1] = np.median(own)  # a border row counts as one plant
    share = own / held[neighbours].clip(1)
    bond = np.where(neighbours == NO_POT, 0, contacts.joined_cells[:-1] / np.sqrt(own * share))
    bond *= 1 + _BOND_OFF_CENTRE * main["closest"]
    is_leaf = np.where(main["sure"], (bond > _SURE_BOND) & (share < _SURE_SHARE), bond > _DOUBTFUL_BOND)
    # Of two that each seem the other's leaf, the weaker goes first.
    return np.asarray(is_leaf & (bond > np.append(bond * is_leaf, 0)[neighbours]))


@kernel
def _draw_pieces(runs: Runs, pieces: Pieces, cell_px: int, piece_at: Indices) -> None:
    for run in range(len(runs)):
        row = piece_at[runs[run, 0] // cell_px]
        for x in range(runs[run, 1] // cell_px, (runs[run, 2] - 1) // cell_px + 1):
            row[x] = pieces[run]


@kernel
def _adopt(
    runs: Runs, pieces: Pieces, tray: Tray, paths: Paths, lowest: Distances, adopters: Indices
) -> None:
    """Give each piece to the plant that reaches it first if the gap is short, or else to its own pot."""
    for run in range(len(runs)):
        y, x = runs[run, 0] // tray.cell_px, (runs[run, 1] + runs[run, 2] - 1) // 2 // tray.cell_px
        piece, neighbour, home = pieces[run], paths.owner_at[y, x], tray.pot_at[y, x]
        reach = _STRAY_JOINS_ACROSS if home == NO_POT else _JOINS_ACROSS
        if neighbour != NO_POT and paths.gap_at[y, x] <= reach * tray.usual_radius:
            if paths.cost_at[y, x] < lowest[piece]:
                lowest[piece], adopters[piece] = paths.cost_at[y, x], neighbour
        elif adopters[piece] == NO_POT:
            adopters[piece] = home


@kernel
def _cut(runs: Runs, owners: Indices, tray: Tray, owner_at: Indices, cut: Runs, pots: Indices) -> int:
    """List the runs that have a pot, shared ones in parts, and return how many that makes."""
    used, cell_px = 0, tray.cell_px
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
            used, start = used + (pot != NO_POT and pot != tray.nobody), end
    return used
