"""Finds holes: blank stretches from a bad card or a broken download, which decoders may miss."""

import contextlib
import struct
import zlib

import numpy as np
from PIL import Image
from PIL.ExifTags import Base

SECTOR_BYTES = 512
"""The least that a card loses at once."""

_PAGE_BYTES = 4096  # a flat WebP has runs of zeros of about 100 bytes for each megapixel
_EIGHT_BITS = 8, (8,), (8, 8, 8), (8, 8, 8, 8)  # Pillow reads only some of the other depths


def has_hole(compressed: bytes, length: int = SECTOR_BYTES) -> bool:
    return any(blank * length in compressed for blank in (b"\0", b"\xff"))


def check_for_holes(image: Image.Image, data: bytes) -> None:
    """Raise ValueError or OSError if the picture's data has a hole.

    JPEG and PNG are left to their decoders.
    """
    if image.format == "TIFF":
        _check_strips(image, data)
    elif image.format in ("WEBP", "AVIF", "HEIF"):
        metadata = (image.info.get(key) or b"" for key in ("exif", "xmp"))  # which may be padded
        if has_hole(_coded_part(image, data), _PAGE_BYTES) and not any(map(has_hole, metadata)):
            raise ValueError("a page of the picture's data is blank")


def _check_strips(tiff: Image.Image, data: bytes) -> None:
    """Raise if a strip of the TIFF is damaged.

    OpenCV carries on past a strip that it cannot unpack, and libtiff never reads a strip's checksum.
    """
    tags, compression = tiff.getexif(), tiff.info["compression"]
    if "deflate" in compression:
        starts = np.ravel(tags.get(Base.StripOffsets) or tags[Base.TileOffsets])
        lengths = np.ravel(tags.get(Base.StripByteCounts) or tags[Base.TileByteCounts])
        for start, length in zip(starts, lengths, strict=True):
            if not _passes_checksum(data[start : start + length]):
                raise ValueError("a strip fails its checksum")
    elif compression != "raw" and tags.get(Base.BitsPerSample) in _EIGHT_BITS:
        tiff.load()


def _passes_checksum(strip: bytes) -> bool:
    """Whether a deflated strip is whole.

    It is unpacked a page at a time, to bound the memory that this takes.
    """
    stream = zlib.decompressobj()
    with contextlib.suppress(zlib.error):
        for start in range(0, len(strip), _PAGE_BYTES):
            stream.decompress(strip[start : start + _PAGE_BYTES])
    return stream.eof


def _coded_part(image: Image.Image, data: bytes) -> bytes:
    """A lossy WebP's `VP8 ` chunk, or an AVIF's or HEIC's `mdat` box."""
    name, length_at, order = (b"VP8 ", 4, "<I") if image.format == "WEBP" else (b"mdat", -4, ">I")
    if (start := data.find(name)) < 0:
        return b""
    (length,) = struct.unpack_from(order, data, start + length_at)
    return data[start : start + length] if length > 1 else data[start:]
