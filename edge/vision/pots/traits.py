"""The size, shape and colour of each plant, by PlantCV's definitions. docs/pots.md states them."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.model import Picture, Traits, size_of
from edge.vision.jit import kernel
from edge.vision.pots.colour import colours_of
from edge.vision.pots.outlines import outlines_of
from edge.vision.pots.tray import Indices
from edge.vision.runs import Runs
from edge.vision.scale.ground import Ground
from edge.vision.scale.straighten import as_places

_EMPTY = Traits(area=0)
_COLOUR_TRAITS = "hue_circular_mean", "hue_circular_std", "hue_median", "green_chromatic_coordinate"
_FEWEST_FOR_ELLIPSE = 6
# Points near crossing lines fit a dot, and near parallel ones an endless ellipse. These bound its length,
# in diagonals of the plant's box.
_SHORTEST_ELLIPSE, _LONGEST_ELLIPSE = 0.1, 20


class _Shape(NamedTuple):
    """Of an outline, in its own unit. Width and height are between the centres of the outermost pixels."""

    hull_area: float
    perimeter: float
    width: float
    height: float
    major_axis: float | None
    minor_axis: float | None


def traits_of(
    bgr: Picture, runs: Runs, pots: Indices, count: int, grounds: list[Ground | None] | None = None
) -> list[Traits]:
    """`pots` gives each run's plant, from 0 to `count` - 1. A plant with a ground gets millimetres too."""
    traits = [_EMPTY] * count
    if not len(runs):
        return traits
    planted = np.bincount(pots, minlength=count) > 0
    plants = (planted.cumsum(dtype=np.int32) - 1)[pots]
    sums = np.zeros((plants.max() + 1, 3), np.int64)
    boxes = np.tile(np.array([2**30, 2**30, 0, 0], np.int64), (len(sums), 1))
    _gather(runs, plants, sums, boxes)
    colours = colours_of(bgr, runs, plants, sums[:, 0], count).round(4)
    in_bounds = ((boxes[:, :2] > 0) & (boxes[:, 2:] < size_of(bgr))).all(axis=1)
    columns = np.flatnonzero(planted).tolist(), sums.tolist(), colours.tolist(), in_bounds.tolist()
    for outline, pot, (area_px, twice_x, sum_y), colour, is_within in zip(
        outlines_of(runs, plants, boxes), *columns, strict=True
    ):
        shape, ground = (
            _shape_of(outline, is_hairline=area_px <= len(outline)),
            grounds[pot] if grounds else None,
        )
        traits[pot] = Traits(
            area=area_px,
            center_of_mass_x=round(twice_x / 2 / area_px, 2),
            center_of_mass_y=round(sum_y / area_px, 2),
            in_bounds=is_within,
            **_in_pixels(shape, area_px),
            **_in_millimetres(shape, outline, ground) if ground else {},
            **{
                name: value
                for name, value in zip(_COLOUR_TRAITS, colour, strict=True)
                if not math.isnan(value)
            },
        )
    return traits


def _in_pixels(shape: _Shape, area_px: int) -> dict[str, Any]:
    return {
        "convex_hull_area": shape.hull_area,
        "solidity": round(area_px / (shape.hull_area or area_px), 4),
        "perimeter": round(shape.perimeter, 2),
        "width": round(shape.width) + 1,
        "height": round(shape.height) + 1,
        "ellipse_major_axis": shape.major_axis and round(shape.major_axis, 2),
        "ellipse_minor_axis": shape.minor_axis and round(shape.minor_axis, 2),
    }


def _in_millimetres(shape: _Shape, outline: NDArray[np.int32], ground: Ground) -> dict[str, Any]:
    mm = ground.mm_per_px
    if not ground.is_even:  # the outline is laid on the ground, in pixels of that one size
        laid = ground.in_mm(as_places(outline)) / mm
        if np.isnan(laid).any():
            return {}
        shape = _shape_of(
            np.column_stack([laid.real, laid.imag]).astype(np.float32), is_hairline=not shape.major_axis
        )
    return {
        "convex_hull_area_cm2": round(shape.hull_area * mm**2 / 100, 4),
        "perimeter_mm": round(shape.perimeter * mm, 2),
        "width_mm": round((shape.width + 1) * mm, 2),
        "height_mm": round((shape.height + 1) * mm, 2),
        "ellipse_major_axis_mm": shape.major_axis and round(shape.major_axis * mm, 2),
        "ellipse_minor_axis_mm": shape.minor_axis and round(shape.minor_axis * mm, 2),
    }


def _shape_of(outline: NDArray[np.int32] | NDArray[np.float32], *, is_hairline: bool) -> _Shape:
    """A hairline is all edge. OpenCV would fit it an ellipse that means nothing."""
    corners = cv2.convexHull(outline).reshape(-1, 2)
    width, height = (corners.max(axis=0) - corners.min(axis=0)).tolist()
    axes: tuple[float | None, float | None] = None, None
    if not is_hairline and len(outline) >= _FEWEST_FOR_ELLIPSE:
        minor, major = sorted(cv2.fitEllipse(outline)[1])
        if _SHORTEST_ELLIPSE < major / math.hypot(width, height) < _LONGEST_ELLIPSE:
            axes = major, minor
    return _Shape(cv2.contourArea(corners), cv2.arcLength(outline, closed=True), width, height, *axes)


@kernel
def _gather(runs: Runs, plants: Indices, sums: NDArray[np.int64], boxes: NDArray[np.int64]) -> None:
    """Each plant's pixels, twice their summed x and their summed y; and its left, top, right and bottom."""
    for run in range(len(runs)):
        plant, y, start, stop = plants[run], runs[run, 0], runs[run, 1], runs[run, 2]
        sums[plant, 0] += stop - start
        sums[plant, 1] += (stop - start) * (start + stop - 1)
        sums[plant, 2] += (stop - start) * y
        boxes[plant, 0], boxes[plant, 1] = min(boxes[plant, 0], start), min(boxes[plant, 1], y)
        boxes[plant, 2], boxes[plant, 3] = max(boxes[plant, 2], stop), max(boxes[plant, 3], y + 1)
