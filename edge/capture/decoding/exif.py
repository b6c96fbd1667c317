"""Reads a picture's EXIF. If that is damaged, the tags that are still whole are read all the same."""

import contextlib
import re
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import IFD, Base, Interop
from zlib_ng import zlib_ng

from edge.model.errors import PictureError

PILLOW_ERRORS = (
    *(ArithmeticError, AttributeError, EOFError, LookupError, OSError),
    *(RuntimeError, SyntaxError, TypeError, ValueError, struct.error),
)
"""Pillow's parsers trust what they read, so a damaged file can raise any of these."""

# EXIF's orientations, grouped by the step that helps to make each upright.
SIDEWAYS = 5, 6, 7, 8
_UPSIDE_DOWN = 3, 4, 7, 8
_MIRRORED = 2, 3, 6, 7
# The orientation's entry in either byte order: its tag, its type and count, and its value. One of the type
# and the count may be damaged.
_BIG_ENTRY = re.compile(rb"\x01\x12(?:\0\x03....|..\0\0\0\x01)(..)", re.DOTALL)
_LITTLE_ENTRY = re.compile(rb"\x12\x01(?:\x03\0....|..\x01\0\0\0)(..)", re.DOTALL)
_ENTRY_WITHIN_BYTES = 200  # entries are sorted and take 12 bytes each, and a dozen at most come before it
_PNG_CHUNK = re.compile(rb"(\0\0..)eXIf", re.DOTALL)
_SELF_TURNING = "TIFF", "HEIF"  # their decoders give the size and the pixels already upright
_UNCALIBRATED = 0xFFFF


@dataclass(frozen=True)
class Exif:
    orientation: int = 1
    time: str | None = None
    offset: str | None = None
    is_adobe_rgb: bool = False


def read_exif(image: Image.Image) -> Exif:
    block = image.info.get("exif") or b""
    tags, stated, details, interop = Image.Exif(), None, {}, {}
    with contextlib.suppress(*PILLOW_ERRORS):
        # Asking a PNG for EXIF that it lacks would decode all its pixels.
        if block or image.format != "PNG":
            tags = image.getexif()
        stated = tags.get(Base.Orientation)
        details = tags.get_ifd(IFD.Exif)
        interop = tags.get_ifd(IFD.Interop) if details.get(Base.ColorSpace) == _UNCALIBRATED else {}
    time, offset = details.get(Base.DateTimeOriginal), details.get(Base.OffsetTimeOriginal)
    return Exif(
        orientation=1 if image.format in _SELF_TURNING else orientation_in(block) or _if_valid(stated) or 1,
        time=time if isinstance(time, str) else None,
        offset=offset if isinstance(offset, str) else None,
        is_adobe_rgb=interop.get(Interop.InteropIndex) == "R03",
    )


def orientation_in(block: bytes) -> int | None:
    """Return the orientation, found by searching the bytes.

    Pillow silently drops every tag after a damaged one.
    """
    if found := _BIG_ENTRY.search(block, 0, _ENTRY_WITHIN_BYTES):
        return int.from_bytes(found[1], "big")
    if found := _LITTLE_ENTRY.search(block, 0, _ENTRY_WITHIN_BYTES):
        return int.from_bytes(found[1], "little")
    return None


def upright(pixels: NDArray[Any], orientation: int) -> NDArray[Any]:
    if not _if_valid(orientation):
        raise PictureError("its EXIF orientation is damaged, so which way is up is unknown; set it again")
    if orientation in SIDEWAYS:
        pixels = pixels.swapaxes(0, 1)
    if orientation in _UPSIDE_DOWN:
        pixels = pixels[::-1]
    if orientation in _MIRRORED:
        pixels = pixels[:, ::-1]
    return np.ascontiguousarray(pixels)


def with_exif_checksum_renewed(png: bytes) -> bytes:
    """Return the PNG with a correct checksum on its EXIF. Pillow refuses the whole file if that is wrong."""
    if not (found := _PNG_CHUNK.search(png, 0, png.find(b"IDAT"))):
        return png
    end = found.end() + int.from_bytes(found[1])
    return png[:end] + zlib_ng.crc32(png[found.end(1) : end]).to_bytes(4) + png[end + 4 :]


def _if_valid(orientation: object) -> int | None:
    return orientation if isinstance(orientation, int) and 1 <= orientation <= 8 else None
