"""However a picture was saved, it reads as the same frame or says why not."""

import io

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from edge.capture.pictures import decode_picture, read_header, read_picture
from edge.model import PictureError
from tests.support.commands import leafedge, save, scene

BGR = scene().bgr
PICTURE = Image.fromarray(BGR[..., ::-1])
UNDONE = (
    "FLIP_LEFT_RIGHT",
    "ROTATE_180",
    "FLIP_TOP_BOTTOM",
    "TRANSPOSE",
    "ROTATE_90",
    "TRANSVERSE",
    "ROTATE_270",
)
TURNS = {orientation: Image.Transpose[name] for orientation, name in enumerate(UNDONE, 2)}


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def assert_same(bgr):
    assert bgr.dtype == np.uint8
    assert np.abs(bgr.astype(int) - BGR).mean() < 4


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("RGB", "BMP"), ("RGB", "WEBP"), ("RGBA", "PNG"), ("RGBA", "TIFF"), ("CMYK", "JPEG"), ("CMYK", "TIFF")],
)
def test_colour_modes_and_formats(mode, kind):
    assert_same(
        decode_picture(
            saved(PICTURE.convert(mode), kind, quality=97)
            if kind in ("JPEG", "WEBP")
            else saved(PICTURE.convert(mode), kind)
        )
    )


@pytest.mark.parametrize("suffix", [".png", ".TIF"])
def test_sixteen_bits(tmp_path, suffix):
    assert_same(read_picture(save(tmp_path / f"a{suffix}", BGR.astype(np.uint16) * 257)))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize("orientation", TURNS)
def test_exif_rotation(tmp_path, kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    options = {"quality": 97} if kind == "JPEG" else {}
    (path := tmp_path / "a").write_bytes(
        saved(PICTURE.transpose(TURNS[orientation]), kind, exif=exif, **options)
    )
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
    data = saved(PICTURE, "JPEG", quality=97)
    with pytest.raises(PictureError, match="truncated"):
        decode_picture(data[: len(data) // 2] + ending)


def test_a_webcam_s_padding_does_no_harm():
    assert_same(decode_picture(saved(PICTURE, "JPEG", quality=97)[:-2] + bytes(20) + b"\xff\xd9" + bytes(99)))


def test_segment_saves_each_picture_and_spares_other_results(tmp_path):
    save(tmp_path / "a.jpg", BGR)
    for _ in range(2):
        leafedge("segment", "a.jpg", cwd=tmp_path)
    out = tmp_path / "a.jpg-leafedge"
    assert len(np.unique(read_picture(out / "clusters.png"))) == 2
    mask, membership = (read_picture(out / name)[..., 0] for name in ("mask.png", "membership.png"))
    assert membership[mask > 0].min() >= 127
    assert read_picture(out / "overlay.jpg").shape == BGR.shape
    assert (
        "other results" in leafedge("segment", save(tmp_path / "b.png", BGR), "--out", out, expect=1).stderr
    )
    assert "No such file" in leafedge("segment", "c.png", cwd=tmp_path, expect=1).stderr
