"""Drawn plants as the counting network sees them: lit, photographed, and cut out by an imperfect mask."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from edge.capture.greenhouse.canvas import Canvas, Point, ellipse, fill, planes
from edge.capture.greenhouse.sensor import quantise
from edge.capture.greenhouse.texture import Floats, blotches, blur, floats, grain, patches
from edge.model.pictures import Picture
from edge.vision.network.layers import Map
from edge.vision.pots.leaves import features_of, places_of
from training import clutter, palette
from training.camera import develop, finish, noise
from training.counting.plants import STALK, Seedbed
from training.lighting import light, plain_light
from training.randomness import Randomness

_GROUNDS, _GROUND_PX = 150, 256
_MOST_LEAVES = 24
_PLANTS_OF_A_SEEDBED = 1500
# A blade counts if the side of a square of what shows has this many pixels, this many times the picture's
# softness, and this share of the plant's length. Counting what nobody could see would teach guessing.
_LEAST_BLADE_PX, _LEAST_BLADE_SOFTNESSES, _LEAST_BLADE_SHARE = 4, 4, 0.042


class DrawnPlant(NamedTuple):
    bgr: Picture
    mask: Picture
    blades: Picture
    """For each pixel, the number of the counted blade that shows there, or 0."""
    is_crowded: bool


class Example(NamedTuple):
    """The tile of a `DrawnPlant`."""

    features: Map
    blades: Picture
    is_crowded: bool


def endless_examples(seed: int) -> Iterator[Example]:
    for bgr, mask, blades, is_crowded in endless_plants(seed):
        places = places_of(mask)
        samples = np.asarray(cv2.remap(blades, *places, cv2.INTER_NEAREST), np.uint8)
        yield Example(features_of(bgr, mask, places), samples[::2, ::2].copy(), is_crowded)


def endless_plants(seed: int) -> Iterator[DrawnPlant]:
    random = Randomness(seed)
    shape = _GROUND_PX, _GROUND_PX
    grounds = [random.pick([clutter.soil, clutter.any_surface])(random, shape) for _ in range(_GROUNDS)]
    grounds += [clutter.smooth(random, shape, random.colour(*palette.WHITE)) for _ in range(_GROUNDS // 3)]
    for number in itertools.count():
        if number % _PLANTS_OF_A_SEEDBED == 0:
            seedbed = Seedbed(random)
        side_px = round(random.scale(30, 90) if random.chance(0.2) else random.between(90, 190))
        canvas = Canvas(random.pick(grounds)[:, :side_px, :side_px].copy())
        centre, radius_px = (side_px / 2, side_px / 2), side_px * random.between(0.45, 0.56)
        plug = _plug(random, canvas, centre, radius_px)
        is_crowded = seedbed.sow(canvas, centre, radius_px)
        softness_px = random.pick([0.4, random.scale(0.5, 0.8 + side_px / 70)])
        mask = _mask_of(random, canvas, plug, softness_px)
        _add_strays(random, canvas, mask)
        _weather(random, canvas)
        if mask.sum() >= 60:
            bgr, blades = _photographed(random, canvas, softness_px), _counted_blades(canvas, softness_px)
            yield DrawnPlant(bgr, mask, blades, is_crowded or blades.max() > _MOST_LEAVES)


def _counted_blades(canvas: Canvas, softness_px: float) -> Picture:
    labels = np.where((canvas.labels == STALK) | (canvas.leaf < 0.5), 0, canvas.labels).astype(np.uint8)
    length_px = max(cv2.boundingRect(labels)[2:])
    areas_px = np.bincount(labels.ravel(), minlength=256)
    least_px = max(_LEAST_BLADE_PX, _LEAST_BLADE_SOFTNESSES * softness_px, _LEAST_BLADE_SHARE * length_px)
    is_counted = areas_px >= least_px**2
    is_counted[0] = False
    return np.asarray((is_counted.cumsum() * is_counted)[labels], np.uint8)


def _plug(random: Randomness, canvas: Canvas, centre: Point, radius_px: float) -> Floats:
    """Damp foam or compost round the stem, shaded and tinted by the leaves. Returns where it is."""
    opacity = fill(
        ellipse(random.near(centre, 0.1 * radius_px), radius_px * random.between(0.15, 0.75)), canvas.shape
    )
    if random.chance(0.6):
        colour = random.colour(
            *random.pick([palette.OLD_PLUG, palette.STAIN, palette.GREY_GREEN, palette.COMPOST])
        )
        mottle = 1 + random.between(0, 0.25) * grain(random.rng, canvas.shape, 0.25 * radius_px)
        canvas.stain(opacity, floats(planes(colour) * mottle))
    return opacity


def _mask_of(random: Randomness, canvas: Canvas, plug: Floats, softness_px: float) -> Picture:
    """A real mask has ragged edges, loses stalks, and takes in ground between the leaves."""
    side_px, leaf = len(plug), canvas.leaf.copy()
    field = grain(random.rng, canvas.shape, side_px * random.scale(0.05, 0.2))
    if random.chance(0.2):
        leaf *= 1 - (canvas.labels == STALK) * patches(field, random.between(-1, 1), 2)
    if random.chance(0.7):
        leaf = np.maximum(leaf, _ground_taken_for_leaf(random, canvas, plug, field))
    ragged = blur(leaf, softness_px) + random.between(0, 0.08) * blotches(random.rng, canvas.shape, 2)
    return np.asarray(ragged > random.between(0.22, 0.55), np.uint8)


def _ground_taken_for_leaf(random: Randomness, canvas: Canvas, plug: Floats, field: Floats) -> Floats:
    """It lies between the leaves, and is taken since their light has tinted it. This tints it."""
    side_px, u = len(plug), random.between
    between = blur(canvas.leaf, side_px * u(0.025, 0.1)) + u(0.02, 0.16) * field
    taken = patches(between, u(0.2, 0.6), 10) * (plug if random.chance(0.75) else 1)
    tint = planes(_mean_leaf_colour(canvas) * u(0.45, 1.4) * random.gains(0.06))
    mottle = np.exp(u(0, 0.3) * grain(random.rng, canvas.shape, side_px * random.scale(0.06, 0.2)))
    canvas.stain(blur(taken, u(0.5, 3)) * (1 - canvas.leaf) * u(0.3, 1), floats(tint * mottle))
    return floats(taken)


def _mean_leaf_colour(canvas: Canvas) -> Floats:
    return floats((canvas.colour * canvas.leaf).sum(axis=(1, 2)) / (canvas.leaf.sum() + 1e-3))


def _add_strays(random: Randomness, canvas: Canvas, mask: Picture) -> None:
    """Crumbs of algae and grit, and now and then a larger thing, which the mask takes for leaf."""
    if random.chance(0.3):
        side_px = len(mask)
        field = grain(random.rng, canvas.shape, side_px * random.scale(0.04, 0.16))
        nearby = (
            random.pick([0, 2.5]) * blur(canvas.leaf, 0.03 * side_px)
            + blotches(random.rng, canvas.shape, side_px / 3) / 2
        )
        mask |= field + nearby > random.between(2.2, 3.4)


def _weather(random: Randomness, canvas: Canvas) -> None:
    """Real leaves are smoother than drawn ones, or more mottled."""
    side_px, leaf = len(canvas.leaf), canvas.leaf
    if random.chance(0.35):
        mean = planes(_mean_leaf_colour(canvas))
        canvas.colour += random.between(0.3, 0.8) * leaf * (mean - canvas.colour)
    canvas.colour *= 1 + random.scale(0.01, 0.1) * leaf * grain(
        random.rng, canvas.shape, side_px * random.scale(0.03, 0.3)
    )
    if random.chance(0.6):  # a leaf curves away at its rim, and light from the ground spills over it
        rim = 1 - blur(leaf, side_px * random.scale(0.015, 0.05))
        canvas.colour *= np.exp(planes(random.between(-0.6, 1.5) * random.gains(0.2)) * rim * leaf)
    if random.chance(0.15):
        glare = patches(grain(random.rng, canvas.shape, side_px * random.scale(0.04, 0.2)), 1.2, 0.7)
        canvas.colour += random.between(0.03, 0.2) * glare * leaf


def _photographed(random: Randomness, canvas: Canvas, softness_px: float) -> Picture:
    lamp = random.weighted({"white": 8, "cast": 1, "magenta": 0.6, "sodium": 0.4, "monochrome": 0.3})
    if random.chance(0.65):
        picture = plain_light(random, lamp, canvas.colour, canvas.shadow)
    else:
        picture = develop(random, light(random, lamp, canvas.colour, canvas.shadow, canvas.leaf))
    # Light adds as the square of levels, so a bright ground eats into a leaf's rim.
    picture = np.sqrt(floats([blur(plane**2, softness_px) for plane in picture]))
    return finish(random, quantise(picture + random.between(0, 1) * noise(random, len(canvas.leaf))))
