"""Whether a frame can be measured at all."""

import cv2
import numpy as np

from edge.model import Missing, Picture
from edge.vision.jit import kernel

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


def objection(bgr: Picture, *, needs_colour: bool) -> Missing | None:
    """Return why the frame must be declined, or None if it can be measured."""
    size = min(bgr.shape[1], _SAMPLE_SIZE[0]), min(bgr.shape[0], _SAMPLE_SIZE[1])
    sample = np.asarray(cv2.resize(bgr, size, interpolation=cv2.INTER_NEAREST), np.uint8)
    green, strongest = np.empty((2, *sample.shape[:2]), np.uint8)
    darkest, brightest, widest_gap = _tones(sample.ravel(), green.ravel(), strongest.ravel())

    if _is_dark(strongest):
        return Missing("dark", "there is too little light to tell leaf from background")
    if _is_burnt_out(green):
        return Missing("overexposed", "most of the frame is burnt out; shorten the exposure")
    if darkest > max(_FOG_LEVEL, _FOG_SHARE_OF_BRIGHTEST * brightest):
        return Missing("fogged", "a bright veil hides the scene; look for mist, or condensation on the lens")
    if size == _SAMPLE_SIZE and _is_blurred(np.asarray(cv2.cvtColor(sample, cv2.COLOR_BGR2GRAY))):
        return Missing("blurred", "no edge is sharp; focus the camera or clean its lens")
    if needs_colour:
        mean = cv2.mean(sample)
        if widest_gap <= _GREY_LEVELS or mean[1] < _LEAST_GREEN_SHARE * max(mean):
            return NO_COLOUR
    return None


@kernel
def _tones(bgr: Picture, green: Picture, strongest: Picture) -> tuple[int, int, int]:
    """Fill two planes. Return the lowest level, the highest, and the widest gap within a pixel."""
    darkest, brightest, widest_gap = np.uint8(255), np.uint8(0), np.uint8(0)
    for n in range(len(green)):
        b, g, r = bgr[3 * n], bgr[3 * n + 1], bgr[3 * n + 2]
        low, high = min(b, g, r), max(b, g, r)
        green[n], strongest[n] = g, high
        darkest, brightest = min(darkest, low), max(brightest, high)
        widest_gap = max(widest_gap, np.uint8(high - low))
    return int(darkest), int(brightest), int(widest_gap)


def _share_reaching(plane: Picture, level: int) -> float:
    return int(np.count_nonzero(plane >= level)) / plane.size


def _is_dark(strongest: Picture) -> bool:
    if _share_reaching(strongest, _DARK_LEVEL) < _CAPTION_SHARE:
        return True
    noisy = _share_reaching(strongest, _NOISE_LEVEL) < _MOST
    return noisy and _share_reaching(strongest, _MID_LEVEL) < _HIGHLIGHT_SHARE


def _is_burnt_out(green: Picture) -> bool:
    if _share_reaching(green, _CLIPPED_LEVEL) <= _MOST:
        return False
    clipped = green >= _CLIPPED_LEVEL
    stretches = np.count_nonzero(clipped[:, :-1] & ~clipped[:, 1:])
    only_crevices = np.count_nonzero(~clipped) < _CREVICE_PX * stretches
    return bool(only_crevices) or 1 - _share_reaching(green, _MID_LEVEL) < _UNBURNT_SHARE


def _is_blurred(grey: Picture) -> bool:
    """A frame with no edges at all, such as a bare board, is not blurred."""

    def steepest_rise(step_px: int) -> float:
        down = cv2.norm(grey[step_px:], grey[:-step_px], cv2.NORM_INF)
        return max(down, cv2.norm(grey[:, step_px:], grey[:, :-step_px], cv2.NORM_INF))

    wide = steepest_rise(_WIDE_STEP_PX)
    return wide >= _FAINTEST_EDGE_LEVELS and steepest_rise(1) < _SHARP_RISE_SHARE * wide
