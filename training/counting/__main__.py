"""Rebuild the weights that count leaves, from drawn plants alone: `python -m training.counting`."""

from itertools import islice
from pathlib import Path

import click
import cv2
import torch
from tqdm import tqdm

from edge.config.network import COUNTING_INPUTS, LANES, Layer, Network
from training.architecture import Builder
from training.counting.examples import endless_examples
from training.counting.loss import loss_of
from training.tiles import fitted

_EXAMPLES, _STEPS, _RATE = 100_000, 20_000, 0.01


def unfitted() -> Network:
    """A U-Net. A layer's name ends in how many times smaller than the tile its map is."""
    build = Builder(COUNTING_INPUTS)
    convolve, add = build.convolve, build.add
    at4 = convolve(
        "down4", convolve("down2", "plant", outputs=16, side=3, stride=2), outputs=32, side=3, stride=2
    )
    at4 = convolve("look4", at4, outputs=32, side=3)
    at8 = convolve("look8", convolve("down8", at4, outputs=64, side=3, stride=2), outputs=64, side=3)
    at16 = convolve("look16", convolve("down16", at8, outputs=96, side=3, stride=2), outputs=96, side=3)
    whole = convolve("whole", build.put(Layer("summary", "mean", (at16,), "positive")), outputs=64)
    up16 = convolve("up16", at16, build.offsets("whole16", whole, 64), outputs=64, side=3)
    join8 = convolve("join8", add("sum8", at8, up16), outputs=48, side=3)
    join4 = convolve("join4", add("sum4", at4, convolve("up8", join8, outputs=32)), outputs=32, side=3)
    convolve("leaves", join4, outputs=LANES, values="real")
    return Network(tuple(build.layers), COUNTING_INPUTS)


@click.command()
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default="counting.network")
def main(out: Path) -> None:
    """Fit counting.network."""
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    examples = list(tqdm(islice(endless_examples(seed=0), _EXAMPLES), "drawing", _EXAMPLES))
    out.write_bytes(fitted(unfitted(), examples, loss_of, _STEPS, _RATE).encode())
    click.echo(f"Copy {out} to edge/weights/counting.network.")


if __name__ == "__main__":
    main()
