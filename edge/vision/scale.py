"""Millimetres to a pixel, for a frame of whatever size."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.config.analysis import Analysis
from edge.config.layout import Scale
from edge.model import Picture, Size, size_of

# Sizes are rounded to even numbers, so one field of view gives slightly different proportions.
_SAME_SHAPE = 0.01
_SEARCH_SIDE_PX = 1400
# A marker whose sides differ by more than this is tilted or bent, and has no one scale.
_SQUARE_ENOUGH = 0.08
_FAMILIES = {
    "4x4": cv2.aruco.DICT_4X4_250,
    "5x5": cv2.aruco.DICT_5X5_250,
    "6x6": cv2.aruco.DICT_6X6_250,
    "7x7": cv2.aruco.DICT_7X7_250,
    "original": cv2.aruco.DICT_ARUCO_ORIGINAL,
}


def mm_per_px_of(bgr: Picture, settings: Analysis) -> float | None:
    """None if there is no scale, the marker is hidden, or the frame shows another field of view."""
    size, scale = size_of(bgr), settings.scale
    if scale and scale.marker_mm:
        side_px = _marker_side_px(bgr, scale)
        return scale.marker_mm / side_px if side_px else None
    zoom = _zoom(settings.scale_size, size) if settings.scale_size else 1.0
    if zoom and scale and scale.points and scale.distance_mm:
        return scale.distance_mm / math.dist(*np.multiply(scale.points, size))
    return settings.mm_per_px / zoom if zoom and settings.mm_per_px else None


def marker_cells(family: str, marker_id: int) -> Picture:
    """A marker at one pixel to a cell, its black border included."""
    dictionary = cv2.aruco.getPredefinedDictionary(_FAMILIES[family])
    return np.asarray(dictionary.generateImageMarker(marker_id, dictionary.markerSize + 2), np.uint8)


def _zoom(measured_at: Size, size: Size) -> float | None:
    """Long side is set against long side, since turning a picture does not change its scale."""
    short, long = (now / then for now, then in zip(sorted(size), sorted(measured_at), strict=True))
    return math.sqrt(short * long) if abs(short / long - 1) <= _SAME_SHAPE else None


def _marker_side_px(bgr: Picture, scale: Scale) -> float | None:
    grey = np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), np.uint8)
    detector = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(_FAMILIES[scale.marker_family]))
    # A reduced copy is searched first, since that is quick and finds all but the smallest markers.
    for shrink in dict.fromkeys([math.ceil(max(grey.shape) / _SEARCH_SIDE_PX), 1]):
        found, ids, _ = detector.detectMarkers(np.ascontiguousarray(grey[::shrink, ::shrink]))
        sides = [
            _side_px(grey, np.asarray(corners, np.float32).reshape(4, 2) * shrink)
            for corners, marker_id in zip(found, np.ravel(ids) if found else [], strict=True)
            if scale.marker_id in (None, marker_id)
        ]
        if square := [side for side in sides if side]:
            # Markers of several sizes are in view, or something else looks like one.
            return float(np.median(square)) if max(square) < min(square) * (1 + _SQUARE_ENOUGH) else None
    return None


def _side_px(grey: Picture, corners: NDArray[np.float32]) -> float | None:
    """Find each edge along its length, which blur does not pull inward as it does a corner."""
    centre = corners.mean(axis=0)
    reach_px = float(np.linalg.norm(corners[0] - corners[1])) / 12  # within the border and the margin
    across = np.linspace(-reach_px, reach_px, 33)
    to_edge_px = []
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        outward = np.array([end[1] - start[1], start[0] - end[0]]) / np.linalg.norm(end - start)
        along = start + np.linspace(0.15, 0.85, 15)[:, None] * (end - start)
        places = (along[:, None] + across[:, None] * outward).astype(np.float32)
        profile = np.median(cv2.remap(grey, places[..., 0], places[..., 1], cv2.INTER_LINEAR), axis=0)
        dark_share = (profile.max() - profile) / max(float(np.ptp(profile)), 1.0)
        offset_px = across[0] + (dark_share.sum() - 0.5) * (across[1] - across[0])
        to_edge_px.append(float((start - centre) @ outward + offset_px))
    height, width = to_edge_px[0] + to_edge_px[2], to_edge_px[1] + to_edge_px[3]
    return math.sqrt(width * height) if abs(width / height - 1) < _SQUARE_ENOUGH else None
