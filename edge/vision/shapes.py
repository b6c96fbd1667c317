"""The config's shapes as pixels."""

import functools

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.config.layout import DrawnShape
from edge.model.pictures import Mask, Size

_SHIFT = 4  # bits of a corner's position below the pixel


def outline(shape: DrawnShape, size: Size) -> NDArray[np.float64]:
    """Corners in pixels, counted from the frame's top left edge."""
    if shape.circle:
        x, y, radius = shape.circle
        turn = np.linspace(0, 2 * np.pi, 96, endpoint=False)
        return np.asarray(np.multiply((x, y), size) + radius * size[0] * np.c_[np.cos(turn), np.sin(turn)])
    return np.asarray(np.multiply(shape.corners(), size), np.float64)


def fill(shape: DrawnShape, size: Size) -> tuple[tuple[slice, slice], Mask]:
    """The rows and columns that a shape spans, and which of those pixels it covers: one at least."""
    corners = outline(shape, size)
    low = np.clip(np.rint(corners.min(axis=0)).astype(int), 0, np.subtract(size, 1))
    high = np.clip(np.rint(corners.max(axis=0)).astype(int), low + 1, size)
    covered = np.full((high - low)[::-1], shape.box is not None, np.uint8)
    if not shape.box:
        cv2.fillPoly(
            covered, [np.rint((corners - low - 0.5) * 2**_SHIFT).astype(np.int32)], [1], shift=_SHIFT
        )
    return (slice(low[1], high[1]), slice(low[0], high[0])), covered.view(np.bool_) | ~covered.any()


@functools.lru_cache(maxsize=12)
def region_of(area: DrawnShape | None, ignore: tuple[DrawnShape, ...], size: Size) -> Mask | None:
    """The pixels that count, or None if all do. Callers share the result and must not change it."""
    if area is None and not ignore:
        return None
    region = np.full(size[::-1], area is None)
    for shape in ([area] if area else []) + list(ignore):
        window, covered = fill(shape, size)
        region[window][covered] = shape is area
    return region
