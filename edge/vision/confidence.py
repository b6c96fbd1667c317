"""How far to trust a mask's area."""

import cv2
import numpy as np

from edge.model.frames import Missing
from edge.model.pictures import Float64s, Mask
from edge.vision.cluster.levels import LEVELS
from edge.vision.network.outputs import Note
from edge.vision.network.thumbnail import Float32s

# A few large errors raise the mean, so a frame is as likely as not to be a quarter off at about this.
LEAST_CONFIDENCE = 0.7
UNSURE = Missing(
    "unsure",
    "the leaf area is likely to be a quarter off or more; check the light and the lens, or teach this camera",
)

# Of the area of interest. Doubt about less than this does not count much against an empty tray.
_TRIFLING_SHARE = 0.006
# Missed and extra pixels partly cancel. `training.confidence` fits this on pictures kept out of the fit.
_ERROR_OF_MISTAKES = 0.44
_COLOURLESS_LOG_ODDS = 1.0


def doubts_of(notes: Float32s) -> Float32s:
    """The share of each cell that the network expects to have missed, or to have taken in wrongly."""
    odds = np.ascontiguousarray(notes[..., Note.MISSED : Note.EXTRA + 1])
    chances = 1 / (1 + np.exp(-odds.clip(-30, 30)))
    return np.asarray(chances[..., 0] + chances[..., 1], np.float32)


def foreseen_mistakes(doubts: Float32s, region: Mask | None) -> float:
    """The same for a whole region."""
    return cv2.mean(doubts, _as_opencv(region))[0]


def mistakes_near_cut(histogram: Float64s, centres: Float64s, threshold: float) -> float:
    """The same for any channel, if the chance of leaf rises from the lowest centre to the highest."""
    knots = min(centres[0], threshold - 1), threshold, max(centres[-1], threshold + 1)
    doubts = np.interp(np.arange(LEVELS), knots, (0, 0.5, 0))
    return float(doubts @ histogram / histogram.sum())


def share_of_area(part: float, cover: float) -> float:
    """Both are shares of the region."""
    return part / (cover + _TRIFLING_SHARE)


def confidence_of(cover: float, mistakes: float) -> float:
    """1 less the error to expect in the area."""
    return max(1 - _ERROR_OF_MISTAKES * share_of_area(mistakes, cover), 0.0)


def is_colourless(notes: Float32s, region: Mask | None) -> bool:
    return (
        cv2.mean(np.ascontiguousarray(notes[..., Note.COLOURLESS]), _as_opencv(region))[0]
        > _COLOURLESS_LOG_ODDS
    )


def _as_opencv(region: Mask | None) -> cv2.typing.MatLike | None:
    return None if region is None or not region.any() else region.view(np.uint8)
