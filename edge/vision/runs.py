"""A mask as runs of pixels along its rows, and the connected pieces that they form.

Leaves are wide, so there are far fewer runs than pixels, and work on runs costs little at any frame size.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from edge.model import Mask, Picture
from edge.vision.jit import kernel

Runs: TypeAlias = NDArray[np.int32]
"""One (row, start, stop) for each run, in reading order. `stop` is the column after its last pixel."""

Pieces: TypeAlias = NDArray[np.int32]
"""For each run, the number of its piece. Pieces count from 0, in the order in which they begin."""

_WORD_BYTES = 8


def runs_of(mask: Mask) -> Runs:
    pixels = np.ascontiguousarray(mask).view(np.uint8)
    runs = np.empty((_count_runs(pixels), 3), np.int32)
    words = np.zeros(pixels.shape[1] // _WORD_BYTES + 1, np.uint64)
    _find_runs(pixels, words.view(np.uint8), words, runs)
    return runs


@kernel
def _count_runs(pixels: Picture) -> int:
    count = 0
    for y in range(len(pixels)):
        row = pixels[y]
        starts = np.int32(row[0])
        for x in range(len(row) - 1):
            starts = np.int32(starts + (row[x + 1] > row[x]))
        count += int(starts)
    return count


@kernel
def _find_runs(pixels: Picture, changes: Picture, words: NDArray[np.uint64], runs: Runs) -> None:
    """`changes` and `words` are the same memory, so that eight pixels without a change are passed at once."""
    width, ends = pixels.shape[1], 0
    for y in range(len(pixels)):
        row = pixels[y]
        changes[0], changes[width] = row[0], row[width - 1]
        for x in range(width - 1):
            changes[x + 1] = row[x + 1] ^ row[x]
        for word in range(len(words)):
            if words[word]:
                for x in range(word * _WORD_BYTES, (word + 1) * _WORD_BYTES):
                    if changes[x]:
                        runs[ends >> 1, 0], runs[ends >> 1, 1 + (ends & 1)] = y, x
                        ends += 1


def pieces_of(runs: Runs) -> Pieces:
    """Runs that touch, even at a corner, are of one piece."""
    pieces = np.arange(len(runs), dtype=np.int32)
    _join(runs, pieces)
    return pieces


@kernel
def _join(runs: Runs, parents: Pieces) -> None:
    """Union-find, in which a run's parent is always an earlier run; then each root becomes a number."""
    upper, lower = 0, 0
    while lower < len(runs):
        rows_apart = runs[lower, 0] - runs[upper, 0]
        if rows_apart == 1 and runs[upper, 1] <= runs[lower, 2] and runs[lower, 1] <= runs[upper, 2]:
            first, second = _root(parents, upper), _root(parents, lower)
            parents[max(first, second)] = min(first, second)
        if rows_apart > 1 or (rows_apart == 1 and runs[upper, 2] < runs[lower, 2]):
            upper += 1
        else:
            lower += 1
    count = 0
    for run in range(len(runs)):
        if parents[run] == run:
            parents[run] = count
            count += 1
        else:
            parents[run] = parents[parents[run]]


@kernel
def _root(parents: Pieces, run: int) -> int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


def piece_areas_px(runs: Runs, pieces: Pieces) -> NDArray[np.int64]:
    return np.bincount(pieces, runs[:, 2] - runs[:, 1]).astype(np.int64)


def erase(mask: Mask, runs: Runs) -> None:
    paint(mask, runs, np.zeros(len(runs), np.bool_))


@kernel
def paint(picture: NDArray[np.generic], runs: Runs, values: NDArray[np.generic]) -> None:
    for run in range(len(runs)):
        for x in range(runs[run, 1], runs[run, 2]):
            picture[runs[run, 0], x] = values[run]


def runs_of_labels(labels: NDArray[np.int32]) -> tuple[Runs, NDArray[np.int32]]:
    """The runs of one label other than 0, and the label of each."""
    rows, edges = np.nonzero(np.diff(labels, axis=1, prepend=0, append=0))
    runs = np.column_stack([rows[:-1], edges[:-1], edges[1:]])[rows[:-1] == rows[1:]].astype(np.int32)
    values = labels[runs[:, 0], runs[:, 1]]
    return runs[values != 0], values[values != 0]
