"""Noticing that a camera has been nudged or turned, and that the light has changed colour."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.model.pictures import Picture, size_of

type _Levels = NDArray[np.float32]

_SIDE = 128
_ANGLES = 360
# Unrelated views of this size correlate at about 0.05.
_CLEAR_MATCH, _CLEAR_TURN = 0.15, 0.25
_PLAINLY_UNTURNED = 0.85
# Rows of pots look much the same after half a turn, so a turn must match this much better than none.
_BETTER_MATCH = 1.15


class Move(NamedTuple):
    shift: float
    """The distance moved, as a share of the frame's longer side."""
    turn_deg: float

    def displacement(self) -> float:
        """How far it moves a plant near the frame's edge, as a share of the longer side."""
        return self.shift + 0.8 * abs(math.sin(math.radians(self.turn_deg) / 2))


def miniature_of(bgr: Picture) -> Picture:
    """Return a tiny copy of the frame.

    Each of its pixels blends four that lie apart, so that fine texture evens out.
    """
    width, height = (max(2, round(_SIDE * side / max(size_of(bgr)))) for side in size_of(bgr))
    sparse = cv2.resize(bgr, (2 * width, 2 * height), interpolation=cv2.INTER_NEAREST_EXACT)
    return np.asarray(cv2.resize(sparse, (width, height)), np.uint8)


def tint_of(miniature: Picture) -> tuple[float, float]:
    """The logarithms of blue and of red over green."""
    blue, green, red = (math.log1p(level) for level in cv2.mean(miniature)[:3])
    return round(blue - green, 3), round(red - green, 3)


def greens_of(miniature: Picture) -> bytes:
    """Return the miniature as it is stored: a byte for its width, and then its green levels."""
    return bytes([miniature.shape[1]]) + miniature[..., 1].tobytes()


def move_between(earlier_greens: bytes, later_greens: bytes) -> Move | None:
    """Return how the camera moved between two stored miniatures, or None if they cannot be matched."""
    earlier, later = _tapered(earlier_greens), _tapered(later_greens)
    match, move = _matched(earlier, later, 0.0)
    if match < _PLAINLY_UNTURNED:
        turn_deg = _turn_deg(earlier, later)
        turned = max(_matched(earlier, later, turn_deg), _matched(earlier, later, turn_deg % 360 - 180))
        if turned[0] > max(_BETTER_MATCH * match, _CLEAR_TURN):
            match, move = turned
    return move if match > _CLEAR_MATCH else None


def _matched(earlier: _Levels, later: _Levels, turn_deg: float) -> tuple[float, Move]:
    turn = cv2.getRotationMatrix2D(((_SIDE - 1) / 2,) * 2, turn_deg, 1)
    shift, match = cv2.phaseCorrelate(earlier, cv2.warpAffine(later, turn, (_SIDE, _SIDE)))
    return match, Move(math.hypot(*shift) / _SIDE, turn_deg)


def _turn_deg(earlier: _Levels, later: _Levels) -> float:
    """Return the angle between two pictures, from -90° to 90°.

    It is found from their spectra, which turn with a picture and ignore a shift. They cannot tell half a turn
    from none.
    """
    first, second = (np.fft.rfft(_polar_spectrum(levels), axis=0) for levels in (earlier, later))
    likeness = np.fft.irfft((first.conj() * second).sum(axis=1))
    return (int(likeness[: _ANGLES // 2].argmax()) * 360 / _ANGLES + 90) % 180 - 90


def _polar_spectrum(levels: _Levels) -> _Levels:
    spectrum = np.fft.fftshift(np.log1p(np.abs(np.fft.fft2(levels))))
    fine = spectrum - cv2.blur(spectrum, (7, 7))
    polar = cv2.warpPolar(fine, (_SIDE // 3, _ANGLES), (_SIDE // 2,) * 2, _SIDE / 3, cv2.INTER_LINEAR)
    return np.asarray(polar, np.float32)


def _tapered(greens: bytes) -> _Levels:
    """Return the miniature in the middle of a square, fading towards its edges.

    Its levels are logarithms less their mean, so that a change of light has no effect.
    """
    logs = np.log1p(np.frombuffer(greens, np.uint8, offset=1).reshape(-1, greens[0]), dtype=np.float32)
    (height, width), square = logs.shape, np.zeros((_SIDE, _SIDE), np.float32)
    window = cv2.createHanningWindow((width, height), cv2.CV_32F)
    square[(_SIDE - height) // 2 :, (_SIDE - width) // 2 :][:height, :width] = (logs - logs.mean()) * window
    return square
