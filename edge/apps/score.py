"""`leafedge score`: leafedge's masks against a user's own."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.apps.labelled import pairs_in, same_size
from edge.capture.finder import printable
from edge.capture.pictures import load_readable, read_mask
from edge.config.analysis import Analysis
from edge.model.frames import Missing
from edge.vision.survey import survey
from edge.vision.teaching.lesson import dice_of

_WORST_LISTED = 10


@dataclass(frozen=True)
class Score:
    """A declined frame has a Dice of 0, and no area error. `area_error` is a share of the true area."""

    file: str
    status: str
    dice: float
    area_error: float | None
    confidence: float | None


def score(pictures: Path, masks: Path, settings: Analysis) -> list[Score]:
    return [_score(name, picture, label, settings) for name, picture, label in pairs_in(pictures, masks)]


def _score(name: str, picture: Path, label: Path, settings: Analysis) -> Score:
    bgr = load_readable(picture).pixels
    if isinstance(bgr, Missing):
        return Score(printable(name), bgr.status, 0.0, None, None)
    truth = same_size(read_mask(label), bgr, label)
    found = survey(bgr, settings)
    if found.mask is None:
        return Score(printable(name), found.status, 0.0, None, found.confidence)
    found_px, true_px = int(np.count_nonzero(found.mask)), int(np.count_nonzero(truth))
    area_error = found_px / true_px - 1 if true_px else None
    return Score(printable(name), found.status, dice_of(found.mask, truth), area_error, found.confidence)


def describe_scores(scores: list[Score]) -> Iterator[str]:
    errors = [abs(each.area_error) for each in scores if each.area_error is not None]
    yield f"{len(scores)} frame(s), {sum(each.status != 'ok' for each in scores)} declined"
    yield f"Mean Dice: {statistics.mean(each.dice for each in scores):.3f}"
    if errors:
        yield f"Median area error: {statistics.median(errors):.1%}"
    yield "\nWorst frames:\n Dice  area error  confidence  file"
    for each in sorted(scores, key=lambda each: each.dice)[:_WORST_LISTED]:
        error = each.status if each.area_error is None else f"{each.area_error:+.1%}"
        confidence = "-" if each.confidence is None else f"{each.confidence:.2f}"
        yield f"{each.dice:.3f}  {error:>10}  {confidence:>10}  {each.file}"
