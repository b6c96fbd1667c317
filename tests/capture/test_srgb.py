"""A picture saved in a wider colour space reads as the colours that it shows."""

import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin
from PIL.ExifTags import IFD, Interop
from PIL.ExifTags import Base as Tag

from edge.model.errors import PictureError
from tests.support.commands import scene
from tests.support.pictures import BGR, PICTURE, decoded, saved

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def profile_of(red, green, blue, curve):
    """An ICC profile from each primary's XYZ under D50, and the parameters of its curve."""

    def fixed(numbers):
        return b"".join(struct.pack(">i", round(number * 65_536)) for number in numbers)

    points = {b"rXYZ": red, b"gXYZ": green, b"bXYZ": blue, b"wtpt": (0.9642, 1, 0.8249)}
    tags = {name: b"XYZ " + bytes(4) + fixed(point) for name, point in points.items()}
    curve_tag = b"para" + struct.pack(">4xH2x", 3 if len(curve) == 5 else 0) + fixed(curve)
    tags |= dict.fromkeys([b"rTRC", b"gTRC", b"bTRC"], curve_tag)
    table, body = len(tags).to_bytes(4), b""
    for name, tag in tags.items():
        table += struct.pack(">4sII", name, 132 + 12 * len(tags) + len(body), len(tag))
        body += tag
    return (128 + len(table + body)).to_bytes(4) + SRGB[4:128] + table + body


SRGB_CURVE = 2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045
ADOBE = profile_of((0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446), [2.2])
P3 = profile_of((0.5151, 0.2412, -0.0011), (0.292, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841), SRGB_CURVE)


def converted_to(profile):
    source, target = (ImageCms.ImageCmsProfile(io.BytesIO(data)) for data in (SRGB, profile))
    return Image.fromarray(np.asarray(ImageCms.profileToProfile(PICTURE, source, target)))


def assert_true_colours(data):
    """Compression blurs single pixels, so the leaves' mean is compared."""
    leaf = scene().mask
    assert decoded(data)[leaf].mean(axis=0) == pytest.approx(BGR[leaf].mean(axis=0), abs=3)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("profile", [ADOBE, P3], ids=["Adobe RGB", "Display P3"])
def test_a_profile_is_applied(kind, profile):
    options = {"subsampling": "4:4:4"} if kind in ("JPEG", "AVIF") else {"lossless": True, "chroma": 444}
    assert_true_colours(saved(converted_to(profile), kind, icc_profile=profile, **options))
    with pytest.raises(AssertionError):
        assert_true_colours(saved(converted_to(profile), kind, **options))


@pytest.mark.parametrize("kind", ["AVIF", "HEIF"])
def test_primaries_given_by_code_are_applied_and_hdr_is_named(kind):
    options = {"subsampling": "4:4:4"} if kind == "AVIF" else {"chroma": 444, "color_primaries": 1}
    data = saved(converted_to(P3), kind, **options)
    at = data.index(b"colrnclx") + 8
    assert_true_colours(data[:at] + struct.pack(">HH", 12, 13) + data[at + 4 :])
    with pytest.raises(PictureError, match="HDR"):
        decoded(data[:at] + struct.pack(">HH", 9, 16) + data[at + 4 :])


def test_a_png_s_codes_are_applied():
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"cICP", bytes([12, 13, 0, 1]))
    assert_true_colours(saved(converted_to(P3), "PNG", pnginfo=chunks))


def test_a_camera_s_adobe_rgb_marking_is_applied():
    exif = Image.Exif()
    exif[IFD.Exif] = {Tag.ColorSpace: 0xFFFF, IFD.Interop: {Interop.InteropIndex: "R03"}}
    assert_true_colours(saved(converted_to(ADOBE), "JPEG", exif=exif, subsampling="4:4:4"))


@pytest.mark.parametrize("profile", [SRGB, SRGB[:400], b"no profile at all"], ids=["whole", "cut", "junk"])
def test_srgb_changes_no_pixel(profile):
    assert np.array_equal(
        decoded(saved(PICTURE, "JPEG", icc_profile=profile)), decoded(saved(PICTURE, "JPEG"))
    )


def test_a_damaged_profile_of_another_space_is_refused():
    with pytest.raises(PictureError, match="colour profile is damaged"):
        decoded(saved(PICTURE, "JPEG", icc_profile=P3[:-40]))
