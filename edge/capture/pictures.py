"""Reading picture files: what the header says, and the pixels as an upright 8-bit BGR frame in sRGB."""

import contextlib
import io
import stat
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import msgspec
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edge.capture.decoding import depth, formats, srgb
from edge.capture.decoding.exif import PILLOW_ERRORS, SIDEWAYS, orientation_in, read_exif, upright
from edge.capture.decoding.holes import check_for_holes
from edge.capture.decoding.jpeg import decode_jpeg
from edge.model.constants import MAX_PIXELS, MB
from edge.model.errors import PictureError
from edge.model.frames import Missing, Origin
from edge.model.pictures import Mask, Picture, Size
from edge.png import ORIGIN_KEY

SUFFIXES = formats.READ_SUFFIXES | formats.RAW_SUFFIXES | formats.UNREAD_SUFFIXES
"""Formats that are not read are listed too, so that each such file is reported with the cause."""

_MAX_FILE_BYTES = 1000 * MB
_UNCHECKED_BYTES = 32 * MB  # a longer file is brought into memory only once its header has passed
_TOO_LONG = f"this is not a file of up to {_MAX_FILE_BYTES // MB} MB"
_TOO_LARGE = f"the picture is over the limit of {MAX_PIXELS // 10**6} megapixels"
_NO_MEMORY = "there is not enough memory to read this picture; scale it down, or free some memory"
_DAMAGED = "the picture is truncated or damaged"
_HEIF = "AVIF", "HEIF"
_WITH_ALPHA = "RGBA", "LA", "PA"

# Pillow warns of large pictures and odd EXIF. Here there is a limit, and EXIF is optional.
warnings.filterwarnings("ignore", module="PIL")


@dataclass(frozen=True)
class Header:
    size: Size
    exif_time: str | None
    exif_offset: str | None
    origin: Origin | None


@dataclass(frozen=True)
class PictureFile:
    pixels: Picture | Missing
    data: bytes = b""
    origin: Origin | None = None


def decode_picture(data: bytes) -> PictureFile:
    """Decode a picture file's bytes.

    If they give no frame, the result's `pixels` is a `Missing` with the reason.
    """
    try:
        if len(data) > _MAX_FILE_BYTES:
            raise PictureError(_TOO_LONG)
        with _plain_errors():
            image = _open(io.BytesIO(data))
            return PictureFile(_frame_of(image, data), data, _origin_of(image))
    except PictureError as error:
        return _unreadable(error)


def load_picture(path: Path) -> PictureFile:
    """Read a file, and decode it as `decode_picture` does."""
    try:
        return decode_picture(_contents(path))
    except PictureError as error:
        return _unreadable(error)


def load_readable(path: Path) -> PictureFile:
    """Do as `load_picture` does, but raise if the file is unreadable.

    `pixels` is then `Missing` only for a declined frame.
    """
    file = load_picture(path)
    if isinstance(file.pixels, Missing) and file.pixels.status == "unreadable":
        raise PictureError(f"{path}: {file.pixels.reason}")
    return file


def read_picture(path: Path | str) -> Picture:
    """Read a picture file as an upright 8-bit BGR array, in sRGB."""
    pixels = load_picture(Path(path)).pixels
    if isinstance(pixels, Missing):
        raise PictureError(f"{path}: {pixels.reason}")
    return pixels


def read_mask(path: Path) -> Mask:
    """Read a mask file.

    Whatever is not black is leaf, so it may hold 0 and 1, 0 and 255, or a colour for each plant.
    """
    try:
        with _plain_errors():
            image = _open(io.BytesIO(data := _contents(path)))
            planes = cv2.IMREAD_GRAYSCALE if image.mode in ("1", "L") else cv2.IMREAD_COLOR
            # 16-bit labels would round to black in 8 bits.
            bits = 0 if depth.has_separate_planes(image) else cv2.IMREAD_ANYDEPTH
            levels = _decode(image, data, planes | bits)
            brightest = levels.max(axis=2) if levels.ndim == 3 else levels
            black = 127 if image.format in ("JPEG", *_HEIF) else 0
            # In place, since a second copy of the largest mask is more than a small board has to spare.
            leaf = cv2.threshold(brightest, black, 1, cv2.THRESH_BINARY, dst=brightest)[1]
            return leaf.astype(np.uint8, copy=False).view(np.bool_)
    except PictureError as error:
        raise PictureError(f"{path}: {error}") from None


def read_header(path: Path) -> Header:
    with _plain_errors():
        _checked_length(path)
        with path.open("rb") as file:
            image = _open(file)
            exif = read_exif(image)
    size = (image.height, image.width) if exif.orientation in SIDEWAYS else image.size
    return Header(size, exif.time, exif.offset, _origin_of(image))


def _unreadable(error: PictureError) -> PictureFile:
    return PictureFile(Missing("unreadable", str(error)))


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    """Turn all that goes wrong with a picture into PictureError."""
    try:
        yield
    except Image.DecompressionBombError:
        raise PictureError(_TOO_LARGE) from None
    except MemoryError:
        raise PictureError(_NO_MEMORY) from None
    except cv2.error as error:
        raise PictureError(_NO_MEMORY if "memory" in str(error).lower() else _DAMAGED) from error
    except PILLOW_ERRORS as error:
        raise PictureError(getattr(error, "strerror", None) or _DAMAGED) from error


def _checked_length(path: Path) -> int:
    found = path.stat()
    if stat.S_ISDIR(found.st_mode):
        raise PictureError("this is a folder, not a picture")
    formats.check_suffix(path.suffix)
    if not stat.S_ISREG(found.st_mode) or found.st_size > _MAX_FILE_BYTES:
        raise PictureError(_TOO_LONG)
    return found.st_size


def _contents(path: Path) -> bytes:
    with _plain_errors():
        if _checked_length(path) > _UNCHECKED_BYTES:
            read_header(path)
        return path.read_bytes()


def _open(file: BinaryIO) -> Image.Image:
    image = formats.open_image(file)
    if image.width * image.height > MAX_PIXELS:
        raise PictureError(_TOO_LARGE)
    return image


def _origin_of(image: Image.Image) -> Origin | None:
    try:
        return msgspec.json.decode(image.info.get(ORIGIN_KEY, "").encode(), type=Origin)
    except msgspec.DecodeError:
        return None


def _frame_of(image: Image.Image, data: bytes) -> Picture | Missing:
    profile = image.info.get("icc_profile")
    bgr = _in_eight_bits(image, data)
    if isinstance(bgr, Missing):
        return bgr
    if not isinstance(profile, bytes) or not profile:
        if space := _space_of(image, data):
            srgb.apply_space(bgr, space)
    elif image.mode != "CMYK":
        srgb.apply_profile(bgr, profile)
    elif (printed := srgb.from_inks(image, profile)) is not None:
        return upright(printed, read_exif(image).orientation)
    return bgr


def _space_of(image: Image.Image, data: bytes) -> srgb.ColourSpace | None:
    """What a file without a profile says of its colours."""
    stated = srgb.space_stated_in(data) if image.format in (*_HEIF, "PNG") else None
    return stated or (srgb.ADOBE_RGB if read_exif(image).is_adobe_rgb else None)


def _in_eight_bits(image: Image.Image, data: bytes) -> Picture | Missing:
    any_depth = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH
    if depth.is_packed(image):
        return depth.in_eight_bits(_decode(image, data, any_depth), 16)
    bgr = _decode(image, data, cv2.IMREAD_COLOR)
    if image.format in ("PNG", "TIFF") and bgr.max() <= depth.DIM_LEVEL:
        deep = _decode(image, data, any_depth)
        if deep.dtype == np.uint16:
            return depth.at_stated_depth(deep, image, data)
    return bgr


def _decode(image: Image.Image, data: bytes, opencv_flags: int) -> NDArray[Any]:
    """Upright pixels, in the file's own colour space."""
    orientation = read_exif(image).orientation
    if image.format == "JPEG":
        return upright(decode_jpeg(data), orientation)
    check_for_holes(image, data)
    if image.format in _HEIF:
        pixels = cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR)
    else:
        pixels, block = _decode_with_opencv(image, data, opencv_flags)
        orientation = orientation_in(block) or orientation
    if image.mode in _WITH_ALPHA or (image.mode == "P" and "transparency" in image.info):
        # An editor that erases to transparent keeps the old colours underneath; they must not count as leaf.
        pixels[np.asarray(image.convert("RGBA").getchannel("A")) == 0] = 0
    return upright(pixels, orientation)


def _decode_with_opencv(image: Image.Image, data: bytes, flags: int) -> tuple[NDArray[Any], bytes]:
    """Also return the EXIF, which in a PNG may follow the pixels."""
    if image.format != "TIFF":
        flags |= cv2.IMREAD_IGNORE_ORIENTATION
    pixels, kinds, blocks = cv2.imdecodeWithMetadata(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        raise PictureError(_DAMAGED)
    exif = (block for kind, block in zip(kinds, blocks, strict=True) if kind == cv2.IMAGE_METADATA_EXIF)
    return pixels, b"".join(block.tobytes() for block in exif)
