"""However a picture was saved, it reads as the same frame or says why not."""

import functools
import struct
import subprocess
import sys
import tracemalloc
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from edge.capture.decoding.formats import RAW_SUFFIXES
from edge.capture.pictures import (
    SUFFIXES,
    decode_picture,
    load_picture,
    read_header,
    read_mask,
    read_picture,
)
from edge.model.errors import PictureError
from edge.model.frames import Missing
from edge.png import encode_mask
from tests.support.commands import save, scene
from tests.support.pictures import BGR, PICTURE, TURNS, assert_same, decoded, saved


@functools.cache
def whole(kind):
    return saved(PICTURE, kind)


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


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        ("RGB", "BMP"),
        ("RGB", "WEBP"),
        ("RGBA", "PNG"),
        ("RGBA", "TIFF"),
        ("CMYK", "JPEG"),
        ("CMYK", "TIFF"),
        ("RGB", "AVIF"),
        ("RGBA", "AVIF"),
        ("RGB", "HEIF"),
    ],
)
def test_colour_modes_and_formats(mode, kind):
    assert_same(decoded(saved(PICTURE.convert(mode), kind)))


@pytest.mark.parametrize("suffix", [".png", ".TIF"])
def test_sixteen_bits(tmp_path, suffix):
    assert_same(read_picture(save(tmp_path / f"a{suffix}", BGR.astype(np.uint16) * 257)))


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_fewer_bits_in_a_sixteen_bit_file_are_read_at_the_depth_that_it_states(bits):
    assert np.array_equal(decoded(png_stating(bits, in_bits(bits))), BGR)
    assert np.array_equal(decoded(tiff_stating(2**bits - 1, in_bits(bits))), BGR)
    assert_same(decoded(png_stating(bits, in_bits(16))))


def test_a_tiff_of_packed_twelve_bits_is_read_in_grey_and_named_in_colour(tmp_path):
    def packed(pixels):
        return np.packbits(np.unpackbits(pixels.astype(">u2").view(np.uint8)).reshape(-1, 16)[:, 4:])

    grey = decoded(tiff_of(packed(in_bits(12)[..., 1]), 12, 1))
    assert cv2.absdiff(grey[..., 1], BGR[..., 1]).max() <= 1
    (tmp_path / "a.tif").write_bytes(tiff_of(packed(in_bits(12)), 12, 3))
    with pytest.raises(PictureError, match="8 or 16 bits"):
        read_picture(tmp_path / "a.tif")


def test_a_dim_sixteen_bit_file_is_never_brightened_on_a_guess():
    night = np.rint(in_bits(8) / 4095 * 65_535).astype(np.uint16)
    unstated = cv2.imencode(".png", in_bits(12))[1].tobytes()
    for data in (unstated, png_stating(12, night), tiff_stating(int(night.max()), night)):
        with pytest.raises(PictureError, match="too little light, or this is 10- to 14-bit data"):
            decoded(data)


@pytest.mark.parametrize("planes", [1, 3])
def test_sixteen_bit_labels_are_a_mask(tmp_path, planes):
    labels = np.dstack([scene().labels] * planes)
    assert np.array_equal(read_mask(save(tmp_path / "a.png", labels)), scene().mask)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", TURNS)
def test_exif_rotation(tmp_path, kind, orientation):
    exif = Image.Exif()
    exif[Tag.Orientation] = orientation
    path = tmp_path / "a"
    path.write_bytes(saved(PICTURE.transpose(TURNS[orientation]), kind, exif=exif.tobytes()))
    assert_same(read_picture(path))
    assert read_header(path).size == PICTURE.size


def test_colours_hidden_under_transparency_do_not_count():
    bgra = cv2.cvtColor(BGR, cv2.COLOR_BGR2BGRA)
    bgra[:60, :, 3] = 0
    read = decoded(cv2.imencode(".png", bgra)[1].tobytes())
    assert not read[:60].any()
    assert np.array_equal(read[60:], BGR[60:])


@given(st.sampled_from(["JPEG", "PNG", "WEBP", "BMP", "TIFF", "AVIF", "HEIF"]), st.floats(0, 0.97))
def test_a_truncated_file_is_never_read_as_a_frame(kind, share):
    data = whole(kind)
    with pytest.raises(PictureError):
        decoded(data[: int(share * len(data))])


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
def test_transparency_turns_with_the_picture(kind):
    rgba, exif = PICTURE.convert("RGBA"), Image.Exif()
    rgba.paste((0, 200, 0, 0), (0, 0, 40, 60))
    exif[Tag.Orientation] = 6
    read = decoded(saved(rgba.transpose(TURNS[6]), kind, exif=exif, lossless=True, exact=True))
    assert not read[:60, :40].any()
    assert np.array_equal(read[60:], BGR[60:])


@given(
    st.sampled_from(["JPEG", "PNG", "WEBP", "BMP", "TIFF", "AVIF", "HEIF"]),
    st.dictionaries(st.integers(0, 700), st.integers(0, 255), min_size=1, max_size=4),
)
def test_a_damaged_header_gives_a_frame_or_a_reason(kind, changes):
    data = bytes(changes.get(index, byte) for index, byte in enumerate(whole(kind)))
    pixels = decode_picture(data).pixels
    assert pixels.reason if isinstance(pixels, Missing) else pixels.shape[2] == 3


@pytest.mark.parametrize("suffix", [".jfif", ".JPE", ".mpo"])
def test_a_jpeg_by_another_name_gives_its_first_picture(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    path.write_bytes(saved(PICTURE, "MPO", quality=97, save_all=True, append_images=[PICTURE.rotate(90)]))
    assert suffix.lower() in SUFFIXES
    assert_same(read_picture(path))


@pytest.mark.parametrize(
    ("suffix", "cause"), [(".dng", "raw files"), (".CR2", "raw files"), (".gif", "GIF"), (".jxl", "JXL")]
)
def test_a_format_that_is_not_read_is_named(tmp_path, suffix, cause):
    (path := tmp_path / f"a{suffix}").write_bytes(whole("TIFF"))
    assert suffix.lower() in SUFFIXES
    assert (suffix.lower() in RAW_SUFFIXES) == (cause == "raw files")
    assert cause in load_picture(path).pixels.reason


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tiffinfo": {Tag.DNGVersion: b"\x01\x04\0\0"}}, "raw files"),
        ({"tiffinfo": {Tag.NewSubfileType: 1}}, "thumbnail"),
        ({"save_all": True, "append_images": [PICTURE.resize((640, 480))]}, "thumbnail"),
    ],
)
def test_a_tiff_s_thumbnail_is_never_measured(options, cause):
    with pytest.raises(PictureError, match=cause):
        decoded(saved(PICTURE, "TIFF", **options))


@pytest.mark.parametrize(
    ("kind", "compression"),
    [
        ("PNG", None),
        ("WEBP", None),
        ("AVIF", None),
        ("HEIF", None),
        ("TIFF", "tiff_lzw"),
        ("TIFF", "tiff_adobe_deflate"),
    ],
)
def test_a_blank_page_is_refused(kind, compression):
    data = saved(Image.fromarray(scene(width=320, height=240).bgr), kind, compression=compression)
    at = len(data) // 2
    assert decoded(data).shape == (240, 320, 3)
    with pytest.raises(PictureError, match="damaged"):
        decoded(data[:at] + bytes(4096) + data[at + 4096 :])


@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "AVIF", "HEIF"])
def test_padding_in_exif_is_no_hole(kind):
    exif = Image.Exif()
    exif[Tag.MakerNote] = bytes(9000)
    assert_same(decoded(saved(PICTURE, kind, exif=exif.tobytes())))


def test_a_thumbnail_after_a_tiff_s_picture_does_no_harm():
    assert np.array_equal(
        decoded(saved(PICTURE, "TIFF", save_all=True, append_images=[PICTURE.reduce(4)])), BGR
    )


def test_heic_without_its_extra_says_how_to_install_it(monkeypatch):
    data = whole("HEIF")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    assert "pip install '.[heic]'" in decode_picture(data).pixels.reason


def jpeg_claiming(width, height):
    data = whole("JPEG")
    at = data.index(b"\xff\xc0") + 5
    return data[:at] + struct.pack(">HH", height, width) + data[at + 4 :]


def peak_mb(function):
    tracemalloc.start()
    try:
        return function(), tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("length_mb", "cause"), [(900, "120 megapixels"), (1100, "1000 MB")])
def test_a_file_past_a_limit_is_refused_unread(tmp_path, length_mb, cause):
    with (path := tmp_path / "a.jpg").open("wb") as file:
        file.write(jpeg_claiming(11_000, 11_000))
        file.truncate(length_mb * 10**6)
    file, used_mb = peak_mb(lambda: load_picture(path))
    assert cause in file.pixels.reason
    assert used_mb < 10


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_picture_too_large_for_the_memory_says_so(tmp_path, name):
    (tmp_path / "a.jpg").write_bytes(jpeg_claiming(11_900, 10_000))
    (tmp_path / "a.png").write_bytes(encode_mask(np.zeros((10_000, 11_900), bool), "id"))
    program = """if True:
        import pathlib, resource, sys, psutil
        from edge.capture.pictures import load_picture
        resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 200 * 10**6,) * 2)
        print(load_picture(pathlib.Path(sys.argv[1])).pixels.reason)
    """
    assert "not enough memory" in subprocess.check_output(
        [sys.executable, "-c", program, tmp_path / name], text=True
    )
