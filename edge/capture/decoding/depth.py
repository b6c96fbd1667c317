"""Files of 10, 12 or 14 bits a sample. Stored in 16 bits and read as they stand, they are nearly black."""

import re

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from edge.model.frames import Missing
from edge.model.pictures import Picture

DIM_LEVEL = 64
"""Data of 14 bits or fewer reaches this 8-bit level at most."""

_SIGNIFICANT_BITS = re.compile(rb"\0\0\0[\x01-\x04]sBIT([\x08-\x0e])")


def is_packed(image: Image.Image) -> bool:
    """Whether this is a TIFF with 12-bit samples, which OpenCV can only widen to 16."""
    return image.format == "TIFF" and image.getexif().get(ExifTags.Base.BitsPerSample) in (12, (12,))


def has_separate_planes(image: Image.Image) -> bool:
    """Whether this TIFF stores each colour by itself.

    OpenCV scrambles such a file unless it is read as 8 bits.
    """
    return image.format == "TIFF" and image.getexif().get(ExifTags.Base.PlanarConfiguration) == 2


def in_eight_bits(deep: NDArray[np.uint16], bits: int) -> Picture:
    return np.asarray(cv2.convertScaleAbs(deep, alpha=255 / (2**bits - 1)), np.uint8)


def at_stated_depth(deep: NDArray[np.uint16], image: Image.Image, data: bytes) -> Picture | Missing:
    """Scale dim 16-bit pixels to 8 bits, by the depth that the file states.

    If it states none, the frame is declined as dark, since it could as well be a night.
    """
    peak = int(deep.max())
    bits = _bits_in_png(data, deep) if image.format == "PNG" else _bits_in_tiff(image)
    if bits and peak < 2**bits:
        return in_eight_bits(deep, bits)
    return Missing(
        "dark",
        f"its 16-bit values reach only {peak} of 65535: there is too little light, or this is 10- to 14-bit "
        "data, which must be scaled to the full range",
    )


def _bits_in_png(data: bytes, deep: NDArray[np.uint16]) -> int | None:
    """Return the depth that the PNG states, unless its samples have already been scaled up to 16 bits.

    The standard asks for that scaling. It leaves the low bits of a dim pixel at 0, or at 1 by rounding.
    """
    if not (stated := _SIGNIFICANT_BITS.search(data, 0, data.find(b"IDAT"))):
        return None
    bits = ord(stated[1])
    is_scaled_up = (deep % 2 ** (16 - bits)).max() <= 1
    return None if is_scaled_up else bits


def _bits_in_tiff(image: Image.Image) -> int | None:
    """Return the depth that MaxSampleValue gives.

    Some programs put the brightest pixel there, so it is used only if it is 2^n - 1.
    """
    if has_separate_planes(image):
        return None
    largest = np.max(image.getexif().get(ExifTags.Base.MaxSampleValue, 0))
    return next((bits for bits in range(8, 15) if largest == 2**bits - 1), None)
