"""Replay of folders as people really keep them."""

import re
import shutil
import signal
import struct
import subprocess
import sys
import zlib
from datetime import UTC, datetime, timedelta

import cv2
import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from PIL import Image

from edge import __version__
from edge.store.archive import Archive
from tests.support import wait_for
from tests.support.brokers import validator
from tests.support.commands import leafedge, rows_of, save, scene, table_of, write_config, write_frames
from tests.support.samples import origin, other_network

GRID = {"grid": {"rows": 2, "columns": 3}, "mm_per_px": 2}
UTC_ZONE = {"timezone": "UTC"}


def write_series(folder, days=6, each_day=3):
    for step in range(days * each_day):
        day = 10 + step // each_day
        moment = datetime(2027, 3, day, 9, tzinfo=UTC) + timedelta(minutes=step % each_day * 400 // each_day)
        save(folder / f"{moment:%Y-%m-%d/%H%M%S}.png", scene(day + 0.5).bgr)


def contents(out):
    """Every result but the time that each frame took, and the report, which repeats that."""
    files = {str(path.relative_to(out)): path.read_bytes() for path in out.rglob("[!.]*.*") if path.is_file()}
    files = {name: data for name, data in files.items() if not re.match("report(.html|-files/data)", name)}
    files["frames.jsonl"] = [row | {"process_ms": 0} for row in rows_of(out)]
    files["frames.csv"] = [row | {"process_ms": 0} for row in table_of(out / "frames.csv")]
    return files


def test_one_core_two_cores_a_resumed_run_and_dask_agree(tmp_path, start):
    write_series(tmp_path / "frames", days=4, each_day=60)
    config = write_config(tmp_path, 1, GRID, device=UTC_ZONE)
    common = "replay", tmp_path / "frames", "--config", config, "--out"
    leafedge(*common, tmp_path / "one", "--jobs", 1)
    leafedge(*common, tmp_path / "two", "--jobs", 2)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as dask:
        leafedge(*common, tmp_path / "dask", "--dask", dask.scheduler_address)

    (tmp_path / "frames/2027-03-13").rename(tmp_path / "later")
    leafedge(*common, tmp_path / "resumed")
    (tmp_path / "later").rename(tmp_path / "frames/2027-03-13")
    killed = start(*common, tmp_path / "resumed")
    wait_for(lambda: any(tmp_path.glob("resumed/masks/2027-03-13/*")))
    killed.process.send_signal(signal.SIGKILL)
    with (tmp_path / "resumed/frames.jsonl").open("a") as torn:
        torn.write('{"half a li')
    first_mask = next(tmp_path.glob("resumed/masks/2027-03-10/*"))
    written_ns = first_mask.stat().st_mtime_ns
    leafedge(*common, tmp_path / "resumed")
    assert first_mask.stat().st_mtime_ns == written_ns

    expected = contents(tmp_path / "one")
    assert len(rows_of(tmp_path / "one")) == 240
    for other in ("two", "dask", "resumed"):
        assert contents(tmp_path / other) == expected


def test_a_messy_folder_gets_a_row_for_every_picture(tmp_path):
    folder, bgr = tmp_path / "in", scene().bgr
    for name in ("a.png", "a.JPG", "deep/er/a.png", "=cmd|' calc'!A0.png", "été \udcff.png"):
        save(folder / name, bgr)
    (folder / "png-inside.jpg").write_bytes((folder / "a.png").read_bytes())
    (folder / "half.jpg").write_bytes((folder / "a.JPG").read_bytes()[:3000])
    (folder / "empty.png").touch()
    header = b"IHDR" + struct.pack(">IIBBBBB", 20_000, 20_000, 8, 2, 0, 0, 0)
    start = b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header))
    (folder / "huge.png").write_bytes(start + b"\0\0\0\0IDAT\x35\xaf\x06\x1e")
    for litter in ("Thumbs.db", "._a.png", "notes.txt"):
        (folder / litter).write_bytes(b"litter")
    (folder / "deep/loop").symlink_to(folder)

    for _ in range(2):  # the second run must not read the first one's masks
        leafedge("replay", folder, "--out", folder / "results", expect=1)
    rows = {row["file"]: row for row in rows_of(folder / "results")}
    failed = {name: row["reason"] for name, row in rows.items() if row["status"] == "unreadable"}
    assert (len(rows), sorted(failed)) == (9, ["empty.png", "half.jpg", "huge.png"])
    assert "120 megapixels" in failed["huge.png"]
    assert rows["png-inside.jpg"]["leaf_area_px"] == rows["a.png"]["leaf_area_px"]
    assert len({row["id"] for row in rows.values()}) == 9
    assert len({row["mask_file"] for row in rows.values() if row["mask_file"]}) == 6
    assert "'=cmd|' calc'!A0.png" in set(pd.read_csv(folder / "results/frames.csv")["file"])
    for row in rows.values():
        validator("stats").validate(row)


def test_a_later_release_goes_on_in_the_same_folder(tmp_path):
    write_frames(tmp_path / "in", days=(12.5,))
    command = "replay", tmp_path / "in", "--out", tmp_path / "out"
    leafedge(*command)
    save(tmp_path / "in/frame2.png", scene().bgr)
    later = "import edge; edge.__version__ = '99'; from edge.cli import main; main()"
    subprocess.run([sys.executable, "-c", later, *command], check=True)
    assert [row["version"] for row in rows_of(tmp_path / "out")] == [__version__, "99"]


def test_new_weights_are_a_new_measure_so_a_resumed_replay_starts_again(tmp_path):
    write_frames(tmp_path / "in", days=(12.5, 16.5))
    command = "replay", tmp_path / "in", "--out", tmp_path / "out"
    leafedge(*command)
    earlier = rows_of(tmp_path / "out")
    (tmp_path / "later.network").write_bytes(other_network().encode())
    later = (
        "import pathlib, edge.config.network as n; "
        f"n.shipped = lambda _, kept=n.Network.read(pathlib.Path('{tmp_path}/later.network')): kept; "
        "from edge.cli import main; main()"
    )
    subprocess.run([sys.executable, "-c", later, *command], check=True)
    for old, new in zip(earlier, rows_of(tmp_path / "out"), strict=True):
        assert old["file"] == new["file"]
        assert all(old[field] != new[field] for field in ("id", "settings_hash", "leaf_area_px"))


def test_overlays_and_labels_are_added_to_finished_results_and_kept_up(tmp_path):
    config = write_config(tmp_path, 1, GRID)
    out = tmp_path / "out"
    command = "replay", tmp_path / "frames", "--config", config, "--out", out
    leafedge(*command)
    (out / "labels").mkdir()
    assert "already holds labels" in leafedge(*command, "--labels", "--overwrite", expect=1).stderr
    assert len(rows_of(out)) == 4
    (out / "labels").rmdir()
    leafedge(*command, "--overlays", "--labels")
    shutil.rmtree(out / "overlays")
    leafedge(*command, "--overlays")
    save(tmp_path / "frames/frame5.png", scene(21.5).bgr)
    leafedge(*command)
    assert sorted(path.name for path in out.glob("overlays/*")) == [f"frame{n}.png.jpg" for n in (1, 2, 4, 5)]
    labels = cv2.imread(out / "labels/frame5.png.png", cv2.IMREAD_UNCHANGED)
    areas_px = [int(row["leaf_area_px"]) for row in table_of(out / "pots.csv")[-6:]]
    assert np.bincount(labels.ravel())[1:].tolist() == areas_px


def test_results_are_never_overwritten_unasked_or_read_back(tmp_path):
    write_frames(tmp_path / "in")
    command = "replay", tmp_path / "in", "--out", tmp_path / "out"
    leafedge(*command)
    before = contents(tmp_path / "out")
    assert "--overwrite" in leafedge(*command, "--method", "kaco", expect=1).stderr
    save(tmp_path / "in/frame1.png", scene(25.5).bgr)
    assert "other frames" in leafedge(*command, expect=1).stderr
    assert contents(tmp_path / "out") == before
    leafedge(*command, "--method", "kaco", "--overwrite")
    assert [row["method"] for row in rows_of(tmp_path / "out")] == ["kaco"] * 4

    save(tmp_path / "in/frame0.png", scene().bgr)
    leafedge(*command, "--method", "kaco")
    assert [row["file"] for row in rows_of(tmp_path / "out")] == [f"frame{number}.png" for number in range(5)]
    edited = (tmp_path / "out/frames.csv").read_text().replace("\n", ",my notes\n")
    (tmp_path / "out/frames.csv").write_text(edited)
    assert "edited" in leafedge(*command, "--method", "kaco", expect=1).stderr
    assert (tmp_path / "out/frames.csv").read_text() == edited

    assert "never read" in leafedge("replay", tmp_path / "out", "--out", tmp_path / "x", expect=1).stderr
    assert "of their own" in leafedge("replay", tmp_path / "in", "--out", tmp_path / "in", expect=1).stderr
    (tmp_path / "pots.csv").write_text("mine")
    refused = leafedge("replay", tmp_path / "in", "--out", tmp_path, "--overwrite", expect=1)
    assert "already holds" in refused.stderr
    assert (tmp_path / "pots.csv").read_text() == "mine"


def test_times_come_from_names_or_exif_and_an_ambiguous_one_asks(tmp_path):
    picture = Image.fromarray(scene().bgr[..., ::-1])
    exif = Image.Exif()
    exif[0x8769] = {0x9003: "2021:07:01 12:00:00"}
    (tmp_path / "in").mkdir()
    picture.save(tmp_path / "in/IMG_20210701_0001.jpg", exif=exif)
    for name in ("2021-01-18_1100.jpg", "hotbed-01-06-2021.000003.jpg", "day02.jpg"):
        picture.save(tmp_path / "in" / name)
    command = "replay", tmp_path / "in", "--timezone", "Europe/Amsterdam", "--out"
    assert "--time-format" in leafedge(*command, tmp_path / "out").stderr
    assert [(row["captured_at"], row["time_source"]) for row in rows_of(tmp_path / "out")] == [
        ("2021-01-18T10:00:00.000Z", "file_name"),
        ("2021-07-01T10:00:00.000Z", "exif"),
        (None, None),
        (None, None),
    ]
    leafedge(*command, tmp_path / "told", "--time-format", "%d-%m-%Y")
    assert rows_of(tmp_path / "told")[0]["captured_at"] == "2021-05-31T22:00:00.000Z"


def test_a_glob_picks_files_and_overlapping_folders_are_cameras(tmp_path):
    for camera in ("north", "south"):
        write_series(tmp_path / "in" / camera, days=2, each_day=2)
    leafedge("replay", tmp_path / "in/*/*-11/*.png", "--out", tmp_path / "out")
    rows = rows_of(tmp_path / "out")
    taken = [(row["camera"], row["seq"]) for row in rows]
    assert taken == [("north", 1), ("south", 1), ("north", 2), ("south", 2)]
    assert rows[0]["file"] == "north/2027-03-11/090000.png"


def test_one_camera_is_picked_from_an_archive_of_several(tmp_path):
    for camera in ("top", "side"):
        live = origin(frame_id=camera, camera=camera, seq=7)
        Archive(tmp_path / "archive" / camera, 1e6, 0).keep(scene().bgr, live)
    leafedge("replay", tmp_path / "archive", "--camera", "top", "--out", tmp_path / "out")
    assert [(row["camera"], row["seq"]) for row in rows_of(tmp_path / "out")] == [("top", 7)]


def test_a_time_lapse_video_is_replayed_and_a_cut_one_says_so(tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "lapse.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (160, 120))
    for day in range(10, 20):
        video.write(scene(day + 0.5).bgr)
    video.release()
    timing = "--video-start", "2027-03-01T12:00Z", "--video-step", 86_400
    leafedge("replay", tmp_path / "lapse.avi", "--out", tmp_path / "out", *timing)
    rows = rows_of(tmp_path / "out")
    assert [(row["video_frame"], row["captured_at"][:13]) for row in rows[::9]] == [
        (0, "2027-03-01T12"),
        (9, "2027-03-10T12"),
    ]
    assert rows[-1]["leaf_area_px"] == pytest.approx(scene(19.5).mask.sum(), rel=0.15)

    whole = (tmp_path / "lapse.avi").read_bytes()
    (tmp_path / "cut.avi").write_bytes(whole[: len(whole) // 2])
    leafedge("replay", tmp_path / "cut.avi", "--out", tmp_path / "cut", expect=1)
    assert "truncated" in rows_of(tmp_path / "cut")[-1]["reason"]


def test_mixed_resolutions_keep_their_cm2_and_say_so(tmp_path):
    for name, width in (("1", 640), ("2", 640), ("3", 320)):
        save(tmp_path / f"frames/{name}.png", scene(width=width, height=width * 3 // 4).bgr)
    config = write_config(tmp_path, 1, {"mm_per_px": 1})
    said = leafedge("replay", tmp_path / "frames", "--out", tmp_path / "out", "--config", config).stderr
    assert "scale_size" in said
    assert [row["mm_per_px"] for row in rows_of(tmp_path / "out")] == [1, 1, 2]


def test_publishing_fills_a_gap_without_touching_the_status(tmp_path, port, subscribe):
    heard, config = subscribe(port), write_config(tmp_path, port, GRID)
    leafedge("replay", tmp_path / "frames", "--out", tmp_path / "out", "--config", config, "--publish")
    wait_for(lambda: len(heard.payloads("/mask")) == 3)
    assert [each["id"] for each in heard.readings()] == [row["id"] for row in rows_of(tmp_path / "out")]
    assert (len(heard.json("/pots")), heard.payloads("/status")) == (4, [])


def test_publishing_sends_the_last_day_but_no_unwanted_mask_and_no_borrowed_seq(tmp_path, port, subscribe):
    write_series(tmp_path / "frames", days=3)
    live = origin(camera="top", device="house1", seq=7, captured_at=datetime(2027, 3, 9, 12, tzinfo=UTC))
    Archive(tmp_path / "frames/archive", 1e6, 0).keep(scene(9.5).bgr, live)
    heard, config = subscribe(port), write_config(tmp_path, port, GRID | {"masks": False}, device=UTC_ZONE)
    leafedge("replay", tmp_path / "frames", "--out", tmp_path / "out", "--config", config, "--publish")
    for kind in ("daily", "events"):
        ids = [row["id"] for row in table_of(tmp_path / f"out/{kind}.csv")]
        wait_for(lambda: [row["id"] for rows in heard.json(f"/{kind}") for row in rows] == ids)  # noqa: B023
    assert heard.json("/daily")[-1][0]["date"] == "2027-03-12"
    assert [each["seq"] for each in heard.readings()] == [7] + [0] * 9
    assert [pots[0]["seq"] for pots in heard.json("/pots")] == [7] + [0] * 9
    assert heard.payloads("/mask") == []
    assert [row["seq"] for row in rows_of(tmp_path / "out")][-1] == 10


def test_the_tables_show_the_crop(tmp_path):
    write_series(tmp_path / "frames")
    save(tmp_path / "frames/2027-03-12/230000.png", scene(12.95).bgr)
    odd = {"name": "<img src=x onerror=alert(1)>", "circle": [0.01, 0.01, 0.005]}
    config = write_config(tmp_path, 1, GRID | {"pot": [odd], "pot_target_cm2": 90}, device=UTC_ZONE)
    leafedge("replay", tmp_path / "frames", "--out", tmp_path / "out", "--config", config)

    pots = pd.read_csv(tmp_path / "out/pots.csv", parse_dates=["captured_at"])
    frames = pd.read_csv(tmp_path / "out/frames.csv", parse_dates=["captured_at"])
    sums = pots.groupby("file")["leaf_area_px"].sum(min_count=1)
    assert np.array_equal(sums, frames.set_index("file")["leaf_area_px"][sums.index], equal_nan=True)
    assert (len(pots), len(table_of(tmp_path / "out/daily.csv"))) == (19 * 7, 6 * 8)
