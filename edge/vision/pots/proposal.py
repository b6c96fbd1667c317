"""A grid of pots, proposed from where the plants stand."""

import numpy as np

from edge.config.layout import Grid
from edge.model import Mask
from edge.vision.cluster.levels import Floats

_MOST_POTS = 40  # along one side
# Plants in lines repeat at least this strongly, on a scale from 0 for an even canopy to 1 for thin lines.
_REGULAR = 0.1
# Small plants repeat as strongly at twice their true frequency, so the lowest near-best one is taken.
_NEAR_BEST = 0.75
_PLANTED_LINE = 0.05  # of the fullest line's leaf


def propose_grid(mask: Mask) -> Grid | None:
    """None if there are no plants to go by."""
    if not mask.any():
        return None
    (columns, left, right), (rows, top, bottom) = (_lines(mask.mean(axis=axis)) for axis in (0, 1))
    return Grid(rows=rows, columns=columns, box=(left, top, right, bottom))


def _lines(leaf: Floats) -> tuple[int, float, float]:
    """From the leaf along one side, the number of lines of pots and where they start and end."""
    places = (np.arange(len(leaf)) + 0.5) / len(leaf)
    first, last = places[np.flatnonzero(leaf)[[0, -1]]]
    within = (places >= first) & (places <= last)
    ripple = np.sqrt(leaf[within]) - np.sqrt(leaf[within]).mean()  # the root keeps large plants from ruling
    frequencies = np.arange(1.0, _MOST_POTS + 1, 0.02) / max(last - first, 0.05)
    echoes = np.exp(2j * np.pi * np.outer(frequencies, places[within])) @ ripple
    strength = np.abs(echoes) / np.sqrt(leaf).sum()
    peaks = np.flatnonzero((strength[1:-1] > strength[:-2]) & (strength[1:-1] >= strength[2:])) + 1
    if not len(peaks) or strength[peaks].max() < _REGULAR:
        return 1, 0.0, 1.0
    best = peaks[strength[peaks] >= _NEAR_BEST * strength[peaks].max()][0]
    pitch = 1 / frequencies[best]
    origin = np.angle(echoes[best]) / (2 * np.pi) * pitch
    line_of = np.rint((places - origin) / pitch).astype(int)
    held = np.bincount(line_of - line_of[0], leaf)
    planted = np.flatnonzero(held > _PLANTED_LINE * held.max()) + line_of[0]
    if len(planted) == 1:
        return 1, 0.0, 1.0
    start, end = (
        round(float(np.clip(origin + pitch * at, 0, 1)), 3) for at in (planted[0] - 0.5, planted[-1] + 0.5)
    )
    return int(planted[-1] - planted[0] + 1), start, end
