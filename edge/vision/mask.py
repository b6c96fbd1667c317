"""From cluster centres to a clean leaf mask."""

import numpy as np

from edge.model import Mask, Picture
from edge.vision.cluster.levels import Floats
from edge.vision.jit import kernel
from edge.vision.runs import Pieces, Runs, lengths_px, pieces_of, runs_of

# A speck is smaller than a cotyledon seen from a metre: 100 pixels of a 5 MP frame.
_SPECK_SHARE = 2e-5
# Sensor noise and JPEG's colour blocks make specks of this many pixels at any frame size.
_NOISE_PX = 12


def leaf_threshold(centres: Floats, anchor: float | None) -> float | None:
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
    smallest_px = max(levels.size * _SPECK_SHARE, min(_NOISE_PX, levels.size // 100))
    large = np.bincount(pieces, lengths_px(runs)) >= smallest_px
    is_leaf = large & _reaching(levels, runs, pieces, len(large), sure_level)
    kept = np.flatnonzero(is_leaf[pieces])
    return runs.take(kept, axis=0), is_leaf.cumsum(dtype=np.int32)[pieces[kept]] - 1


@kernel
def _reaching(levels: Picture, runs: Runs, pieces: Pieces, count: int, level: int) -> Mask:
    """For each piece, whether any of its pixels is at the level or above."""
    reached = np.zeros(count, np.bool_)
    for run in range(len(runs)):
        x = runs[run, 1]
        while x < runs[run, 2] and not reached[pieces[run]]:
            reached[pieces[run]] = levels[runs[run, 0], x] >= level
            x += 1
    return reached
