"""An endless supply of marked shots."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.utils.data import IterableDataset

from edge.config.network import Network
from edge.vision.network.advice import adviser_from
from edge.vision.teaching.loss import Batch, TrainingView, batch_of
from training.camera import shoot
from training.marked import Scene
from training.photos import Photos
from training.precision import fast_precision
from training.randomness import Randomness
from training.scenes import Studio

# Side and batch size. Small views are quick; large ones show what a frame is like far from its edges.
_VIEWS = {(160, 16): 0.4, (224, 8): 0.35, (288, 5): 0.25}
_SCENES_KEPT = 4000
_FIRST_SCENES = 200


class Shots(NamedTuple):
    batch: Batch
    colourless: Tensor


def shots_of(random: Randomness, scenes: list[Scene], network: Network) -> Shots:
    side_px, count = random.weighted(_VIEWS)
    shots = [shoot(random, random.pick(scenes), side_px) for _ in range(count)]
    batch = batch_of(
        [TrainingView(shot.thumbnail, shot.pixels, shot.leaf) for shot in shots], network, random.rng
    )
    if "advice" in network.inputs:
        with fast_precision():
            batch.inputs["advice"] = adviser_from(None).advice_for(batch.inputs["picture"]).to(torch.int8)
    return Shots(batch, torch.tensor([float(shot.colourless) for shot in shots]))


class ShotSupply(IterableDataset[Shots]):
    """Drawing takes far longer than lighting, so each scene is shot about a dozen times."""

    def __init__(self, photos: Photos, network: Network, seed: int) -> None:
        self._photos, self._network, self._seed = photos, network, seed

    def __iter__(self) -> Iterator[Shots]:
        random = Randomness(self._seed)
        studio = Studio(self._photos, random)
        scenes = [studio.scene() for _ in range(_FIRST_SCENES)]
        while True:
            scenes = [*scenes[-_SCENES_KEPT:], studio.scene()]
            yield shots_of(random, scenes, self._network)
