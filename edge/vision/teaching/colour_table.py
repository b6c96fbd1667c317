"""Fits a colour table for one camera, which corrects the default channel, to what a user has marked."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from edge.config.analysis import Analysis
from edge.config.colours import BINS, ColourTable
from edge.model.errors import LeafedgeError
from edge.model.pictures import Float64s, Mask
from edge.vision.network.colour_rule import EVEN_ODDS_LEVEL
from edge.vision.taught_levels import BIN_LEVELS, LEVELS_PER_STEP, NO_OPINION
from edge.vision.teaching.lesson import HeldOutScore, Lesson, Split

_LEVELS_PER_LOGIT = 32.0
_TRUST = 0.25, 2.0
_SAMPLES_EACH = 60_000
_ROUNDS = 12
# From all colours alike down to neighbouring bins, so that a colour nobody marked follows those near it.
_NEAR_SPREADS_BINS = 1.5, 0.8
_SPREADS_BINS = 32.0, 4.0, *_NEAR_SPREADS_BINS
# Holds an offset back where its colour has less than about this share of the marked pixels.
_DOUBT = 1e-4
# The strokes weigh 1 together. Unmarked pixels vote to stay as they are, so that a few stray ones in a stroke
# cannot change a colour that fills the frame. Once the strokes have outvoted them, they no longer count.
_UNMARKED_WEIGHT = 0.2
# A burnt-out leaf has the colour of everything else that is burnt out, so it teaches nothing.
_BURNT_LEVEL = 240


def checked_table(
    lessons: Sequence[Lesson], earlier: ColourTable | None = None
) -> tuple[ColourTable, HeldOutScore]:
    """Return a table fitted to all the marks, and its score.

    Raises if a trial table, fitted to most of the marks, does worse on the rest.
    """
    if not any(each.leaf.any() for each in lessons) or not any(each.background.any() for each in lessons):
        raise LeafedgeError("mark some leaf and some background")
    split = Split.of(lessons)
    trial = fit_table(split.fitted, earlier)
    check = split.check(Analysis(colour_table=earlier), Analysis(colour_table=trial))
    return fit_table(lessons, earlier), check


def fit_table(lessons: Sequence[Lesson], earlier: ColourTable | None = None) -> ColourTable:
    """Logistic regression, by Newton steps that are shared between neighbouring colours.

    The marks behind an earlier table are not at hand. So it is changed only near the newly marked colours.
    """
    parts = [part for lesson in lessons for part in _samples(lesson)]
    colours, leads, is_leaf, is_marked, weights = map(np.concatenate, zip(*parts, strict=True))
    weights /= len(lessons)
    logits, trust = (_logits_of(earlier), earlier.trust) if earlier else (np.zeros(BINS**3), 1.0)
    is_leaf = np.where(is_marked, is_leaf, trust * leads + logits[colours] > 0)

    def slopes() -> tuple[Float64s, Float64s]:
        chance = 1 / (1 + np.exp(-(trust * leads + logits[colours])))
        voting = weights * (is_marked | ((chance > 0.5) == is_leaf))
        return voting * (is_leaf - chance), voting * np.maximum(chance * (1 - chance), 0.02)

    for _ in range(_ROUNDS):
        if not earlier:
            pull, stiffness = slopes()
            trust = float(np.clip(trust + (pull @ leads) / (stiffness @ leads**2 + _DOUBT), *_TRUST))
        for spread in _NEAR_SPREADS_BINS if earlier else _SPREADS_BINS:
            pulls, stiffnesses = (_shared(colours, each, spread) for each in slopes())
            logits += np.clip(pulls / (stiffnesses + _DOUBT), -1, 1)
    steps = np.rint(logits * _LEVELS_PER_LOGIT / LEVELS_PER_STEP) + NO_OPINION
    return ColourTable(round(trust, 3), steps.clip(0, 255).astype(np.uint8).tobytes())


def _logits_of(table: ColourTable) -> Float64s:
    steps = np.frombuffer(table.offsets, np.uint8).astype(np.float64) - NO_OPINION
    return steps * (LEVELS_PER_STEP / _LEVELS_PER_LOGIT)


def _samples(lesson: Lesson) -> list[tuple[NDArray[np.intp], Float64s, Mask, Mask, Float64s]]:
    """Draw samples of the lesson's pixels. Return their colours, their leads, whether each is marked as leaf,
    whether each is marked at all, and their weights.

    A lead is the default channel's log odds of leaf. Strokes say nothing of how much leaf there is, so with
    strokes leaf and background get the same weight.
    """
    leaf, background = lesson.leaf & (lesson.bgr[..., 1] < _BURNT_LEVEL), lesson.background & ~lesson.leaf
    if lesson.is_fully_marked:
        leaf_share = float(np.count_nonzero(lesson.leaf) / np.count_nonzero(lesson.marked))
        kinds = [(lesson.leaf, leaf_share), (background, 1 - leaf_share)]
    else:
        kinds = [(leaf, 0.5), (background, 0.5), (~lesson.marked, _UNMARKED_WEIGHT)]
    rng, marked, samples = np.random.default_rng(0), lesson.marked.ravel(), []
    for kind, weight in kinds:
        places = np.flatnonzero(kind)
        places = rng.choice(places, min(len(places), _SAMPLES_EACH), replace=False)
        bins = lesson.bgr.reshape(-1, 3)[places] // BIN_LEVELS
        leads = (lesson.levels.ravel()[places].astype(np.float64) - EVEN_ODDS_LEVEL) / _LEVELS_PER_LOGIT
        is_leaf = lesson.leaf.ravel()[places]
        weights = np.full(len(places), weight / max(len(places), 1))
        colours = np.asarray(np.ravel_multi_index(tuple(bins.T), (BINS,) * 3))
        samples.append((colours, leads, is_leaf, marked[places], weights))
    return samples


def _shared(colours: NDArray[np.intp], values: Float64s, spread_bins: float) -> Float64s:
    """Return, for each colour, the sum of its samples' values and of its neighbours', which count less with
    distance.
    """
    nearness = np.exp(-0.5 * (np.subtract.outer(np.arange(BINS), np.arange(BINS)) / spread_bins) ** 2)
    cube = np.bincount(colours, values, BINS**3).astype(np.float64).reshape(BINS, BINS, BINS)
    for _ in range(3):
        cube = np.tensordot(cube, nearness, axes=(0, 0))
    return cube.ravel()
