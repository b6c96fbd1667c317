"""The shares of a plant that are yellow and brown, by a small network that sees it with its surroundings.

No threshold would do: a dead leaf is often outside the leaf mask, and is coloured like soil or red lettuce.
"""

from enum import IntEnum
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.config.network import shipped
from edge.model.pictures import Mask, Picture, size_of
from edge.vision.network.layers import Map
from edge.vision.network.runtime import run
from edge.vision.network.thumbnail import SIGNED_ZERO, TOP_FEATURE
from edge.vision.pots.cutouts import Cutout
from edge.vision.pots.hidden_colour import TOO_LITTLE, hidden_colour_reason

if TYPE_CHECKING:
    from edge.vision.card.correction import Correction

# The weights were fitted with the values from here to `FEATURES`, so a change to one needs a new fit.
COARSE_TILE_PX, FINE_TILE_PX = 64, 128
_MARGIN = 0.22  # of the plant's length, on each side; the oldest leaves die first, and reach furthest
LOGS = np.log(np.arange(256, dtype=np.float32) + 8)  # the 8 keeps noise in the shadows from swinging them
FEATURES = np.array(  # from the logs of blue, green and red, and 1
    [
        [12, 12, 12, -75],  # brightness
        [0, 80, -80, SIGNED_ZERO],  # green over red
        [-44, 44, 0, 30],  # green over blue
    ],
    np.float32,
)

# A fine tile takes four times as long. A frame has room for few plants of this share of its length.
_LARGE_PLANT_SHARE = 0.2

# Chosen so that no simulated clay pot or wooden bench read as brown. The first is a share of the plant, the
# second is in features, and the third is a share of the brown.
_TRIFLING_BROWN, _ALIKE_STEPS, _COMMON_IN_GROUND = 0.03, 12, 0.5
# Greyish straw has at least this green over red, in features; clay, wood and soil have less. So many shaded
# things resemble it that it is doubted only if this share of the ground beside it does. Both were chosen on
# real dying herbs and healthy plants.
_LEAST_GREEN_OF_STRAW, _COMMON_BESIDE_STRAW = SIGNED_ZERO - 6, 0.5
_LIKE_THE_GROUND = "the pot or the ground has the colour of dead leaves, so brown cannot be told"


class Tissue(IntEnum):
    """What a pixel of a tile shows. A neighbour's leaf is `OTHER`."""

    OTHER = 0
    HEALTHY = 1
    YELLOW = 2
    BROWN = 3


def health_traits(bgr: Picture, plant: Cutout, correction: Correction | None) -> dict[str, Any]:
    """`bgr` is the whole frame."""
    size = size_of(plant.mask)
    is_large = max(size) > max(_LARGE_PLANT_SHARE * max(size_of(bgr)), COARSE_TILE_PX)
    side_px = FINE_TILE_PX if is_large else COARSE_TILE_PX
    tile = tile_of(bgr, (plant.left, plant.top, *size), side_px)
    mask = tile_of(plant.mask, (0, 0, *size), side_px, cv2.INTER_NEAREST)
    if reason := hidden_colour_reason(plant.area_px, tile, mask):
        return {"colour_reason": reason}
    features = features_of(correction.apply(tile) if correction else tile, mask)
    return _shares_of(features, mask)


def _shares_of(features: Map, mask: Picture) -> dict[str, Any]:
    tissue = _tissue_of(features, mask)
    is_loose_brown = (tissue == Tissue.BROWN) & (mask == 0)
    is_doubtful = _may_be_ground(is_loose_brown, features, tissue)
    counted = tissue[~is_loose_brown] if is_doubtful else tissue.ravel()
    _, healthy, yellow, brown = np.bincount(counted, minlength=len(Tissue)).tolist()
    if not (whole := healthy + yellow + brown):
        return {"colour_reason": TOO_LITTLE}
    of_brown = (
        {"colour_reason": _LIKE_THE_GROUND} if is_doubtful else {"brown_share": round(brown / whole, 3)}
    )
    return {"yellow_share": round(yellow / whole, 3), **of_brown}


def _tissue_of(features: Map, mask: Picture) -> Picture:
    odds = run(shipped("health"), {"surroundings": features})["tissue"]
    tissue = _likeliest(odds)
    return np.asarray(tissue * _joined_to(mask, tissue))


def _likeliest(odds: NDArray[np.float32]) -> Picture:
    """A cell has the log odds of each tissue for each of its 2 x 2 pixels. `argmax` is much slower."""
    rows, columns, _ = odds.shape
    other, healthy, yellow, brown = odds.reshape(rows * columns, -1).T.copy().reshape(len(Tissue), -1)
    is_sick = np.maximum(yellow, brown) > np.maximum(other, healthy)
    tissue = np.where(is_sick, np.uint8(Tissue.YELLOW) + (brown > yellow), healthy > other)
    return tissue.reshape(2, 2, rows, columns).transpose(2, 0, 3, 1).reshape(2 * rows, 2 * columns)


def _may_be_ground(is_loose_brown: Mask, features: Map, tissue: Picture) -> bool:
    """Whether brown outside the leaf mask has a colour that is common round the plant, as clay or wood is."""
    loose_px = np.count_nonzero(is_loose_brown)
    if loose_px <= _TRIFLING_BROWN * np.count_nonzero(tissue):
        return False
    colours, is_ground = features[..., :3], tissue == Tissue.OTHER
    brown = np.median(colours[is_loose_brown], axis=0)
    is_alike = (np.abs(colours - brown) <= _ALIKE_STEPS).all(axis=2)
    if np.count_nonzero(is_alike & is_ground) <= _COMMON_IN_GROUND * loose_px:
        return False
    _, green_over_red, _ = brown
    if green_over_red < _LEAST_GREEN_OF_STRAW:
        return True
    is_beside = is_ground & (cv2.dilate(is_loose_brown.view(np.uint8), np.ones((5, 5), np.uint8)) > 0)
    return bool(np.count_nonzero(is_alike & is_beside) > _COMMON_BESIDE_STRAW * np.count_nonzero(is_beside))


def _joined_to(mask: Picture, tissue: Picture) -> Mask:
    """Tissue that touches the plant, or nearly. A patch of wood or clay further off is not its dead leaf."""
    widened = cv2.dilate(mask | (tissue > 0), np.ones((2, 2), np.uint8))
    count, numbered = cv2.connectedComponents(widened)
    pieces = np.asarray(numbered, np.int32)
    is_joined = np.bincount(pieces[mask.view(np.bool_)], minlength=count) > 0
    return is_joined.take(pieces)


def tile_of(picture: Picture, box: cv2.typing.Rect, side_px: int, how: int = cv2.INTER_LINEAR) -> Picture:
    """The part of a picture in and round a box of left, top, width and height, stretched to a square."""
    left, top, width, height = box
    margin = _MARGIN * max(width, height)
    across, down = (width + 2 * margin) / side_px, (height + 2 * margin) / side_px
    to_picture = [[across, 0, left - margin + (across - 1) / 2], [0, down, top - margin + (down - 1) / 2]]
    tile = cv2.warpAffine(picture, np.array(to_picture), (side_px, side_px), flags=how | cv2.WARP_INVERSE_MAP)
    return np.asarray(tile, np.uint8)


def features_of(bgr: Picture, mask: Picture) -> Map:
    """From a tile of the frame, and one of the plant's mask of 0 and 1."""
    colours = cv2.transform(cv2.LUT(bgr, LOGS), FEATURES).clip(0, TOP_FEATURE) + 0.5
    return np.asarray(cv2.merge([colours.astype(np.uint8), SIGNED_ZERO + 32 * mask]), np.uint8)
