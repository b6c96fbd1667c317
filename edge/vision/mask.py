"""From cluster centres to a clean leaf mask."""

import numpy as np
from numpy.typing import NDArray

from edge.model.pictures import Float64s, Picture
from edge.vision.jit import kernel
from edge.vision.runs import Pieces, Runs, pieces_of, runs_of

# A speck is smaller than a cotyledon seen from a metre: 100 pixels of a 5 MP frame.
_SPECK_SHARE = 2e-5
# Sensor noise and JPEG's colour blocks make specks of this many pixels at any frame size.
_NOISE_PX = 12


def leaf_threshold(centres: Float64s, anchor: float | None) -> float | None:
    """The level above which a pixel is leaf, or None if nothing tells leaf from background.

    It lies midway between the centres either side of the anchor. If all centres are on one side, the frame
    is nearly all background or all leaf and the clusters only split noise, so the anchor itself decides.
    """
    if anchor is None:
        return float(centres[-2:].mean()) if len(centres) > 1 else None
    background = int(np.searchsorted(centres, anchor, side="right"))
    if background in (0, len(centres)):
        return float(anchor)
    return float(centres[background - 1] + centres[background]) / 2


def leaf_pieces(levels: Picture, threshold: float, sure_level: int = 0) -> tuple[Runs, Pieces]:
    """Pixels above the threshold, less pieces that are mere specks or that nowhere reach `sure_level`."""
    runs = runs_of(levels > np.uint8(threshold))
    pieces = pieces_of(runs)
    # In a picture of a few pixels nothing is small enough to call a speck.
    smallest_px = float(max(levels.size * _SPECK_SHARE, min(_NOISE_PX, levels.size // 100)))
    tallies = np.zeros((3, len(runs)), np.int32)
    kept = _keep_leaves(levels, runs, pieces, smallest_px, sure_level, tallies)
    return runs[:kept], pieces[:kept]


@kernel
def _keep_leaves(
    levels: Picture,
    runs: Runs,
    pieces: Pieces,
    smallest_px: float,
    sure_level: int,
    tallies: NDArray[np.int32],
) -> int:
    """Move the runs of large and sure pieces to the front, number those pieces anew, and count the runs."""
    areas_px, is_sure, numbers = tallies[0], tallies[1], tallies[2]
    for run in range(len(runs)):
        piece, y, x, stop = pieces[run], runs[run, 0], runs[run, 1], runs[run, 2]
        areas_px[piece] += stop - x
        while x < stop and not is_sure[piece]:
            is_sure[piece] = levels[y, x] >= sure_level
            x += 1

    leaves = kept = 0
    for piece in range(len(runs)):
        is_leaf = areas_px[piece] >= smallest_px and is_sure[piece] != 0
        numbers[piece] = leaves if is_leaf else -1
        leaves += is_leaf
    for run in range(len(runs)):
        runs[kept, 0], runs[kept, 1], runs[kept, 2] = runs[run, 0], runs[run, 1], runs[run, 2]
        pieces[kept] = numbers[pieces[run]]
        kept += pieces[kept] >= 0  # or else the next run overwrites this one
    return kept
