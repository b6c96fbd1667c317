"""Reading picture files: what the header says, and the pixels as an upright 8-bit BGR frame."""

import contextlib
import io
import stat
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import msgspec
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from edge.capture.jpeg import SIDEWAYS, decode_jpeg
from edge.model import MAX_PIXELS, MB, Mask, Origin, Picture, PictureError, Size
from edge.png import ORIGIN_KEY

SUFFIXES = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp"}
_FORMATS = "JPEG", "PNG", "TIFF", "WEBP", "BMP"
_MAX_FILE_BYTES = 1000 * MB
_TOO_LARGE = f"the picture is over the limit of {MAX_PIXELS // 10**6} megapixels"
_WITH_ALPHA = "RGBA", "LA", "PA"

# Pillow warns of large pictures and odd EXIF. Here there is a limit, and EXIF is optional.
warnings.filterwarnings("ignore", module="PIL")


@dataclass(frozen=True)
class Header:
    size: Size
    exif_time: str | None
    exif_offset: str | None
    origin: Origin | None


def read_picture(path: Path | str) -> Picture:
    """Read a JPEG, PNG, TIFF, WebP or BMP file as an upright 8-bit BGR array."""
    try:
        return decode_picture(read_bytes(Path(path)))
    except PictureError as error:
        raise PictureError(f"{path}: {error}") from None


def read_mask(path: Path) -> Mask:
    """Whatever is not black is leaf, so 0 and 1, 0 and 255, and a colour for each plant all serve."""
    bgr = read_picture(path)
    with _opened(path) as image:
        if image.mode.startswith("I"):  # 16-bit labels, which a picture rounds to black
            return np.asarray(image) > 0
        return np.asarray(bgr.max(axis=2) > (127 if image.format == "JPEG" else 0))


def read_bytes(path: Path) -> bytes:
    with _opened(path):
        return path.read_bytes()


def decode_picture(data: bytes) -> Picture:
    with _opened(io.BytesIO(data)) as image:
        if image.format in ("JPEG", "MPO"):
            return decode_jpeg(data, image.getexif().get(ExifTags.Base.Orientation))
        bgr = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
        if bgr is None:
            raise PictureError("the picture is truncated or damaged")
        if image.mode in _WITH_ALPHA or (image.mode == "P" and "transparency" in image.info):
            bgr = _without_hidden(np.asarray(bgr, np.uint8), image)
    return np.asarray(bgr, np.uint8)


def read_header(path: Path) -> Header:
    with _opened(path) as image:
        # Asking a PNG for EXIF that it lacks would decode all its pixels.
        exif = image.getexif() if image.format != "PNG" or "exif" in image.info else Image.Exif()
        details = exif.get_ifd(ExifTags.IFD.Exif)
        taken, offset = (
            details.get(ExifTags.Base.DateTimeOriginal),
            details.get(ExifTags.Base.OffsetTimeOriginal),
        )
        origin = image.info.get(ORIGIN_KEY)
        sideways = image.format != "TIFF" and exif.get(ExifTags.Base.Orientation) in SIDEWAYS
        return Header(
            (image.height, image.width) if sideways else image.size,
            taken if isinstance(taken, str) else None,
            offset if isinstance(offset, str) else None,
            msgspec.json.decode(str(origin), type=Origin) if origin else None,
        )


@contextlib.contextmanager
def _opened(file: Path | io.BytesIO) -> Iterator[Image.Image]:
    """Check the size of a picture from its header, and turn all that goes wrong with it into PictureError."""
    try:
        if isinstance(file, Path):
            found = file.stat()
            if not stat.S_ISREG(found.st_mode) or found.st_size > _MAX_FILE_BYTES:
                raise PictureError(f"this is not a file of up to {_MAX_FILE_BYTES // MB} MB")
        with Image.open(file, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise PictureError(_TOO_LARGE)
            yield image
    except Image.DecompressionBombError:
        raise PictureError(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise PictureError("this is not a JPEG, PNG, TIFF, WebP or BMP picture, or it is damaged") from None
    except (OSError, ValueError, SyntaxError, cv2.error) as error:
        raise PictureError(
            getattr(error, "strerror", None) or "the picture is truncated or damaged"
        ) from error


def _without_hidden(bgr: Picture, image: Image.Image) -> Picture:
    """An editor that erases to transparent keeps the old colours underneath; they must not count as leaf."""
    ImageOps.exif_transpose(image, in_place=True)
    bgr[np.asarray(image.convert("RGBA").getchannel("A")) == 0] = 0
    return bgr
