"""Daily areas, rates and events."""

import math
from datetime import UTC
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.growth.tracker import Tracker
from edge.model.errors import LeafedgeError
from tests.support.crop import PLANTED, follow_crop
from tests.support.histories import FRAME_PX, follow, frame, growing, tables


def test_a_simulated_crop_gives_true_areas_rates_and_events():
    found = follow_crop(seed=1)
    assert found["events"] == PLANTED
    assert found["area_error"] < 0.03
    assert found["rate_error"] < 0.05
    assert found["runs_before_harvest"] == [1]
    assert found["target_in_range"] > 0.8


@given(st.floats(0.03, 0.3), st.integers(0, 200))
def test_the_rate_ignores_leaf_movement_and_a_wild_frame(rate, wild):
    days = [hour / 24 for hour in range(-6, 200) if 6 <= (hour + 12) % 24 <= 18]

    def swaying(step, day):
        factor = (1 + 0.1 * math.sin(2 * math.pi * day)) * (9 if step == wild else 1)
        return frame(day, [px * factor for px in growing(day, rate)])

    last, events = follow(swaying(step, day) for step, day in enumerate(days))
    assert last.reading.growth_rate_per_day == pytest.approx(rate, abs=0.012)
    assert events == []


@pytest.mark.parametrize(
    ("usual", "left", "is_reported"),
    [(2, 1, True), (3, 2, True), (4, 2, True), (12, 3, True), (3, 1, False), (5, 2, False), (12, 2, False)],
)
def test_a_day_that_lost_frames_is_left_out_only_if_it_lost_most(usual, left, is_reported):
    times = [day + hour / 24 for day in range(5) for hour in range(left if day == 2 else usual)]
    days, events = tables(frame(day, growing(day)) for day in times)
    counts = [day.frames for day in days if day.pot is None]
    assert (counts, events) == ([usual] * 2 + [left] * is_reported + [usual] * 2, [])


def test_days_to_target_counts_down_to_zero():
    tracker = Tracker("house1", "top", UTC, pot_target_cm2=100)
    left = [tracker.follow(frame(day, [100 * (day + 4) ** 2] * 6)).pots[0].days_to_target for day in range(8)]
    assert left[:2] == [None, None]
    assert left[2:] == pytest.approx([5, 4, 3, 2, 1, 0], abs=0.05)


def test_a_ripe_pot_is_harvested_and_sowing_it_again_is_not_lagging():
    frames = (frame(day, [growing(day - 8 if day > 6 else day)[0], *growing(day)[1:]]) for day in range(14))
    last, events = follow(frames, Tracker("house1", "top", UTC, pot_target_cm2=50))
    assert events == [("harvested", "1")]
    assert [pot.run for pot in last.pots] == [2, 1, 1, 1, 1, 1]


def test_a_closing_canopy_is_not_a_stall_but_a_stopped_crop_is():
    closing = (frame(day, [min(px, FRAME_PX / 6.2) for px in growing(day, 0.4)]) for day in range(20))
    assert follow(closing)[1] == [("canopy_closed", None)]
    assert follow(frame(day, growing(min(day, 8))) for day in range(16))[1] == [("stalled", None)]


def test_sowing_in_succession_is_neither_a_stall_nor_a_lag():
    def pot(day, harvest_day):
        return growing(day if day < harvest_day else day - harvest_day - 1, 0.15)[0]

    _, events = follow(frame(day, [pot(day, cut) for cut in (8, 8, 8, 15, 99, 99)]) for day in range(24))
    assert {kind for kind, _ in events} <= {"harvested", "missing"}
    assert len(events) == 4


def test_a_withering_plant_is_noticed_among_slow_ones():
    frames = (frame(day, [growing(max(0, day - 5), -0.3)[0], *growing(day, 0.03)[1:]]) for day in range(12))
    assert follow(frames)[1] == [("stalled", "1")]


def test_old_figures_lapse_and_a_clock_that_stays_unsynced_takes_over():
    synced = [frame(day, growing(day), clock_synced=True) for day in range(4)]
    assert follow([*synced, frame(30, growing(4), clock_synced=True)])[0].reading.growth_rate_per_day is None
    adrift = [
        frame(day, growing(day, 0.1), clock_synced=False, monotonic_s=86_400.0 * (day - 4))
        for day in range(4, 9)
    ]
    assert follow(synced + adrift)[0].reading.growth_rate_per_day == pytest.approx(0.1, abs=1e-3)


def test_a_change_of_settings_starts_a_new_run():
    frames = [frame(day, growing(day)) for day in range(4)]
    last, events = follow([*frames, frame(4, growing(0), settings_hash="new")])
    assert events == [("settings_changed", None)]
    assert (last.reading.run, last.reading.growth_rate_per_day) == (2, None)


def test_a_wrong_clock_does_not_bend_the_rate():
    frames = [frame(day, growing(day), clock_synced=True) for day in range(4)]
    frames += [frame(3.6, growing(6), clock_synced=False), frame(900, growing(6), clock_synced=True)]
    frames += [frame(day, growing(day), clock_synced=True) for day in range(7, 10)]
    assert follow(frames)[0].reading.growth_rate_per_day == pytest.approx(0.2, abs=1e-3)


def test_days_are_those_of_the_time_zone():
    tracker = Tracker("house1", "top", ZoneInfo("Pacific/Auckland"))
    last, _ = follow([frame(0.4, growing(0)), frame(0.6, growing(0)), frame(1.3, growing(1))], tracker)
    assert (last.days[0].date, last.days[0].frames) == ("2027-03-02", 2)


def test_history_survives_restarts_and_is_bounded():
    steady, saved, sizes = Tracker("house1", "top", UTC), Tracker("house1", "top", UTC).save(), []
    for step in range(400):
        restarted = Tracker("house1", "top", UTC)
        restarted.restore(saved)
        each = frame(step / 4, growing(step % 100 / 4, 0.1))
        assert restarted.follow(each) == steady.follow(each)
        sizes.append(len(saved := restarted.save()))
    assert max(sizes[200:]) < 1.1 * max(sizes[:200])


def test_the_first_releases_history_goes_on_and_a_later_ones_is_refused():
    tracker = Tracker("house1", "top", UTC)
    tracker.restore((Path(__file__).parents[1] / "stored/format1/growth.msgpack").read_bytes())
    size = {"width": 160, "height": 120, "settings_hash": "same"}
    last, events = follow([frame(4.3, [0, *growing(4.5)[1:]], **size), frame(4.8, [0] * 6, **size)], tracker)
    assert (events, [pot.run for pot in last.pots]) == ([], [2, 1, 1, 1, 1, 1])
    assert last.pots[1].growth_rate_per_day == pytest.approx(0.2, abs=0.01)
    with pytest.raises(LeafedgeError, match="newer leafedge"):
        tracker.restore(msgspec.msgpack.encode({"format": 99, "days": "of another shape"}))
