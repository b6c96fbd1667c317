"""Real plants at full size, with the leaf masks that they get in use.

The only real dead leaves among the pictures are in a pot of herbs that dies back, model-labelled by colour.
"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import edge
from edge.capture.greenhouse.texture import floats
from edge.model.pictures import Mask, Picture
from edge.vision.pots.health import LOGS, Tissue
from training.marked import MarkedCanvas, Scene
from training.sources import SOURCES, pictures_of

_FOLDER = "unlabelled/herb-pots"
_POTS = [
    {"name": "basil", "circle": [0.25, 0.33, 0.17]},
    {"name": "chives", "circle": [0.48, 0.87, 0.16]},
    {"name": "dying", "circle": [0.7, 0.33, 0.17]},
]
# The other pictures are kept to judge by.
_HEALTHY, _DYING = range(2, 25, 2), range(30, 43, 3)
# Their perlite, wooden pegs and clay pots are easily taken for dead leaves.
_AMONG_LOOKALIKES = {"tray": 1, "unlabelled/windowsill-tray": 4}  # every how many pictures
_LEAST_PLANT_PX = 500
_ANGLES_DEG = 0, 30, 60
_VIEW_LENGTHS = 1.6  # of a plant, for the side of the square that is cut out round it

# Dead leaves lie within these circles, which leave out the wooden sill: x, y and radius in pixels.
_WHERE_DEAD = (578, 197, 150), (440, 112, 26), (470, 150, 40), (620, 350, 45), (680, 365, 50)
# Daylight changes colour, so greenness and brightness are judged as shares of the plant's own medians.
_MOST_OF_GREENNESS, _LEAST_OF_BRIGHTNESS = 0.2, 0.7
# These are differences of logs. Soil is redder than the first, and the pot is bluer than the second.
_LEAST_GREENNESS, _LEAST_YELLOWNESS = -0.3, 0.06


def herb_plants(data: Path) -> Iterator[tuple[Scene, Picture]]:
    """Each pot of each picture at several angles, with its real leaf mask and the `Tissue` of every pixel."""
    for number in (*_HEALTHY, *_DYING):
        bgr = edge.read_picture(data / _FOLDER / f"{number:02}.jpg")
        if (labels := edge.segment(bgr, pot=_POTS).labels()) is None:
            continue
        dead = _dead(bgr, labels == len(_POTS)) & (number in _DYING)
        for pot in range(1, len(_POTS) + 1):
            tissue = np.where(labels == pot, Tissue.HEALTHY, Tissue.OTHER).astype(np.uint8)
            if pot == len(_POTS):
                tissue[dead] = Tissue.BROWN
            if tissue.any():
                yield from (_view_of(bgr, labels > 0, tissue, angle) for angle in _ANGLES_DEG)


def plants_among_lookalikes(data: Path) -> Iterator[list[tuple[Scene, Picture]]]:
    """For each camera, its healthy plants at several angles."""
    for source in SOURCES:
        if step := _AMONG_LOOKALIKES.get(source.folder):
            yield [plant for path in pictures_of(source, data)[::step] for plant in _healthy_plants(path)]


def _healthy_plants(path: Path) -> Iterator[tuple[Scene, Picture]]:
    bgr = edge.read_picture(path)
    if (mask := edge.segment(bgr).mask) is None:
        return
    leaf = mask > 0
    joined = cv2.dilate(leaf.view(np.uint8), np.ones((5, 5), np.uint8))
    pieces = np.asarray(cv2.connectedComponents(joined)[1], np.int32) * leaf
    for piece in np.flatnonzero(np.bincount(pieces[leaf]) >= _LEAST_PLANT_PX):
        tissue = (pieces == piece) * np.uint8(Tissue.HEALTHY)
        yield from (_view_of(bgr, leaf, tissue, angle) for angle in _ANGLES_DEG)


def _view_of(bgr: Picture, leaf: Mask, tissue: Picture, angle_deg: float) -> tuple[Scene, Picture]:
    """The plant and its surroundings, turned. Beyond the picture's edge is black, as it is in a tile."""
    left, top, width, height = cv2.boundingRect(tissue)
    centre, side_px = (left + width / 2, top + height / 2), round(_VIEW_LENGTHS * max(width, height))
    turn = cv2.getRotationMatrix2D(centre, angle_deg, 1)
    turn[:, 2] += side_px / 2 - np.array(centre)

    def turned(picture: Picture) -> Picture:
        return np.asarray(
            cv2.warpAffine(picture, turn, (side_px, side_px), flags=cv2.INTER_NEAREST), np.uint8
        )

    canvas = MarkedCanvas(floats(cv2.split(turned(bgr))) / np.float32(255))
    canvas.leaf[:] = turned(leaf.view(np.uint8))
    return canvas.scene(), turned(tissue)


def _dead(bgr: Picture, plant: Mask) -> Mask:
    blue, green, red = LOGS[np.asarray(cv2.split(cv2.GaussianBlur(bgr, (0, 0), 1)), np.uint8)]
    greenness, brightness = green - red, np.exp(np.maximum(green, red))
    rows, columns = np.indices(plant.shape)
    is_there = np.any([np.hypot(columns - x, rows - y) < radius for x, y, radius in _WHERE_DEAD], axis=0)
    is_faded = greenness < _MOST_OF_GREENNESS * np.median(greenness[plant])
    is_tan = (greenness > _LEAST_GREENNESS) & (np.minimum(green, red) - blue > _LEAST_YELLOWNESS)
    is_lit = brightness > _LEAST_OF_BRIGHTNESS * np.median(brightness[plant])
    return np.asarray(is_there & is_faded & is_tan & is_lit)
