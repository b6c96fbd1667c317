"""PNG files that carry text: a mask names its reading, and an archived frame its origin."""

import struct
from collections.abc import Sequence

import cv2
import numpy as np
from zlib_ng import zlib_ng

from edge.model.pictures import Labels, Mask, Picture

ORIGIN_KEY = "leafedge-origin-1"

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_HEADER_BYTES = 33  # the signature and the IHDR chunk
_ID_KEY = b"tEXtid\0"
_PALETTED = 3  # among PNG's colour types
_LESS_THE_ROW_ABOVE = 2  # PNG's "up" filter, named by the first byte of a row


def encode_mask(mask: Mask, reading_id: str) -> bytes:
    """One bit a pixel, white on leaf. OpenCV and Pillow pack bits one by one, and take six times as long."""
    height, width = mask.shape
    packed = np.packbits(mask, axis=1)
    rows = np.full((height, 1 + packed.shape[1]), _LESS_THE_ROW_ABOVE, np.uint8)
    rows[:, 1:] = packed
    rows[1:, 1:] -= packed[:-1]
    header = _chunk(b"IHDR", struct.pack(">IIB4x", width, height, 1))
    return _with_text(_png_of_runs(header, rows), "id", reading_id)


def encode_paletted(places: Picture, rgbas: Sequence[tuple[int, int, int, int]]) -> bytes:
    """Each pixel is a place among the colours. Pillow takes seven times as long."""
    height, width = places.shape
    header = _chunk(b"IHDR", struct.pack(">IIBB3x", width, height, 8, _PALETTED))
    header += _chunk(b"PLTE", bytes(level for rgba in rgbas for level in rgba[:3]))
    header += _chunk(b"tRNS", bytes(rgba[3] for rgba in rgbas))
    return _png_of_runs(header, np.pad(places, ((0, 0), (1, 0))))  # a row's first byte says it has no filter


def encode_picture(picture: Picture, origin_json: str | None = None) -> bytes:
    png = cv2.imencode(".png", picture)[1].tobytes()
    return _with_text(png, ORIGIN_KEY, origin_json) if origin_json else png


def encode_labels(labels: Labels | Mask) -> bytes:
    """Grey levels are the numbers themselves: 8 bits, or 16 where one passes 255."""
    depth: type[np.uint8 | np.uint16] = np.uint8 if labels.max() <= 255 else np.uint16
    return cv2.imencode(".png", labels.astype(depth))[1].tobytes()


def id_of_mask(png: bytes) -> str | None:
    """The `id` that `encode_mask` wrote, read without decoding any pixels."""
    length, chunk = int.from_bytes(png[_HEADER_BYTES : _HEADER_BYTES + 4]), png[_HEADER_BYTES + 4 :][:200]
    if png.startswith(_SIGNATURE) and chunk.startswith(_ID_KEY):
        return chunk[len(_ID_KEY) : 4 + length].decode("latin-1")
    return None


def _png_of_runs(header: bytes, rows: Picture) -> bytes:
    """For rows that are mostly runs. Looking only for runs is quicker, and smaller, than a general search."""
    deflate = zlib_ng.compressobj(strategy=zlib_ng.Z_RLE)
    pixels = _chunk(b"IDAT", deflate.compress(rows.data) + deflate.flush())
    return _SIGNATURE + header + pixels + _chunk(b"IEND", b"")


def _with_text(png: bytes, key: str, text: str) -> bytes:
    return png[:_HEADER_BYTES] + _chunk(b"tEXt", f"{key}\0{text}".encode("latin-1")) + png[_HEADER_BYTES:]


def _chunk(kind: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4) + kind + body + zlib_ng.crc32(kind + body).to_bytes(4)
