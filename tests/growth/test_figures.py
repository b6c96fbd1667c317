"""Daily areas, rates, forecasts and lags, against values worked out by hand from docs/growth.md."""

import math
from datetime import UTC
from pathlib import Path

import msgspec
import pytest

from edge.growth.rate import Forecast, forecast, rate_margin, relative_rate
from edge.growth.samples import day_of, sample_of
from edge.growth.tracker import Tracker
from tests.support.histories import follow, frame, growing, tables


def of_logs(logs, times_d=None):
    """A history with these logarithms of area, by default one a day."""
    times_d = times_d or range(len(logs))
    return [(20_000 + time_d, math.exp(log)) for time_d, log in zip(times_d, logs, strict=True)]


def test_the_rate_is_the_median_slope_over_pairs_of_the_last_four_days():
    # The six slopes are 0.1, 0.15, 0.2, 0.3, 0.4 and 0.6.
    assert relative_rate(of_logs([-9, 0, 0.1, 0.3, 0.9])) == pytest.approx(0.25)


def test_a_plant_that_is_gone_has_no_rate():
    assert relative_rate([(0, 1.0), (1, 2.0), (2, 0.0)]) is None


def test_days_that_are_too_close_or_too_far_apart_give_no_slope():
    assert relative_rate(of_logs([0, 0.1], [0, 0.4])) is None
    assert relative_rate(of_logs([0, 0.1], [0, 16])) is None
    assert relative_rate(of_logs([0, 0.1], [0, 0.5])) == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("logs", "noise"),
    [
        ([0, 0.1, 0.2, 0.3], 0.03),
        ([0, 0.1, 0.2, 0.3, 0.4], 0.01),
        ([0, 0.3, 0.2, 0.5, 0.4], 1.48 * 0.2 / 1.5**0.5),
    ],
    ids=["too few days to tell", "smooth", "zigzag"],
)
def test_the_margin_is_two_standard_errors_of_a_slope_over_four_days(logs, noise):
    assert rate_margin(of_logs(logs)) == pytest.approx(2 * noise / math.sqrt(5))


def test_a_forecast_lies_between_compound_and_linear_growth():
    """The rosette widens by 1 a day, and has 13 to go. Its median rate is 0.175 and its median gain 23."""
    history, margin = [(day, (10 + day) ** 2) for day in range(4)], 0.06 / math.sqrt(5)
    soonest, latest = math.log(4) / (0.1745 + margin), (676 - 169) / (23 - 169 * margin)
    assert forecast(history, 676) == pytest.approx((13, soonest, latest), abs=0.06)


def test_there_is_no_forecast_past_a_year_or_without_growth():
    slow = [(day, (100 + day / 10) ** 2) for day in range(4)]
    assert (forecast(slow, 130.3**2).likely, forecast(slow, 130.3**2).high) == (300, None)
    assert forecast(slow, 140.3**2) == Forecast()
    assert forecast(of_logs([0.3, 0.2, 0.1]), 5) == Forecast()
    assert forecast([(0, 5.0)], 5) == (0, 0, 0)


@pytest.mark.parametrize(("known", "area_px"), [(1, None), (2, 3000)])
def test_a_daily_area_needs_a_third_of_the_days_samples(known, area_px):
    days, _ = tables(frame(hour / 24, [3000 if hour < known else None, *[2000] * 5]) for hour in range(6))
    assert [day.daily_area_px for day in days if day.pot == "1"] == [area_px]


@pytest.mark.parametrize("zoom", [0.4, 4])
def test_a_leaf_that_is_gone_by_evening_keeps_its_scale(zoom):
    """With no leaf in a frame, the scale cannot be had from its areas."""
    days, _ = tables(frame(hour / 24, [2500 * (hour < 4), *[2000] * 5], zoom=zoom) for hour in range(5))
    assert [day.daily_area_cm2 for day in days if day.pot == "1"] == [25]


def test_a_pot_touches_for_a_day_if_it_does_in_most_of_its_samples():
    frames = [frame(0, growing(0), touching=dict.fromkeys(pots)) for pots in ("123", "12", "1", "")]
    assert day_of([sample_of(each, 0).areas for each in frames]).touching == [1]


@pytest.mark.parametrize(("gap_d", "has_lapsed"), [(4.9, False), (5.1, True)])
def test_the_figures_lapse_after_five_usual_gaps(gap_d, has_lapsed):
    last, _ = follow(frame(day, growing(day)) for day in (0, 1, 2, 3, 2 + gap_d))
    assert (last.reading.growth_rate_per_day is None) == has_lapsed


def test_pots_are_as_far_apart_across_a_wide_frame_as_down_it():
    outcome = frame(0, growing(0), width=2000, height=1000)
    assert sample_of(outcome, 0).places == [(pot.pot_x, pot.pot_y / 2) for pot in outcome.pots]


@pytest.mark.parametrize(("share", "events"), [(0.55, [("lagging", "1")]), (0.65, [])])
def test_a_growing_plant_lags_once_under_three_fifths_of_the_usual_one(share, events):
    assert follow(frame(day, [share * growing(day)[0], *growing(day)[1:]]) for day in range(9))[1] == events


def test_the_first_releases_history_keeps_its_scale():
    stored = msgspec.msgpack.decode(
        (Path(__file__).parents[1] / "stored/format1/growth.msgpack").read_bytes()
    )
    tracker = Tracker("house1", "top", UTC)
    tracker.restore(msgspec.msgpack.encode(stored | {"mm_per_px": 4.0}))
    assert [series.frame_cm2 for series in tracker.memory.series] == pytest.approx([160 * 120 * 0.16] * 7)


@pytest.mark.parametrize(
    ("areas_px", "daily_px"),
    [
        ([3000, 3000, 2100, 2100], 3000),
        ([3000, 3000, 2700, 2700], 2850),
        ([3000, 2100], 2550),
        ([3000, 0], 3000),
    ],
    ids=["picked at noon", "leaves move", "too few to show a step", "harvested"],
)
def test_a_day_that_a_picking_halves_has_an_area_that_the_plant_had(areas_px, daily_px):
    days, _ = tables(frame(hour / 24, [px, *[2000] * 5]) for hour, px in enumerate(areas_px))
    assert [day.daily_area_px for day in days if day.pot == "1"] == [daily_px]
