"""Each frame of a video is given whole and in its own place, or not at all."""

import functools
import io
import os
import random
import re
import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.capture.video import probe, read_frames
from edge.model.errors import PictureError
from edge.model.frames import Missing
from tests.support.pictures import BGR

FRAMES = 30
OPTIONS = {
    "mjpeg": {},
    "mpeg4": {"bf": "2"},
    "libx264": {"x264-params": "b-adapt=0"},
    "libx265": {"x265-params": "log-level=none"},
    "libvpx-vp9": {"deadline": "realtime"},
}
USUAL = [
    ("avi", "mjpeg"),
    ("matroska", "mjpeg"),
    ("avi", "mpeg4"),
    ("avi", "libx264"),
    ("mp4", "libx264"),
    ("matroska", "libx264"),
]
OTHERS = [("mov", "mjpeg"), ("mp4", "libx265"), ("webm", "libvpx-vp9"), ("h264", "libx264")]


def frame(number):
    return np.roll(BGR, 5 * number, axis=1)


@functools.cache
def video_of(container, codec, *, times=range(FRAMES), rotation=0, with_sound=False):
    with av.open(data := io.BytesIO(), "w", container) as file:
        stream = file.add_stream(codec, rate=30, options={"g": "6"} | OPTIONS[codec])
        stream.cctx.height, stream.cctx.width = BGR.shape[:2]
        stream.cctx.pix_fmt, stream.cctx.bit_rate = "yuvj420p" if codec == "mjpeg" else "yuv420p", 2_000_000
        stream.set_display_rotation(rotation)
        sound = file.add_stream("pcm_s16le", rate=9000, layout="mono") if with_sound else None
        for number, time in enumerate(times):
            picture = av.VideoFrame.from_ndarray(frame(number), "bgr24")
            picture.pts, picture.time_base = time, Fraction(1, 30)
            file.mux(stream.encode(picture))
            if sound:
                silence = av.AudioFrame.from_ndarray(np.zeros((1, 450), np.int16), "s16", "mono")
                silence.sample_rate, silence.pts = 9000, 450 * number
                file.mux(sound.encode(silence))
        file.mux(stream.encode())
    return data.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("videos") / "a.mp4"

    def read(data, first=0):
        path.write_bytes(data)
        return list(read_frames(path, first))

    return read


def shown(frames):
    """Which of the frames that were filmed each one is."""
    filmed = np.array([frame(number) for number in range(FRAMES)], np.int16)
    return [
        None if isinstance(bgr, Missing) else int(np.abs(filmed - bgr).mean(axis=(1, 2, 3)).argmin())
        for bgr in frames
    ]


def assert_whole_or_missing(frames, originals):
    for bgr, original in zip(frames, originals, strict=False):
        assert isinstance(bgr, Missing) or np.array_equal(bgr, original)
    assert len(frames) == len(originals) or isinstance(frames[-1], Missing)


@pytest.mark.parametrize("kind", USUAL + OTHERS, ids=" ".join)
def test_a_whole_video_is_read_from_any_frame(read, kind):
    for first in (0, 5, 6, 17, FRAMES - 1, FRAMES):
        assert shown(read(video_of(*kind), first)) == list(range(first, FRAMES))


@pytest.mark.parametrize("kind", USUAL, ids=" ".join)
@settings(max_examples=12)
@given(
    share=st.floats(0.15, 0.65), filling=st.sampled_from([b"\0", b"\xff"]), first=st.integers(0, FRAMES - 1)
)
def test_a_hole_costs_frames_but_moves_none(read, kind, share, filling, first):
    data = video_of(*kind)
    at = int(share * len(data))
    holed, originals = data[:at] + filling * 4096 + data[at + 4096 :], read(data)
    frames = read(holed)
    assert_whole_or_missing(frames, originals)
    assert len(frames) == FRAMES
    assert None in shown(frames)
    assert shown(frames)[-1] == FRAMES - 1
    assert shown(read(holed, first)) == shown(frames)[first:]


@pytest.mark.parametrize("container", ["avi", "matroska"])
def test_a_lost_chunk_of_mjpeg_costs_only_its_neighbours(read, container):
    data = video_of(container, "mjpeg")
    at = [found.start() for found in re.finditer(b"\xff\xd8", data)][10] - 100
    frames = read(data[:at] + random.Random(1).randbytes(300) + data[at + 300 :])
    assert shown(frames) == [None if number in (9, 10) else number for number in range(FRAMES)]


def test_an_avi_without_an_index_is_read_as_far_as_its_frames_can_be_numbered(read):
    data = video_of("avi", "mjpeg")
    data = data[: data.rindex(b"idx1")]
    assert shown(read(data)) == list(range(FRAMES))
    at = [found.start() for found in re.finditer(b"\xff\xd8", data)][10] - 8
    frames = read(data[:at] + bytes(2000) + data[at + 2000 :])
    assert shown(frames) == [*range(10), None]
    assert "no index" in frames[-1].reason


@pytest.mark.parametrize("kind", USUAL, ids=" ".join)
@settings(max_examples=8)
@given(share=st.floats(0, 0.7))
def test_a_cut_video_ends_with_a_reason(read, kind, share):
    data = video_of(*kind)
    frames = read(data[: int(share * len(data))])
    assert_whole_or_missing(frames, read(data))
    assert isinstance(frames[-1], Missing)


@pytest.mark.parametrize("container", ["mp4", "matroska"])
def test_an_uneven_frame_rate_is_no_loss(read, container):
    times = *range(10), *range(20, 60, 2)
    assert shown(read(video_of(container, "libx264", times=times))) == list(range(FRAMES))


@pytest.mark.parametrize("container", ["avi", "mov", "matroska"])
def test_sound_that_outlasts_the_pictures_is_no_loss(read, container):
    assert shown(read(video_of(container, "mjpeg", with_sound=True))) == list(range(FRAMES))


def test_frames_that_an_edit_hides_are_not_counted(read):
    assert shown(read(video_of("mp4", "libx264", times=range(-4, FRAMES - 4)))) == list(range(4, FRAMES))


@pytest.mark.parametrize("codec", ["mpeg4", "libx264", "libvpx-vp9"])
def test_a_black_night_is_no_hole(read, codec):
    with av.open(data := io.BytesIO(), "w", "matroska") as file:
        stream = file.add_stream(codec, rate=30, options=OPTIONS[codec] | {"bf": "0"})
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = 1920, 1080, "yuv420p"
        for _ in range(3):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((1080, 1920, 3), np.uint8), "bgr24")))
        file.mux(stream.encode())
    assert [bgr.max() < 4 for bgr in read(data.getvalue())] == [True] * 3


def test_a_damaged_rotation_is_named(read):
    unturned = struct.pack(">9i", 2**16, 0, 0, 0, 2**16, 0, 0, 0, 2**30)
    before, _, after = video_of("mp4", "libx264").rpartition(unturned)
    assert "rotation is damaged" in read(before + bytes(36) + after)[0].reason


def test_a_phone_s_video_is_turned_upright(tmp_path):
    (path := tmp_path / "a.mp4").write_bytes(video_of("mp4", "libx264", rotation=-90))
    assert probe(path) == (FRAMES, (120, 160))
    assert np.abs(next(read_frames(path)) - np.rot90(BGR, -1).astype(int)).mean() < 5


@pytest.mark.parametrize(
    "name", ["10.15\u202fAM", "a\u00a0b", "温室\u3000一", "%d a:b", os.fsdecode(b"\xe9")]
)
def test_any_name_will_do(tmp_path, name):
    (path := tmp_path / f"{name}.avi").write_bytes(video_of("avi", "mjpeg"))
    assert probe(path) == (FRAMES, (160, 120))
    assert shown(read_frames(path)) == list(range(FRAMES))


def test_frames_past_the_limit_are_refused(tmp_path):
    data = video_of("avi", "mjpeg").replace(struct.pack("<II", 160, 120), struct.pack("<II", 11_000, 11_000))
    (path := tmp_path / "a.avi").write_bytes(
        data.replace(struct.pack(">HH", 120, 160), struct.pack(">HH", 11_000, 11_000))
    )
    with pytest.raises(PictureError, match="120 megapixels"):
        probe(path)
