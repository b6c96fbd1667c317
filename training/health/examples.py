"""Plants from the scenes, as the network that finds sick leaves sees them."""

import colorsys
from collections.abc import Iterator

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
_FINE_SHARE = 0.4
# The median hue that each tissue may have. Healthy goes from lime through green and purple to red.
_HUES_DEG = {Tissue.HEALTHY: (56, 360 + 20), Tissue.YELLOW: (41, 66), Tissue.BROWN: (17, 50)}
_DROPPED_SHARE = 0.3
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
    if example := _example(random, *_close_up(random, scene, tissue, tile_px), tile_px):
        yield from _parts_of(random, *example)


def is_clear(example: Example) -> bool:
    """Whether each tissue still has its own hue. Lamps that swap them would teach that hue means nothing."""
    features, tissue = example
    for kind, (low_deg, high_deg) in _HUES_DEG.items():
        if len(shown := features[tissue == kind]) >= _LEAST_PLANT_PX:
            hue_deg = hue_of(np.median(shown, axis=0))
            if (hue_deg - low_deg) % 360 > high_deg - low_deg:
                return False
    return True


def hue_of(features: Floats) -> float:
    """In degrees, of one pixel."""
    logs = np.linalg.solve(FEATURES[:, :3], features[:3] - FEATURES[:, 3])
    blue, green, red = np.exp(logs)
    return 360 * colorsys.rgb_to_hsv(red, green, blue)[0]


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
    random: Randomness, scene: Scene, tissue: Picture, tile_px: int
) -> tuple[Floats, Picture, NDArray[np.uint8]]:
    """The scene's planes round a plant, the plant's tissue, and the leaves' numbers."""
    left, top, width, height = cv2.boundingRect(tissue)
    span_px = 1.5 * max(width, height)
    side_px = min(round(random.pick(_ZOOMS) * tile_px), round(span_px * random.scale(1, 1.6)))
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
    random: Randomness, stack: Floats, tissue: Picture, numbers: NDArray[np.uint8], tile_px: int
) -> Example | None:
    colour, shadow, leaf, plant = stack[:3], stack[3], stack[4], tissue > 0
    if not plant.any():
        return None
    _, green, red = colour[:, plant].mean(axis=1)
    if tissue.max() == Tissue.HEALTHY and random.chance(_SICK_SHARE if green > red else _SICK_SHARE_OF_RED):
        yellow, brown = sicken(random, colour, leaf, plant, numbers)
        tissue[plant & (yellow > 0.5)], tissue[plant & (brown > 0.5)] = Tissue.YELLOW, Tissue.BROWN
        if random.chance(_DROPPED_SHARE):
            tissue[drop_dead_leaves(random, colour, leaf, plant)] = Tissue.BROWN
    others = (leaf > 0.5) & ~plant
    if others.any() and random.chance(0.15):
        sicken(random, colour, leaf, others, numbers)

    mask = _mask_of(random, tissue)
    if mask.sum() < 12:
        return None
    bgr, box = _photographed(random, colour, shadow, leaf), cv2.boundingRect(mask)
    if random.chance(0.12):  # the frame ends beside the plant
        bgr[:, : box[0]], tissue[:, : box[0]] = 0, Tissue.OTHER
    features = features_of(tile_of(bgr, box, tile_px), tile_of(mask, box, tile_px, cv2.INTER_NEAREST))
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
    return finish(random, quantise(picture + noise(random, len(leaf))))
