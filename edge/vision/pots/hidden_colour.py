"""When yellow and brown cannot be told from green: under a coloured lamp, or where no colour shows."""

import cv2
import numpy as np

from edge.model.pictures import Picture
from edge.vision.verdict import weakest_and_strongest

TOO_LITTLE = "too little of the plant shows to tell its colours"

_FEWEST_PX = 100  # a camera smears colour over a few pixels, so a smaller plant has none of its own
_DARK_LEVEL, _BURNT_LEVEL = 24, 235  # of a pixel's strongest channel, and of its weakest
_GREY_LEVELS = 3  # JPEG's rounding leaves a grey picture's channels this far apart
_MOST = 0.5

# A channel's level in a frame's bright parts, against the strongest's. Real frames in daylight gave 0.8 and
# up for green, and 0.48 for blue and red. Magenta lamps gave 0.56 for green, and sodium 0.17 for blue.
_LEAST_GREEN, _LEAST_BLUE_OR_RED = 0.7, 0.25
_BRIGHT_QUANTILE, _SAMPLE_SIZE = 0.97, (64, 48)


def coloured_light_reason(bgr: Picture) -> str | None:
    """For a whole frame."""
    pixels = cv2.resize(bgr, _SAMPLE_SIZE, interpolation=cv2.INTER_NEAREST).reshape(-1, 3)
    shown = pixels[pixels.min(axis=1) <= _BURNT_LEVEL]  # what is burnt out is white under any lamp
    if not len(shown):
        return None
    bright = np.quantile(shown, _BRIGHT_QUANTILE, axis=0) + 1
    blue, green, red = bright / bright.max()
    may_be_all_leaf = green == 1  # which takes away blue and red as a lamp would
    if green < _LEAST_GREEN or (min(blue, red) < _LEAST_BLUE_OR_RED and not may_be_all_leaf):
        return "the light is too strongly coloured to tell yellow and brown from green"
    return None


def hidden_colour_reason(area_px: int, bgr: Picture, mask: Picture) -> str | None:
    """For one plant, which `bgr` and `mask` may show at any size."""
    if area_px < _FEWEST_PX or not (most := _MOST * cv2.countNonZero(mask)):
        return TOO_LITTLE
    weakest, strongest = weakest_and_strongest(bgr)
    if np.count_nonzero((strongest < _DARK_LEVEL) & mask) > most:
        return "the plant lies in too little light to show its colours"
    if np.count_nonzero(((weakest > _BURNT_LEVEL) | (strongest - weakest <= _GREY_LEVELS)) & mask) > most:
        return "the plant shows no colour, as when it is burnt out or lit by infrared"
    return None
