"""From a folder of pictures to lessons, marked by the user or by the large model."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from msgspec.structs import replace

from edge.apps.labelled import pairs_in, same_size
from edge.apps.progress_bar import tqdm
from edge.capture.decoding.formats import READ_SUFFIXES
from edge.capture.finder import find_files, natural_order
from edge.capture.pictures import load_picture, load_readable, read_mask, read_picture
from edge.config.analysis import Analysis
from edge.model.errors import LeafedgeError
from edge.model.frames import Missing
from edge.model.pictures import Mask, Picture, size_of
from edge.vision.channel import channel_of
from edge.vision.network.colour_rule import EVEN_ODDS_LEVEL
from edge.vision.network.thumbnail import thumbnail_size
from edge.vision.survey import survey
from edge.vision.taught_levels import taught_levels
from edge.vision.teaching.colour_table import fit_table
from edge.vision.teaching.lesson import Lesson

MOST_MARKED = 200
_MARKED_BY_MODEL = 32
_TRIES_FOR_EACH = 4  # the model declines some pictures, such as those taken at night

# These ranges are purer than any colour that a camera sees. Their width allows for a soft brush.
_GREEN_PAINT = np.array([0, 235, 0]), np.array([20, 255, 20])
_RED_PAINT = np.array([0, 0, 235]), np.array([20, 20, 255])


class MarkFolders(NamedTuple):
    masks: Path | None
    strokes: Path | None


def users_lessons(
    pictures: Path, marks: MarkFolders, settings: Analysis, detail: int = 4
) -> dict[Path, Lesson]:
    """Return a lesson for each picture that the user has marked, at no more than `detail` times a thumbnail's
    size.

    If a picture has both a mask and strokes, the mask is used.
    """
    strokes, masks = (
        {picture: label for _, picture, label in (pairs_in(pictures, folder) if folder else [])}
        for folder in (marks.strokes, marks.masks)
    )
    if len(labels := strokes | masks) > MOST_MARKED:
        raise LeafedgeError(
            f"{len(labels)} pictures are marked; choose up to {MOST_MARKED}, as a few are enough"
        )
    lessons = {}
    for picture, label in labels.items():
        whole = read_picture(picture)
        leaf, background = (mask := read_mask(label), ~mask) if picture in masks else _strokes_in(label)
        bgr = _reduced(whole, detail)
        leaf, background = (_resized(same_size(each, whole, label), bgr) for each in (leaf, background))
        build = Lesson if picture in masks else Lesson.from_strokes
        lessons[picture] = build(bgr, channel_of(bgr, settings).levels, leaf, background & ~leaf)
    return lessons


def lessons_for_network(pictures: Path, marks: MarkFolders, untaught: Analysis, detail: int) -> list[Lesson]:
    """Return the lessons for a network.

    If the user gave only masks, those are used alone. Otherwise the large model marks the pictures, and the
    user's marks correct it.
    """
    if marks.masks and not marks.strokes:
        return list(users_lessons(pictures, marks, untaught, detail).values())
    large = replace(untaught, channel="large")
    users = users_lessons(pictures, marks, large, detail)
    is_all_marked = users and not pictures.is_dir()
    others = [] if is_all_marked else list(_models_lessons(pictures, large, detail, set(users)))
    if not users:
        if not others:
            raise LeafedgeError(
                f"the large model could measure no picture in {pictures}; mark a few, and give --masks"
            )
        return others
    table = fit_table(list(users.values()))

    def filled_in(lesson: Lesson, *, is_users: bool) -> Lesson:
        leaf = taught_levels(lesson.bgr, lesson.levels, table) > EVEN_ODDS_LEVEL
        leaf = (leaf | lesson.leaf) & ~lesson.background if is_users else leaf
        return lesson._replace(leaf=leaf, background=~leaf)

    corrected = [filled_in(each, is_users=False) for each in others]
    completed = [filled_in(each, is_users=True) for each in users.values()]
    return corrected + completed


def _models_lessons(pictures: Path, large: Analysis, detail: int, skipped: set[Path]) -> Iterator[Lesson]:
    """Yield lessons that the large model has marked, spread over the whole series.

    The series is cut into stretches, and a few pictures of each are tried until the model measures one.
    """
    names = sorted(find_files(pictures, READ_SUFFIXES), key=natural_order) if pictures.is_dir() else [""]
    paths = [pictures / name for name in names if pictures / name not in skipped]
    if not paths and not skipped:
        raise LeafedgeError(f"there are no pictures in {pictures}")
    stretches = np.array_split(np.arange(len(paths)), min(len(paths), _MARKED_BY_MODEL)) if paths else []
    for stretch in tqdm(stretches, desc="Marking", unit="picture", mininterval=2):
        shuffled = np.random.default_rng(stretch[0]).permutation(stretch)
        for index in shuffled[:_TRIES_FOR_EACH]:
            if isinstance(whole := load_picture(paths[index]).pixels, Missing):
                continue
            bgr = _reduced(whole, detail)
            found = survey(bgr, large)
            if found.mask is not None and found.levels is not None:
                yield Lesson(bgr, found.levels, found.mask, ~found.mask, is_model_marked=True)
                break


def _reduced(bgr: Picture, detail: int) -> Picture:
    zoom = min(detail * math.sqrt(math.prod(thumbnail_size(*size_of(bgr))) / math.prod(size_of(bgr))), 1)
    size = [math.ceil(zoom * side) for side in size_of(bgr)]
    return np.asarray(cv2.resize(bgr, size, interpolation=cv2.INTER_LINEAR), np.uint8)


def _resized(mask: Mask, like: Picture) -> Mask:
    return np.asarray(
        cv2.resize(mask.view(np.uint8), size_of(like), interpolation=cv2.INTER_NEAREST_EXACT) > 0
    )


def _strokes_in(label: Path) -> tuple[Mask, Mask]:
    painted = load_readable(label).pixels
    if not isinstance(painted, Missing):
        leaf, background = cv2.inRange(painted, *_GREEN_PAINT) > 0, cv2.inRange(painted, *_RED_PAINT) > 0
        if leaf.any() or background.any():
            return leaf, background
    advice = "paint leaf pure green (#00ff00), background pure red (#ff0000)"
    raise LeafedgeError(f"{label} has no strokes: {advice}")
