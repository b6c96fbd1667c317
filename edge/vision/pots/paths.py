"""The cheapest path from any root to each cell of the tray. Paths keep to the leaves, and avoid necks."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.vision.jit import kernel
from edge.vision.pots.tray import NO_POT, Distances, Indices

# A step across background costs this many times as much as one deep within a leaf.
_GAP_COST = 5.0
# Plants meet at their narrowest, so a step at a leaf's very edge costs this much more.
_EDGE_COST = 2.0
_SWEEPS = 4


class Contacts(NamedTuple):
    neighbours: Indices
    """For each owner, the one with which it has the longest border; NO_POT if it stands clear."""
    joined_cells: NDArray[Any]
    """For each owner, the length of its borders that run through leaf."""


class Paths(NamedTuple):
    """For each cell: whose path gets there first, its cost, and how much background it crosses."""

    owner_at: Indices
    cost_at: Distances
    gap_at: Distances

    def contacts(self, owners: int, widest_gap: float) -> Contacts:
        """Plants are neighbours across up to `widest_gap` cells of background."""
        borders = np.empty((2 * self.owner_at.size, 3), np.int32)
        first, second, joined = borders[: _list_borders(self, widest_gap, borders)].T
        owner, other = np.append(first, second), np.append(second, first)
        pairs, lengths = np.unique(owner * owners + other, return_counts=True)
        of, neighbour = np.divmod(pairs[np.argsort(lengths, kind="stable")], owners)
        neighbours = np.full(owners, NO_POT, np.int32)
        neighbours[of] = neighbour  # the last, which is the longest, stays
        return Contacts(neighbours, np.bincount(owner, np.tile(joined, 2), owners))


def spread(owner_at: Indices, cost_at: Distances, depth_at: Distances) -> Paths:
    """Extend paths from the cells that have an owner. Depth is the distance from the background."""
    start_at = np.where(owner_at == NO_POT, np.float32(np.inf), cost_at)
    paths = Paths(owner_at.copy(), start_at, np.zeros_like(cost_at))
    _sweep(depth_at, paths)
    return paths


@kernel
def _sweep(depth_at: Distances, paths: Paths) -> None:
    """Down and up the tray in turn."""
    owner_at, cost_at, gap_at = paths
    height, width = depth_at.shape
    for sweep in range(_SWEEPS):
        way = 1 - 2 * (sweep % 2)
        for row in range(height):
            y = row if way > 0 else height - 1 - row
            for column in range(width):
                x = column if way > 0 else width - 1 - column
                bare = depth_at[y, x] == 0
                toll = _GAP_COST if bare else 1 + _EDGE_COST / depth_at[y, x] ** 2
                for back, aside, length in ((0, -1, 1.0), (1, -1, 1.414), (1, 0, 1.0), (1, 1, 1.414)):
                    from_y, from_x = y - way * back, x + way * aside
                    if 0 <= from_y < height and 0 <= from_x < width:
                        cost = np.float32(cost_at[from_y, from_x] + length * toll)
                        if cost < cost_at[y, x]:
                            cost_at[y, x], owner_at[y, x] = cost, owner_at[from_y, from_x]
                            gap_at[y, x] = gap_at[from_y, from_x] + length * bare


@kernel
def _list_borders(paths: Paths, widest_gap: float, borders: Indices) -> int:
    """Wherever paths meet: their two owners, and whether no gap parts them. Returns the count of places."""
    owner_at, gap_at, count = paths.owner_at, paths.gap_at, 0
    for y in range(owner_at.shape[0] - 1):
        for x in range(owner_at.shape[1] - 1):
            for next_y, next_x in ((y, x + 1), (y + 1, x)):
                here, there = owner_at[y, x], owner_at[next_y, next_x]
                gap = gap_at[y, x] + gap_at[next_y, next_x]
                if here != there and gap <= widest_gap:
                    borders[count, 0], borders[count, 1], borders[count, 2] = here, there, gap == 0
                    count += 1
    return count
