"""One crop is one run, with one row for a date and pot, whatever happens to the camera or the clock."""

from datetime import UTC, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.capture.greenhouse import Optics
from edge.growth.shift import miniature_of
from edge.growth.tracker import Tracker
from tests.support.commands import scene
from tests.support.histories import frame, growing, hourly, tables
from tests.support.samples import START


def assert_one_run(days, rate=0.2):
    assert {day.run for day in days} == {1}
    assert len({(day.date, day.pot) for day in days}) == len(days)
    assert [day.growth_rate_per_day for day in days[-7:]] == pytest.approx([rate] * 7, abs=0.01)


@pytest.mark.parametrize(
    ("optics", "detail"),
    [
        (Optics(nudge=(0.02, 0)), "the view shifted by 2%"),
        (Optics(turn_deg=8), "the view turned by 8°"),
        (
            Optics(turn_deg=180),
            "the view turned by 180°; check that the pots are still drawn over their plants",
        ),
    ],
)
def test_a_moved_camera_is_reported_and_the_run_goes_on(optics, detail):
    views = [miniature_of(scene(16.5, 320, 240, optics=each).bgr) for each in (Optics(), optics)]
    swapped = optics.turn_deg == 180

    def seen(day):
        pots = [px * size for px, size in zip(growing(day), (1.3, 1, 1, 1, 1, 0.7), strict=True)]
        return frame(day, pots[::-1] if swapped and day > 4 else pots, miniature=views[day > 4])

    days, events = tables(map(seen, hourly(8)))
    assert [(event.event, event.detail) for event in events] == [("camera_moved", detail)]
    assert_one_run(days)
    assert days[5 * 7].growth_rate_per_day == pytest.approx(0.2, abs=0.01)


@given(st.lists(st.sampled_from([0.5, 1, 2]), min_size=1, max_size=30))
def test_a_change_of_resolution_changes_nothing(zooms):
    days, events = tables(
        frame(day, growing(day), zoom=zooms[n % len(zooms)]) for n, day in enumerate(hourly(4))
    )
    assert events == []
    assert_one_run(days)
    assert days[-1].daily_area_cm2 == pytest.approx(growing(3)[0] / 100, rel=0.01)


@pytest.mark.parametrize("wrong_by_d", [1.5, 30, -30, -20_000])
@pytest.mark.parametrize("frames", [1, 3])
def test_a_clock_that_is_wrong_for_a_while_loses_no_history(wrong_by_d, frames):
    times = list(enumerate(hourly(7)))
    days, events = tables(frame(day + wrong_by_d * (0 <= n - 70 < frames), growing(day)) for n, day in times)
    assert events == []
    assert_one_run(days)
    assert [day.date for day in days[::7]] == [f"2027-03-0{date}" for date in range(1, 8)]
    assert all(day.growth_rate_per_day for day in days[7:])


def test_a_replayed_frame_from_a_month_ahead_is_no_harvest():
    days, events = tables([*(frame(day, growing(day)) for day in hourly(9)), frame(31, growing(1))])
    assert (events, {day.run for day in days}) == ([], {1})


def test_a_new_run_in_the_middle_of_a_day_repeats_no_date():
    tracker, days = Tracker("house1", "top", UTC), []
    for day in hourly(5):
        days += tracker.follow(frame(day, growing(day), settings_hash=str(day > 1))).days
        if day == 3:
            tracker.harvest(START + timedelta(days=day))
    assert [(day.date[-1], day.run) for day in days if not day.pot] == [
        ("1", 1),
        ("2", 1),
        ("3", 2),
        ("4", 2),
    ]


def test_an_old_outage_or_a_wrong_first_frame_does_not_mislead_a_later_leap():
    times = [day for day in hourly(15) if not 2.6 < day < 4.6]
    days, events = tables(frame(day - 2 * (12 <= day < 12.1), growing(day)) for day in times)
    assert events == []
    assert_one_run(days)
    wrong = [frame(day + 30 * (day == 5), growing(day)) for day in hourly(7)]
    days, _ = tables([frame(-9000, growing(0)), *wrong])
    assert all(day.growth_rate_per_day for day in days[14:])


def test_a_turn_between_daily_pictures_is_no_missing_plant():
    views = [miniature_of(scene(16.5, 320, 240, optics=Optics(turn_deg=turn)).bgr) for turn in (0, 180)]
    sizes = np.array([1.5, 1, 1, 1, 1, 0.5])
    frames = (
        frame(day, (sizes[:: -1 if day > 4 else 1] * growing(day, 0.1)).tolist(), miniature=views[day > 4])
        for day in range(8)
    )
    assert [event.event for event in tables(frames)[1] if event.event != "lagging"] == ["camera_moved"]


def test_a_harvest_that_was_announced_before_the_cut_is_one_harvest():
    tracker, events = Tracker("house1", "top", UTC), []
    for day in hourly(8):
        last = tracker.follow(frame(day, growing(day) if day < 4.2 else [0] * 6))
        events += [event.event for event in last.events]
        if day == 4:
            tracker.harvest(START + timedelta(days=day))
    assert (events, last.reading.run) == (["harvested"], 2)
