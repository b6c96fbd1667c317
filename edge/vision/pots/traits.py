"""The size, shape and colour of each plant, by PlantCV's definitions. docs/pots.md states them."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.model import Picture, Size, Traits, size_of
from edge.vision.jit import kernel
from edge.vision.pots.colour import colours_of
from edge.vision.runs import Runs

_FEWEST_FOR_ELLIPSE = 6
_EMPTY = Traits(area=0)


def traits_of(bgr: Picture, runs: Runs, pots: NDArray[np.int32], count: int) -> list[Traits]:
    """`pots` gives each run's plant, from 0 to `count` - 1."""
    sums = np.zeros((count, 3), np.int64)
    boxes = np.tile(np.array([2**30, 2**30, 0, 0], np.int64), (count, 1))
    _gather(runs, pots, sums, boxes)
    areas_px = sums[:, 0].copy()
    colours = colours_of(bgr, runs, pots, areas_px).round(4).tolist()

    # Each plant is drawn alone in a picture of its own size, so that no step passes over the whole frame.
    sides = np.where(areas_px[:, None] > 0, boxes[:, 2:] - boxes[:, :2], 0)
    starts = np.append(0, sides.prod(axis=1).cumsum())
    pixels = np.zeros(starts[-1], np.uint8)
    _draw(runs, pots, boxes, starts, pixels)
    size = size_of(bgr)
    return [
        _describe(alone.reshape(box[3] - box[1], -1), box, moments, colour, size) if moments[0] else _EMPTY
        for alone, box, moments, colour in zip(
            np.split(pixels, starts[1:-1]), boxes.tolist(), sums.tolist(), colours, strict=True
        )
    ]


def _describe(alone: Picture, box: list[int], moments: list[int], colour: list[float], size: Size) -> Traits:
    area, twice_x, sum_y = moments
    edge = _edge_points(alone)
    hull_area = cv2.contourArea(cv2.convexHull(edge))
    minor, major = (
        sorted(cv2.fitEllipse(edge)[1]) if len(edge) >= _FEWEST_FOR_ELLIPSE else (math.nan, math.nan)
    )
    mean, spread, median, greenness = (None if math.isnan(value) else value for value in colour)
    return Traits(
        area=area,
        convex_hull_area=hull_area,
        solidity=round(area / hull_area, 4) if hull_area else 1.0,
        perimeter=round(cv2.arcLength(edge, closed=True), 2),
        width=box[2] - box[0],
        height=box[3] - box[1],
        center_of_mass_x=round(twice_x / 2 / area, 2),
        center_of_mass_y=round(sum_y / area, 2),
        ellipse_major_axis=round(major, 2) if math.isfinite(major) else None,
        ellipse_minor_axis=round(minor, 2) if math.isfinite(minor) else None,
        hue_circular_mean=mean,
        hue_circular_std=spread,
        hue_median=median,
        green_chromatic_coordinate=greenness,
        in_bounds=box[0] > 0 and box[1] > 0 and box[2] < size[0] and box[3] < size[1],
    )


def _edge_points(alone: Picture) -> NDArray[np.int32]:
    """All contours end to end, less the empty holes: what PlantCV takes as the object."""
    contours, tree = cv2.findContours(alone, cv2.RETR_TREE, cv2.CHAIN_APPROX_NONE)
    links = np.reshape(tree, (-1, 4)).tolist()
    kept = [
        points
        for points, (_, _, child, parent) in zip(contours, links, strict=True)
        if child >= 0 or parent < 0
    ]
    return np.concatenate(kept, dtype=np.int32)


@kernel
def _gather(runs: Runs, pots: NDArray[np.int32], sums: NDArray[np.int64], boxes: NDArray[np.int64]) -> None:
    """Each plant's pixels, twice their summed x and their summed y; and its left, top, right and bottom."""
    for run in range(len(runs)):
        pot, y, start, stop = pots[run], runs[run, 0], runs[run, 1], runs[run, 2]
        sums[pot, 0] += stop - start
        sums[pot, 1] += (stop - start) * (start + stop - 1)
        sums[pot, 2] += (stop - start) * y
        boxes[pot, 0], boxes[pot, 1] = min(boxes[pot, 0], start), min(boxes[pot, 1], y)
        boxes[pot, 2], boxes[pot, 3] = max(boxes[pot, 2], stop), max(boxes[pot, 3], y + 1)


@kernel
def _draw(
    runs: Runs, pots: NDArray[np.int32], boxes: NDArray[np.int64], starts: NDArray[np.int64], pixels: Picture
) -> None:
    for run in range(len(runs)):
        pot = pots[run]
        row = starts[pot] + (runs[run, 0] - boxes[pot, 1]) * (boxes[pot, 2] - boxes[pot, 0]) - boxes[pot, 0]
        for x in range(row + runs[run, 1], row + runs[run, 2]):
            pixels[np.uint64(x)] = 1
