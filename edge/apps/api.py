"""The functions that `import edge` offers. docs/python.md describes them."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from edge.capture.pictures import read_picture
from edge.config.analysis import Analysis
from edge.config.convert import convert
from edge.model.constants import MAX_PIXELS
from edge.model.errors import PictureError
from edge.model.pictures import Picture
from edge.model.rows import Traits
from edge.vision.cluster import find_centres
from edge.vision.cluster.levels import LEVELS
from edge.vision.pots.traits import traits_of
from edge.vision.runs import runs_of_labels
from edge.vision.survey import Survey, survey

__all__ = ["cluster", "read_picture", "segment", "traits"]

_MOST_LABELS = 65_535
_MOST_COUNTED = 2.0**53


def segment(picture: ArrayLike, **settings: object) -> Survey:
    """Find the leaf in an 8-bit BGR or grey picture. The settings are the config's measuring keys."""
    return survey(_frame(picture), _analysis(settings))


def cluster(histogram: ArrayLike, **settings: object) -> NDArray[np.float64]:
    """Return the rising cluster centres of a 256-bin histogram."""
    counts = _array(histogram).ravel()
    is_counts = len(counts) == LEVELS and counts.dtype.kind in "iuf"
    if not (is_counts and ((counts >= 0) & (counts <= _MOST_COUNTED)).all() and counts.any()):
        raise PictureError(f"a histogram must be {LEVELS} counts from 0 to 2^53, and not all zero")
    return find_centres(counts.astype(np.float64), _analysis(settings))


def traits(picture: ArrayLike, labels: ArrayLike) -> dict[int, Traits]:
    """Describe plants that are already labelled 1, 2, ... in a picture of the same size; 0 is background."""
    bgr, numbers = _frame(picture), _array(labels)
    if numbers.shape != bgr.shape[:2] or numbers.dtype.kind not in "biu" or numbers.min() < 0:
        raise PictureError("labels must be whole numbers from 0 up, with the picture's height and width")
    if (count := int(numbers.max())) > _MOST_LABELS:
        raise PictureError(f"labels may go up to {_MOST_LABELS}")
    runs, owners = runs_of_labels(numbers.astype(np.int32))
    return dict(enumerate(traits_of(bgr, runs, owners - 1, [None] * count, Analysis()), start=1))


def _analysis(settings: dict[str, object]) -> Analysis:
    return convert(_plain(settings), Analysis, Path())


def _plain(value: Any) -> Any:
    """Return the value with numpy's numbers and arrays replaced by Python's numbers and lists."""
    match value:
        case np.generic() | np.ndarray():
            return value.tolist()
        case dict():
            return {key: _plain(each) for key, each in value.items()}
        case list() | tuple():
            return [_plain(each) for each in value]
    return value


def _array(values: ArrayLike) -> NDArray[Any]:
    try:
        return np.asarray(values)
    except ValueError:
        raise PictureError("the rows of an array must all have one length") from None


def _frame(picture: ArrayLike) -> Picture:
    pixels = _array(picture)
    if pixels.dtype != np.uint8 or pixels.ndim not in (2, 3) or pixels.shape[2:] not in ((), (3,)):
        raise PictureError(
            f"a picture must be a uint8 array of height x width x 3 (BGR) or height x width, not "
            f"{pixels.dtype} {pixels.shape}; read_picture makes one from a file"
        )
    if not 0 < pixels.shape[0] * pixels.shape[1] <= MAX_PIXELS:
        raise PictureError(f"a picture must have from 1 pixel to {MAX_PIXELS // 10**6} megapixels")
    bgr = pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
    return np.ascontiguousarray(bgr, np.uint8)
