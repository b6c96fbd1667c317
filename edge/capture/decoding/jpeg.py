"""Decodes JPEG strictly. OpenCV and Pillow fill a damaged one with grey, which would be measured as ground.

libjpeg warns both of lost data and of harmless oddities, and reports only its first warning. So a file that
causes a warning is rewritten without the oddities, and decoded again.
"""

import re

import numpy as np
import simplejpeg

from edge.capture.decoding.holes import SECTOR_BYTES, has_hole
from edge.model.constants import MAX_PIXELS
from edge.model.pictures import Picture

_START, _END = b"\xff\xd8", b"\xff\xd9"
_JFIF, _ICC, _ADOBE, _SCAN = 0xE0, 0xE2, 0xEE, 0xDA
_SEQUENTIAL = 0xC0, 0xC1
_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)
_SCAN_HEADER = re.compile(rb"\xff\xda\0.([\x01-\x04])", re.DOTALL)
_RESTART = re.compile(rb"\xff[\xd0-\xd7]")
# Many webcams leave a few bytes before a marker. More than that is data which decoding never reached.
_FEW_BYTES_LEFT = re.compile(r" \d\d? extraneous bytes")
_KEPT_PADDING_BYTES = 8  # the data's own last bytes may look like the padding
_FILLER = bytes(range(0x90, 0xD0))  # any bytes do that hold no marker and do not decode to grey


def decode_jpeg(data: bytes) -> Picture:
    """Return BGR as it is stored, whatever EXIF says. Raises ValueError if any of the picture is lost."""
    try:
        return _decode(data, strict=True)
    except ValueError as error:
        if "Insufficient memory" in str(error):
            raise MemoryError from error
    header, scans = _without_oddities(data)
    try:
        return _decode(header + scans + _END, strict=True)
    except ValueError as warning:
        if not _FEW_BYTES_LEFT.search(str(warning)) or has_hole(scans) or _runs_short(header, scans):
            raise
    return _decode(header + scans + _END, strict=False)


def _decode(data: bytes, *, strict: bool) -> Picture:
    height, width, *_ = simplejpeg.decode_jpeg_header(data, strict=strict)
    if height * width > MAX_PIXELS:
        raise ValueError("the size in the header is over the limit")
    return np.asarray(simplejpeg.decode_jpeg(data, "BGR", strict=strict))


def _without_oddities(data: bytes) -> tuple[bytes, bytes]:
    """Return the header, up to the first scan's data, and all from there to the end marker."""
    segments, position = [_START], len(_START)
    is_sequential, kind = False, None
    while kind != _SCAN:
        if not (found := _SEGMENT.search(data, position, position + SECTOR_BYTES)):
            raise ValueError("part of the header is lost")
        kind, position = ord(found[1]), found.start(2) + max(2, int.from_bytes(found[2]))
        is_sequential |= kind in _SEQUENTIAL
        segments.append(_in_usual_form(data[found.start() : position], is_sequential))
    scans, end, _ = data[position:].partition(_END)
    if not (end or is_sequential or _has_last_scan(segments[-1] + scans)):
        raise ValueError("the last scans are lost")
    unpadded = scans.rstrip(scans[-1:])
    return b"".join(segments), scans[: len(unpadded) + _KEPT_PADDING_BYTES]


def _in_usual_form(segment: bytes, is_sequential: bool) -> bytes:
    """Put right the fields that libjpeg warns of and then ignores."""
    kind = segment[1]
    if kind == _JFIF and segment.startswith(b"JFIF\0", 4):
        return segment[:9] + b"\x01" + segment[10:]  # the major version
    if kind == _SCAN and is_sequential:
        return segment[:-3] + b"\0\x3f\0"  # every coefficient, at full precision
    is_unknown_transform = kind == _ADOBE and segment[15:16] > b"\x02"
    return b"" if kind == _ICC or is_unknown_transform else segment


def _has_last_scan(scans: bytes) -> bool:
    """Whether a progressive file gives the last bit of all 64 coefficients, for each of its components."""
    components, finished = set[int](), 0
    for found in _SCAN_HEADER.finditer(scans):
        count = ord(found[1])
        *selectors, first, last, precision = scans[found.end() : found.end() + 2 * count + 3]
        components.update(selectors[::2])
        if precision % 16 == 0:
            finished += count * (last - first + 1)
    return finished == 64 * len(components)


def _runs_short(header: bytes, scans: bytes) -> bool:
    """Whether the scans lack data.

    They are decoded again with filler added to each restart interval, and with one more interval. That
    changes the picture only if data was missing.
    """
    intervals = [*_RESTART.split(scans), b""]
    filled = b"".join(
        interval.rstrip(b"\xff") + _FILLER + bytes([0xFF, 0xD0 + index % 8])
        for index, interval in enumerate(intervals)
    )
    plain, extended = (
        simplejpeg.decode_jpeg(header + body + _END, "BGR", min_height=1, min_width=1, strict=False)
        for body in (scans, filled)
    )
    return not np.array_equal(plain, extended)
