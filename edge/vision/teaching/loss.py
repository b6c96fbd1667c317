"""Marked views as tensors, and how far a network is from their marks."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edge.config.network import PRETRAINED, Network
from edge.model.pictures import Picture
from edge.vision.network.outputs import RULE_TERMS, SHADOW_FLOOR, Note, terms_matrix
from edge.vision.network.runtime import run
from edge.vision.network.tensors import as_tensor
from edge.vision.network.thumbnail import Float32s, inputs_of, tone_of

_DICE_SLACK = 0.002  # An empty view scores a Dice of one half if this share of it is taken for leaf.


class TrainingView(NamedTuple):
    """A thumbnail, the pixels that its rules are applied to, and each pixel's share of leaf."""

    thumbnail: Picture
    pixels: Picture
    leaf: Float32s


class Batch(NamedTuple):
    inputs: dict[str, Tensor]  # for `Trainable`
    terms: Tensor  # (view, term, row, column), each over its pixel's brightness
    leaf: Tensor
    corner: tuple[int, int]  # which pixel of every 2 x 2 is judged


def batch_of(views: Sequence[TrainingView], network: Network, rng: np.random.Generator) -> Batch:
    """The views must be of one even size. The runtime does the pretrained layers, far faster than PyTorch.

    Neighbouring pixels say much the same and cost as much, so one in four is judged.
    """
    maps, terms = [], []
    top, left = rng.integers(2, size=2).tolist()
    for view in views:
        tone = tone_of(view.thumbnail)
        inputs = inputs_of(view.thumbnail, tone)
        maps.append(run(network, inputs, PRETRAINED) | inputs)
        planes = np.stack(
            cv2.split(cv2.transform(view.pixels[top::2, left::2].astype(np.float32), terms_matrix(tone)))
        )
        terms.append(planes / (np.maximum(planes[0], 0) + SHADOW_FLOOR))
    tensors = {
        name: as_tensor([each[name] for each in maps], network.shapes[name].values) for name in maps[0]
    }
    leaf = np.stack([view.leaf[top::2, left::2] for view in views])
    return Batch(tensors, torch.from_numpy(np.stack(terms)), torch.from_numpy(leaf), (top, left))


def log_odds(rules: Tensor, batch: Batch) -> Tensor:
    """Apply the colour rules to the judged pixels."""
    count, _, rows, columns = rules.shape
    grid = rules.float().view(count, 2, 2, RULE_TERMS, rows, columns).permute(0, 3, 4, 1, 5, 2)
    grid = grid.reshape(count, RULE_TERMS, 2 * rows, 2 * columns)
    down, across = map(_stretch, grid.shape[2:], batch.terms.shape[2:], batch.corner, strict=True)
    return (((grid @ across).mT.contiguous() @ down).mT * batch.terms).sum(1)


@functools.cache
def _stretch(cells: int, judged_px: int, first: int) -> Tensor:
    """Linear interpolation as a matrix, whose gradient is far quicker than `interpolate`'s."""
    to_every_pixel = functional.interpolate(torch.eye(cells)[None], 2 * judged_px, mode="linear")[0]
    return to_every_pixel[:, first::2].contiguous()


def mask_loss(odds: Tensor, leaf: Tensor, weight: Tensor | None = None) -> Tensor:
    """Cross-entropy, plus each view's Dice so that a seedling counts as much as a canopy."""
    found = torch.sigmoid(odds)
    both, either = found * leaf, found + leaf
    if weight is not None:
        both, either = both * weight, either * weight
    dice = (2 * both.mean((1, 2)) + _DICE_SLACK) / (either.mean((1, 2)) + _DICE_SLACK)
    return functional.binary_cross_entropy_with_logits(odds, leaf, weight) + 0.5 * (1 - dice).mean()


def doubt_loss(notes: Tensor, odds: Tensor, leaf: Tensor) -> Tensor:
    """Return the loss of the outputs that predict the colour rules' own mistakes.

    As with Dice, small plants weigh more.
    """
    is_found, is_leaf = odds > 0, leaf > 0.5
    mistakes = torch.stack([is_leaf & ~is_found, is_found & ~is_leaf], 1).float()
    foreseen = notes[:, Note.MISSED : Note.EXTRA + 1].float()
    weight = (leaf.mean((1, 2)) + 0.02).rsqrt()[:, None, None, None]
    shares = functional.avg_pool2d(mistakes, odds.shape[1] // notes.shape[2])
    return functional.binary_cross_entropy_with_logits(foreseen, shares, weight / weight.mean())
