"""Which picture formats are read, and opening them with Pillow."""

import contextlib
import io
import re
from typing import BinaryIO

from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import Base
from PIL.JpegImagePlugin import JpegImageFile

from edge.capture.decoding.exif import PILLOW_ERRORS, with_exif_checksum_renewed
from edge.model.errors import PictureError, missing_extra

READ_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff"),
    *(".webp", ".bmp", ".avif", ".heic", ".heif", ".hif"),
}
RAW_SUFFIXES = {
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".erf", ".gpr", ".iiq", ".mrw", ".nef"),
    *(".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".x3f"),
}
UNREAD_SUFFIXES = {".exr", ".gif", ".j2k", ".jp2", ".jxl", ".pgm", ".pnm", ".ppm", ".psd", ".tga"}

_FORMATS = "PNG", "TIFF", "WEBP", "BMP", "AVIF"
_HEAD_BYTES = 4096
_HEIC = re.compile(rb"....ftyp(?!.{0,40}avif)(hei[cxms]|hev[cxms]|mif1|msf1)", re.DOTALL)
_TIFF_STARTS = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"
_REDUCED = 1  # a bit of NewSubfileType
_RAW = "camera raw files are not read; save JPEG as well, or export this one as TIFF or JPEG"
_THUMBNAIL = "the first picture in this TIFF is only a thumbnail; export the full picture as TIFF or JPEG"
_NO_PICTURE = "this is not a JPEG, PNG, TIFF, WebP, BMP, AVIF or HEIC picture, or it is damaged"
_ODD_TIFF = "this is not a TIFF of 8 or 16 bits a sample, or it is damaged"


class _JpegFile(JpegImageFile):
    def _read_dpi_from_exif(self) -> None:
        """Do nothing. Pillow calls this on opening a file, and damaged EXIF would make the opening fail."""


def check_suffix(suffix: str) -> None:
    if suffix.lower() in RAW_SUFFIXES:
        raise PictureError(_RAW)
    if suffix.lower() in UNREAD_SUFFIXES:
        raise PictureError(f"{suffix[1:].upper()} files are not read; convert this one to PNG or JPEG")


def open_image(file: BinaryIO) -> Image.Image:
    """Open a picture by reading its header.

    The format is taken from the content, and not from the file's name.
    """
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    if head.startswith(b"\xff\xd8"):
        return _JpegFile(file)
    if _HEIC.match(head):
        return _open_heic(file)
    try:
        image = Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        if not (head.startswith(b"\x89PNG") and b"eXIf" in head):
            raise PictureError(_ODD_TIFF if head.startswith(_TIFF_STARTS) else _NO_PICTURE) from None
        file.seek(0)
        return Image.open(io.BytesIO(with_exif_checksum_renewed(file.read())), formats=["PNG"])
    if image.format == "TIFF":
        _check_first_page(image, head)
    return image


def _open_heic(file: BinaryIO) -> Image.Image:
    try:
        from pillow_heif import HeifImageFile
    except ImportError:
        raise PictureError(str(missing_extra("reading HEIC", "heic"))) from None
    return HeifImageFile(file)  # type: ignore[no-untyped-call]


def _check_first_page(tiff: Image.Image, head: bytes) -> None:
    """Refuse a TIFF whose first page is only a preview, since OpenCV reads no other.

    Most raw formats are such TIFFs.
    """
    tags, pixels = tiff.getexif(), tiff.width * tiff.height
    if Base.DNGVersion in tags or head.startswith(b"CR\x02", 8):
        raise PictureError(_RAW)
    if tags.get(Base.NewSubfileType, 0) & _REDUCED:
        raise PictureError(_THUMBNAIL)
    with contextlib.suppress(*PILLOW_ERRORS):  # most have no second page
        tiff.seek(1)
        if tiff.width * tiff.height > pixels:
            raise PictureError(_THUMBNAIL)
    tiff.seek(0)
