"""Decoding JPEG. OpenCV and Pillow fill a damaged one with grey, which would be measured as bare ground."""

import re

import numpy as np
import simplejpeg

from edge.model import Picture

# EXIF's orientations, by what puts them right.
SIDEWAYS = 5, 6, 7, 8
_UPSIDE_DOWN = 3, 4, 7, 8
_MIRRORED = 2, 3, 6, 7
# libjpeg warns of these too, but the picture is whole. Many webcams pad a little before a marker.
_HARMLESS = re.compile(r" \d\d? extraneous bytes|unknown JFIF|Unknown Adobe|Invalid SOS|bad ICC")


def decode_jpeg(data: bytes, orientation: object) -> Picture:
    """Return upright BGR, given EXIF's orientation. Raises ValueError if any of the picture is lost."""
    try:
        bgr: Picture = simplejpeg.decode_jpeg(data, "BGR", strict=True)
    except ValueError as warning:
        # Only the first warning is given, so the end of the picture is looked for too.
        if not (_HARMLESS.search(str(warning)) and data.rfind(b"\xff\xd9") > data.rfind(b"\xff\xda")):
            raise
        bgr = simplejpeg.decode_jpeg(data, "BGR", strict=False)
    if orientation in SIDEWAYS:
        bgr = bgr.transpose(1, 0, 2)
    if orientation in _UPSIDE_DOWN:
        bgr = bgr[::-1]
    if orientation in _MIRRORED:
        bgr = bgr[:, ::-1]
    return np.ascontiguousarray(bgr)
