"""The only real dead leaves among the pictures: a pot of herbs that dies back, model-labelled by colour."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import edge
from edge.model.pictures import Mask, Picture
from edge.vision.pots.health import Tissue
from training.marked import MarkedCanvas, Scene

_FOLDER = "unlabelled/herb-pots"
_POTS = [
    {"name": "basil", "circle": [0.25, 0.33, 0.17]},
    {"name": "chives", "circle": [0.48, 0.87, 0.16]},
    {"name": "dying", "circle": [0.7, 0.33, 0.17]},
]
# The other pictures are kept to judge by.
_HEALTHY, _DYING = range(2, 25, 2), (30, 33, 36, 39)
# Dead leaves lie within these circles, which leave out the wooden sill: x, y and radius in pixels.
_WHERE_DEAD = (570, 197, 160), (435, 112, 22), (615, 350, 42)
_DEAD_HUE_DEG, _LEAST_SATURATION, _LEAST_OF_LEAFS_VALUE = (10, 66), 0.1, 0.75


def herb_plants(data: Path) -> Iterator[tuple[Scene, Picture]]:
    """Each pot of each picture, with the `Tissue` of every pixel."""
    for number in (*_HEALTHY, *_DYING):
        bgr = edge.read_picture(data / _FOLDER / f"{number:02}.jpg")
        if (labels := edge.segment(bgr, pot=_POTS).labels()) is None:
            continue
        dead = _dead(bgr, labels > 0) & (number in _DYING)
        canvas = MarkedCanvas(np.float32(cv2.split(bgr)) / 255)
        canvas.leaf[(labels > 0) | dead] = 1
        for pot in range(1, len(_POTS) + 1):
            tissue = np.where(labels == pot, Tissue.HEALTHY, Tissue.OTHER).astype(np.uint8)
            if pot == len(_POTS):
                tissue[dead] = Tissue.BROWN
            if tissue.any():
                yield canvas.scene(), tissue


def _dead(bgr: Picture, leaf: Mask) -> Mask:
    smooth = cv2.GaussianBlur(np.float32(bgr) / 255, (0, 0), 0.8)
    hue_deg, saturation, value = cv2.split(cv2.cvtColor(smooth, cv2.COLOR_BGR2HSV))
    rows, columns = np.indices(leaf.shape)
    is_there = np.any([np.hypot(columns - x, rows - y) < radius for x, y, radius in _WHERE_DEAD], axis=0)
    is_tan = (hue_deg > _DEAD_HUE_DEG[0]) & (hue_deg < _DEAD_HUE_DEG[1]) & (saturation > _LEAST_SATURATION)
    return np.asarray(is_there & is_tan & (value > _LEAST_OF_LEAFS_VALUE * np.median(value[leaf])))
