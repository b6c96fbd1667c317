"""Whether a frame can be measured at all, and how far to trust the result."""

import cv2
import numpy as np

from edge.model import Mask, Missing, Picture
from edge.vision.cluster.levels import LEVELS, Floats

NO_COLOUR = Missing(
    "no_colour",
    'the light shows no usable colour; for an infrared or monochrome camera, set channel = "noir"',
)

# Judged at one size, blur is a share of the frame's width, as it is to the eye.
_SAMPLE_SIZE = (128, 96)

_MOST = 0.5
_MID_LEVEL = 128

# Below this level the gaps between a leaf's colours are no larger than sensor noise.
_DARK_LEVEL = 55
# A clock or a caption burnt into a frame covers less than this share of it.
_CAPTION_SHARE = 0.05
# At dusk most of a frame is lost in noise. So is a black backdrop, but the plant before it has highlights.
_NOISE_LEVEL = 24
_HIGHLIGHT_SHARE = 0.02

_CLIPPED_LEVEL = 250
# A leaf is measurable on a burnt-out white tray while some of it stays below mid level in green.
_UNBURNT_SHARE = 0.002
# What survives of burnt-out soil is its crevices, about two pixels of the sample across; plants are wider.
_CREVICE_PX = 2.7

# Leaves reflect little blue and every scene has shadows, so only a veil lifts the darkest point this high.
_FOG_LEVEL = 120
_FOG_SHARE_OF_BRIGHTEST = 0.6

# A sharp edge rises as far in one pixel as in four, and a ramp a quarter as far. Real frames in focus gave
# 0.58 and up; blurred by a hundredth of their width, 0.36 and less.
_WIDE_STEP_PX = 4
_SHARP_RISE_SHARE = 0.4
_FAINTEST_EDGE_LEVELS = 20

# JPEG's rounding leaves a grey picture's colours this far apart.
_GREY_LEVELS = 2
# Grow lamps leave green at 0.4 of the strongest colour or more; with pure blue or red, it is crosstalk.
_LEAST_GREEN_SHARE = 0.2

# Of the frame. Doubt about less than this does not count much against an empty tray.
_TRIFLING_SHARE = 0.002
# A channel is also wrong where it has no doubt. This power fits confidence to Dice on peanut and wheat.
_OPTIMISM = 2.5


def objection(bgr: Picture, *, needs_colour: bool) -> Missing | None:
    """Return why the frame must be declined, or None if it can be measured."""
    size = min(bgr.shape[1], _SAMPLE_SIZE[0]), min(bgr.shape[0], _SAMPLE_SIZE[1])
    sample = np.asarray(cv2.resize(bgr, size, interpolation=cv2.INTER_NEAREST))
    blue, green, red = (np.asarray(plane, np.uint8) for plane in cv2.split(sample))
    strongest, weakest = np.maximum(np.maximum(blue, green), red), np.minimum(np.minimum(blue, green), red)

    if _is_dark(strongest):
        return Missing("dark", "there is too little light to tell leaf from background")
    if _is_burnt_out(green):
        return Missing("overexposed", "most of the frame is burnt out; shorten the exposure")
    if weakest.min() > max(_FOG_LEVEL, _FOG_SHARE_OF_BRIGHTEST * strongest.max()):
        return Missing("fogged", "a bright veil hides the scene; look for mist, or condensation on the lens")
    if size == _SAMPLE_SIZE and _is_blurred(np.asarray(cv2.cvtColor(sample, cv2.COLOR_BGR2GRAY))):
        return Missing("blurred", "no edge is sharp; focus the camera or clean its lens")
    if needs_colour:
        mean = cv2.mean(sample)
        if (strongest - weakest).max() <= _GREY_LEVELS or mean[1] < _LEAST_GREEN_SHARE * max(mean):
            return NO_COLOUR
    return None


def _share(pixels: Mask) -> float:
    return int(np.count_nonzero(pixels)) / pixels.size


def _is_dark(strongest: Picture) -> bool:
    night = _share(strongest >= _DARK_LEVEL) < _CAPTION_SHARE
    dusk = _share(strongest < _NOISE_LEVEL) > _MOST and _share(strongest >= _MID_LEVEL) < _HIGHLIGHT_SHARE
    return night or dusk


def _is_burnt_out(green: Picture) -> bool:
    clipped = green >= _CLIPPED_LEVEL
    if _share(clipped) <= _MOST:
        return False
    stretches = np.count_nonzero(clipped[:, :-1] & ~clipped[:, 1:])
    only_crevices = np.count_nonzero(~clipped) < _CREVICE_PX * stretches
    return bool(only_crevices) or _share(green < _MID_LEVEL) < _UNBURNT_SHARE


def _is_blurred(grey: Picture) -> bool:
    """A frame with no edges at all, such as a bare board, is not blurred."""

    def steepest_rise(step_px: int) -> float:
        down = cv2.norm(grey[step_px:], grey[:-step_px], cv2.NORM_INF)
        return max(down, cv2.norm(grey[:, step_px:], grey[:, :-step_px], cv2.NORM_INF))

    wide = steepest_rise(_WIDE_STEP_PX)
    return wide >= _FAINTEST_EDGE_LEVELS and steepest_rise(1) < _SHARP_RISE_SHARE * wide


def confidence_of(histogram: Floats, centres: Floats, threshold: float) -> float:
    """From 0 to 1: the Dice to expect if the chance of leaf rises from the lowest centre to the highest."""
    levels = np.arange(LEVELS)
    ramp = min(centres[0], threshold - 1), threshold, max(centres[-1], threshold + 1)
    expected = histogram * np.interp(levels, ramp, (0, 0.5, 1))
    found, trifle = slice(int(threshold) + 1, None), _TRIFLING_SHARE * histogram.sum()
    hoped = (2 * expected[found].sum() + trifle) / (histogram[found].sum() + expected.sum() + trifle)
    return float(hoped**_OPTIMISM)
