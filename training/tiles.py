"""What the fits of the networks that see one plant's tile have in common."""

from collections.abc import Callable

import torch
from torch import Tensor
from tqdm import trange

from edge.config.network import Network
from edge.vision.teaching.optimiser import Optimiser
from edge.vision.teaching.trainable import Trainable
from training.randomness import Randomness

_BATCH = 32

type Loss[Example] = Callable[[Trainable, list[Example], Randomness], Tensor]


def fitted[Example](
    network: Network, examples: list[Example], loss_of: Loss[Example], steps: int, rate: float
) -> Network:
    random, model = Randomness(0), Trainable(network)
    optimiser = Optimiser(model, rate)
    for step in trange(steps, mininterval=30):
        optimiser.step(loss_of(model, [random.pick(examples) for _ in range(_BATCH)], random), step / steps)
    return model.stored()


def turned(random: Randomness, tiles: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
    """Both in one of a square's eight positions, and the tiles as floats."""
    if random.chance(0.5):
        tiles, truth = tiles.mT, truth.mT
    flips = [axis for axis in (-1, -2) if random.chance(0.5)]
    return tiles.flip(flips).float().contiguous(memory_format=torch.channels_last), truth.flip(flips)
