"""The small, white-balanced copy of a frame that the context network reads."""

import math

import cv2
import numpy as np

from edge.model import Picture
from edge.vision.dot import DEPTH, TOP_FEATURE
from edge.vision.jit import kernel
from edge.vision.layers import Map, Singles

_SIDE_STEP_PX = 16  # the network halves the thumbnail four times and doubles it back

# The network's cost follows the thumbnail's pixels. Smaller ones lose thin leaves and small seedlings:
# a third fewer pixels cost 0.006 of Dice, and made a time series half as jittery again.
_FRAME_PIXELS_EACH = 8
_FEWEST_PIXELS = 320 * 240
_MOST_PIXELS = 448 * 336
_LONGEST_SIDE_PX = 1024

# The weights were fitted with the values below, so a change to one needs a new fit.
_WHITE_OVER_RMS = 1.5
_WEAKEST_CHANNEL = 0.12  # of the strongest: sodium light has almost no blue, and more gain only adds noise
_DARKEST_WHITE = 8.0
# These keep flare and noise in the shadows from swinging the logarithm.
_BLACK = 0.04  # of white
_NOISE_LEVELS = 6.0
# A pixel's features are its log brightness and the logs of green over red and over blue. With so many steps
# to a unit from these zeros, a byte spans all but the most vivid pixels.
FEATURE_STEPS = (32, 56, 44)
FEATURE_ZEROS = (88, 64, 50)
_BLANK_CELL = np.array([*FEATURE_ZEROS, 0], np.int8).view(np.int32)


def shrink(bgr: Picture) -> Picture:
    height, width = bgr.shape[:2]
    pixels = min(max(height * width / _FRAME_PIXELS_EACH, _FEWEST_PIXELS), _MOST_PIXELS)
    scale = math.sqrt(pixels / (height * width))
    size = [
        _SIDE_STEP_PX * max(1, round(min(side * scale, _LONGEST_SIDE_PX) / _SIDE_STEP_PX))
        for side in (width, height)
    ]
    return np.asarray(cv2.resize(bgr, size, interpolation=cv2.INTER_LINEAR), np.uint8)


def white_point(thumbnail: Picture) -> Singles:
    """A rough blue, green and red for white. Leaves bias it, so the network is told what it was."""
    mean, spread = cv2.meanStdDev(thumbnail)
    white = _WHITE_OVER_RMS * np.hypot(mean, spread).ravel()
    return np.asarray(np.maximum(white, max(_WEAKEST_CHANNEL * white.max(), _DARKEST_WHITE)), np.float32)


def features_of(thumbnail: Picture, white: Singles) -> Map:
    """The map that the network reads. In logarithms a shadow or a lamp is an offset."""
    height, width = thumbnail.shape[:2]
    rows = np.full((height + 2, width + 2), _BLANK_CELL).view(np.int8)
    black = np.float32(_BLACK + _NOISE_LEVELS / (sum(white) / 3))
    _describe(thumbnail.reshape(height, -1), np.reciprocal(white), black, rows)
    return rows.reshape(height + 2, width + 2, DEPTH)


@kernel
def _describe(thumbnail: Picture, per_level: Singles, black: np.float32, rows: Map) -> None:
    of_blue, of_green, of_red = per_level[0], per_level[1], per_level[2]
    for y in range(len(thumbnail)):
        pixels, row = thumbnail[y], rows[y + 1, DEPTH:]
        for x in range(len(pixels) // 3):
            blue = _log(np.float32(pixels[3 * x]) * of_blue + black)
            green = _log(np.float32(pixels[3 * x + 1]) * of_green + black)
            red = _log(np.float32(pixels[3 * x + 2]) * of_red + black)
            row[DEPTH * x] = _feature(0, (blue + green + red) / np.float32(3))
            row[DEPTH * x + 1] = _feature(1, green - red)
            row[DEPTH * x + 2] = _feature(2, green - blue)
            row[DEPTH * x + 3] = 0


@kernel
def _log(value: np.float32) -> np.float32:
    """Within 0.001, by the float's exponent and a cubic in the rest. Unlike `log`, this vectorises."""
    bits = np.float32(value).view(np.int32)
    exponent = np.float32(np.int32((bits >> 23) - 127))
    rest = np.float32(np.int32(bits & 0x7FFFFF)) / np.float32(2**23)
    cubic = rest * (np.float32(0.9849) + rest * (np.float32(-0.4001) + rest * np.float32(0.1084)))
    return np.float32(math.log(2)) * exponent + cubic


@kernel
def _feature(index: int, value: np.float32) -> np.int8:
    steps = value * np.float32(FEATURE_STEPS[index]) + np.float32(FEATURE_ZEROS[index] + 0.5)
    return np.int8(min(max(steps, np.float32(0)), np.float32(TOP_FEATURE)))


def log_cast(white: Singles) -> Singles:
    return np.asarray(np.log(white / 255), np.float32)
