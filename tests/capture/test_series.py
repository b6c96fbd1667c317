"""What a folder's names say: which files are copies, when each was taken, and by which camera."""

import shutil
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.capture.finder import find_files
from edge.capture.series.camera_names import cameras_of
from edge.capture.series.copies import find_copies, raw_twins, thumbnails
from edge.capture.series.times import Stamps, choose_times
from edge.capture.times import in_utc, stamp_in_exif, stamp_in_name

START = datetime(2026, 5, 15, 19, 12, tzinfo=UTC)
LOS_ANGELES = ZoneInfo("America/Los_Angeles")
HOURLY = [START + timedelta(hours=hour) for hour in range(72)]


@pytest.mark.parametrize(
    "thumbnail",
    [
        "im_0001.jpg.i0001.th.jpg",
        "im_0001.th.jpg",
        "im_0001_thumb.png",
        "tn_im_0001.jpg",
        "im_0001-150x150.jpg",
        "small/im_0001.jpg",
        "Thumbs/any.jpg",
        "day/thumbnails/any.jpg",
    ],
)
def test_a_thumbnail_is_passed_over_unless_it_stands_alone(thumbnail):
    assert thumbnails(["im_0001.jpg", thumbnail]) == [thumbnail]
    assert thumbnails([thumbnail]) == []


def test_frames_that_only_sound_small_are_kept():
    names = ["preview_01.jpg", "tom_thumb/01.jpg", "romaine/01.jpg", "a_640x480.jpg", "b_1920x1080.jpg"]
    assert thumbnails(names) == []


def test_a_raw_file_is_passed_over_only_beside_its_picture():
    assert raw_twins(["a.JPG", "a.DNG", "b.cr2", "other/a.dng"]) == ["a.DNG"]


def test_aliases_are_passed_over_and_links_to_frames_elsewhere_are_not(tmp_path):
    (root := tmp_path / "in/day1").mkdir(parents=True)
    root = root.parent
    for number, path in enumerate([root / "day1/1.jpg", root / "soil.jpg", tmp_path / "kept.jpg"]):
        path.write_text(str(number))
    (root / "latest.jpg").write_text("newer than any frame")
    shutil.copy(root / "day1/1.jpg", root / "webcam.jpg")
    links = {"lastsnap.jpg": "gone.jpg", "best1.jpg": "day1/1.jpg", "current": "day1", "0.jpg": "0.jpg"}
    for name, target in (links | {"2.jpg": "../kept.jpg", "3.jpg": "../kept.jpg"}).items():
        (root / name).symlink_to(target)
    names = set(find_files(root, {".jpg"}))
    assert names - find_copies(root, names).keys() == {"0.jpg", "2.jpg", "3.jpg", "day1/1.jpg", "soil.jpg"}
    assert find_copies(root, ["latest.jpg", "soil.jpg"]) == {}


def judged(names, exifs, zone=LOS_ANGELES):
    """The times chosen, and whether any is in doubt."""
    series = [
        Stamps(stamp_in_name(name), exif and stamp_in_exif(exif[:19], exif[19:]))
        for name, exif in zip(names, exifs, strict=True)
    ]
    choices = list(choose_times(series, zone))
    times = [stamp and in_utc(stamp.moment, zone, None) for stamp, _ in choices]
    return times, any(choice.is_doubtful for choice in choices)


def local(moment, spelling="%Y:%m:%d %H:%M:%S"):
    return moment.astimezone(LOS_ANGELES).strftime(spelling)


def zoned(moment):
    return local(moment, "%Y:%m:%d %H:%M:%S%:z")


CAMERAS = {
    "UTC names": (lambda time, _: f"PXL_{time:%Y%m%d_%H%M%S}000.jpg", zoned),
    "UTC names, local EXIF": (lambda time, _: f"{time:%Y%m%d_%H%M%S}.jpg", local),
    "UTC EXIF": (lambda time, _: local(time, "%Y%m%d_%H%M%S.jpg"), "{:%Y:%m:%d %H:%M:%S}".format),
    "start and counter": (lambda _, count: local(START, f"%Y-%m-%d_%H-%M-%S-img-{count:05}.jpg"), local),
    "date and counter": (lambda _, count: local(START, f"IMG_%Y%m%d_{count:04}.jpg"), local),
    "frozen EXIF": (lambda time, _: local(time, "%Y-%m-%d_%H%M.jpg"), lambda _: local(START)),
    "agreeing": (lambda time, _: local(time, "%Y%m%d_%H%M%S.jpg"), zoned),
}


@pytest.mark.parametrize("camera", CAMERAS)
@given(st.sets(st.integers(0, 100_000), min_size=2, max_size=12))
def test_the_series_shows_which_clock_to_believe(camera, minutes):
    name_of, exif_of = CAMERAS[camera]
    times = [START + timedelta(minutes=minute) for minute in sorted(minutes)]
    names = [name_of(time, count) for count, time in enumerate(times)]
    assert judged(names, map(exif_of, times)) == (times, False)


def test_a_name_takes_the_offset_of_its_exif_wherever_it_is_replayed():
    assert judged([local(START, "%Y%m%d_%H%M%S.jpg")], [zoned(START)], ZoneInfo("Asia/Tokyo"))[0] == [START]


def test_a_file_without_exif_follows_its_series():
    times = HOURLY[:4]
    exifs = [*map(zoned, times[:3]), None]
    assert judged([f"PXL_{time:%Y%m%d_%H%M%S}.jpg" for time in times], exifs)[0] == times
    assert judged([f"{START:%Y%m%d_%H%M%S}_{count}.jpg" for count in range(4)], exifs)[0] == [
        *times[:3],
        None,
    ]


@pytest.mark.parametrize("spelling", ["%Y%m%d_%H%M%S.jpg", "%Y-%m-%d_%H%M.jpg"])
def test_two_running_clocks_that_differ_are_in_doubt(spelling):
    exifs = [local(time - timedelta(days=3653)) for time in HOURLY]
    assert judged([local(time, spelling) for time in HOURLY], exifs) == (HOURLY, True)


@pytest.mark.parametrize(
    ("spelling", "cameras"),
    [
        ("{camera}_{time:%Y%m%d_%H%M%S}.jpg", ["cam1", "cam2"]),
        ("{time:%Y-%m-%d/%H-%M-%S}_{camera}.jpg", ["north", "south", "east"]),
        ("preview_{camera}_{count:04}.jpg", ["tray_1", "tray_2"]),
        ("{time:%Y-%m-%d_%H%M}_ch129-{camera}.jpg", ["pos01", "pos02"]),
        ("{camera}_{time:%Y-%m-%d-%H-%M}_resized.png", ["pos-165-003-019", "pos-165-003-020"]),
        ("{camera}_01_{time:%Y%m%d%H%M%S}_TIMING.jpg", ["192.168.1.64", "192.168.1.65"]),
        ("{camera}{time:%Y-%m-%d/%H%M}.jpg", ["a/", "b/"]),
    ],
)
@given(every=st.integers(1, 12), first=st.integers(0, 48))
def test_cameras_that_share_a_folder_are_told_apart(spelling, cameras, every, first):
    """The last camera is slower, and starts later."""
    shots = [(time, camera) for time in HOURLY for camera in cameras[:-1]]
    shots = sorted(shots + [(time, cameras[-1]) for time in HOURLY[first::every]])
    names = [spelling.format(camera=each, time=time, count=count) for count, (time, each) in enumerate(shots)]
    assert cameras_of(names, [time for time, _ in shots]) == [camera for _, camera in shots]


@pytest.mark.parametrize(
    "name_of",
    [
        lambda time, count: f"img{count % 5}_{time:%Y%m%d_%H%M}.jpg",
        lambda time, count: f"{count % 24:03}_{time:%Y%m%d_%H%M}.jpg",
        lambda time, count: f"cam1_{count % 24}_{time:%Y%m%d_%H%M}.jpg",
        lambda time, count: f"{count // 9:02}-{time:%Y%m%d%H%M%S}-{count % 2:02}.jpg",
        lambda time, count: f"cam{1 + count // 40}_{time:%Y%m%d_%H%M}.jpg",
        lambda time, count: f"{'lit' if count % 24 < 16 else 'unlit'}_{time:%Y%m%d_%H%M}.jpg",
        lambda time, count: f"{'still' if count % 7 else 'timelapse'}_{time:%a_%Y%m%d_%I%M_%p}.jpg",
        lambda time, count: f"{time:%Y-%m-%d}/cam_{time:%H}-{count % 2 * 30:02}-00.jpg",
        lambda time, count: f"{hash(time.timestamp() / 7) % 16**8:08x}.jpg",
    ],
)
def test_one_camera_is_not_split_by_counters_or_a_new_prefix(name_of):
    assert set(cameras_of([name_of(time, count) for count, time in enumerate(HOURLY)], HOURLY)) == {""}


@pytest.mark.parametrize(
    ("names", "cameras"),
    [
        ("cam1/a.jpg cam2/b.jpg", ["cam1/", "cam2/"]),
        ("cam1/day1/1.jpg cam1/day2/1.jpg cam2/day1/1.jpg", ["cam1/", "cam1/", "cam2/day1/"]),
        ("north/1.jpg south/1.jpg", ["north/", "south/"]),
        ("cam1_001.jpg cam2_001.jpg", ["cam1", "cam2"]),
        ("day1/1.jpg day2/1.jpg", ["", ""]),
        ("100CANON/IMG_1.jpg 101CANON/IMG_1.jpg", ["", ""]),
        ("lettuce.jpg basil.jpg", ["", ""]),
    ],
)
def test_cameras_without_times(names, cameras):
    assert cameras_of(names.split(), [None] * len(cameras)) == cameras


def test_a_leading_slash_is_no_part_of_a_cameras_folder():
    assert cameras_of(["/cam1/1.jpg", "cam1/2.jpg", "cam2/1.jpg"], [None] * 3) == ["cam1/", "cam1/", "cam2/"]
