"""Converting wider colour spaces to sRGB. Read as they stand, their leaves are dull, and some are missed."""

import functools
import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from edge.model.errors import PictureError
from edge.model.pictures import Picture


class ColourSpace(NamedTuple):
    """An RGB colour space whose white is D65."""

    primaries: tuple[tuple[float, float], ...]
    """The chromaticities of blue, green and red."""
    gamma: float | None = None
    """None stands for sRGB's curve."""


ADOBE_RGB = ColourSpace(((0.15, 0.06), (0.21, 0.71), (0.64, 0.33)), 563 / 256)
_SRGB = ColourSpace(((0.15, 0.06), (0.30, 0.60), (0.64, 0.33)))
_D65 = 0.3127, 0.3290
# The codes of ITU-T H.273, which AVIF, HEIC, PNG and videos share. The other usual ones are close to sRGB.
_SPACES = {
    9: ColourSpace(((0.131, 0.046), (0.170, 0.797), (0.708, 0.292))),  # BT.2020
    12: ColourSpace(((0.150, 0.060), (0.265, 0.690), (0.680, 0.320))),  # Display P3
}
_PQ_CURVE = 16
_CODES = re.compile(rb"colrnclx\0(.)\0(.)|\0\0\0\x04cICP(.)(.)", re.DOTALL)
_CODES_WITHIN_BYTES = 65_536
_SAME_LEVELS = 2  # sRGB's many profiles round their curves differently
_STRIP_ROWS = 64  # so that converting needs no second copy of the picture
_LINEAR_TOP = 2**16 - 1


def apply_profile(bgr: Picture, profile: bytes) -> None:
    """Convert in place from an ICC profile."""
    if transform := _transform_from(profile, "RGB"):
        for strip in _strips(bgr):
            strip[:] = _transformed(strip, transform)


def from_inks(cmyk: Image.Image, profile: bytes) -> Picture | None:
    """Convert a CMYK picture to BGR by its profile. Return None if that is not a CMYK profile."""
    transform = _transform_from(profile, "CMYK")
    return np.array(transform.apply(cmyk))[..., ::-1] if transform else None


def apply_space(bgr: Picture, space: ColourSpace) -> None:
    """Convert in place, by way of linear light in 16 bits."""
    levels = np.linspace(0, 1, 256)
    linear = levels**space.gamma if space.gamma else _light_of(levels)
    to_linear = np.rint(linear * _LINEAR_TOP).astype(np.uint16)
    matrix = np.linalg.solve(_to_xyz(_SRGB), _to_xyz(space))
    for strip in _strips(bgr):
        strip[:] = _srgb_levels()[np.asarray(cv2.transform(to_linear[strip], matrix), np.uint16)]


def space_of_codes(primaries: int, curve: int) -> ColourSpace | None:
    """Return the colour space for these H.273 codes, or None if it is close to sRGB."""
    if curve == _PQ_CURVE:
        raise PictureError("HDR with the PQ curve is not read; turn HDR off, or export in standard range")
    return _SPACES.get(primaries)


def space_stated_in(data: bytes) -> ColourSpace | None:
    """Return the space in an AVIF's or HEIC's `colr` box, or a PNG's `cICP` chunk. Pillow reads neither."""
    found = _CODES.search(data, 0, _CODES_WITHIN_BYTES)
    return space_of_codes(*(ord(code) for code in found.groups() if code)) if found else None


@functools.lru_cache(maxsize=4)
def _transform_from(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if the profile is sRGB, is for another kind of pixel, or is no profile at all."""
    if profile[16:20] != mode.ljust(4).encode() and (mode == "CMYK" or b"rXYZ" not in profile):
        return None
    try:
        transform = ImageCms.buildTransform(
            io.BytesIO(profile),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
        )
    except ImageCms.PyCMSError:
        if b"sRGB" in profile.replace(b"\0", b""):  # its name, in ASCII or UTF-16
            return None
        raise PictureError("its colour profile is damaged; assign the right one, or remove it") from None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    # Colours at the gamut's edge are left out: there, rounding in a profile moves a level by several.
    colours = np.mgrid[45:230:30, 45:230:30, 45:230:30].astype(np.uint8).reshape(3, 1, -1).T.copy()
    return bool(cv2.absdiff(_transformed(colours, transform), colours).max() <= _SAME_LEVELS)


def _transformed(bgr: Picture, transform: ImageCms.ImageCmsTransform) -> NDArray[Any]:
    rgb = Image.fromarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
    return cv2.cvtColor(np.asarray(transform.apply(rgb)), cv2.COLOR_RGB2BGR)


def _strips(bgr: Picture) -> Iterator[Picture]:
    return (bgr[top : top + _STRIP_ROWS] for top in range(0, len(bgr), _STRIP_ROWS))


def _light_of(levels: NDArray[np.float64]) -> NDArray[np.float64]:
    """sRGB's curve, from IEC 61966-2-1."""
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


@functools.cache
def _srgb_levels() -> NDArray[np.uint8]:
    """The nearest 8-bit level to each linear value."""
    halfway = _light_of((np.arange(255) + 0.5) / 255) * _LINEAR_TOP
    return np.searchsorted(halfway, np.arange(_LINEAR_TOP + 1)).astype(np.uint8)


def _to_xyz(space: ColourSpace) -> NDArray[np.float64]:
    *primaries, white = ((x / y, 1, (1 - x - y) / y) for x, y in (*space.primaries, _D65))
    unscaled = np.transpose(primaries)
    return np.asarray(unscaled * np.linalg.solve(unscaled, white))
