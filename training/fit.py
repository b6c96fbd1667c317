"""The loss over all of the network's outputs, and the loop that lowers it."""

import zlib
from itertools import islice

import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader
from tqdm import tqdm

from edge.config.network import Network
from edge.vision.network.outputs import Note
from edge.vision.teaching.loss import doubt_loss, log_odds, mask_loss
from edge.vision.teaching.optimiser import Optimiser
from edge.vision.teaching.trainable import Trainable
from training.photos import Photos
from training.precision import fast_precision
from training.shots import Shots, ShotSupply

_DOUBT_WEIGHT, _LIGHT_WEIGHT = 1.0, 0.1


def _losses(maps: dict[str, Tensor], shots: Shots) -> Tensor:
    """The mask's loss first, and then those of the notes."""
    odds, notes, leaf = log_odds(maps["rules"], shots.batch), maps["notes"].float(), shots.batch.leaf
    light = notes[:, Note.COLOURLESS].mean((1, 2))
    return torch.stack(
        [
            mask_loss(odds, leaf),
            _DOUBT_WEIGHT * doubt_loss(notes, odds, leaf),
            _LIGHT_WEIGHT * functional.binary_cross_entropy_with_logits(light, shots.colourless),
        ]
    )


def fit_step(model: Trainable, optimiser: Optimiser, shots: Shots, done: float) -> Tensor:
    with fast_precision():
        maps = model({name: each.float() for name, each in shots.batch.inputs.items()})
    parts = _losses(maps, shots)
    optimiser.step(parts.sum(), done)
    return parts.detach()


def fit(start: Network, photos: Photos, name: str, steps: int, rate: float) -> Network:
    """One core draws and shoots while another fits."""
    model = Trainable(start)
    optimiser, supply = Optimiser(model, rate), ShotSupply(photos, start, seed=zlib.crc32(name.encode()))
    loader = DataLoader(
        supply, batch_size=None, num_workers=1, multiprocessing_context="fork", prefetch_factor=6
    )
    with tqdm(islice(loader, steps), name, steps) as progress:
        for step, shots in enumerate(progress):
            progress.set_postfix(
                loss=float(fit_step(model, optimiser, shots, step / steps)[0]), refresh=False
            )
    return model.stored()
