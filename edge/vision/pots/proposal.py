"""A grid of pots, proposed from where the plants stand."""

import cv2
import numpy as np

from edge.config.layout import Grid
from edge.model.pictures import Float64s, Mask
from edge.vision.pots.tray import distances_from

_MOST_POTS = 40  # along one side
# Plants in lines repeat at least this strongly, on a scale from 0 for an even canopy to 1 for thin lines.
_REGULAR = 0.1
# Small plants repeat as strongly at twice their true frequency, so the lowest near-best one is taken.
_NEAR_BEST = 0.75
_NARROWEST = 0.6  # a pot's short side over its long one
_HEART_DEPTH = 0.7  # of the deepest leaf nearby
_PLANTED_LINE = 0.05  # of the fullest line's leaf


def propose_grid(mask: Mask) -> Grid | None:
    """None if there are no plants to go by."""
    if not mask.any():
        return None
    # The leaves of a single line of plants can repeat too. The clearer side says how large a pot is.
    hearts = _hearts(mask)
    profiles = [hearts.mean(axis=axis) for axis in (0, 1)]
    _, pitch_px, _ = max(_repeat(leaf, 0) for leaf in profiles)
    (columns, left, right), (rows, top, bottom) = (_lines(leaf, pitch_px) for leaf in profiles)
    return Grid(rows=rows, columns=columns, box=(left, top, right, bottom))


def _hearts(mask: Mask) -> Mask:
    """The middle of each plant. Among large plants, an empty line would stand out more than the lines do."""
    depths = distances_from(~np.pad(mask, 1))[1:-1, 1:-1]
    reach = np.ones((2 * round(float(depths.max())) + 1,) * 2, np.uint8)
    return np.asarray(depths > _HEART_DEPTH * cv2.dilate(depths, reach))


def _repeat(leaf: Float64s, shortest_px: float) -> tuple[float, float, float]:
    """How strongly the leaf along one side repeats, at what pitch, and where one of the lines lies."""
    first, last = np.flatnonzero(leaf)[[0, -1]]
    places = np.arange(first, last + 1)
    weights = np.sqrt(leaf[places])  # large plants must not rule
    pitches = len(places) / np.arange(0.8, _MOST_POTS + 1, 0.02)
    pitches = pitches[pitches >= max(shortest_px, 2)]
    echoes = np.exp(2j * np.pi * np.outer(1 / pitches, places + 0.5)) @ (weights - weights.mean())
    strength = np.abs(echoes) / weights.sum()
    peaks = np.flatnonzero((strength[1:-1] > strength[:-2]) & (strength[1:-1] >= strength[2:])) + 1
    if not len(peaks) or strength[peaks].max() < _REGULAR:
        return 0.0, 0.0, 0.0
    best = peaks[strength[peaks] >= _NEAR_BEST * strength[peaks].max()][0]
    return strength[best], pitches[best], np.angle(echoes[best]) / (2 * np.pi) * pitches[best]


def _lines(leaf: Float64s, usual_pitch_px: float) -> tuple[int, float, float]:
    """The number of lines of pots along one side, and where they start and end."""
    _, pitch_px, origin_px = _repeat(leaf, _NARROWEST * usual_pitch_px)
    if not pitch_px:
        return 1, 0.0, 1.0
    line_of = np.rint((np.arange(len(leaf)) - origin_px) / pitch_px).astype(int)
    held = np.bincount(line_of - line_of[0], leaf)
    first, last = np.flatnonzero(held > _PLANTED_LINE * held.max())[[0, -1]] + line_of[0]
    edges_px = origin_px + pitch_px * np.array([first - 0.5, last + 0.5])
    start, end = np.clip(edges_px / len(leaf), 0, 1).round(3)
    return int(last - first + 1), float(start), float(end)
