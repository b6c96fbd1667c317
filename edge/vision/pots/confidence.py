"""How far to trust each pot's area: as for a frame, but from the doubts in and beside that pot alone."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.model.pictures import Mask, Size
from edge.vision.confidence import confidence_of
from edge.vision.network.thumbnail import Float32s
from edge.vision.pots.owners import Owned
from edge.vision.pots.tray import Tray
from edge.vision.runs import lengths_px, painted


def pot_confidences(
    doubts: Float32s, region: Mask | None, owned: Owned, tray: Tray, size: Size
) -> list[float]:
    """`region` is the cells of `doubts` that count, and `size` is the frame's."""
    count = len(owned.touching)
    pot_at = _pots_of_cells(owned, tray, size, (doubts.shape[1], doubts.shape[0]))
    if region is not None:
        pot_at *= region
    cells = np.bincount(pot_at.ravel(), minlength=count + 1)[1:].clip(min=1)
    mistakes = np.bincount(pot_at.ravel(), doubts.ravel(), count + 1)[1:]
    leaf = np.bincount(owned.pots, lengths_px(owned.runs), count) * doubts.size / (size[0] * size[1])
    return list(map(confidence_of, (leaf / cells).tolist(), (mistakes / cells).tolist(), strict=True))


def _pots_of_cells(owned: Owned, tray: Tray, size: Size, cells: Size) -> NDArray[np.uint16]:
    """Counted from 1: the pot whose plant lies on or beside a cell, or else the pot that the cell lies in."""
    across, down = np.divide(cells, size)
    runs = (owned.runs * (down, across, across) + (0, 0, 0.999)).astype(np.int32)
    plant_at = painted(runs, (owned.pots + 1).astype(np.uint16), cells)
    beside = cv2.dilate(plant_at, np.ones((3, 3), np.uint8))
    within = cv2.resize((tray.pot_at + 1).astype(np.uint16), cells, interpolation=cv2.INTER_NEAREST_EXACT)
    return np.where(plant_at > 0, plant_at, np.where(beside > 0, beside, within)).astype(np.uint16)
