"""Fits the default network to one camera. This needs the extra `teach`."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor
from torch.nn import functional

from edge.config.analysis import Analysis
from edge.config.network import Network, shipped
from edge.model.pictures import size_of
from edge.vision.network.outputs import Note
from edge.vision.network.runtime import predict
from edge.vision.network.thumbnail import shrink, thumbnail_size
from edge.vision.teaching.lesson import HeldOutScore, Lesson, Split
from edge.vision.teaching.loss import TrainingView, batch_of, doubt_loss, log_odds, mask_loss
from edge.vision.teaching.optimiser import Optimiser
from edge.vision.teaching.trainable import Trainable

DETAIL = 2  # pixels are judged at this many times a thumbnail's size

_RATE = 0.006
_VIEWS_A_STEP = 2
# With fewer pictures than this, the fit goes on after the check, with the held-out ones included.
_ENOUGH_TO_SPARE_SOME = 12
_STEPS_BEFORE_CHECK = 0.6
_KEPT_NOTES, _KEPT_NOTES_WEIGHT = slice(Note.COLOURLESS, len(Note)), 0.02
_COLOURLESS_SHARE = 0.04


def checked_network(
    lessons: Sequence[Lesson], untaught: Analysis, steps: int, on_step: Callable[[], object]
) -> tuple[Network, HeldOutScore]:
    split = Split.of(lessons)
    first_steps = steps if len(lessons) >= _ENOUGH_TO_SPARE_SOME else round(_STEPS_BEFORE_CHECK * steps)
    network = _fit(shipped("default"), split.fitted, first_steps, on_step)
    check = split.check(untaught, replace(untaught, network=network))
    if steps > first_steps:
        network = _fit(network, lessons, steps - first_steps, on_step)
        split.check(untaught, replace(untaught, network=network))  # wrong marks may tell only now
    return network, check


def _fit(start: Network, lessons: Sequence[Lesson], steps: int, on_step: Callable[[], object]) -> Network:
    model, rng = Trainable(start), np.random.default_rng(0)
    optimiser = Optimiser(model, _RATE)
    for step in range(steps):
        chosen = [lessons[index] for index in rng.integers(len(lessons), size=_VIEWS_A_STEP)]
        size = thumbnail_size(*size_of(chosen[0].bgr))
        optimiser.step(_loss(model, [_view_of(lesson, size, rng) for lesson in chosen], rng), step / steps)
        on_step()
    return model.stored()


def _loss(model: Trainable, views: list[TrainingView], rng: np.random.Generator) -> Tensor:
    """Return the loss on these views.

    The marks say nothing about the light, so the outputs that judge it are held near the default network's.
    """
    batch = batch_of(views, shipped("default"), rng)
    maps = model({name: each.float() for name, each in batch.inputs.items()})
    odds, is_marked = log_odds(maps["rules"], batch), ~batch.leaf.isnan()
    leaf = batch.leaf.where(is_marked, odds.detach() > 0)
    earlier = np.stack(
        [predict(view.thumbnail, shipped("default")).notes[..., _KEPT_NOTES] for view in views]
    )
    drift = functional.smooth_l1_loss(
        maps["notes"][:, _KEPT_NOTES], torch.tensor(earlier).permute(0, 3, 1, 2)
    )
    return (
        mask_loss(odds, leaf, is_marked.float())
        + doubt_loss(maps["notes"], odds, leaf)
        + _KEPT_NOTES_WEIGHT * drift
    )


def _view_of(lesson: Lesson, size: tuple[int, int], rng: np.random.Generator) -> TrainingView:
    """The picture as it might look on another day: a little moved, and in another light."""
    width, height = size_of(lesson.bgr)
    angle_deg, zoom = rng.normal(0, 6), np.exp(rng.normal(0, 0.08))
    turn = np.asarray(cv2.getRotationMatrix2D((width / 2, height / 2), angle_deg, zoom), np.float64)
    turn[:, 2] += rng.normal(0, 0.04, 2) * (width, height)
    turn *= [[DETAIL * size[0] / width], [DETAIL * size[1] / height]]
    marks = np.where(lesson.marked, lesson.leaf, np.float32(np.nan))
    bgr, leaf = (
        cv2.warpAffine(each, turn, (DETAIL * size[0], DETAIL * size[1]), borderMode=cv2.BORDER_REFLECT)
        for each in (lesson.bgr, marks)
    )
    if rng.random() < 0.5:
        bgr, leaf = cv2.flip(bgr, 1), cv2.flip(leaf, 1)

    light = np.diag(np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.05, 3)))
    if rng.random() < _COLOURLESS_SHARE:
        light = np.outer(rng.uniform((0.6, 0.3, 0.85), (1.1, 0.8, 1.05)), [1 / 3] * 3)
    pixels = np.asarray(cv2.transform(bgr, light), np.uint8)
    return TrainingView(shrink(pixels), pixels, np.asarray(leaf, np.float32))
