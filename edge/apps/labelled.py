"""A user's own pictures with masks or strokes: scoring against them, and teaching from them."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from edge.capture.finder import find_files, natural_order, printable
from edge.capture.pictures import SUFFIXES, read_mask, read_picture
from edge.config.analysis import Analysis
from edge.config.colours import ColourTable
from edge.model import LeafedgeError, Mask, Picture
from edge.store.files import write_whole
from edge.vision.channel import channel_of
from edge.vision.survey import survey
from edge.vision.teaching import Lesson, fit_table

_WORST_LISTED = 10
# Paint is purer than anything that a camera sees; the slack allows for a soft brush.
_GREEN_PAINT, _RED_PAINT = ((0, 235, 0), (20, 255, 20)), ((0, 0, 235), (20, 20, 255))


@dataclass(frozen=True)
class Score:
    """A declined frame has a Dice of 0, and no area error. `area_error` is a share of the true area."""

    file: str
    status: str
    dice: float
    area_error: float | None
    confidence: float | None


def score(pictures: Path, masks: Path, settings: Analysis) -> list[Score]:
    scores = []
    for name, picture, label in _pairs(pictures, masks):
        bgr = read_picture(picture)
        truth, found = _same_size(read_mask(label), bgr, label), survey(bgr, settings)
        dice, error, true_px = 0.0, None, np.count_nonzero(truth)
        if found.mask is not None:
            found_px = np.count_nonzero(found.mask)
            dice = (
                2 * np.count_nonzero(found.mask & truth) / (found_px + true_px) if found_px + true_px else 1.0
            )
            error = float(found_px / true_px - 1) if true_px else None
        scores.append(Score(printable(name), found.status, float(dice), error, found.confidence))
    return scores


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


def lesson_of(bgr: Picture, leaf: Mask, background: Mask) -> Lesson:
    return Lesson(bgr, channel_of(bgr, Analysis()).levels, leaf, background)


def teach(pictures: Path, labels: Path, out: Path, *, strokes: bool) -> int:
    """Write a colour table, and return how many pictures it was fitted to."""
    if out.exists():
        try:
            ColourTable.read(out)
        except ValueError:
            raise LeafedgeError(f"{out} exists and is not a colour table; choose another name") from None
    pairs = _pairs(pictures, labels)
    write_whole(out, fit_table(_lesson(picture, label, strokes) for _, picture, label in pairs).encode())
    return len(pairs)


def _lesson(picture: Path, label: Path, strokes: bool) -> Lesson:
    bgr = read_picture(picture)
    if not strokes:
        leaf = _same_size(read_mask(label), bgr, label)
        return lesson_of(bgr, leaf, ~leaf)
    painted = read_picture(label)
    leaf, background = (
        cv2.inRange(painted, *map(np.array, paint)) > 0 for paint in (_GREEN_PAINT, _RED_PAINT)
    )
    if not (leaf.any() or background.any()):
        raise LeafedgeError(
            f"{label} has no strokes: paint leaf pure green (#00ff00), background pure red (#ff0000)"
        )
    return lesson_of(bgr, _same_size(leaf, bgr, label), background)


def _pairs(pictures: Path, labels: Path) -> list[tuple[str, Path, Path]]:
    """Match two files, or the files of two folders by their names without suffixes."""
    if not (pictures.is_dir() or labels.is_dir()):
        return [(pictures.name, pictures, labels)]
    if not (pictures.is_dir() and labels.is_dir()) or pictures.samefile(labels):
        raise LeafedgeError("give a picture and its label, or a folder of pictures and another of labels")
    by_stem = {Path(name).with_suffix(""): labels / name for name in sorted(find_files(labels, SUFFIXES))}
    named = ((name, by_stem.get(Path(name).with_suffix(""))) for name in find_files(pictures, SUFFIXES))
    pairs = [(name, pictures / name, label) for name, label in named if label]
    if not pairs:
        raise LeafedgeError(
            f"no file in {labels} has the name of a picture in {pictures}, as a.png does for a.jpg"
        )
    return sorted(pairs, key=lambda pair: natural_order(pair[0]))


def _same_size(mask: Mask, bgr: Picture, label: Path) -> Mask:
    if mask.shape != bgr.shape[:2]:
        raise LeafedgeError(f"{label} is not the size of its picture, {bgr.shape[1]} x {bgr.shape[0]}")
    return mask
