"""The report's sample pictures."""

import base64
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from edge.capture.pictures import read_mask
from edge.model.errors import PictureError
from edge.model.pictures import Picture
from edge.model.rows import Reading
from edge.vision.drawing import jpeg, overlay, shrunk

type PictureOf = Callable[[Reading], Picture | None]

_SAMPLE_PX = 560
_ONE_FULL_MASK = threading.Lock()  # a file of a few kB can unpack to 120 MB


def pictured(
    folder: Path, picture_of: PictureOf, threads: int, readings: list[Reading]
) -> list[tuple[Reading, str]]:
    """Each reading that has a mask, with its sample as a JPEG in base64."""
    with ThreadPoolExecutor(threads) as executor:
        samples = executor.map(partial(_sample, folder, picture_of), readings)
        return [(reading, sample) for reading, sample in zip(readings, samples, strict=True) if sample]


def _sample(folder: Path, picture_of: PictureOf, reading: Reading) -> str | None:
    """The overlay or, without the frame, the bare mask."""
    try:
        shape, small_mask = _small_mask(folder / (reading.mask_file or ""))
    except PictureError:  # a device may have sent none
        return None
    frame = picture_of(reading)
    if frame is not None and frame.shape[:2] == shape:
        picture = overlay(frame, small_mask > 127, (), _SAMPLE_PX)
    else:
        picture = small_mask
    return base64.b64encode(jpeg(picture)).decode()


def _small_mask(path: Path) -> tuple[tuple[int, ...], Picture]:
    """The mask's full shape, and the mask in grey at a sample's size."""
    with _ONE_FULL_MASK:
        grey = read_mask(path).view(np.uint8)
        grey *= 255
        return grey.shape, shrunk(grey, _SAMPLE_PX)
