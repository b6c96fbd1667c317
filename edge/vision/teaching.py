"""A colour table for one camera, fitted to what a user has marked, that corrects the default channel."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.config.colours import BINS, ColourTable
from edge.model import LeafedgeError, Mask, Picture
from edge.vision.cluster.levels import Floats
from edge.vision.colour_rule import EVEN_ODDS_LEVEL
from edge.vision.jit import kernel

TAUGHT_SURE_LEVEL = 192

_BIN_LEVELS = 256 // BINS
_LEVELS_PER_LOGIT = 32.0
_LEVELS_PER_STEP, _NO_OPINION = 3, 128  # of a stored offset
_TRUST = 0.25, 2.0
_SAMPLES_EACH = 100_000
_ROUNDS = 12
# From all colours alike down to neighbouring bins, so that a colour nobody marked follows those near it.
_SPREADS_BINS = 32.0, 4.0, 1.5, 0.8
# Holds an offset back where its colour has less than about this share of the marked pixels.
_DOUBT = 1e-4
_FULLY_MARKED = 0.9


class Lesson(NamedTuple):
    """A frame, its default channel, and the pixels marked as leaf and as background."""

    bgr: Picture
    levels: Picture
    leaf: Mask
    background: Mask


def taught_levels(bgr: Picture, levels: Picture, table: ColourTable) -> Picture:
    taught = np.empty_like(levels)
    offsets = np.frombuffer(table.offsets, np.uint8)
    _correct(bgr.ravel(), levels.ravel(), offsets, np.float32(table.trust), taught.ravel())
    return np.asarray(cv2.blur(taught, (3, 3)), np.uint8)  # a table has steps, which noise would cross


@kernel
def _correct(bgr: Picture, levels: Picture, offsets: Picture, trust: np.float32, taught: Picture) -> None:
    for i in range(len(levels)):
        b, g, r = bgr[3 * i] // _BIN_LEVELS, bgr[3 * i + 1] // _BIN_LEVELS, bgr[3 * i + 2] // _BIN_LEVELS
        offset = _LEVELS_PER_STEP * (np.int64(offsets[np.uint64((b * BINS + g) * BINS + r)]) - _NO_OPINION)
        level = int(EVEN_ODDS_LEVEL + trust * (np.float32(levels[i]) - EVEN_ODDS_LEVEL) + offset)
        taught[i] = min(max(level, 0), 255)


def fit_table(lessons: Iterable[Lesson]) -> ColourTable:
    """Logistic regression, by Newton steps that are shared between neighbouring colours."""
    colours, leads, is_leaf, weights = map(np.concatenate, zip(*map(_samples, lessons), strict=True))
    if is_leaf.all() or not is_leaf.any():
        raise LeafedgeError("mark some leaf and some background")
    weights /= weights.sum()
    logits, trust = np.zeros(BINS**3), 1.0

    def slopes() -> tuple[Floats, Floats]:
        chance = 1 / (1 + np.exp(-(trust * leads + logits[colours])))
        return weights * (is_leaf - chance), weights * np.maximum(chance * (1 - chance), 0.02)

    for _ in range(_ROUNDS):
        pull, stiffness = slopes()
        trust = float(np.clip(trust + (pull @ leads) / (stiffness @ leads**2 + _DOUBT), *_TRUST))
        for spread in _SPREADS_BINS:
            pulls, stiffnesses = (_shared(colours, each, spread) for each in slopes())
            logits += np.clip(pulls / (stiffnesses + _DOUBT), -1, 1)
    steps = np.rint(logits * _LEVELS_PER_LOGIT / _LEVELS_PER_STEP) + _NO_OPINION
    return ColourTable(round(trust, 3), steps.clip(0, 255).astype(np.uint8).tobytes())


def _samples(lesson: Lesson) -> tuple[NDArray[np.intp], Floats, NDArray[np.bool_], Floats]:
    """Strokes say nothing of how much leaf there is, so there both kinds weigh the same."""
    kinds = np.flatnonzero(lesson.background & ~lesson.leaf), np.flatnonzero(lesson.leaf)
    marked = len(kinds[0]) + len(kinds[1])
    shares = [len(kind) / marked if marked > _FULLY_MARKED * lesson.leaf.size else 0.5 for kind in kinds]
    rng = np.random.default_rng(0)
    chosen = [rng.choice(kind, min(len(kind), _SAMPLES_EACH), replace=False) for kind in kinds]
    counts, places = [len(kind) for kind in chosen], np.concatenate(chosen)
    colours = np.ravel_multi_index(tuple((lesson.bgr.reshape(-1, 3)[places] // _BIN_LEVELS).T), (BINS,) * 3)
    leads = (lesson.levels.ravel()[places].astype(np.float64) - EVEN_ODDS_LEVEL) / _LEVELS_PER_LOGIT
    weights = np.repeat(np.divide(shares, np.maximum(counts, 1)), counts)
    return np.asarray(colours), leads, np.repeat([False, True], counts), weights


def _shared(colours: NDArray[np.intp], values: Floats, spread_bins: float) -> Floats:
    """For each colour, the sum of its samples' values and, less and less, of its neighbours'."""
    nearness = np.exp(-0.5 * (np.subtract.outer(np.arange(BINS), np.arange(BINS)) / spread_bins) ** 2)
    cube = np.bincount(colours, values, BINS**3).astype(np.float64).reshape(BINS, BINS, BINS)
    for _ in range(3):
        cube = np.tensordot(cube, nearness, axes=(0, 0))
    return cube.ravel()
