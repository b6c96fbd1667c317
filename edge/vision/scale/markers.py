"""Finding printed ArUco markers, to a small fraction of a pixel, and nothing else that looks like one."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.config.analysis import Analysis
from edge.model.pictures import Picture, size_of
from edge.vision.scale.straighten import ComplexPoints, as_places, straightened

_SEARCH_SIDE_PX = 1400
_FAMILIES = {
    "4x4": cv2.aruco.DICT_4X4_250,
    "5x5": cv2.aruco.DICT_5X5_250,
    "6x6": cv2.aruco.DICT_6X6_250,
    "7x7": cv2.aruco.DICT_7X7_250,
    "original": cv2.aruco.DICT_ARUCO_ORIGINAL,
}
# Print is black and white in even cells. Soil and leaves that happen to spell a code correlate far less.
_LEAST_LIKENESS = 0.9
_LEAST_CELL_PX = 3
_ALONG_EDGE, _ACROSS_EDGE = np.linspace(0.1, 0.9, 48), np.linspace(-1, 1, 33)
# However clean its edges look, sampling and the paper leave a corner this far off. The first is in pixels,
# and the second is a share of the marker's side.
_LEAST_ERROR_PX, _LEAST_ERROR_SHARE = 0.03, 0.0002
_MOST_ERROR_SHARE = 0.005  # real markers of 27 pixels had 0.002


class Outline(NamedTuple):
    """The straightened corners of a rectangle on the ground, in order, and their standard error."""

    corners: ComplexPoints
    error_px: float


def marker_cells(family: str, marker_id: int) -> Picture:
    """A marker at one pixel to a cell, its black border included."""
    dictionary = cv2.aruco.getPredefinedDictionary(_FAMILIES[family])
    return np.asarray(dictionary.generateImageMarker(marker_id, dictionary.markerSize + 2), np.uint8)


def find_markers(bgr: Picture, settings: Analysis) -> list[Outline]:
    scale, grey = settings.scale, np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), np.uint8)
    assert scale is not None
    detector = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(_FAMILIES[scale.marker_family]))
    # A small copy is searched first, since that is quick. Half size shows any marker of use.
    first_shrink = math.ceil(max(grey.shape) / _SEARCH_SIDE_PX)
    for shrink in dict.fromkeys([first_shrink, min(first_shrink, 2)]):
        found, ids, _ = detector.detectMarkers(np.ascontiguousarray(grey[::shrink, ::shrink]))
        outlines = [
            _outline(
                grey,
                as_places(corners).ravel() * shrink,
                marker_cells(scale.marker_family, int(number)),
                settings,
            )
            for corners, number in zip(found, np.ravel(ids) if found else [], strict=True)
            if scale.marker_id in (None, number)
        ]
        if any(outlines):
            return [outline for outline in outlines if outline]
    return []


def _outline(grey: Picture, rough: ComplexPoints, cells: Picture, settings: Analysis) -> Outline | None:
    """Refine a marker's rough corners, or return None if it is not a clear marker.

    The corners come from lines fitted along the edges, since blur pulls a corner inward.
    """
    sides_px = np.abs(rough - np.roll(rough, 1))
    if sides_px.min() < _LEAST_CELL_PX * len(cells):
        return None
    reach_px = 0.6 * sides_px.min() / len(cells)  # within the border and the margin
    corners, _ = _corners(_edges(grey, rough, reach_px))
    is_near_rough = np.abs(corners - rough).max() < 2 * reach_px
    if not (is_near_rough and _likeness(grey, corners, cells) > _LEAST_LIKENESS):
        return None
    corners, error_px = _corners(straightened(_edges(grey, corners, reach_px), settings.lens, size_of(grey)))
    if not error_px < _MOST_ERROR_SHARE * sides_px.mean():
        return None
    return Outline(corners, math.hypot(error_px, _LEAST_ERROR_PX, _LEAST_ERROR_SHARE * sides_px.mean()))


def _edges(grey: Picture, corners: ComplexPoints, reach_px: float) -> ComplexPoints:
    """Points along each of the four sides, where dark turns to light."""
    sides = (np.roll(corners, -1) - corners)[:, None]
    along, outward = corners[:, None] + _ALONG_EDGE * sides, -1j * reach_px * sides / np.abs(sides)
    profiles = _levels_at(grey, along[..., None] + _ACROSS_EDGE * outward[..., None])
    dark, light = (end.mean(axis=-1, keepdims=True) for end in (profiles[..., :4], profiles[..., -4:]))
    dark_share = np.trapezoid((light - profiles) / np.maximum(light - dark, 1), _ACROSS_EDGE) / 2
    return np.asarray(along + (2 * dark_share - 1) * outward)


def _corners(edges: ComplexPoints) -> tuple[ComplexPoints, float]:
    """Where straight lines through the sides meet, and the standard error of that."""
    middles = edges.mean(axis=1)
    offsets = edges - middles[:, None]
    directions = np.exp(0.5j * np.angle((offsets**2).sum(axis=1)))
    before, normals = np.roll(middles, 1), np.roll(directions, 1).conj()
    with np.errstate(all="ignore"):
        corners = middles + directions * ((before - middles) * normals).imag / (directions * normals).imag
    scatter_px = float((offsets * directions[:, None].conj()).imag.std())
    # Points nearer than two pixels share their noise, and a line's ends are less sure than its middle.
    points = min(edges.shape[1], np.abs(offsets).max())
    return np.asarray(corners), 2.4 * scatter_px / math.sqrt(points)


def _likeness(grey: Picture, corners: ComplexPoints, cells: Picture) -> float:
    """The correlation with the true pattern, over the middles of the cells and a white rim."""
    side = len(cells)
    square = np.array([(0, 0), (side, 0), (side, side), (0, side)], np.float32)
    onto_frame = cv2.getPerspectiveTransform(square, np.c_[corners.real, corners.imag].astype(np.float32))
    steps = np.r_[-0.35, np.add.outer(np.arange(side), (0.3, 0.5, 0.7)).ravel(), side + 0.35]
    levels = _levels_at(
        grey, as_places(cv2.perspectiveTransform(np.dstack(np.meshgrid(steps, steps)), onto_frame))
    )
    cell = np.floor(steps).astype(int) + 1
    pattern = np.pad(cells, 1, constant_values=255)[np.ix_(cell, cell)]
    return float(np.corrcoef(levels.ravel(), pattern.ravel())[0, 1]) if np.ptp(levels) else 0.0


def _levels_at(grey: Picture, places: ComplexPoints) -> NDArray[np.float64]:
    xs, ys = (part.reshape(len(places), -1).astype(np.float32) for part in (places.real, places.imag))
    levels = cv2.remap(grey, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(levels, np.float64).reshape(places.shape)
