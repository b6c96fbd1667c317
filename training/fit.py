"""Fit the network: `python -m training.fit SCENES.npy... --out WEIGHTS.npz`."""

import copy
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edge.vision.thumbnail import features_of, log_cast, white_point
from edge.vision.verdict import objection
from training.camera import Bytes, Shot, shoot
from training.export import export
from training.luck import Luck
from training.network import JUDGED, ContextNetwork, log_odds, rule_terms
from training.restore import restore

# Side and batch size. Small views are quick; large ones show what a frame is like far from its edges.
_VIEWS = {(128, 16): 0.65, (192, 8): 0.25, (256, 5): 0.1}
_WARM_UP_STEPS = 60
_REPORT_STEPS = 1000
_KEPT_BATCHES = 60
_LIGHT_WEIGHT = 0.3
_KEEP_SHARE, _KEEP_WEIGHT = 0.8, 3.0  # of the steps; and against the loss on new scenes


def _fresh_shots(luck: Luck, scenes: Sequence[Bytes]) -> list[Shot]:
    side_px, size = luck.weighted(_VIEWS)
    shots = (shoot(luck, luck.pick(scenes), side_px) for _ in count())
    measurable = (shot for shot in shots if not objection(shot.thumbnail, needs_colour=False))
    return list(islice(measurable, size))


def _turned_over(shot: Shot) -> Shot:
    thumbnail, pixels = (np.asarray(cv2.flip(bgr, 0), np.uint8) for bgr in (shot.thumbnail, shot.pixels))
    return Shot(thumbnail, pixels, shot.leaf[::-1], shot.colourless)


def _shots(luck: Luck, scenes: Sequence[Bytes]) -> Iterator[list[Shot]]:
    """Shooting costs half as much as learning, so each batch is used again later, turned over."""
    waiting: deque[list[Shot]] = deque()
    while True:
        waiting.append(_fresh_shots(luck, scenes))
        yield waiting[-1]
        if len(waiting) > _KEPT_BATCHES:
            yield [_turned_over(shot) for shot in waiting.popleft()]


def _tensors(shots: list[Shot]) -> list[Tensor]:
    """Features, log cast, rule terms, leaf, and whether the light is colourless."""
    rows = []
    for shot in shots:
        white = white_point(shot.thumbnail)
        features = features_of(shot.thumbnail, white)[1:-1, 1:-1, :3]
        terms = rule_terms(np.stack(cv2.split(shot.pixels))[:, JUDGED, JUDGED] / white[:, None, None])
        rows.append(
            (features, log_cast(white), terms, shot.leaf[JUDGED, JUDGED], np.float32(shot.colourless))
        )
    return [torch.from_numpy(np.stack(column)) for column in zip(*rows, strict=True)]


def _loss(odds: Tensor, leaf: Tensor) -> Tensor:
    """Cross-entropy, plus each picture's Dice so that a seedling counts as much as a canopy."""
    found = torch.sigmoid(odds)
    slack = 0.002  # of a picture: what an empty one may get wrong for half its score
    dice = (2 * (found * leaf).mean((1, 2)) + slack) / (found.mean((1, 2)) + leaf.mean((1, 2)) + slack)
    return functional.binary_cross_entropy_with_logits(odds, leaf) + 0.5 * (1 - dice).mean()


def _pace(step: int, steps: int) -> float:
    """The share of the full learning rate: a short rise, a plateau, and a long fall to nearly nothing."""
    return min(step / _WARM_UP_STEPS, 1, 1.4 * (1 - step / steps) + 0.005)


def _against_truth(network: ContextNetwork, shots: list[Shot]) -> Tensor:
    features, cast, terms, leaf, colourless = _tensors(shots)
    rules, colourless_odds = network(features, cast)
    of_light = functional.binary_cross_entropy_with_logits(colourless_odds, colourless)
    return _loss(log_odds(rules, terms), leaf) + _LIGHT_WEIGHT * of_light


def _against_earlier(network: ContextNetwork, earlier: ContextNetwork, shots: list[Shot]) -> Tensor:
    """How far the answers have drifted from those of an earlier fit."""
    features, cast, terms, *_ = _tensors(shots)
    with torch.no_grad():
        kept_rules, kept_colourless = earlier(features, cast)
    rules, colourless = network(features, cast)
    pairs = (log_odds(rules, terms), log_odds(kept_rules, terms)), (colourless, kept_colourless)
    of_leaf, of_light = (
        functional.binary_cross_entropy_with_logits(now, then.sigmoid()) for now, then in pairs
    )
    return _KEEP_WEIGHT * (of_leaf + _LIGHT_WEIGHT * of_light)


def _losses(
    network: ContextNetwork, luck: Luck, shards: Sequence[Path], keep: Path | None
) -> Iterator[Tensor]:
    earlier = copy.deepcopy(network)
    fitted, kept = _shots(luck, _scenes_in(shards)), _shots(luck, _scenes_in([keep] if keep else []))
    while True:
        if keep and luck.chance(_KEEP_SHARE):
            yield _against_earlier(network, earlier, next(kept))
        else:
            yield _against_truth(network, next(fitted))


def _scenes_in(shards: Sequence[Path]) -> list[Bytes]:
    return [np.asarray(scene) for shard in shards for scene in np.load(shard, mmap_mode="r")]


@click.command()
@click.argument("shards", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--steps", default=30_000)
@click.option("--rate", default=0.004)
@click.option("--seed", default=0)
@click.option("--start", type=click.Path(exists=True, path_type=Path), help="Weights to go on from.")
@click.option("--keep", type=click.Path(exists=True, path_type=Path), help="Scenes whose answers must stay.")
def main(
    shards: tuple[Path, ...],
    out: Path,
    steps: int,
    rate: float,
    seed: int,
    start: Path | None,
    keep: Path | None,
) -> None:
    """Fit on the scenes in SHARDS, and write the weights to OUT."""
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    network = restore(start) if start else ContextNetwork()
    kernels = [value for name, value in network.named_parameters() if name.endswith("matrix")]
    others = [value for name, value in network.named_parameters() if not name.endswith("matrix")]
    optimisers = [
        torch.optim.Muon(kernels, rate, weight_decay=0.05, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate, betas=(0.9, 0.99), weight_decay=0.0, fused=True),
    ]

    total = 0.0
    for step, loss in enumerate(islice(_losses(network, Luck(seed), shards, keep), steps), start=1):
        network.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * _pace(step, steps)
            optimiser.step()
        total += loss.item()
        if step % _REPORT_STEPS == 0 or step == steps:
            click.echo(f"step {step}: loss {total / ((step - 1) % _REPORT_STEPS + 1):.4f}")
            total = 0.0
            np.savez_compressed(out, allow_pickle=False, **export(network))


if __name__ == "__main__":
    main()
