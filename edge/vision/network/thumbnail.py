"""The small copy of a frame that the network reads, with exposure, colour cast and haze taken out."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.config.network import COARSEST_STRIDE
from edge.model.pictures import Picture
from edge.vision.jit import kernel

type Float32s = NDArray[np.float32]

# Every frame gets a thumbnail of about this many pixels, so that its area does not follow its resolution.
_PIXELS = 416 * 320
_LONGEST_SIDE_PX = 1024

# The weights were fitted with the values below, so a change to one needs a new format of network.
TOP_FEATURE = 127  # so that a feature reads the same signed or not, and two products fit in 16 bits
SIGNED_ZERO = 64
_OUTLIER_SHARE = 0.005  # of the pixels, at each end
_BLACK_OF_DARKEST, _MOST_BLACK_OF_RMS = 0.75, 0.8
_WHITE_OVER_RMS = 1.5
_WEAKEST_CHANNEL = 0.12  # of the strongest: sodium light has almost no blue, and more gain only adds noise
_DARKEST_WHITE = 8.0
_HIGHLIGHT_RANGE = 0.7, 2.4
_GAMMA = 0.8
# These keep flare and noise in the shadows from swinging the logarithm.
_FLARE = 0.04  # of white
_NOISE_LEVELS = 6.0
# A pixel's `colours` are its log brightness and the logs of green over red and over blue. With so many steps
# to a unit from these zeros, a byte spans all but the most vivid pixels.
_COLOUR_STEPS = (32, 56, 44)
_COLOUR_ZEROS = (88, 64, 50)
_TONE_STEPS = np.array([16, 48, 32, 40])

_LEVELS = np.arange(256, dtype=np.float32)


class Tone(NamedTuple):
    """Rough levels of blue, green and red for black, and from there to white. Highlights go past white."""

    black: Float32s
    white: Float32s
    highlight: float

    def balance(self) -> Float32s:
        """The matrix that takes (blue, green, red, 1) in levels to the same from black at 0 to white at 1."""
        matrix = np.diag(np.append(1 / self.white, 1)).astype(np.float32)
        matrix[:3, 3] = -self.black / self.white
        return matrix

    def features(self) -> NDArray[np.uint8]:
        """Leaves bias the white point, so the network is told what was taken out."""
        blue, green, red = np.log(self.white / 255)
        told = _TONE_STEPS * [green, green - red, green - blue, self.black[1] / self.white[1]]
        return np.asarray(np.rint(told + SIGNED_ZERO).clip(0, TOP_FEATURE), np.uint8).reshape(1, 1, 4)


def thumbnail_size(width: int, height: int) -> tuple[int, int]:
    scale = math.sqrt(_PIXELS / (height * width))
    cells = (round(min(side * scale, _LONGEST_SIDE_PX) / COARSEST_STRIDE) for side in (width, height))
    across, down = (COARSEST_STRIDE * max(1, count) for count in cells)
    return across, down


def shrink(bgr: Picture) -> Picture:
    size = thumbnail_size(bgr.shape[1], bgr.shape[0])
    return np.asarray(cv2.resize(bgr, size, interpolation=cv2.INTER_LINEAR), np.uint8)


def tone_of(thumbnail: Picture) -> Tone:
    """Black has the colour of the whole frame, and stays a little under its darkest parts."""
    sample = cv2.resize(thumbnail, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_NEAREST)
    counts = [cv2.calcHist([sample], [plane], None, [256], [0, 256]).ravel() for plane in range(3)]
    shares: Float32s = np.array(counts, np.float32) / np.float32(sample.shape[0] * sample.shape[1])
    reached = shares.cumsum(axis=1)
    darkest, brightest = ((reached < share).sum(axis=1) for share in (_OUTLIER_SHARE, 1 - _OUTLIER_SHARE))

    rms = np.sqrt((shares * _LEVELS**2).sum(axis=1)) + 1
    black = rms * min(_BLACK_OF_DARKEST * float((darkest / rms).min()), _MOST_BLACK_OF_RMS)
    white = _WHITE_OVER_RMS * np.sqrt((shares * (_LEVELS - black[:, None]) ** 2).sum(axis=1))
    white = np.maximum(white, max(_WEAKEST_CHANNEL * white.max(), _DARKEST_WHITE))
    return Tone(black, white, float(np.clip(((brightest - black) / white).max(), *_HIGHLIGHT_RANGE)))


def inputs_of(thumbnail: Picture, tone: Tone) -> dict[str, NDArray[np.uint8]]:
    """The pretrained layers read `picture`, which looks like a photograph. The others read `colours`.

    In logarithms a shadow or a lamp is an offset. The fourth feature of each only fills the word.
    """
    balanced = np.maximum(_LEVELS - tone.black[:, None], 0) / tone.white[:, None]
    shown = np.rint(TOP_FEATURE * np.minimum(balanced / tone.highlight, 1) ** _GAMMA).astype(np.uint8)
    logs = np.log(balanced + _FLARE + _NOISE_LEVELS / tone.white.mean(), dtype=np.float32)
    picture, colours = np.empty((2, *thumbnail.shape[:2], 4), np.uint8)
    _describe(thumbnail.ravel(), shown, logs, picture.ravel(), colours.ravel())
    return {"picture": picture, "colours": colours, "tone": tone.features()}


@kernel
def _describe(bgr: Picture, shown: Picture, logs: Float32s, picture: Picture, colours: Picture) -> None:
    for n in range(len(bgr) // 3):
        b, g, r = bgr[3 * n], bgr[3 * n + 1], bgr[3 * n + 2]
        picture[4 * n], picture[4 * n + 1], picture[4 * n + 2] = shown[0, b], shown[1, g], shown[2, r]
        blue, green, red = logs[0, b], logs[1, g], logs[2, r]
        colours[4 * n] = _colour(0, (blue + green + red) / np.float32(3))
        colours[4 * n + 1] = _colour(1, green - red)
        colours[4 * n + 2] = _colour(2, green - blue)
        picture[4 * n + 3] = colours[4 * n + 3] = SIGNED_ZERO


@kernel
def _colour(index: int, value: np.float32) -> np.uint8:
    steps = value * np.float32(_COLOUR_STEPS[index]) + np.float32(_COLOUR_ZEROS[index] + 0.5)
    return np.uint8(min(max(steps, np.float32(0)), np.float32(TOP_FEATURE)))
