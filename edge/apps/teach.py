"""`leafedge teach`: a colour table from a user's masks or strokes."""

from pathlib import Path

import cv2
import numpy as np

from edge.apps.labelled import pairs_in, same_size
from edge.capture.pictures import load_readable, read_mask, read_picture
from edge.config.analysis import Analysis
from edge.config.colours import ColourTable
from edge.model import LeafedgeError, Mask, Missing, Picture
from edge.store.files import write_whole
from edge.vision.channel import channel_of
from edge.vision.teaching import Lesson, fit_table

# Paint is purer than anything that a camera sees; the slack allows for a soft brush.
_GREEN_PAINT = np.array([0, 235, 0]), np.array([20, 255, 20])
_RED_PAINT = np.array([0, 0, 235]), np.array([20, 20, 255])


def lesson_of(bgr: Picture, leaf: Mask, background: Mask) -> Lesson:
    return Lesson(bgr, channel_of(bgr, Analysis()).levels, leaf, background)


def teach(pictures: Path, labels: Path, out: Path, *, strokes: bool) -> int:
    """Write a colour table, and return how many pictures it was fitted to."""
    if out.exists():
        try:
            ColourTable.read(out)
        except ValueError:
            raise LeafedgeError(f"{out} exists and is not a colour table; choose another name") from None
    pairs = pairs_in(pictures, labels)
    write_whole(out, fit_table(_lesson(picture, label, strokes) for _, picture, label in pairs).encode())
    return len(pairs)


def _lesson(picture: Path, label: Path, strokes: bool) -> Lesson:
    bgr = read_picture(picture)
    if strokes:
        leaf, background = _strokes_in(label)
    else:
        leaf = read_mask(label)
        background = ~leaf
    return lesson_of(bgr, same_size(leaf, bgr, label), background)


def _strokes_in(label: Path) -> tuple[Mask, Mask]:
    painted = load_readable(label).pixels
    if not isinstance(painted, Missing):
        leaf, background = cv2.inRange(painted, *_GREEN_PAINT) > 0, cv2.inRange(painted, *_RED_PAINT) > 0
        if leaf.any() or background.any():
            return leaf, background
    advice = "paint leaf pure green (#00ff00), background pure red (#ff0000)"
    raise LeafedgeError(f"{label} has no strokes: {advice}")
