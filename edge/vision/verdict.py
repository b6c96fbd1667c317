"""Whether a frame can be measured at all. Only the area of interest counts."""

import cv2
import numpy as np

from edge.config.analysis import Analysis
from edge.config.choices import BRIGHTNESS_CHANNELS
from edge.model.frames import Missing
from edge.model.pictures import Mask, Picture, size_of
from edge.vision.view import View

NO_COLOUR = Missing(
    "no_colour",
    'the light shows no usable colour; for an infrared or monochrome camera, set channel = "noir"',
)

# Judged at one size, blur is a share of the frame's width, as it is to the eye.
_SAMPLE_SIZE = (128, 96)

_MOST = 0.5
_MID_LEVEL = 128

# Below this level the gaps between a leaf's colours are no larger than sensor noise.
_DARK_LEVEL = 32
# Where half of the leaf found is darker than this, the rest has sunk into black.
_DARK_LEAF_LEVEL = 18
# A clock or a caption burnt into a frame covers less than this share of it.
_CAPTION_SHARE = 0.05
# Captions stand within this share of the top or the bottom.
_CAPTION_BAND = 0.125

_CLIPPED_LEVEL = 250
# A leaf is measurable on a burnt-out white tray while some of it stays below mid level in green.
_UNBURNT_SHARE = 0.002
# What survives of burnt-out soil is its crevices, about two pixels of the sample across; plants are wider.
_CREVICE_PX = 2.7

# Leaves reflect little blue and every scene has shadows, so only a veil lifts the darkest point this high.
_FOG_LEVEL = 120
_FOG_SHARE_OF_BRIGHTEST = 0.7

# A sharp edge rises as far in one pixel as in four, and a ramp a quarter as far. Real frames in focus gave
# 0.58 and up; blurred by a hundredth of their width, 0.36 and less.
_WIDE_STEP_PX = 4
_SHARP_RISE_SHARE = 0.4
_FAINTEST_EDGE_LEVELS = 20

# JPEG's rounding leaves a grey picture's colours this far apart.
_GREY_LEVELS = 2
# Grow lamps leave green at 0.4 of the strongest colour or more; with pure blue or red, it is crosstalk.
_LEAST_GREEN_SHARE = 0.2
_LEAST_COLOURED_SHARE = 0.1  # of a frame or of its leaf; less than this is a caption or an icon


def weakest_and_strongest(bgr: Picture) -> tuple[Picture, Picture]:
    """Of each pixel's three channels."""
    blue, green, red = cv2.split(bgr)
    return np.minimum(np.minimum(blue, red), green), np.maximum(np.maximum(blue, red), green)


class Sample:
    """A few thousand of a frame's pixels, and which of them lie in the area of interest."""

    def __init__(self, bgr: Picture, view: View) -> None:
        size = min(bgr.shape[1], _SAMPLE_SIZE[0]), min(bgr.shape[0], _SAMPLE_SIZE[1])
        self.bgr = _sampled(bgr, size)
        region = view.region(size)
        self.inside: Mask = np.ones(size[::-1], np.bool_) if region is None or not region.any() else region
        self.green = self.bgr[..., 1].copy()
        self.weakest, self.strongest = weakest_and_strongest(self.bgr)
        self.is_coloured = self.strongest - self.weakest > _GREY_LEVELS

    def share(self, pixels: Mask) -> float:
        return int(np.count_nonzero(pixels & self.inside)) / int(np.count_nonzero(self.inside))


def decline_reason(sample: Sample, settings: Analysis) -> Missing | None:
    """Why the frame must be declined before it is measured, if it must."""
    if sample.share(sample.strongest >= _DARK_LEVEL) < _CAPTION_SHARE:
        return Missing("dark", "there is too little light to tell leaf from background")
    if _is_burnt_out(sample):
        return Missing("overexposed", "most of the frame is burnt out; shorten the exposure")
    darkest, brightest = sample.weakest[sample.inside].min(), sample.strongest[sample.inside].max()
    if darkest > max(_FOG_LEVEL, _FOG_SHARE_OF_BRIGHTEST * brightest):
        return Missing("fogged", "a bright veil hides the scene; look for mist, or condensation on the lens")
    if size_of(sample.bgr) == _SAMPLE_SIZE and _is_blurred(sample):
        return Missing("blurred", "no edge is sharp; focus the camera or clean its lens")
    if settings.channel not in BRIGHTNESS_CHANNELS:
        mean = cv2.mean(sample.bgr, sample.inside.view(np.uint8))
        if not sample.share(sample.is_coloured) or mean[1] < _LEAST_GREEN_SHARE * max(mean):
            return NO_COLOUR
    return None


def decline_reason_from_mask(sample: Sample, mask: Mask, settings: Analysis) -> Missing | None:
    """What shows only once the leaves have been found."""
    leaf = _sampled(mask.view(np.uint8), size_of(sample.bgr)).view(np.bool_)
    if sample.share(leaf & (sample.strongest < _DARK_LEAF_LEVEL)) > _MOST * sample.share(leaf):
        return Missing("dark", "the plants lie in too little light, though other things are lit")
    if settings.channel in BRIGHTNESS_CHANNELS or sample.share(sample.is_coloured) >= _LEAST_COLOURED_SHARE:
        return None
    # A grey frame with a caption has little colour. So has a small plant on a neutral ground, but there
    # the colour is the leaf's.
    if leaf.any():
        is_grey = sample.share(leaf & sample.is_coloured) < _LEAST_COLOURED_SHARE * sample.share(leaf)
    else:
        is_grey = not mask.any() and not (sample.is_coloured & _between_captions(sample)).any()
    return NO_COLOUR if is_grey else None


def _sampled(picture: Picture, size: tuple[int, int]) -> Picture:
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST), np.uint8)


def _between_captions(sample: Sample) -> Mask:
    """The area of interest less the frame's top and bottom, unless most of it lies there."""
    middle, band = sample.inside.copy(), int(_CAPTION_BAND * len(sample.inside))
    middle[:band] = middle[len(middle) - band :] = False
    return middle if sample.share(middle) > _MOST else sample.inside


def _is_burnt_out(sample: Sample) -> bool:
    clipped = sample.green >= _CLIPPED_LEVEL
    if sample.share(clipped) <= _MOST:
        return False
    stretches = sample.share(clipped & ~np.roll(clipped, -1, axis=1))
    only_crevices = sample.share(~clipped) < _CREVICE_PX * stretches
    return only_crevices or sample.share(sample.green < _MID_LEVEL) < _UNBURNT_SHARE


def _is_blurred(sample: Sample) -> bool:
    """A frame with no edges at all, such as a bare board, is not blurred."""
    grey, judged = cv2.cvtColor(sample.bgr, cv2.COLOR_BGR2GRAY), _between_captions(sample)

    def steepest_rise(step_px: int) -> float:
        down = np.s_[step_px:], np.s_[:-step_px]
        across = np.s_[:, step_px:], np.s_[:, :-step_px]
        return max(
            cv2.norm(grey[to], grey[start], cv2.NORM_INF, (judged[to] & judged[start]).view(np.uint8))
            for to, start in (down, across)
        )

    wide = steepest_rise(_WIDE_STEP_PX)
    return wide >= _FAINTEST_EDGE_LEVELS and steepest_rise(1) < _SHARP_RISE_SHARE * wide
