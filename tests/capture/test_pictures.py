"""However a picture was saved, it reads as the same frame or says why not."""

import io
import struct
import tempfile
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from edge.capture.pictures import read_header, read_mask, read_picture
from edge.model import PictureError
from tests.support.commands import save, scene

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
    if kind in ("JPEG", "WEBP"):
        options["quality"] = 97
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def decode_picture(data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a").write_bytes(data)
        return read_picture(Path(folder, "a"))


def in_bits(bits):
    return np.rint(BGR / 255 * (2**bits - 1)).astype(np.uint16)


def png_stating(bits, pixels):
    png, chunk = cv2.imencode(".png", pixels)[1].tobytes(), b"sBIT" + bytes([bits] * 3)
    return png[:33] + struct.pack(">I7sI", 3, chunk, zlib.crc32(chunk)) + png[33:]


def tiff_of(samples, bits, planes, **more):
    """Neither Pillow nor OpenCV writes these depths and tags."""
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    tags[Tag.ImageWidth], tags[Tag.ImageLength] = PICTURE.size
    tags[Tag.BitsPerSample], tags[Tag.SamplesPerPixel] = (bits,) * planes, planes
    tags[Tag.PhotometricInterpretation] = 2 if planes == 3 else 1
    tags[Tag.StripOffsets], tags[Tag.StripByteCounts] = 0, samples.nbytes
    tags.update({Tag[name]: value for name, value in more.items()})
    return b"II*\0\x08\0\0\0" + tags.tobytes(8) + samples.tobytes()


def tiff_stating(largest, bgr):
    return tiff_of(bgr[..., ::-1], 16, 3, MaxSampleValue=(largest,) * 3)


def assert_same(bgr):
    assert bgr.dtype == np.uint8
    assert np.abs(bgr.astype(int) - BGR).mean() < 4


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("RGB", "BMP"), ("RGB", "WEBP"), ("RGBA", "PNG"), ("RGBA", "TIFF"), ("CMYK", "JPEG"), ("CMYK", "TIFF")],
)
def test_colour_modes_and_formats(mode, kind):
    assert_same(decode_picture(saved(PICTURE.convert(mode), kind)))


@pytest.mark.parametrize("suffix", [".png", ".TIF"])
def test_sixteen_bits(tmp_path, suffix):
    assert_same(read_picture(save(tmp_path / f"a{suffix}", BGR.astype(np.uint16) * 257)))


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_fewer_bits_in_a_sixteen_bit_file_are_read_at_the_depth_that_it_states(bits):
    assert np.array_equal(decode_picture(png_stating(bits, in_bits(bits))), BGR)
    assert np.array_equal(decode_picture(tiff_stating(2**bits - 1, in_bits(bits))), BGR)
    assert_same(decode_picture(png_stating(bits, in_bits(16))))


def test_a_tiff_of_packed_twelve_bits_is_read_in_grey_and_named_in_colour(tmp_path):
    def packed(pixels):
        return np.packbits(np.unpackbits(pixels.astype(">u2").view(np.uint8)).reshape(-1, 16)[:, 4:])

    grey = decode_picture(tiff_of(packed(in_bits(12)[..., 1]), 12, 1))
    assert cv2.absdiff(grey[..., 1], BGR[..., 1]).max() <= 1
    (tmp_path / "a.tif").write_bytes(tiff_of(packed(in_bits(12)), 12, 3))
    with pytest.raises(PictureError, match="8 or 16 bits"):
        read_picture(tmp_path / "a.tif")


def test_a_dim_sixteen_bit_file_is_never_brightened_on_a_guess():
    night = np.rint(in_bits(8) / 4095 * 65_535).astype(np.uint16)
    unstated = cv2.imencode(".png", in_bits(12))[1].tobytes()
    for data in (unstated, png_stating(12, night), tiff_stating(int(night.max()), night)):
        with pytest.raises(PictureError, match="too little light, or this is 10- to 14-bit data"):
            decode_picture(data)


@pytest.mark.parametrize("planes", [1, 3])
def test_sixteen_bit_labels_are_a_mask(tmp_path, planes):
    labels = np.dstack([scene().labels] * planes)
    assert np.array_equal(read_mask(save(tmp_path / "a.png", labels)), scene().mask)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize("orientation", TURNS)
def test_exif_rotation(tmp_path, kind, orientation):
    exif = Image.Exif()
    exif[Tag.Orientation] = orientation
    path = tmp_path / "a"
    path.write_bytes(saved(PICTURE.transpose(TURNS[orientation]), kind, exif=exif))
    assert_same(read_picture(path))
    assert read_header(path).size == PICTURE.size


def test_colours_hidden_under_transparency_do_not_count():
    bgra = cv2.cvtColor(BGR, cv2.COLOR_BGR2BGRA)
    bgra[:60, :, 3] = 0
    read = decode_picture(cv2.imencode(".png", bgra)[1].tobytes())
    assert not read[:60].any()
    assert np.array_equal(read[60:], BGR[60:])


@given(st.sampled_from(["JPEG", "PNG", "WEBP", "BMP", "TIFF"]), st.floats(0, 0.97))
def test_a_truncated_file_is_never_read_as_a_frame(kind, share):
    data = saved(PICTURE, kind)
    with pytest.raises(PictureError):
        decode_picture(data[: int(share * len(data))])


@pytest.mark.parametrize("ending", [b"\xff\xd9", bytes(3000), bytes(9000) + b"\xff\xd9"], ids=len)
def test_a_half_written_jpeg_is_refused_however_it_ends(ending):
    data = saved(PICTURE, "JPEG")
    with pytest.raises(PictureError, match="truncated"):
        decode_picture(data[: len(data) // 2] + ending)


def test_a_webcam_s_padding_does_no_harm():
    assert_same(decode_picture(saved(PICTURE, "JPEG")[:-2] + bytes(20) + b"\xff\xd9" + bytes(99)))
