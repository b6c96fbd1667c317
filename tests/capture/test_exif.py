"""Damaged EXIF costs a picture nothing, unless it is the orientation that was hit."""

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag

from edge.capture.pictures import load_picture, read_header
from tests.support.pictures import PICTURE, TURNS, decoded, saved

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL")

TIME = "2027:03:01 12:00:00"


def with_exif(kind, orientation=6):
    """The file, and the bytes of its EXIF."""
    exif = Image.Exif()
    exif.update(
        {Tag.Make: "A maker", Tag.Orientation: orientation, Tag.XResolution: 72.0, Tag.ResolutionUnit: 2}
    )
    exif[IFD.Exif] = {Tag.DateTimeOriginal: TIME, Tag.ColorSpace: 1}
    block = exif.tobytes()
    return saved(PICTURE.reduce(5).transpose(TURNS[6]), kind, exif=block), block[6:]


def with_each_bit_flipped(data, places):
    for place in places:
        for bit in range(8):
            yield data[:place] + bytes([data[place] ^ 1 << bit]) + data[place + 1 :]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_no_flipped_bit_in_other_tags_changes_the_frame(tmp_path, kind):
    data, block = with_exif(kind)
    start, path, frame = data.index(block), tmp_path / "a", decoded(data)
    entry = block.index(b"\x01\x12")
    tag_and_value = entry, entry + 1, entry + 8, entry + 9
    for damaged in with_each_bit_flipped(
        data, [start + at for at in range(len(block)) if at not in tag_and_value]
    ):
        path.write_bytes(damaged)
        assert np.array_equal(load_picture(path).pixels, frame)
        assert read_header(path).size == (32, 24)


def test_a_flipped_bit_in_a_tiff_s_exif_does_not_change_the_frame(tmp_path):
    data, _ = with_exif("TIFF")
    path, frame = tmp_path / "a", decoded(data)
    pointer, time = data.index(b"\x69\x87"), data.index(TIME.encode())
    for damaged in with_each_bit_flipped(data, [*range(pointer, pointer + 12), *range(time - 30, time + 20)]):
        path.write_bytes(damaged)
        assert np.array_equal(load_picture(path).pixels, frame)
        assert read_header(path).size == (32, 24)


def test_an_impossible_orientation_is_refused_and_the_time_kept(tmp_path):
    (path := tmp_path / "a").write_bytes(with_exif("JPEG", 6 + 64)[0])
    assert "orientation is damaged" in load_picture(path).pixels.reason
    assert read_header(path).exif_time == TIME


def test_an_orientation_of_zero_means_as_stored():
    assert decoded(with_exif("JPEG", 0)[0]).shape == (32, 24, 3)


def test_a_png_s_exif_may_follow_its_pixels():
    data, block = with_exif("PNG")
    start, end = data.index(block) - 8, data.index(block) + len(block) + 4
    assert np.array_equal(decoded(data[:start] + data[end:-12] + data[start:end] + data[-12:]), decoded(data))
