"""A JPEG that is merely odd gives the very same pixels. One that has lost data is refused, however odd."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.model.errors import PictureError
from tests.support.pictures import PICTURE, decoded, saved

END, SCAN = b"\xff\xd9", b"\xff\xda"
LARGE = PICTURE.resize((320, 240))
LAYOUTS = {
    "baseline": saved(LARGE, "JPEG"),
    "restarts": saved(LARGE, "JPEG", restart_marker_blocks=5),
    "progressive": saved(LARGE, "JPEG", progressive=True),
}


def invalid_scan_header(data):
    return data if b"\xff\xc2" in data else data.replace(b"\x03\x11\0\x3f\0", b"\x03\x11\0\0\0", 1)


def no_huffman_tables(data):
    """As in MJPEG, whose frames rely on the standard's tables."""
    return (
        data
        if b"\xff\xc2" in data
        else data[: data.index(b"\xff\xc4")] + data[re.search(b"\xff[\xda\xdd]", data).start() :]
    )


ODDITIES = {
    "stray header bytes": lambda data: data.replace(b"\xff\xdb", b"\x12\x34\xff\xdb", 1),
    "JFIF 2.01": lambda data: data.replace(b"JFIF\0\x01", b"JFIF\0\x02", 1),
    "invalid scan header": invalid_scan_header,
    "no Huffman tables": no_huffman_tables,
    "padded restarts": lambda data: re.sub(rb"\xff[\xd0-\xd7]", lambda found: bytes(12) + found[0], data),
    "zero padding": lambda data: data[:-2] + bytes(150) + END,
    "long padding": lambda data: data[:-2] + bytes(5000) + END + bytes(99),
    "fill bytes": lambda data: data[:-2] + b"\xff" * 150 + END,
    "a few leftover bytes": lambda data: data[:-2] + bytes(range(30)) + END,
    "no end marker": lambda data: data[:-2],
    "zeros for an end marker": lambda data: data[:-2] + bytes(3000),
    "motion photo": lambda data: data + b"\0\0\0\x18ftypmp42" + END + bytes(range(256)) * 9 + SCAN,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("oddity", ODDITIES)
def test_an_odd_jpeg_is_read(layout, oddity):
    data = LAYOUTS[layout]
    odd = ODDITIES[oddity](data)
    assert np.array_equal(decoded(odd), decoded(data))
    assert np.array_equal(decoded(ODDITIES["JFIF 2.01"](odd)), decoded(data))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("oddity", ODDITIES)
def test_an_oddity_does_not_hide_a_lost_third(layout, oddity):
    data = ODDITIES[oddity](LAYOUTS[layout])
    third = len(LAYOUTS[layout]) // 3
    with pytest.raises(PictureError, match="damaged"):
        decoded(data[:third] + data[2 * third :])


@given(
    st.sampled_from(list(LAYOUTS.values())),
    st.sampled_from(list(ODDITIES.values())),
    st.floats(0.05, 0.8),
    st.sampled_from([b"", bytes(4096), b"\xff" * 4096]),
)
def test_a_hole_is_refused(whole, oddity, share, filling):
    data, at = oddity(whole), int(share * len(whole))
    with pytest.raises(PictureError):
        decoded(data[:at] + filling + data[at + 4096 :])


def test_a_whole_round_of_lost_restart_intervals_is_refused():
    data = ODDITIES["padded restarts"](LAYOUTS["restarts"])
    first, second, *_ = (found.start() for found in re.finditer(b"\xff\xd3", data))
    with pytest.raises(PictureError):
        decoded(data[:first] + data[second:])


def test_a_progressive_jpeg_cut_between_scans_is_refused():
    data = LAYOUTS["progressive"]
    with pytest.raises(PictureError):
        decoded(data[: data.rindex(b"\xff\xc4")])


@pytest.mark.parametrize("ending", [END, bytes(3000), bytes(90_000) + END], ids=len)
def test_a_half_written_jpeg_is_refused_however_it_ends(ending):
    data = LAYOUTS["baseline"]
    with pytest.raises(PictureError, match="truncated"):
        decoded(data[: len(data) // 2] + ending)
