"""PNG files that carry text: a mask names its reading, and an archived frame its origin."""

import struct
import zlib

import cv2
import numpy as np

from edge.model import Mask, Picture

_HEADER_BYTES = 33  # the signature and the IHDR chunk
_ID_KEY = b"tEXtid\0"
ORIGIN_KEY = "leafedge-origin-1"


def encode_mask(mask: Mask, reading_id: str) -> bytes:
    """One bit a pixel, white on leaf."""
    return _with_text(_encode(mask.view(np.uint8), cv2.IMWRITE_PNG_BILEVEL, 1), "id", reading_id)


def encode_picture(picture: Picture, origin_json: str | None = None) -> bytes:
    png = _encode(picture)
    return _with_text(png, ORIGIN_KEY, origin_json) if origin_json else png


def id_of_mask(png: bytes) -> str | None:
    """The `id` that `encode_mask` wrote, read without decoding any pixels."""
    length, chunk = int.from_bytes(png[_HEADER_BYTES : _HEADER_BYTES + 4]), png[_HEADER_BYTES + 4 :][:200]
    if png.startswith(b"\x89PNG") and chunk.startswith(_ID_KEY):
        return chunk[len(_ID_KEY) : 4 + length].decode("latin-1")
    return None


def _encode(pixels: Picture, *options: int) -> bytes:
    return cv2.imencode(".png", pixels, options)[1].tobytes()


def _with_text(png: bytes, key: str, text: str) -> bytes:
    # OpenCV writes PNG several times faster than Pillow, but cannot add text.
    chunk = b"tEXt" + f"{key}\0{text}".encode("latin-1")
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return png[:_HEADER_BYTES] + framed + png[_HEADER_BYTES:]
