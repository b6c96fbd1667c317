"""Each plant's edge pixels."""

import itertools
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.model import Picture
from edge.vision.jit import kernel
from edge.vision.pots.tray import Indices
from edge.vision.runs import Runs


def outlines_of(runs: Runs, plants: Indices, boxes: NDArray[np.int64]) -> Iterator[NDArray[np.int32]]:
    """The x and y of each plant's edge pixels, in order. A plant's box is its left, top, right and bottom."""
    # Each plant is drawn alone in a picture of its own size, so that no step passes over the whole frame.
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    offsets = np.append(0, np.cumsum(widths * heights))
    pixels = np.zeros(offsets[-1], np.uint8)
    _draw(runs, plants, boxes, offsets, pixels)

    for (start, end), (left, top, right, _) in zip(
        itertools.pairwise(offsets.tolist()), boxes.tolist(), strict=True
    ):
        contours = _contours(pixels[start:end].reshape(-1, right - left), (left, top))
        yield np.concatenate(contours, dtype=np.int32).reshape(-1, 2)


def _contours(alone: Picture, corner: tuple[int, int]) -> list[cv2.typing.MatLike]:
    """All but the empty holes: what PlantCV takes as the object."""
    contours, tree = cv2.findContours(alone, cv2.RETR_TREE, cv2.CHAIN_APPROX_NONE, offset=corner)
    links = zip(contours, tree.reshape(-1, 4).tolist(), strict=True)
    return [points for points, (_, _, child, parent) in links if child >= 0 or parent < 0]


@kernel
def _draw(
    runs: Runs, plants: Indices, boxes: NDArray[np.int64], offsets: NDArray[np.int64], pixels: Picture
) -> None:
    for run in range(len(runs)):
        left, top, right = boxes[plants[run], 0], boxes[plants[run], 1], boxes[plants[run], 2]
        row = offsets[plants[run]] + (runs[run, 0] - top) * (right - left) - left
        for x in range(row + runs[run, 1], row + runs[run, 2]):
            pixels[np.uint64(x)] = 1
