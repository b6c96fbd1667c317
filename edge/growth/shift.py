"""Noticing that a camera has been moved."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.growth.memory import Viewpoint
from edge.model import Picture, size_of

_SIZE = 128, 96
_MOVED_SHARE = 0.015  # of the frame: a tenth of a pot in a tray six pots wide
# Unrelated views of this size correlate at about 0.05.
_CLEAR_MATCH = 0.15


def view_of(bgr: Picture) -> Picture:
    """Each pixel blends four of the frame's greens, which lie apart so that fine texture evens out."""
    across, down = (max(1, side // (2 * least)) for side, least in zip(size_of(bgr), _SIZE, strict=True))
    return np.asarray(cv2.resize(bgr[::down, ::across, 1].copy(), _SIZE), np.uint8)


def shift_since(viewpoint: Viewpoint, view: Picture) -> float | None:
    """Return the shift as a share of the frame, once two samples in a row show one. Updates `viewpoint`."""
    shift = 0.0
    if viewpoint.pixels:
        before = np.frombuffer(viewpoint.pixels, np.uint8).reshape(view.shape)
        (dx, dy), match = cv2.phaseCorrelate(_tapered(before), _tapered(view))
        shift = math.hypot(dx / _SIZE[0], dy / _SIZE[1]) if match > _CLEAR_MATCH else 0.0
    viewpoint.suspect = shift > _MOVED_SHARE and not viewpoint.suspect
    if viewpoint.suspect:
        return None
    viewpoint.pixels = view.tobytes()
    return shift if shift > _MOVED_SHARE else None


def _tapered(view: Picture) -> NDArray[np.float32]:
    """In logarithms a change of light is an offset."""
    logs = np.log1p(view, dtype=np.float32)
    return np.asarray((logs - logs.mean()) * cv2.createHanningWindow(_SIZE, cv2.CV_32F), np.float32)
