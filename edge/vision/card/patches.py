"""The colour that each patch shows, and whether anything lies over it."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.model.pictures import Mask, Picture
from edge.vision.card.chart import BLACK, CENTRES, Numbers, Placement, projected
from edge.vision.card.squares import is_even

# Places round a patch's centre. Its middle is read in 3 x 3 blocks of 3 x 3 points, clear of blurred edges.
_BLOCKS = np.array([(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)])
_MIDDLE = 0.16 * _BLOCKS[:, None] + 0.053 * _BLOCKS
_SIDES = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])[:, None] * np.linspace(0.42, 0.58, 5)[:, None]
_LINE_SHARE = 0.9  # of a patch's level, which the black line beside it stays below
_LEAST_LINES = 3


class Patches(NamedTuple):
    """In the chart's order. `black` is the colour of the lines between them."""

    colours: Numbers
    is_clear: Mask
    black: Numbers


def read_patches(bgr: Picture, placement: Placement) -> Patches:
    middle, sides = (
        projected(offsets[..., None, :] + CENTRES, placement.to_frame) for offsets in (_MIDDLE, _SIDES)
    )
    is_in_frame = ((middle >= 0) & (middle <= np.subtract(placement.size, 1))).all(axis=(0, 1, 3))
    blocks, across_lines = _colours_at(bgr, middle).mean(axis=1), _colours_at(bgr, sides)
    colours = blocks.mean(axis=0)

    # A leaf that covers a patch is as even as the patch, but it covers the black lines too.
    lines = across_lines.min(axis=1)
    is_ringed = (lines.sum(axis=2) < _LINE_SHARE * colours.sum(axis=1)).sum(axis=0) >= _LEAST_LINES
    is_ringed[BLACK] = True
    is_clear = is_in_frame & is_ringed & is_even(blocks, colours.max(axis=1, keepdims=True)).all(axis=1)
    return Patches(colours, is_clear, np.median(lines[:, is_clear] if is_clear.any() else lines, axis=(0, 1)))


def _colours_at(bgr: Picture, pixels: Numbers) -> Numbers:
    xs, ys = pixels.reshape(1, -1, 2).transpose(2, 0, 1).astype(np.float32, order="C")
    return np.asarray(cv2.remap(bgr, xs, ys, cv2.INTER_LINEAR), np.float64).reshape(*pixels.shape[:-1], 3)
