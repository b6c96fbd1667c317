"""Paints parts of a healthy plant yellow or brown."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.capture.greenhouse.canvas import planes
from edge.capture.greenhouse.texture import Floats, blotches, blur, floats, grain, patches
from edge.model.pictures import Mask
from edge.vision.pots.health import Tissue
from training import palette
from training.randomness import Randomness

_YELLOWS = {palette.YELLOW: 5, palette.PALE_YELLOW: 1.5, palette.DULL_YELLOW: 1.5}
_GREY_STRAW = (32, 54), (0.18, 0.42), (0.38, 0.8)  # leaves that dried before they had lost all their green
_BROWNS = {palette.BROWN: 5, palette.STRAW: 2.5, _GREY_STRAW: 2, palette.DARK_BROWN: 1.5}
_SHRIVELLED = {palette.STRAW: 3, _GREY_STRAW: 3, palette.BROWN: 2}


def sicken(
    random: Randomness, colour: Floats, leaf: Floats, plant: Mask, numbers: NDArray[np.uint8]
) -> Floats:
    """Changes `colour`, and returns how far each pixel has turned yellow and brown."""
    yellow, brown = random.weighted({(1, 0): 3, (0, 1): 3, (1, 1): 4})
    shares = np.array([yellow * _share(random), brown * 0.85 * _share(random)])
    shares /= max(shares.sum(), 1)
    age = _age(random, plant, numbers)
    is_brown = age > 1 - shares[1]
    if random.chance(0.5):  # otherwise yellow lies beside brown, as on a leaf that is dying back
        age = np.where(is_brown, 0, _age(random, plant & ~is_brown, numbers)) * (1 - shares[1])
    is_yellow = ~is_brown & (age > 1 - shares.sum())

    near = cv2.dilate(plant.view(np.uint8), np.ones((3, 3), np.uint8))
    softness_px = random.pick([0.3, 0.5, random.scale(0.5, 2.5)])
    turned = floats([blur(floats(each), softness_px) * near for each in (is_yellow, is_brown)])
    grey = colour.mean(axis=0)
    shading = grey / (grey[plant].mean() + 1e-3)
    for tissue, where in zip((Tissue.YELLOW, Tissue.BROWN), turned, strict=True):
        if where.any():
            colour += (_pigment(random, tissue, shading) - colour) * where * leaf
    return turned


def drop_dead_leaves(random: Randomness, colour: Floats, leaf: Floats, plant: Mask) -> Mask:
    """Shrivelled leaves and their stalks, under or among the living ones. Returns where they show."""
    side_px, shape = len(plant), plant.shape
    rows, columns = np.nonzero(plant & (blur(floats(plant), 2) < 0.8))
    drawn = np.zeros(shape, np.uint8)
    reach_px, raggedness = side_px * random.scale(0.08, 0.25), random.between(0, 0.4)
    for index in random.rng.integers(len(rows), size=random.count(3, 14)) if len(rows) else []:
        base = int(columns[index]), int(rows[index])
        x, y = random.near(base, reach_px)
        length_px = side_px * random.scale(0.02, 0.08)
        axes = round(length_px), round(length_px * random.between(0.3, 0.8))
        outline = np.array(
            cv2.ellipse2Poly((round(x), round(y)), axes, round(random.between(0, 180)), 0, 360, 40)
        )
        ragged = outline + random.rng.normal(0, raggedness * length_px, outline.shape)
        cv2.fillPoly(drawn, [ragged.round().astype(np.int32)], 1)
        cv2.line(drawn, base, (round(x), round(y)), 1, 1 + random.chance(side_px / 400))
    smooth = blur(floats(drawn), 0.45)
    opacity = patches(smooth * (1 + 0.35 * grain(random.rng, shape, side_px / 14)), 0.45, 4)
    opacity *= 1 - leaf * ~(plant & random.chance(0.4))
    folds = np.exp(random.between(0.1, 0.3) * grain(random.rng, shape, side_px / 14))
    pigment = planes(random.colour(*random.weighted(_SHRIVELLED)))
    colour += (pigment * folds - colour) * opacity
    return np.asarray(opacity > 0.5)


def _share(random: Randomness) -> float:
    return random.weighted({random.between(0.03, 0.4): 7, random.between(0.4, 0.8): 2, 1.0: 0.5})


def _age(random: Randomness, plant: Mask, numbers: NDArray[np.uint8]) -> Floats:
    """The order in which pixels sicken, from 1 down to 0."""
    if not plant.any():
        return np.zeros(plant.shape, np.float32)
    rows, columns = np.indices(plant.shape, np.float32)
    places = (columns - columns[plant].mean() + 1j * (rows - rows[plant].mean())) / len(plant)
    has_leaves = len(np.unique(numbers[plant])) > 2
    match random.weighted({"leaves": 6 * has_leaves, "sector": 3, "side": 1, "tips": 1.5, "spots": 1.5}):
        case "leaves":  # the lowest mostly go first
            field = random.rng.random(256)[numbers] - random.pick([0, 0.1]) * numbers + 0.01 * np.abs(places)
        case "sector":
            field = np.angle(places ** random.count(1, 3) * np.exp(1j * random.angle_rad()))
        case "side":
            field = (places * np.exp(1j * random.angle_rad())).real
        case "tips":
            field = np.abs(places) + 0.05 * blotches(random.rng, plant.shape, len(plant) / 6)
        case _:
            field = blotches(random.rng, plant.shape, len(plant) * random.scale(0.06, 0.3))
    return floats(np.sort(field[plant]).searchsorted(field).clip(0.5, plant.sum() - 0.5) / plant.sum())


def _pigment(random: Randomness, tissue: Tissue, shading: Floats) -> Floats:
    """Dead leaves crumple, and no two are quite the same colour."""
    family = random.weighted(_YELLOWS if tissue == Tissue.YELLOW else _BROWNS)
    first, second = planes(random.colour(*family)), planes(random.colour(*family))
    mixed = (0.5 + 0.4 * blotches(random.rng, shading.shape, random.scale(6, 30))).clip(0, 1)
    creases = random.pick([0, 0.05, 0.25 if tissue == Tissue.BROWN else 0.08]) * grain(
        random.rng, shading.shape, 6
    )
    pigment = first + (second - first) * mixed * random.pick([0, 1])
    return floats(pigment * shading.clip(0.05, 1.6) ** random.between(0.2, 1) * np.exp(creases))
