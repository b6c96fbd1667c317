"""A mask as runs of pixels along its rows, and the connected pieces that they form.

Leaves are wide, so there are far fewer runs than pixels, and work on runs costs little at any frame size.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from edge.model.pictures import Mask, Size
from edge.vision.jit import kernel

type Runs = NDArray[np.int32]
"""One (row, start, stop) for each run, in reading order. `stop` is the column after its last pixel."""

type Pieces = NDArray[np.int32]
"""For each run, the number of its piece. Numbers count from 0, in the order in which pieces begin."""


_WORD_BITS = 64


def runs_of(mask: Mask) -> Runs:
    """Works on a bit for each pixel. Every row ends in background, so no run goes on into the next."""
    height, width = mask.shape
    row_words = width // _WORD_BITS + 1
    bits = np.zeros((height, row_words), np.uint64)
    packed = np.packbits(mask, axis=1, bitorder="little")
    bits.view(np.uint8)[:, : packed.shape[1]] = packed
    runs = np.empty((_mark_changes(bits.ravel()) // 2, 3), np.int32)
    _list_runs(bits, runs)
    return runs


@kernel
def _mark_changes(words: NDArray[np.uint64]) -> int:
    """Leave set the bits that differ from the one before, and count them."""
    one, before, count = np.uint64(1), np.uint64(0), 0
    for index in range(len(words)):
        word = words[index]
        words[index] = changes = word ^ (word << one | before >> np.uint64(_WORD_BITS - 1))
        before = word
        while changes:
            changes &= changes - one
            count += 1
    return count


@kernel
def _list_runs(changes: NDArray[np.uint64], runs: Runs) -> None:
    ends = 0
    for y in range(len(changes)):
        for index in range(changes.shape[1]):
            word = changes[y, index]
            while word:
                x = index * _WORD_BITS + np.int64(trailing_zeros(word))  # type: ignore[call-arg]
                runs[ends >> 1, 0], runs[ends >> 1, 1 + (ends & 1)] = y, x
                word &= word - np.uint64(1)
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


def lengths_px(runs: Runs) -> NDArray[np.int32]:
    return np.asarray(runs[:, 2] - runs[:, 1])


def painted[Value: np.generic](runs: Runs, values: NDArray[Value], size: Size) -> NDArray[Value]:
    """A picture with each run in its value, and zero elsewhere."""
    picture = np.zeros(size[::-1], values.dtype)
    _paint(picture, runs, values)
    return picture


@kernel
def _paint[Value: np.generic](picture: NDArray[Value], runs: Runs, values: NDArray[Value]) -> None:
    for run in range(len(runs)):
        pixels, value = picture[runs[run, 0], runs[run, 1] : runs[run, 2]], values[run]
        for x in range(len(pixels)):
            pixels[x] = value


def runs_of_labels(labels: NDArray[np.int32]) -> tuple[Runs, NDArray[np.int32]]:
    """The runs of one label other than 0, and the label of each."""
    rows, edges = np.nonzero(np.diff(labels, axis=1, prepend=0, append=0))
    runs = np.column_stack([rows[:-1], edges[:-1], edges[1:]])[rows[:-1] == rows[1:]].astype(np.int32)
    values = labels[runs[:, 0], runs[:, 1]]
    return runs[values != 0], values[values != 0]
