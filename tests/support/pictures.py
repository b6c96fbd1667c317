"""One frame of the simulated greenhouse, to be saved in many ways and read back."""

import io

import numpy as np
import pillow_heif
from PIL import Image

from edge.capture.pictures import decode_picture
from edge.model.errors import PictureError
from edge.model.frames import Missing
from tests.support.commands import scene

BGR = scene().bgr
PICTURE = Image.fromarray(BGR[..., ::-1])
# What a camera has done to a picture that it tags with each EXIF orientation.
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def saved(picture, kind, **options):
    file = io.BytesIO()
    if kind in ("JPEG", "WEBP", "AVIF", "HEIF"):
        options = {"quality": 97} | options
    if kind == "HEIF":
        pillow_heif.from_pillow(picture).save(file, **options)
    else:
        picture.save(file, kind, **options)
    return file.getvalue()


def decoded(data):
    pixels = decode_picture(data).pixels
    if isinstance(pixels, Missing):
        raise PictureError(pixels.reason)
    return pixels


def assert_same(bgr):
    assert bgr.dtype == np.uint8
    assert np.abs(bgr.astype(int) - BGR).mean() < 4
