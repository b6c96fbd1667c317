"""Replay of folders as camera software fills them, and going on after something has changed or broken."""

import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import cv2
import pytest
from PIL import Image

from edge.apps.replay.inputs import find_inputs
from edge.apps.replay.plan import Timing, make_plan
from tests.support.commands import leafedge, rows_of, save, scene, table_of, write_frames

NOON = datetime(2027, 3, 10, 12, tzinfo=UTC)


def replay(folder, *options, **settings):
    return leafedge(
        "replay", folder / "in", "--out", folder / "out", "--timezone", "UTC", *options, **settings
    )


def column(folder, name):
    return [row[name] for row in rows_of(folder / "out")]


def save_with_exif(path, taken):
    exif = Image.Exif()
    exif[0x8769] = {0x9003: f"{taken:%Y:%m:%d %H:%M:%S}"}
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(scene().bgr[..., ::-1]).save(path, exif=exif)


def save_video(path, frames):
    path.parent.mkdir(parents=True, exist_ok=True)
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 10, (160, 120))
    for _ in range(frames):
        video.write(scene().bgr)
    video.release()


def test_each_camera_in_a_folder_has_its_own_clock_and_crop_and_thumbnails_have_none(tmp_path):
    for day in range(4):
        taken = NOON + timedelta(days=day)
        save_with_exif(tmp_path / f"in/cam1_{NOON:%Y%m%d_%H%M%S}_{day:04}.jpg", taken)
        save_with_exif(frame := tmp_path / f"in/cam2_{taken:%Y%m%d_%H%M%S}.jpg", NOON)
        save(frame.with_suffix(".jpg.i0001.th.jpg"), scene().bgr[::4, ::4])
    said = replay(tmp_path).stderr
    assert said.count("thumbnail") == 1
    assert "Passed over 4 file(s)" in said
    assert column(tmp_path, "camera") == ["cam1", "cam2"] * 4
    assert column(tmp_path, "time_source") == ["exif", "file_name"] * 4
    days = [(row["camera"], row["date"][-2:], row["run"]) for row in table_of(tmp_path / "out/daily.csv")]
    assert sorted(days) == [(camera, str(day), "1") for camera in ("cam1", "cam2") for day in range(10, 14)]


def test_a_disagreement_that_the_series_cannot_settle_is_left_to_the_user(tmp_path):
    for hour in (0, 1, 2):
        taken = NOON + timedelta(hours=hour)
        save_with_exif(tmp_path / f"in/{taken + timedelta(days=2):%Y%m%d_%H%M%S}.jpg", taken)
    assert "--time-source exif" in replay(tmp_path).stderr
    assert column(tmp_path, "captured_at")[0] == "2027-03-12T12:00:00.000Z"
    assert "--time-source" not in replay(tmp_path, "--time-source", "exif").stderr
    assert column(tmp_path, "captured_at")[0] == "2027-03-10T12:00:00.000Z"


@pytest.mark.parametrize(
    ("names", "start", "hours"),
    [
        ("GH010123.avi GH020123.avi GH030123.avi", NOON, [0, 3, 6]),
        ("100GOPRO/GOPR1.avi 101GOPRO/GOPR1.avi", NOON, [0, 3]),
        ("cam1_a.avi cam1_b.avi cam2_a.avi", NOON, [0, 3, 0]),
        ("north/a.avi south/a.avi", NOON, [0, 0]),
        ("20270310_120000_1.avi 20270310_120000_2.avi 20270311_120000_1.avi", None, [0, 3, 24]),
        ("20200101_080000.avi 20200102_080000.avi", NOON, [0, 24]),
        ("1.avi 2-empty.avi 3.avi", NOON, [0, 3, None]),
    ],
)
def test_the_parts_of_a_recording_follow_each_other(tmp_path, names, start, hours):
    for name in names.split():
        save_video(tmp_path / name, 3)
    for empty in tmp_path.glob("*empty*"):
        empty.write_bytes(b"")
    plan = make_plan(tmp_path, names.split(), Timing(UTC, None, start, timedelta(hours=1)))
    starts = {each.name: each.captured_at and (each.captured_at - NOON) / timedelta(hours=1) for each in plan}
    assert [starts[name] for name in names.split()] == hours


def test_a_changing_alias_is_never_measured_and_lets_a_replay_go_on(tmp_path):
    for number, day in enumerate((12.5, 16.5), 1):
        frame = save(tmp_path / f"in/day1/frame{number}.jpg", scene(day).bgr)
        (link := tmp_path / "in/lastsnap.jpg").unlink(missing_ok=True)
        link.symlink_to(frame)
        shutil.copy(frame, tmp_path / "in/image.jpg")
        assert "measured again" not in replay(tmp_path).stderr
    assert column(tmp_path, "file") == ["day1/frame1.jpg", "day1/frame2.jpg"]


def test_a_thumbnail_that_was_once_measured_is_dropped_when_its_frame_comes(tmp_path):
    save(tmp_path / "in/1.th.jpg", scene().bgr)
    replay(tmp_path)
    save(tmp_path / "in/1.jpg", scene().bgr)
    replay(tmp_path)
    assert column(tmp_path, "file") == ["1.jpg"]


def test_a_glob_over_loops_of_links_ends(tmp_path):
    write_frames(tmp_path / "in/a", days=(12.5,))
    for name in ("one", "two"):
        (tmp_path / "in/a" / name).symlink_to(tmp_path / "in")
    for pattern in ("**/*.png", "**", "*", "?/frame[12].png"):
        assert find_inputs(f"{tmp_path}/in/{pattern}") == (tmp_path / "in", ["a/frame1.png"])


def test_failed_files_may_be_deleted_or_mended(tmp_path):
    for name in ("a/2027-03-10_1200.png", "b/2027-03-10_1200.png", "b/2027-03-11_1200.png"):
        last = save(tmp_path / "in" / name, scene().bgr)
    last.write_bytes(last.read_bytes()[:500])
    (stray := tmp_path / "in/stray.jpg").touch()  # which is of a camera of its own
    save_video(video := tmp_path / "in/a/lapse.avi", 10)
    whole = video.read_bytes()
    video.write_bytes(whole[: len(whole) // 2])
    replay(tmp_path, expect=1)
    stray.unlink()
    save(last, scene().bgr)
    video.write_bytes(whole)
    replay(tmp_path)
    assert column(tmp_path, "status") == ["ok"] * 13


def test_a_damaged_ledger_is_named_and_then_overwritten(tmp_path):
    write_frames(tmp_path / "in")
    replay(tmp_path, "--overlays")
    with (tmp_path / "out/.leafedge-results").open("r+b") as ledger:
        ledger.write(bytes(4096))
    assert "is damaged" in replay(tmp_path, expect=1).stderr
    (tmp_path / "in/frame1.png").unlink()
    replay(tmp_path, "--overlays", "--overwrite")
    assert column(tmp_path, "file") == ["frame2.png", "frame3.png", "frame4.png"]
    assert sorted(path.name for path in tmp_path.glob("out/overlays/*")) == [
        "frame2.png.jpg",
        "frame4.png.jpg",
    ]


@pytest.mark.parametrize(
    ("failing", "gets_a_row"),
    [
        ("edge.apps.replay.work.load_picture", True),
        ("edge.apps.analyse.encode_mask", True),
        ("edge.apps.replay.work.overlay", True),
        ("edge.capture.pictures.read_header", False),
        ("edge.apps.replay.main.write_report", False),
    ],
)
def test_a_lack_of_memory_gives_a_row_or_an_error(tmp_path, failing, gets_a_row):
    write_frames(tmp_path / "in", days=(12.5,))
    script = (
        f"from unittest import mock; mock.patch('{failing}', side_effect=MemoryError).start(); "
        "from edge.cli import main; main()"
    )
    command = sys.executable, "-c", script, "replay", tmp_path / "in", "--out", tmp_path / "out", "--overlays"
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "too little memory" in (column(tmp_path, "reason")[0] if gets_a_row else done.stderr)


def test_turning_a_trait_on_measures_all_frames_again_and_keeps_the_growth_run(tmp_path):
    def replay_with(keys):
        camera = f'[[camera]]\nid = "top"\nsource = "v4l2"\ngrid = {{ rows = 2, columns = 3 }}\n{keys}'
        (tmp_path / "c.toml").write_text(camera)
        return replay(tmp_path, "--config", tmp_path / "c.toml").stderr

    def pots_with(field):
        return [bool(row[field]) for row in table_of(tmp_path / "out/pots.csv")]

    save(tmp_path / "in/2027-03-02_1200.png", scene(2.5, 960, 640, ground="raft").bgr)
    replay_with("leaf_count = false\nleaf_health = false")
    assert pots_with("leaf_count") == pots_with("yellow_share") == [False] * 6
    [settings_hash] = column(tmp_path, "settings_hash")

    save(tmp_path / "in/2027-03-03_1200.png", scene(3.5, 960, 640, ground="raft").bgr)
    assert "traits have changed" in replay_with("")
    assert pots_with("leaf_count") == pots_with("yellow_share") == [True] * 12
    assert column(tmp_path, "settings_hash") == [settings_hash] * 2
    assert "measured again" not in replay_with("")
