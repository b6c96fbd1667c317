"""Marked pictures, and the guards that every kind of teaching shares."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple, Self

import cv2
import numpy as np

from edge.config.analysis import Analysis
from edge.model.errors import LeafedgeError
from edge.model.pictures import Mask, Picture
from edge.vision.network.colour_rule import EVEN_ODDS_LEVEL
from edge.vision.survey import survey

# A stroke strays this share of the picture's width past an edge: four or five screen pixels on a phone.
_SLIP_SHARE = 0.012
_CLEAR_LEVELS = 8, 247  # beyond these the channel has no doubt
_FULLY_MARKED = 0.6
_FEWEST_TO_SPARE_ONE = 3
_HELD_OUT_EVERY = 4
_TILES_ACROSS = 12
# Teaching may lose this much Dice and still be kept. More is allowed on the large model's marks: it grew from
# the default network, so the two share quirks that any further fit loses.
_TIE, _TIE_ON_MODELS_MARKS = 0.002, 0.01


class Lesson(NamedTuple):
    """A picture, its channel before teaching, and the pixels marked as leaf and as background."""

    bgr: Picture
    levels: Picture
    leaf: Mask
    background: Mask
    is_model_marked: bool = False

    @classmethod
    def from_strokes(cls, bgr: Picture, levels: Picture, leaf: Mask, background: Mask) -> Self:
        """Leaves out the ends of strokes that slipped over an edge which the channel already has right."""
        reach = np.ones((2 * round(_SLIP_SHARE * bgr.shape[1]) + 1,) * 2, np.uint8)

        def slipped(strokes: Mask, agreed: Mask, denied: Mask) -> Mask:
            return strokes & denied & (cv2.dilate((strokes & agreed).view(np.uint8), reach) > 0)

        is_leaf = levels > EVEN_ODDS_LEVEL
        return cls(
            bgr,
            levels,
            leaf & ~slipped(leaf, is_leaf, levels < _CLEAR_LEVELS[0]),
            background & ~slipped(background, ~is_leaf, levels > _CLEAR_LEVELS[1]),
        )

    @property
    def marked(self) -> Mask:
        return self.leaf | self.background

    @property
    def is_fully_marked(self) -> bool:
        return bool(np.count_nonzero(self.marked) > _FULLY_MARKED * self.leaf.size)

    def within(self, part: Mask) -> Self:
        return self._replace(leaf=self.leaf & part, background=self.background & part)


class HeldOutScore(NamedTuple):
    """Mean Dice against marks that were kept out of the fit."""

    before: float
    after: float
    where: str

    def __str__(self) -> str:
        return f"Dice {self.where}: {self.before:.3f} before, {self.after:.3f} after."


class Split(NamedTuple):
    fitted: list[Lesson]
    held_out: list[Lesson]
    where: str

    @classmethod
    def of(cls, lessons: Sequence[Lesson]) -> Self:
        """Holds out every fourth picture or, of one or two, every fourth tile."""
        if len(lessons) >= _FEWEST_TO_SPARE_ONE:
            held_out = list(lessons[1::_HELD_OUT_EVERY])
            fitted = [lesson for index, lesson in enumerate(lessons) if index % _HELD_OUT_EVERY != 1]
            return cls(fitted, held_out, f"on {len(held_out)} picture(s) kept out of the fit")
        pairs = [(lesson, _spared_tiles(lesson)) for lesson in lessons]
        fitted = [lesson.within(~spared) for lesson, spared in pairs]
        return cls(
            fitted, [lesson.within(spared) for lesson, spared in pairs], "on parts kept out of the fit"
        )

    def check(self, untaught: Analysis, taught: Analysis) -> HeldOutScore:
        """Score both settings on the held-out marks. Raises if the taught settings do worse."""
        before, after = (
            statistics.mean(_dice(each, way) for each in self.held_out) for way in (untaught, taught)
        )
        check = HeldOutScore(before, after, self.where)
        tie = _TIE_ON_MODELS_MARKS if all(each.is_model_marked for each in self.held_out) else _TIE
        if after < before - tie:
            causes = "Either some marks are wrong, or the default already suits this camera"
            raise LeafedgeError(f"teaching made the masks worse, so it was not kept. {check} {causes}")
        return check


def _spared_tiles(lesson: Lesson) -> Mask:
    """Return the mask of every fourth tile that holds marks, so that even a few strokes have a part to hold
    out.
    """
    height, width = lesson.leaf.shape
    side_px = max(width // _TILES_ACROSS, 1)
    tiles = np.add.outer(np.arange(height) // side_px * (width // side_px + 1), np.arange(width) // side_px)
    with_leaf = np.unique(tiles[lesson.leaf])
    with_background_only = np.setdiff1d(tiles[lesson.background], with_leaf)
    return np.isin(tiles, np.r_[with_leaf[1::_HELD_OUT_EVERY], with_background_only[1::_HELD_OUT_EVERY]])


def _dice(lesson: Lesson, settings: Analysis) -> float:
    """Over the marked pixels. A declined picture scores 0."""
    mask = survey(lesson.bgr, settings).mask
    return 0.0 if mask is None else dice_of(mask & lesson.marked, lesson.leaf)


def dice_of(found: Mask, truth: Mask) -> float:
    either_px = int(np.count_nonzero(found) + np.count_nonzero(truth))
    return 2 * int(np.count_nonzero(found & truth)) / either_px if either_px else 1.0
