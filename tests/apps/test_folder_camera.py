"""Folders as camera software fills them: each picture is read once, with its own time."""

import contextlib
import json
import os
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from edge.capture.folder.source import FolderSource
from edge.capture.source import Checkpoint, FrameRequest
from edge.config.camera import FolderCamera
from edge.model.constants import MB
from edge.model.errors import CameraError
from edge.store.outbox import Outbox
from tests.support import wait_for
from tests.support.commands import ONCE, leafedge, save, scene, write_config

LONG_AGO = datetime(2026, 6, 1, 12, tzinfo=UTC)


def picture(number):
    bgr = scene().bgr.copy()
    bgr[:8, : number + 1] = 255
    return bgr


def put(path, number, minutes=None):
    """Write a picture, as if that many minutes after LONG_AGO."""
    save(path, picture(number))
    if minutes is not None:
        os.utime(path, (LONG_AGO.timestamp() + 60 * minutes,) * 2)
    return path


class Reader:
    """Reads as the daemon does."""

    def __init__(self, folder, **keys):
        self.frames, self.checkpoint = folder / "frames", Checkpoint()
        self.frames.mkdir(exist_ok=True)
        self.settings = FolderCamera(id="top", path=self.frames, **keys)
        self.restart()

    def restart(self):
        self.source = FolderSource(self.settings)

    def read(self):
        shot = self.source.read(
            FrameRequest(self.checkpoint, state_dir=str(self.frames.parent), zone="Europe/Amsterdam")
        )
        self.checkpoint.receipt = shot.arrival.receipt or self.checkpoint.receipt
        return shot

    def shots(self):
        shots = []
        while (shot := self.read()).pixels is not None:
            shots.append(shot)
        return shots

    def names(self):
        return [shot.capture.file for shot in self.shots()]


@pytest.mark.parametrize("alias", [Path.symlink_to, lambda path, frame: shutil.copy(frame, path)])
def test_a_link_to_the_newest_frame_and_thumbnails_are_passed_over(tmp_path, alias):
    reader = Reader(tmp_path)
    for minute in range(4):
        frame = put(reader.frames / f"2026-06-01/14-0{minute}-00.jpg", minute)
        save(Path(f"{frame}.th.jpg"), picture(minute)[::4, ::4])
        (reader.frames / "lastsnap.jpg").unlink(missing_ok=True)
        alias(reader.frames / "lastsnap.jpg", frame)
        [shot] = reader.shots()
        assert shot.arrival.captured_at == LONG_AGO + timedelta(minutes=minute)


@pytest.mark.parametrize("beside", [[], ["0001.jpg"]])
def test_an_overwritten_file_is_a_new_picture_unless_its_bytes_are_the_same(tmp_path, beside):
    reader = Reader(tmp_path)
    for name in beside:
        put(reader.frames / name, 99, minutes=-100)
    assert reader.names() == beside
    read = []
    for minutes, number in enumerate([1, 2, 2, 3]):
        put(reader.frames / "latest.jpg", 20 * number, minutes)
        read += [(shot.arrival.captured_at - LONG_AGO).seconds // 60 for shot in reader.shots()]
    assert read == [0, 1, 3]


def test_a_counter_that_wraps_goes_on_in_the_order_of_writing(tmp_path):
    reader = Reader(tmp_path)
    put(reader.frames / "IMG_0001.jpg", 50, minutes=-10_000)
    assert reader.names() == ["IMG_0001.jpg"]
    names = ["IMG_9998.jpg", "IMG_9999.jpg", "IMG_0001.jpg", "IMG_0002.jpg"]
    for minutes, name in enumerate(names):
        put(reader.frames / name, minutes, minutes)
    assert reader.names() == names


def test_a_slow_upload_is_awaited_and_an_abandoned_one_is_named_and_read_once_mended(tmp_path):
    reader = Reader(tmp_path)
    whole = put(tmp_path / "whole.jpg", 1).read_bytes()
    (slow := reader.frames / "1.jpg").write_bytes(whole[:2000])
    os.utime(slow, (slow.stat().st_mtime - 8,) * 2)
    put(reader.frames / "2.jpg", 2)
    assert reader.names() == ["2.jpg"]
    os.utime(slow, (slow.stat().st_mtime - 60,) * 2)
    assert [shot.pixels.status for shot in reader.shots()] == ["unreadable"]
    slow.write_bytes(whole)
    assert [shot.pixels.shape for shot in reader.shots()] == [(120, 160, 3)]


def test_pictures_copied_in_at_once_keep_the_times_of_their_exif(tmp_path):
    reader, exif = Reader(tmp_path), Image.Exif()
    for name, day in ("a", 3), ("b", 1), ("c", 2):
        exif[0x8769] = {0x9003: f"2026:06:0{day} 14:00:00"}
        Image.fromarray(picture(day)).save(reader.frames / f"{name}.jpg", exif=exif)
    arrivals = [shot.arrival for shot in reader.shots()]
    assert [each.captured_at for each in arrivals] == [LONG_AGO + timedelta(days) for days in range(3)]
    assert [(each.time_source, each.more_waiting) for each in arrivals] == [
        ("exif", more) for more in (1, 1, 0)
    ]


def test_cameras_that_share_a_folder_are_named_until_a_pattern_picks_one(tmp_path):
    for minute in range(4):
        for camera in (1, 2):
            put(tmp_path / f"frames/cam{camera}_20260601_14{minute:02}0{camera}.jpg", minute)
    with pytest.raises(CameraError, match=r"several cameras \(cam1, cam2\)"):
        Reader(tmp_path).read()
    assert [name[:4] for name in Reader(tmp_path, pattern="cam2_*").names()] == ["cam2"] * 4


def test_a_large_copy_is_judged_as_a_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("edge.capture.folder.source._NEW_AT_ONCE", 30)
    names = [f"cam1_20260601_14{minute:02}00.jpg" for minute in range(60)]
    for number, name in enumerate(names):
        put(tmp_path / "frames" / name, number)
        put(tmp_path / "frames/thumbs" / name, number)
    reader = Reader(tmp_path)
    assert reader.source.read(FrameRequest(peek=True)).capture.file == names[-1]
    assert reader.names() + reader.names() == names
    shutil.rmtree(tmp_path / "seen-1")
    for number, name in enumerate(names):
        put(tmp_path / "frames" / name.replace("cam1", "cam2"), number)
    with pytest.raises(CameraError, match="several cameras"):
        Reader(tmp_path).read()


def test_a_renamed_file_and_a_resized_latest_are_not_new_pictures(tmp_path):
    reader = Reader(tmp_path)
    put(reader.frames / "0.jpg", 50, minutes=-1)
    assert reader.names() == ["0.jpg"]
    for minutes in range(3):
        put(reader.frames / "upload.jpg", minutes, minutes)
        os.utime(
            save(reader.frames / "latest.jpg", picture(minutes)[::2, ::2]),
            (LONG_AGO.timestamp() + 60 * minutes,) * 2,
        )
        assert reader.names() == ["upload.jpg"]
        (reader.frames / "upload.jpg").rename(reader.frames / f"{minutes + 1}.jpg")
        assert reader.names() == []


def test_an_overwritten_file_whose_exif_stands_still_is_dated_by_its_writing(tmp_path):
    reader, exif = Reader(tmp_path), Image.Exif()
    exif[0x8769] = {0x9003: "2000:01:01 00:00:00"}
    for number in range(3):
        Image.fromarray(picture(20 * number)).save(reader.frames / "latest.jpg", exif=exif)
        assert [shot.arrival.time_source for shot in reader.shots()] == ["modified" if number else "exif"]


def test_one_cameras_triggers_are_not_cameras_and_a_future_file_hides_no_silence(tmp_path):
    for minute, trigger in enumerate(["TIMING", "MOTION_DETECTION"] * 4):
        put(tmp_path / f"frames/192.168.1.64_01_202606011{minute}0000_{trigger}.jpg", minute, minute or 10**8)
    reader = Reader(tmp_path)
    assert (len(reader.shots()), bool(reader.read().arrival.quiet_s)) == (8, True)


def test_what_name_order_left_unread_is_read_after_an_upgrade(tmp_path):
    reader = Reader(tmp_path)
    for minutes, name in enumerate(["IMG_9998.jpg", "IMG_9999.jpg", "IMG_0001.jpg"]):
        put(reader.frames / name, minutes, minutes)
    reader.checkpoint.last_file = "IMG_9999.jpg"
    assert reader.names() == ["IMG_0001.jpg"]


def test_a_looped_picture_keeps_its_own_time_and_its_source_is_quiet(tmp_path):
    reader = Reader(tmp_path, loop=True)
    put(reader.frames / "latest.jpg", 1, minutes=0)
    for arrival in (reader.read().arrival, reader.read().arrival):
        assert (arrival.captured_at, bool(arrival.quiet_s)) == (LONG_AGO, True)


@given(st.lists(st.tuples(st.sampled_from(["write", "read", "restart", "touch", "move"]), st.integers(0, 3))))
def test_however_files_come_and_go_none_is_read_twice_and_the_last_of_each_is_read(steps):
    with tempfile.TemporaryDirectory() as folder:
        reader, written, read = Reader(Path(folder)), {}, []
        (reader.frames / "done").mkdir()
        for minutes, (step, counter) in enumerate(steps):
            path = reader.frames / f"{counter}.png"
            if step == "write":
                written[put(path, minutes, minutes)] = picture(minutes).tobytes()
            elif step == "read" and (pixels := reader.read().pixels) is not None:
                read.append(pixels.tobytes())
            elif step == "restart":
                reader.restart()
            elif step == "touch" and path.exists():
                path.touch()
            elif step == "move" and path.exists():
                written[path.replace(reader.frames / "done" / path.name)] = written.pop(path)
        read += [shot.pixels.tobytes() for shot in reader.shots() + reader.shots()]
    assert len(read) == len(set(read))
    assert set(read) >= set(written.values())


def test_a_bulk_copy_is_read_at_once_and_not_again_after_the_outbox_is_lost(
    tmp_path, port, subscribe, daemon, start
):
    for day in range(1, 6):
        put(tmp_path / f"frames/2026-06-0{day}_120000.jpg", day)
    heard, settings = subscribe(port), {"camera": ONCE | {"interval_s": 600}, "device": {"timezone": "UTC"}}
    first = daemon(port, **settings)
    assert [each["captured_at"][8:13] for each in heard.wait_for_readings(5)] == [
        f"0{n}T12" for n in range(1, 6)
    ]
    first.stop()
    (tmp_path / "state/outbox.sqlite").write_bytes(b"rubbish" * 1000)
    put(tmp_path / "frames/2026-06-06_120000.jpg", 6)
    start("run", "--config", tmp_path / "frames/../leafedge.toml")
    assert [each["file"][8:10] for each in heard.wait_for_readings(6)] == [f"0{n}" for n in range(1, 7)]
    assert len({each["seq"] for each in heard.json("/stats")}) <= 7


def test_the_place_that_the_first_release_stored_is_taken_up(tmp_path, port, subscribe, daemon):
    checkpoint = {"seq": 2, "paused": False, "folder": str(tmp_path / "frames"), "last_file": "frame2.png"}
    with contextlib.closing(Outbox(tmp_path / "state", MB, 0)) as outbox:
        outbox.put([], {"top/place": json.dumps(checkpoint).encode()})
    heard = subscribe(port)
    daemon(port, ONCE)
    assert [(each["seq"], each["file"]) for each in heard.wait_for_readings(2)] == [
        (3, "frame3.png"),
        (4, "frame4.png"),
    ]


def test_a_quiet_folder_shows_in_health_check_and_home_assistant(tmp_path, port, subscribe, daemon):
    put(tmp_path / "frames/1.jpg", 1, minutes=0)
    heard, running = subscribe(port), daemon(port, ONCE)
    wait_for(lambda: heard.readings() and heard.health()["cameras_quiet"] == 1)
    assert "cameras_quiet" in heard.json("/config")[0]["components"]["health_cameras_quiet"]["value_template"]
    printed = leafedge("check", "--config", write_config(tmp_path, port, ONCE), expect=1).stdout
    assert "FIX   camera top: its newest picture came" in printed
    put(tmp_path / "frames/2.jpg", 2)
    wait_for(lambda: heard.health()["cameras_quiet"] == 0 and "has pictures again" in running.log)
