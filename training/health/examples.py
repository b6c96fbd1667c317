"""Plants from the scenes, as the network that finds sick leaves sees them."""

import colorsys
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.capture.greenhouse.sensor import quantise
from edge.capture.greenhouse.texture import Floats, blotches, blur, floats
from edge.model.pictures import Mask, Picture
from edge.vision.network.layers import Map
from edge.vision.network.thumbnail import SIGNED_ZERO
from edge.vision.pots.health import COARSE_TILE_PX, FEATURES, FINE_TILE_PX, Tissue, features_of, tile_of
from training.camera import develop, finish, noise, sunburn
from training.health.sickness import drop_dead_leaves, sicken
from training.lighting import light, plain_light
from training.marked import Scene
from training.randomness import Randomness

type Example = tuple[Map, Picture]
"""A tile's features, and the `Tissue` of each of its pixels."""

_LEAST_PLANT_PX = 40
_PLANTS_OF_A_SCENE = 12
_ZOOMS = 0.6, 1, 1.25, 1.5, 1.5  # pixels of the picture for each pixel of its tile
# A plant that is many times its tile's size is seen at scattered pixels, where no blur or compression shows.
_SHARP_SHARE = 0.5
_FINE_SHARE = 0.4
# The median hue that each tissue may have. Healthy goes from lime through green and purple to red.
_HUES_DEG = {Tissue.HEALTHY: (56, 360 + 20), Tissue.YELLOW: (41, 66), Tissue.BROWN: (17, 50)}
# Dead leaves may also be a greyish straw, if the living ones beside them are plainly greener.
_STRAW_HUES_DEG, _MOST_STRAW_SATURATION, _GREENER_BY_DEG = (17, 85), 0.45, 22
_DROPPED_SHARE, _ONLY_DROPPED_SHARE = 0.25, 0.25
_REAL_MASK_SHARE = 0.7
_SICK_SHARE, _SICK_SHARE_OF_RED = 0.55, 0.2


def examples_of(random: Randomness, scene: Scene) -> Iterator[Example]:
    is_leaf = (scene.planes[..., 4] > 127).view(np.uint8)
    joined = cv2.dilate(is_leaf, np.ones((3, 3), np.uint8))
    _, pieces, sizes, _ = cv2.connectedComponentsWithStats(joined)
    candidates = {piece: area for piece, area in enumerate(sizes[:, 4]) if piece and area > 200}
    for _ in range(min(_PLANTS_OF_A_SCENE, 5 * len(candidates))):
        plant = _one_pot_of(random, (pieces == random.weighted(candidates)) & (is_leaf > 0))
        if plant.sum() >= _LEAST_PLANT_PX:
            yield from examples_of_plant(random, scene, np.where(plant, Tissue.HEALTHY, 0).astype(np.uint8))


def examples_of_plant(
    random: Randomness, scene: Scene, tissue: Picture, fine_share: float = _FINE_SHARE
) -> Iterator[Example]:
    is_large = max(cv2.boundingRect(tissue)[2:]) > COARSE_TILE_PX
    tile_px = FINE_TILE_PX if is_large and random.chance(fine_share) else COARSE_TILE_PX
    is_sharp = is_large and random.chance(_SHARP_SHARE)
    close_up = _close_up(random, scene, tissue, round(tile_px * (1.1 if is_sharp else random.pick(_ZOOMS))))
    if example := _example(random, *close_up, tile_px, is_sharp=is_sharp):
        yield from _parts_of(random, *example)


def is_clear(example: Example) -> bool:
    """Whether each tissue still has its own hue. Lamps that swap them would teach that hue means nothing."""
    features, tissue = example
    colours = {
        kind: _colour_of(np.median(shown, axis=0))
        for kind in _HUES_DEG
        if len(shown := features[tissue == kind]) >= _LEAST_PLANT_PX
    }
    allowed = dict(_HUES_DEG)
    if (dead := colours.get(Tissue.BROWN)) and (living := colours.get(Tissue.HEALTHY)):
        is_greener = _GREENER_BY_DEG < living.hue_deg - dead.hue_deg < 120
        if is_greener and dead.saturation < _MOST_STRAW_SATURATION:
            allowed[Tissue.BROWN] = _STRAW_HUES_DEG
    return all(_is_within(colour.hue_deg, *allowed[kind]) for kind, colour in colours.items())


def _is_within(hue_deg: float, low_deg: float, high_deg: float) -> bool:
    return (hue_deg - low_deg) % 360 <= high_deg - low_deg


class _Colour(NamedTuple):
    hue_deg: float
    saturation: float


def _colour_of(features: Floats) -> _Colour:
    """The colour of one pixel."""
    logs = np.linalg.solve(FEATURES[:, :3], features[:3] - FEATURES[:, 3])
    blue, green, red = np.exp(logs)
    hue, saturation, _ = colorsys.rgb_to_hsv(red, green, blue)
    return _Colour(360 * hue, saturation)


def _parts_of(random: Randomness, features: Map, tissue: Picture) -> Iterator[Example]:
    """All examples are the size of a coarse tile, so a fine one gives two parts that show its plant."""
    if len(tissue) == COARSE_TILE_PX:
        yield features, tissue
        return
    for top, left in random.rng.integers(len(tissue) - COARSE_TILE_PX + 1, size=(2, 2)):
        part = np.s_[top : top + COARSE_TILE_PX, left : left + COARSE_TILE_PX]
        if np.count_nonzero(features[part][..., 3] > SIGNED_ZERO) >= _LEAST_PLANT_PX:
            yield features[part].copy(), tissue[part].copy()


def _one_pot_of(random: Randomness, piece: Mask) -> Mask:
    """Where plants have grown together, a pot is given a part of them."""
    rows, columns = np.nonzero(piece)
    if len(rows) < 4000 or random.chance(0.4):
        return piece
    index, reach_px = random.rng.integers(len(rows)), random.scale(25, 90)
    all_rows, all_columns = np.indices(piece.shape, sparse=True)
    return np.asarray(piece & (np.hypot(all_rows - rows[index], all_columns - columns[index]) < reach_px))


def _close_up(
    random: Randomness, scene: Scene, tissue: Picture, most_px: int
) -> tuple[Floats, Picture, NDArray[np.uint8]]:
    """The scene's planes round a plant, the plant's tissue, and the leaves' numbers."""
    left, top, width, height = cv2.boundingRect(tissue)
    span_px = 1.5 * max(width, height)
    side_px = min(most_px, round(span_px * random.scale(1, 1.6)))
    zoom = side_px / span_px
    move = np.array([[zoom, 0, -zoom * (left + width / 2)], [0, zoom, -zoom * (top + height / 2)]])
    move[:, 2] += side_px / 2

    def moved(picture: Picture, interpolation: int) -> Picture:
        size = side_px, side_px
        return cv2.warpAffine(picture, move, size, flags=interpolation, borderMode=cv2.BORDER_REFLECT)

    stack = floats([moved(plane, cv2.INTER_LINEAR) for plane in cv2.split(scene.planes)]) / np.float32(255)
    own = cv2.warpAffine(tissue, move, (side_px, side_px), flags=cv2.INTER_NEAREST)
    return stack, own, moved(scene.leaf_numbers, cv2.INTER_NEAREST)


def _example(
    random: Randomness,
    stack: Floats,
    tissue: Picture,
    numbers: NDArray[np.uint8],
    tile_px: int,
    *,
    is_sharp: bool,
) -> Example | None:
    colour, shadow, leaf, plant = stack[:3], stack[3], stack[4], tissue > 0
    if not plant.any():
        return None
    _, green, red = colour[:, plant].mean(axis=1)
    is_dying = Tissue.BROWN in tissue  # a real plant, whose real leaf mask is known
    if not is_dying and random.chance(_SICK_SHARE if green > red else _SICK_SHARE_OF_RED):
        if is_painted := not random.chance(_ONLY_DROPPED_SHARE):
            yellow, brown = sicken(random, colour, leaf, plant, numbers)
            tissue[plant & (yellow > 0.5)], tissue[plant & (brown > 0.5)] = Tissue.YELLOW, Tissue.BROWN
        if not is_painted or random.chance(_DROPPED_SHARE):
            tissue[drop_dead_leaves(random, colour, leaf, plant)] = Tissue.BROWN
    others = (leaf > 0.5) & ~plant
    if others.any() and random.chance(0.15):
        sicken(random, colour, leaf, others, numbers)

    has_real_mask = is_dying and random.chance(_REAL_MASK_SHARE)
    mask = np.asarray(plant & (leaf > 0.5), np.uint8) if has_real_mask else _mask_of(random, tissue)
    if mask.sum() < 12:
        return None
    bgr, box = _photographed(random, colour, shadow, leaf), cv2.boundingRect(mask)
    if not is_sharp:
        bgr = finish(random, bgr)
    if random.chance(0.12):  # the frame ends beside the plant
        bgr[:, : box[0]], tissue[:, : box[0]] = 0, Tissue.OTHER
    tile = tile_of(bgr, box, tile_px, cv2.INTER_NEAREST if is_sharp else cv2.INTER_LINEAR)
    features = features_of(tile, tile_of(mask, box, tile_px, cv2.INTER_NEAREST))
    return features, tile_of(tissue, box, tile_px, cv2.INTER_NEAREST)


def _mask_of(random: Randomness, tissue: Picture) -> Picture:
    """A leaf mask takes in most yellow leaves, some brown ones, and some of what lies between leaves."""
    taken = [0, 1, random.pick([0.3, 0.7, 1, 1, 1, 1]), random.pick([0, 0, 0.3, 0.6, 1])]
    kept = floats(taken)[tissue]
    field = blotches(random.rng, tissue.shape, len(tissue) * random.scale(0.08, 0.3))
    kept = blur(floats(kept + 0.3 * field * (kept % 1 > 0) > 0.5), random.scale(0.3, 1.6))
    mask = kept > random.between(0.3, 0.6)
    if random.chance(0.15):
        mask |= blur(kept, len(tissue) / 16) + 0.15 * field > random.between(0.4, 0.65)
    return np.asarray(mask, np.uint8)


def _photographed(random: Randomness, colour: Floats, shadow: Floats, leaf: Floats) -> Picture:
    lamp = random.weighted({"white": 7, "cast": 1})
    if random.chance(0.55):
        picture = plain_light(random, lamp, colour, shadow)
    else:
        picture = develop(random, light(random, lamp, colour, shadow, leaf))
    if random.chance(0.08):
        picture = sunburn(random, picture, leaf)
    if random.chance(0.1):
        picture *= random.scale(0.3, 0.8)
    return quantise(picture + noise(random, len(leaf)))
