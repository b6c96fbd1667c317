"""Whether a frame can be measured at all."""

import math

import numpy as np

from edge.model import Missing, Picture
from edge.vision.cluster.levels import LEVELS, Floats

_SAMPLE_PIXELS = 10_000
# Below this level the gaps between the colour channels are no larger than sensor noise.
_DARK_LEVEL = 40
# A clock or a caption burnt into a night frame covers less than this share of it.
_LIT_SHARE = 0.05


def objection(bgr: Picture) -> Missing | None:
    """Return why the frame must be declined, or None if it can be measured."""
    stride = max(1, math.isqrt(bgr.shape[0] * bgr.shape[1] // _SAMPLE_PIXELS))
    brightest = bgr[::stride, ::stride].max(axis=2)
    if np.count_nonzero(brightest >= _DARK_LEVEL) < _LIT_SHARE * brightest.size:
        return Missing("dark", "there is too little light to tell leaf from background")
    return None


def confidence_of(histogram: Floats, threshold: float) -> float:
    """From 0 to 1: the Dice to expect, if a pixel's chance of being leaf rises with its level."""
    levels = np.arange(LEVELS)
    chance = 1 / (1 + np.exp((threshold - levels) / 8))
    found = histogram * (levels > threshold)
    return float((2 * found @ chance + 1) / (found.sum() + histogram @ chance + 1))
