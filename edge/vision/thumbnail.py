"""The small, white-balanced copy of a frame that the context network reads."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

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


def shrink(bgr: NDArray[np.uint8]) -> NDArray[np.uint8]:
    height, width = bgr.shape[:2]
    pixels = min(max(height * width / _FRAME_PIXELS_EACH, _FEWEST_PIXELS), _MOST_PIXELS)
    scale = math.sqrt(pixels / (height * width))
    size = [
        _SIDE_STEP_PX * max(1, round(min(side * scale, _LONGEST_SIDE_PX) / _SIDE_STEP_PX))
        for side in (width, height)
    ]
    return np.asarray(cv2.resize(bgr, size, interpolation=cv2.INTER_LINEAR), np.uint8)


def white_point(thumbnail: NDArray[np.uint8]) -> NDArray[np.float32]:
    """A rough blue, green and red for white. Leaves bias it, so the network is told what it was."""
    mean, spread = cv2.meanStdDev(thumbnail)
    white = _WHITE_OVER_RMS * np.hypot(mean, spread).ravel()
    return np.asarray(np.maximum(white, max(_WEAKEST_CHANNEL * white.max(), _DARKEST_WHITE)), np.float32)


def log_table(white: NDArray[np.float32]) -> NDArray[np.float32]:
    """What the network reads for each (level, colour). In logarithms a shadow or a lamp is an offset."""
    black = _BLACK + _NOISE_LEVELS / white.mean()
    return np.asarray(np.log(np.arange(256, dtype=np.float32)[:, None] / white + black), np.float32)


def log_cast(white: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(np.log(white / 255), np.float32)
