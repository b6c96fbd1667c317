from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from edge.capture.times import TimeFormat, in_utc, looks_ambiguous, stamp_in_name

NAMES = {
    "plant_2022-05-10T00:00:01.jpg": "2022-05-10T00:00:01",
    "2022-05-15-07:12:10.JPEG": "2022-05-15T07:12:10",
    "image_2024-03-13 14_17_28.png": "2024-03-13T14:17:28",
    "2023-01-18_1100.jpg": "2023-01-18T11:00",
    "2016-09-27_1025_ch129-pos01.jpg": "2016-09-27T10:25",
    "2022_05_15_07_12_10.png": "2022-05-15T07:12:10",
    "harvard_2009_06_30_120138.jpg": "2009-06-30T12:01:38",
    "2021_07_03_01_rgb.png": "2021-07-03T01:00",
    "FPWW0220011_RGB1_20180316_100219_6.png": "2018-03-16T10:02:19",
    "Cam41_MT20180517100226_C39_31_69.jpg": "2018-05-17T10:02:26",
    "pos-165-003-019_2020-12-09-10-05_resized.png": "2020-12-09T10:05",
    "2020-03-28/0400.jpg": "2020-03-28T04:00",
    "2020/03/28/04-00-30.jpg": "2020-03-28T04:00:30",
    "2020-03-28_0900/2020-04-02.jpg": "2020-04-02T00:00",
    "2020-03-28/IMG_1234.jpg": "2020-03-28T00:00",
    "2021-05-11/img_14-30-05.jpg": "2021-05-11T14:30:05",
    "2021-05-11 8.05.12.jpg": "2021-05-11T08:05:12",
    "2021-05-11_1920x1080.jpg": "2021-05-11T00:00",
    "2020-03-28_0001.jpg": "2020-03-28T00:01",
    "000000012_20270304T101500Z.png": "2027-03-04T10:15:00Z",
    "2021-06-01T10:00:00-0700.jpg": "2021-06-01T10:00-07:00",
    "20210601_100000-0100.jpg": "2021-06-01T10:00",
    "2021-06-01 10.00.00+02:00.jpg": "2021-06-01T10:00+02:00",
    "Photo 2021-06-01 at 3.04.05 PM.png": "2021-06-01T15:04:05",
    "2021-06-01 12.04.05 AM.png": "2021-06-01T00:04:05",
}


@pytest.mark.parametrize("name", NAMES)
def test_the_time_in_a_name(name):
    assert stamp_in_name(name).moment == datetime.fromisoformat(NAMES[name])


@pytest.mark.parametrize("name", ["hotbed-01-06-2021.000003.jpg", "cam14-16-08-05_16:45.jpg"])
def test_an_ambiguous_date_is_never_guessed(name):
    assert (stamp_in_name(name), looks_ambiguous(name)) == (None, True)


@pytest.mark.parametrize(
    "name",
    ["trial_2021-05-01/day02.jpg", "capture (1).jpg", "10-54-23.jpg", "2021-13-45.jpg", "rgb_00_01_02.png"],
)
def test_a_name_without_a_date(name):
    assert (stamp_in_name(name), looks_ambiguous(name)) == (None, False)


def test_a_stated_format_is_found_within_the_name():
    stamp = TimeFormat("%y-%m-%d_%H:%M").stamp_in("cam14-16-08-05_16:45.jpg")
    assert stamp.moment.isoformat() == "2016-08-05T16:45:00"
    assert TimeFormat("%s").stamp_in("a_1620000000.jpg").moment == datetime(2021, 5, 3, tzinfo=UTC)
    with pytest.raises(ValueError, match="year"):
        TimeFormat("%H%M")


@pytest.mark.parametrize("eve", ["2026-03-28T22:00Z", "2026-10-24T22:00Z"])
@pytest.mark.parametrize("minutes", [10, 60])
def test_local_times_come_out_right_across_daylight_saving(eve, minutes):
    start = datetime.fromisoformat(eve)
    zone, previous = ZoneInfo("Europe/Amsterdam"), None
    for moment in (start + timedelta(minutes=minutes * step) for step in range(40)):
        previous = in_utc(moment.astimezone(zone).replace(tzinfo=None, fold=0), zone, previous)
        assert previous == moment
