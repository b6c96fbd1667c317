"""A plant's hue and greenness."""

import cmath
import math
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from edge.model.pictures import Picture
from edge.vision.pots.cutouts import Cutout

if TYPE_CHECKING:
    from edge.vision.card.correction import Correction

_HUES = 180  # OpenCV's, two degrees each
# PlantCV takes 179 steps as the whole circle, and leaves out hue 0, which grey pixels have.
_STEP_RADIANS = 2 * math.pi / (_HUES - 1)
_DIRECTIONS = np.exp(1j * _STEP_RADIANS * np.arange(_HUES))
# Each pot gets an equal share of the pixels that are read. Past it, evenly spaced rows tell as much.
_READ_PX, _LEAST_SHARE_PX = 400_000, 2000


def colour_traits(plant: Cutout, pot_count: int, correction: Correction | None) -> dict[str, Any]:
    stride = plant.area_px // max(_READ_PX // pot_count, _LEAST_SHARE_PX) + 1
    bgr, mask = plant.bgr[::stride], plant.mask[::stride]
    if correction:
        bgr, mask = correction.of_plant(bgr, mask)
    blue, green, red, *_ = cv2.mean(bgr, mask)
    greenness = round(green / (blue + green + red), 4) if blue or green or red else None
    return {"green_chromatic_coordinate": greenness, **_hue(bgr, mask)}


def _hue(bgr: Picture, mask: Picture) -> dict[str, float]:
    """In degrees."""
    counts = cv2.calcHist([cv2.cvtColor(bgr, cv2.COLOR_BGR2HSV)], [0], mask, [_HUES], [0, _HUES]).ravel()
    counts[0] = 0
    below = counts.cumsum(dtype=np.int64)
    if not (total := int(below[-1])):
        return {}
    length, angle = cmath.polar(_DIRECTIONS @ counts / total)
    middles = below.searchsorted([(total - 1) // 2, total // 2], side="right")
    degrees = 2 / _STEP_RADIANS
    return {
        "hue_circular_mean": round(angle % math.tau * degrees, 4),
        "hue_circular_std": round(math.sqrt(abs(2 * math.log(min(max(length, 1e-9), 1)))) * degrees, 4),
        "hue_median": float(middles.sum()),
    }
