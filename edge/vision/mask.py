"""From cluster centres to a clean leaf mask."""

import cv2
import numpy as np

from edge.model import Mask, Picture
from edge.vision.cluster.levels import Floats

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


def leaf_mask(levels: Picture, threshold: float) -> Mask:
    """Pixels above the threshold, less specks too small to be a leaf."""
    leaf = levels > np.uint8(threshold)
    # In a picture of a few pixels nothing is small enough to call a speck.
    smallest_px = max(leaf.size * _SPECK_SHARE, min(_NOISE_PX, leaf.size // 100))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(leaf.view(np.uint8))
    keep = stats[:, cv2.CC_STAT_AREA] >= smallest_px
    keep[0] = False
    return np.asarray(keep[labels])
