"""How many leaves a seedling or rosette shows, by a small network that sees the plant alone."""

import math
from enum import IntEnum
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.config.network import shipped
from edge.model.pictures import Picture
from edge.vision.network.layers import Map
from edge.vision.network.runtime import run
from edge.vision.network.thumbnail import SIGNED_ZERO, TOP_FEATURE
from edge.vision.pots.cutouts import Cutout
from edge.vision.pots.health import LOGS

type SampleCoordinates = tuple[NDArray[np.float32], NDArray[np.float32]]
"""The x and y in a picture of each sample of a tile."""

# The weights were fitted with the values from here to `_CONTRASTS`, so a change to one needs a new fit.
TILE_PX = 80
_SAMPLES = 2 * TILE_PX  # four for each pixel, so that thin stalks are not missed
_BULK = 0.15, 0.85  # the tile is placed by these quantiles of the plant, which specks far off do not move
_REACH = 0.78  # from the tile's middle to its edge, in diagonals of the bulk
_MIDDLE_SCALE = 0.55  # the youngest leaves are the smallest and lie in the middle, so it is magnified
_FULL_COVER = 48  # the feature of a pixel that is all plant
_CONTRASTS = np.array(  # from the logs of blue, green and red
    [
        [16, 36, 16],  # brightness
        [0, 100, -100],  # green over red
        [-44, 44, 0],  # green over blue
    ],
    np.float32,
)

DENSITY_UNIT = 0.05
"""The leaves that a cell holds where its `Output.DENSITY` is 1."""

_FEWEST_PX = 100  # a leaf is then a few pixels across
_LONGEST_PX = 32_766  # OpenCV samples no more; only a whole row in a panorama is so long
_MOST_LOG_ODDS_OF_A_GUESS = math.log(1 / 4)  # one chance in five
_TOO_SMALL = "the plant has too few pixels for its leaves to be counted"
_CROWDED = "the leaves hide each other too much to be counted, as in a head, a bush or a tuft"


class Output(IntEnum):
    """The network's features for each cell of 4 x 4 pixels. Its other features served only to fit it."""

    DENSITY = 0
    GUESS = 1  # its mean is the log odds that the plant is crowded, or the count three or more out


def leaf_traits(plant: Cutout) -> dict[str, Any]:
    if plant.area_px < _FEWEST_PX:
        return {"leaf_count_reason": _TOO_SMALL}
    if max(plant.mask.shape) > _LONGEST_PX:
        return {"leaf_count_reason": _CROWDED}
    features = features_of(plant.bgr, plant.mask, places_of(plant.mask))
    cells = run(shipped("counting"), {"plant": features})["leaves"]
    if cells[..., Output.GUESS].mean() > _MOST_LOG_ODDS_OF_A_GUESS:
        return {"leaf_count_reason": _CROWDED}
    return {"leaf_count": max(round(DENSITY_UNIT * float(cells[..., Output.DENSITY].clip(0).sum())), 1)}


def _magnified_places() -> SampleCoordinates:
    """From -1 to 1 across the tile."""
    xs, ys = np.meshgrid(*[(np.arange(_SAMPLES, dtype=np.float32) + 0.5) / _SAMPLES * 2 - 1] * 2)
    scale = _MIDDLE_SCALE + (1 - _MIDDLE_SCALE) * (xs**2 + ys**2)
    return xs * scale, ys * scale


_UNIT_XS, _UNIT_YS = _magnified_places()


def places_of(mask: Picture) -> SampleCoordinates:
    (left, right), (top, bottom) = (_bulk_of(mask, axis) for axis in (0, 1))
    reach_px = _REACH * math.hypot(right - left + 1, bottom - top + 1)
    return _UNIT_XS * reach_px + (left + right) / 2, _UNIT_YS * reach_px + (top + bottom) / 2


def _bulk_of(mask: Picture, axis: int) -> list[int]:
    """The first and last column of the plant's bulk, or with axis 1 its rows."""
    before = cv2.reduce(mask, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).cumsum()
    return list(before.searchsorted(np.multiply(_BULK, before[-1])).tolist())


def features_of(bgr: Picture, mask: Picture, places: SampleCoordinates) -> Map:
    """Each pixel's colour against the plant's mean, so that lamp and cultivar do not count; and its cover."""
    # The nearest pixel is six times quicker to take, and as good once there are more pixels than samples.
    how = cv2.INTER_NEAREST if max(mask.shape) > _SAMPLES else cv2.INTER_LINEAR
    samples = cv2.remap(bgr, *places, how, borderMode=cv2.BORDER_REPLICATE)
    colours = cv2.transform(cv2.LUT(_halved(samples), LOGS), _CONTRASTS)
    cover = _halved(cv2.remap(mask, *places, cv2.INTER_NEAREST) * _FULL_COVER)
    contrasts = np.full(colours.shape, SIGNED_ZERO, np.uint8)
    less_mean = np.subtract(SIGNED_ZERO, cv2.mean(colours, cover))
    cv2.add(colours, less_mean, contrasts, cover, cv2.CV_8U)  # only where the plant is
    return np.asarray(cv2.merge([np.minimum(contrasts, TOP_FEATURE), cover + SIGNED_ZERO]), np.uint8)


def _halved(samples: cv2.typing.MatLike) -> cv2.typing.MatLike:
    return cv2.resize(samples, (TILE_PX, TILE_PX), interpolation=cv2.INTER_AREA)
