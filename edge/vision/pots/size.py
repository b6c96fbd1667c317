"""A plant's size and shape, by PlantCV's definitions."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.vision.pots.cutouts import Cutout
from edge.vision.scale.ground import Ground
from edge.vision.scale.straighten import as_places

_FEWEST_FOR_ELLIPSE = 6
# Points near crossing lines fit a dot, and near parallel ones an endless ellipse. These bound its length,
# in diagonals of the plant's box.
_SHORTEST_ELLIPSE, _LONGEST_ELLIPSE = 0.1, 20


class _Extent(NamedTuple):
    """Of an outline, in its own unit. Width and height are between the centres of the outermost pixels."""

    hull_area: float
    perimeter: float
    width: float
    height: float
    major_axis: float | None
    minor_axis: float | None


def size_traits(plant: Cutout, ground: Ground | None) -> dict[str, Any]:
    """With a ground, they are in millimetres too."""
    extent = _extent_of(plant.outline, is_hairline=plant.area_px <= len(plant.outline))
    moments = cv2.moments(plant.mask)
    return {
        "area": plant.area_px,
        "center_of_mass_x": round(plant.left + moments["m10"] / plant.area_px, 2),
        "center_of_mass_y": round(plant.top + moments["m01"] / plant.area_px, 2),
        "in_bounds": plant.in_bounds,
        **_in_pixels(extent, plant.area_px),
        **(_in_millimetres(extent, plant.outline, ground) if ground else {}),
    }


def _in_pixels(extent: _Extent, area_px: int) -> dict[str, Any]:
    return {
        "convex_hull_area": extent.hull_area,
        "solidity": round(area_px / (extent.hull_area or area_px), 4),
        "perimeter": round(extent.perimeter, 2),
        "width": round(extent.width) + 1,
        "height": round(extent.height) + 1,
        "ellipse_major_axis": extent.major_axis and round(extent.major_axis, 2),
        "ellipse_minor_axis": extent.minor_axis and round(extent.minor_axis, 2),
    }


def _in_millimetres(extent: _Extent, outline: NDArray[np.int32], ground: Ground) -> dict[str, Any]:
    mm = ground.mm_per_px
    if not ground.is_even:  # the outline is laid on the ground, in pixels of that one size
        laid = ground.in_mm(as_places(outline)) / mm
        if np.isnan(laid).any():
            return {}
        extent = _extent_of(
            np.column_stack([laid.real, laid.imag]).astype(np.float32), is_hairline=not extent.major_axis
        )
    return {
        "convex_hull_area_cm2": round(extent.hull_area * mm**2 / 100, 4),
        "perimeter_mm": round(extent.perimeter * mm, 2),
        "width_mm": round((extent.width + 1) * mm, 2),
        "height_mm": round((extent.height + 1) * mm, 2),
        "ellipse_major_axis_mm": extent.major_axis and round(extent.major_axis * mm, 2),
        "ellipse_minor_axis_mm": extent.minor_axis and round(extent.minor_axis * mm, 2),
    }


def _extent_of(outline: NDArray[np.int32] | NDArray[np.float32], *, is_hairline: bool) -> _Extent:
    """A hairline is all edge. OpenCV would fit it an ellipse that means nothing."""
    corners = cv2.convexHull(outline).reshape(-1, 2)
    width, height = (corners.max(axis=0) - corners.min(axis=0)).tolist()
    axes: tuple[float | None, float | None] = None, None
    if not is_hairline and len(outline) >= _FEWEST_FOR_ELLIPSE:
        minor, major = sorted(cv2.fitEllipse(outline)[1])
        if _SHORTEST_ELLIPSE < major / math.hypot(width, height) < _LONGEST_ELLIPSE:
            axes = major, minor
    return _Extent(cv2.contourArea(corners), cv2.arcLength(outline, closed=True), width, height, *axes)
