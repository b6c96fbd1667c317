"""Rebuild the weights that find yellow and brown leaves: `python -m training.health DATA MARKS`."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from edge.config.network import HEALTH_INPUTS, LANES, Network
from edge.vision.network.tensors import as_tensor
from edge.vision.pots.health import Tissue
from edge.vision.teaching.trainable import Trainable
from training.architecture import Builder
from training.health.examples import Example, examples_of, examples_of_plant, is_clear
from training.health.real_plants import herb_plants, plants_among_lookalikes
from training.photos import Photos
from training.randomness import Randomness
from training.scenes import SIDE_PX, Studio
from training.sources import SOURCES
from training.tiles import fitted, turned

# By kind of scene, or None for any. Clay rims and wood are the likeliest things to be taken for dead leaves.
_EXAMPLES = {None: 28_000, "simulated": 6000, "potted": 2000}
_HERB_EXAMPLES, _LOOKALIKE_EXAMPLES, _BRONZE_EXAMPLES = 9000, 4000, 1400
_STEPS, _RATE = 16_000, 0.012
_SHARE_WEIGHT = 1.5
_TISSUE_WEIGHTS = torch.tensor([1, 1, 1, 2.5])  # dead leaves are the hardest to find


def unfitted() -> Network:
    """A U-Net. A layer's name ends in how many times smaller than the tile its map is."""
    build = Builder(HEALTH_INPUTS)
    convolve, add = build.convolve, build.add
    at2 = convolve("down2", "surroundings", outputs=32, side=3, stride=2)
    at4 = convolve("down4", at2, outputs=32, side=3, stride=2)
    at8 = convolve("down8", at4, outputs=48, side=3, stride=2)
    at16 = convolve("look16", convolve("down16", at8, outputs=64, side=3, stride=2), outputs=48, side=3)
    join8 = convolve("join8", add("sum8", at8, at16), outputs=32, side=3)
    join4 = convolve("join4", add("sum4", at4, join8), outputs=32, side=3)
    convolve("tissue", convolve("join2", add("sum2", at2, join4), outputs=32), outputs=LANES, values="real")
    return Network(tuple(build.layers), HEALTH_INPUTS)


def endless_examples(photos: Photos, seed: int, kind: str | None = None) -> Iterator[Example]:
    random = Randomness(seed)
    studio = Studio(photos, random)
    while True:
        if (scene := studio.scene(kind)).is_healthy:
            yield from examples_of(random, scene)


def endless_herbs(data: Path, seed: int) -> Iterator[Example]:
    """Half are of the dying pot."""
    random, plants = Randomness(seed), list(herb_plants(data))
    dying = [(scene, tissue) for scene, tissue in plants if Tissue.BROWN in tissue]
    while True:
        yield from examples_of_plant(random, *random.pick(random.pick([plants, dying])), fine_share=0.9)


def endless_among_lookalikes(data: Path, seed: int) -> Iterator[Example]:
    random, cameras = Randomness(seed), list(plants_among_lookalikes(data))
    while True:
        yield from examples_of_plant(random, *random.pick(random.pick(cameras)))


def endless_bronze(data: Path, marks: Path, seed: int) -> Iterator[Example]:
    """Real lettuces whose healthy leaves have the hue of dead ones, and so are told by their looks alone."""
    photos = Photos([source for source in SOURCES if source.folder == "unlabelled/lettuce-wall"], data, marks)
    random = Randomness(seed)
    while True:
        yield from examples_of(random, photos.view(random, (SIDE_PX, SIDE_PX)).scene())


def _shares(tissues: Tensor) -> Tensor:
    areas = tissues[:, Tissue.HEALTHY :].sum((2, 3))
    return areas[:, 1:] / (areas.sum(1, keepdim=True) + 1)


def loss_of(model: Trainable, examples: list[Example], random: Randomness) -> Tensor:
    """A plant counts alike whatever part of its tile it fills."""
    tiles = as_tensor([features for features, _ in examples], "signed")
    truth = torch.from_numpy(np.stack([tissue for _, tissue in examples])).long()
    tiles, truth = turned(random, tiles, truth)
    odds = functional.pixel_shuffle(model({"surroundings": tiles})["tissue"], 2)
    mistakes = functional.cross_entropy(odds, truth, _TISSUE_WEIGHTS, reduction="none").sum((1, 2))
    true_shares = _shares(functional.one_hot(truth, len(Tissue)).permute(0, 3, 1, 2))
    # Sharpened, the chances come near to the choices that are counted in use.
    errors = (_shares((2 * odds).softmax(1)) - true_shares).abs().sum(1)
    return (mistakes / ((truth > 0).sum((1, 2)) + 400) + _SHARE_WEIGHT * errors).mean()


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("marks", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default="health.network")
@click.option("--start", type=click.Path(exists=True, path_type=Path), help="A network to go on from.")
def main(data: Path, marks: Path, out: Path, start: Path | None) -> None:
    """Fit health.network. MARKS is the folder of masks that `python -m training` made for DATA."""
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    photos, examples = Photos(SOURCES, data, marks), []
    for kind, count in _EXAMPLES.items():
        examples += tqdm(islice(filter(is_clear, endless_examples(photos, 0, kind)), count), kind, count)
    examples += islice(filter(is_clear, endless_herbs(data, seed=0)), _HERB_EXAMPLES)
    examples += islice(filter(is_clear, endless_among_lookalikes(data, seed=0)), _LOOKALIKE_EXAMPLES)
    examples += islice(endless_bronze(data, marks, seed=0), _BRONZE_EXAMPLES)
    network = Network.read(start, HEALTH_INPUTS) if start else unfitted()
    out.write_bytes(fitted(network, examples, loss_of, _STEPS, _RATE).encode())
    click.echo(f"Copy {out} to edge/weights/health.network.")


if __name__ == "__main__":
    main()
