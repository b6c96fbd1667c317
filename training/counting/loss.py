"""How far the counting network's outputs are from what a batch of drawn plants shows."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edge.vision.network.tensors import as_tensor
from edge.vision.network.thumbnail import SIGNED_ZERO, TOP_FEATURE
from edge.vision.pots.leaves import DENSITY_UNIT, TILE_PX, Output
from edge.vision.teaching.trainable import Trainable
from training.counting.examples import Example
from training.randomness import Randomness
from training.tiles import turned

_CELL_PX = 4
_CELLS = TILE_PX // _CELL_PX
_SPREAD_CELLS = 1.0  # of the bump that stands for a leaf
_GUESS_LEAVES = 2.5  # a count that is further out is a guess, so its plant should be declined
# Telling where each pixel's blade lies, and where blades meet, teaches more than a count does.
_TO_MIDDLE, _SEAMS = slice(2, 4), slice(4, 8)
_USUAL_SEAM_LOG_ODDS = -3
# Each against an error of one leaf. They make the parts of the loss about the same size.
_DENSITY_WEIGHT, _MIDDLE_WEIGHT, _SEAM_WEIGHT, _GUESS_WEIGHT = 0.06, 0.012, 0.015, 0.3


def loss_of(model: Trainable, examples: list[Example], random: Randomness) -> Tensor:
    tiles = as_tensor([example.features for example in examples], "signed")
    blades = torch.from_numpy(np.stack([example.blades for example in examples])).long()
    is_crowded = torch.tensor([example.is_crowded for example in examples])
    tiles, blades = turned(random, tiles, blades)
    cells = model({"plant": _spoilt(tiles)})["leaves"]

    density, to_middle = _density_and_middles(blades)
    counts = density.sum((1, 2))
    errors = (DENSITY_UNIT * cells[:, Output.DENSITY].relu().sum((1, 2)) - counts).abs()
    of_counting = (
        functional.smooth_l1_loss(errors, torch.zeros_like(errors), beta=0.3, reduction="none")
        + _DENSITY_WEIGHT * _density_loss(cells[:, Output.DENSITY], density)
        + _MIDDLE_WEIGHT * _middle_loss(cells[:, _TO_MIDDLE], to_middle)
        + _SEAM_WEIGHT * _seam_loss(cells[:, _SEAMS], blades)
    )
    of_declining = functional.binary_cross_entropy_with_logits(
        cells[:, Output.GUESS].mean((1, 2)), (is_crowded | (errors > _GUESS_LEAVES)).float()
    )
    weights = ~is_crowded * 3 / (counts + 2)  # one leaf matters more on a small plant
    return (weights * of_counting).mean() + _GUESS_WEIGHT * of_declining


def _spoilt(tiles: Tensor) -> Tensor:
    """With other contrasts, and blotches. Or else the fit relies on shading that only drawn leaves have."""
    count = len(tiles)
    tiles[:, :3] *= (0.35 * torch.randn(count, 3, 1, 1)).exp()
    for knots in (6, 14, 40):
        blotches = functional.interpolate(torch.randn(count, 3, knots, knots), TILE_PX, mode="bilinear")
        tiles[:, :3] += 6 * torch.rand(count, 3, 1, 1) ** 2 * blotches * (tiles[:, 3:] > 0)
    return tiles.round_().clamp_(-SIGNED_ZERO, TOP_FEATURE - SIGNED_ZERO)


def _density_and_middles(blades: Tensor) -> tuple[Tensor, Tensor]:
    """For each cell, the leaves in it; and the way to its blade's middle, or NaN where no blade is."""
    places = (torch.arange(TILE_PX) + 0.5) / _CELL_PX
    grid = torch.stack(torch.meshgrid(places, places, indexing="ij"))
    terms = torch.cat([grid, torch.ones(1, TILE_PX, TILE_PX)]).flatten(1).expand(len(blades), -1, -1)
    numbers = blades.flatten(1)[:, None].expand(-1, 3, -1)
    sums = torch.zeros(len(blades), 3, int(blades.max()) + 1).scatter_add_(2, numbers, terms)
    middles = sums[:, :2] / sums[:, 2:].clamp(min=1)

    bumps = (-0.5 * ((torch.arange(_CELLS) + 0.5 - middles[..., 1:, None]) / _SPREAD_CELLS) ** 2).softmax(-1)
    density = (bumps[:, 0] * (sums[:, 2, 1:, None] > 0)).mT @ bumps[:, 1]

    centres = np.s_[..., _CELL_PX // 2 :: _CELL_PX, _CELL_PX // 2 :: _CELL_PX]
    own = middles.gather(2, blades[centres].flatten(1)[:, None].expand(-1, 2, -1))
    to_middle = own.view(-1, 2, _CELLS, _CELLS) - grid[centres]
    return density, to_middle.where(blades[centres][:, None] > 0, torch.nan)


def _density_loss(found: Tensor, density: Tensor) -> Tensor:
    """Where no leaf is, below zero is as good as zero."""
    return (found - density / DENSITY_UNIT).where((density > 1e-3) | (found > 0), 0).square().sum((1, 2))


def _middle_loss(found: Tensor, to_middle: Tensor) -> Tensor:
    return ((found - to_middle.nan_to_num()).abs() * ~to_middle.isnan()).sum((1, 2, 3))


def _seam_loss(found: Tensor, blades: Tensor) -> Tensor:
    """A seam is where the highest and the lowest blade nearby differ. A cell tells of four places."""
    numbers = blades[:, None].float()
    highest = functional.max_pool2d(numbers, 3, 2, 1)
    lowest = -functional.max_pool2d(-numbers.where(numbers > 0, torch.inf), 3, 2, 1)
    odds = functional.pixel_shuffle(found, 2) + _USUAL_SEAM_LOG_ODDS
    seams = (highest > lowest).float()
    return functional.binary_cross_entropy_with_logits(odds, seams, reduction="none").sum((1, 2, 3))
