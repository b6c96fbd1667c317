"""Tells a drawn card, such as "no signal", from a photograph.

A card is mostly one exact colour, with sharp marks and nothing shaded or green. A photograph can look like
that only if its background is clipped to black or white. So a black or white picture counts as a card only if
it also has a line of lettering.
"""

import itertools

import cv2
import numpy as np

from edge.model.pictures import Mask, Picture

_SAMPLE_WIDTH = 640  # keeps the letters of small print apart
_CAPTION_BAND = 0.125  # a camera's own clock and name stand within this share of the top or the bottom
# The commonest colour's share. Crop photographs gave at most 0.43 unless clipped, even as poor JPEGs.
_GROUND_SHARE = 0.6
_BLACK_LEVEL, _WHITE_LEVEL = 32, 250  # where the verdicts `dark` and `overexposed` begin
_INK_LEVELS = 48  # from the ground; JPEG's ringing stays below this
_BOLD_LEVELS = 128  # half of white on black
_RINGING = np.ones((25, 25), np.uint8)  # around an edge: most of a JPEG's block of colour, each way
_SHADED_SHARE = 0.005  # cards gave none; this leaves room for stray blocks
_GREY_LEVELS = 8  # JPEG leaves the colours of grey ink this far apart
_BARS, _BAR_SHARE = 5, 0.03  # colour bars have at least seven
_LEAF_SHARE_OF_MARKS = 0.1
_LETTERS = 5  # "error"
_LETTER_HEIGHT_PX = 5
# From one letter's left edge to the next, in heights. Lamps and seedlings in a row stand further apart.
_LETTER_PITCH = 2


def is_placeholder(bgr: Picture) -> bool:
    step = max(1, round(bgr.shape[1] / _SAMPLE_WIDTH))
    sample = between_captions(bgr)[::step, ::step]
    # A colour that fills over half of a picture is also its median.
    ground = np.median(sample[::8, ::8], axis=(0, 1)).astype(np.int16)
    if (sample[::8, ::8] == ground).all(axis=2).mean() < _GROUND_SHARE:
        return _is_test_pattern(sample)
    contrast = np.abs(sample - ground).max(axis=2)
    if _is_shaded(contrast.astype(np.uint8)) or _is_leafy(sample[contrast > _GREY_LEVELS]):
        return False
    is_clipped = ground.max() < _BLACK_LEVEL or ground[1] >= _WHITE_LEVEL
    # Small print runs together at the lower level, and thin strokes fall apart at the higher.
    return not is_clipped or any(_has_lettering(contrast > level) for level in (_INK_LEVELS, _BOLD_LEVELS))


def between_captions(bgr: Picture) -> Picture:
    band = int(_CAPTION_BAND * len(bgr))
    return bgr[band : len(bgr) - band]


def _is_test_pattern(sample: Picture) -> bool:
    """Whether most of it is several exact colours, of which some are vivid."""
    grid = sample[::8, ::8].reshape(-1, 3)
    _, first, counts = np.unique(grid @ np.array([1, 256, 65_536]), return_index=True, return_counts=True)
    is_bar = counts > _BAR_SHARE * len(grid)
    vivid = np.ptp(grid[first[is_bar]], axis=1) > _BOLD_LEVELS
    return bool(counts[is_bar].sum() > _GROUND_SHARE * len(grid) and vivid.sum() >= _BARS)


def _is_shaded(levels: Picture) -> bool:
    """Whether levels vary away from sharp edges."""
    rise = cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return bool(((rise > 0) & (cv2.dilate(rise, _RINGING) <= _INK_LEVELS)).mean() > _SHADED_SHARE)


def _is_leafy(colours: Picture) -> bool:
    blue, green, red = colours.astype(np.int16).T
    is_green = (green > red + _GREY_LEVELS) & (green > blue + _GREY_LEVELS)
    return bool(is_green.sum() > _LEAF_SHARE_OF_MARKS * len(colours))


def _has_lettering(ink: Mask) -> bool:
    """Whether enough marks follow closely on one baseline."""
    marks = cv2.connectedComponentsWithStats(ink.astype(np.uint8))[2][1:]
    left, top, _, height, _ = marks[marks[:, cv2.CC_STAT_HEIGHT] >= _LETTER_HEIGHT_PX].T
    for baseline in np.unique(top + height):
        on_line = np.abs(top + height - baseline) <= 1
        is_close = np.diff(np.sort(left[on_line])) <= _LETTER_PITCH * np.median(height[on_line])
        if any(close and len(list(run)) >= _LETTERS - 1 for close, run in itertools.groupby(is_close)):
            return True
    return False
