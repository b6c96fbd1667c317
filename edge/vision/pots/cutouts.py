"""Each plant alone, with its pixels and its outline, ready for OpenCV to measure."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.model.pictures import Picture, size_of
from edge.vision.pots.tray import Indices
from edge.vision.runs import Runs, lengths_px, painted


class Cutout(NamedTuple):
    """`bgr` is the part of the frame in the plant's bounding box, and `mask` is 1 on this plant."""

    pot: int
    bgr: Picture
    mask: Picture
    left: int
    top: int
    area_px: int
    in_bounds: bool
    outline: NDArray[np.int32]
    """The x and y in the frame of the edge pixels, in order."""


def cutouts_of(bgr: Picture, runs: Runs, pots: Indices) -> Iterator[Cutout]:
    """One for each pot that holds any of the runs. No step passes over the whole frame."""
    if not len(runs):
        return
    order = np.argsort(pots, kind="stable")
    runs, pots = runs[order], pots[order]
    starts = np.flatnonzero(np.diff(pots, prepend=-1))
    ends = np.append(starts[1:], len(runs))
    tops, lefts, _ = np.minimum.reduceat(runs, starts).T
    last_rows, _, rights = np.maximum.reduceat(runs, starts).T
    runs -= np.repeat(np.column_stack([tops, lefts, lefts]), ends - starts, axis=0)
    areas_px, ones = np.add.reduceat(lengths_px(runs), starts), np.ones(len(runs), np.bool_)

    width, height = size_of(bgr)
    plants = np.column_stack([pots[starts], starts, ends, lefts, tops, rights, last_rows + 1, areas_px])
    for pot, start, end, left, top, right, bottom, area_px in plants.tolist():
        mask = painted(runs[start:end], ones[start:end], (right - left, bottom - top)).view(np.uint8)
        in_bounds = left > 0 and top > 0 and right < width and bottom < height
        outline = _outline(mask, (left, top))
        yield Cutout(pot, bgr[top:bottom, left:right], mask, left, top, area_px, in_bounds, outline)


def _outline(mask: Picture, corner: tuple[int, int]) -> NDArray[np.int32]:
    """All contours but those of empty holes: what PlantCV takes as the object."""
    contours, tree = cv2.findContours(mask, cv2.RETR_TREE, cv2.CHAIN_APPROX_NONE, offset=corner)
    links = zip(contours, tree.reshape(-1, 4).tolist(), strict=True)
    kept = [points for points, (_, _, child, parent) in links if child >= 0 or parent < 0]
    return np.concatenate(kept, dtype=np.int32).reshape(-1, 2)
