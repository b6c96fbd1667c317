"""Emergence and picking, and that no event rests on noise or on a neighbour's leaf."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.histories import follow, frame, growing, hourly, tables


def first_pot(area_on, days=8, **options):
    return (frame(day, [area_on(day), *growing(day)[1:]], **options) for day in hourly(days))


def test_seedlings_emerge_once_and_are_counted():
    frames = (frame(day, [50 * (day > up) for up in (1, 1.1, 3, 99, 99, 99)]) for day in hourly(9))
    days, events = tables(frames)
    assert [(event.event, event.pot, event.emerged_count) for event in events] == [
        ("emerged", pot, count) for count, pot in enumerate("123", 1)
    ]
    assert events[0].captured_at == "2027-03-02T13:00:00.000Z"
    assert (days[-7].pot, days[-7].emerged_count, days[-7].emerged_share) == (None, 3, 0.5)


def test_a_stray_leaf_tip_does_not_emerge_or_go_missing():
    assert follow(first_pot(lambda day: 3000 * (2.7 < day < 3.3)))[1] == []


def test_a_label_that_never_grew_does_not_stall():
    assert follow(first_pot(lambda _: 3000, days=10))[1] == []


def test_leaf_over_an_empty_pot_is_its_neighbours():
    def overhanging(day):
        moved = 0.4 * growing(day)[1] * (2.5 < day < 5.5)
        touching = {"1": "2", "2": "1"} if moved else {}
        return frame(day, [moved, growing(day)[1] - moved, *growing(day)[2:]], touching=touching)

    days, events = tables(map(overhanging, hourly(9)))
    assert events == []
    assert {(day.daily_area_px or 0, day.days_to_target, day.planted) for day in days[1::7]} == {
        (0, None, False)
    }
    assert [day.daily_area_px for day in days[2::7]] == pytest.approx(
        [day.daily_area_px for day in days[3::7]], abs=2
    )


def test_a_covered_plant_is_not_missing():
    frames = first_pot(lambda day: None if 3.5 < day < 6.5 else growing(day)[0], days=9, touching={"1": "2"})
    assert follow(frames)[1] == []


@pytest.mark.parametrize("at", [3.9, 4.22, 4.5], ids=["morning", "last frame", "night"])
@pytest.mark.parametrize("left", [0.38, 0.55, 0.7])
def test_a_picking_is_found_at_any_hour_and_is_no_stall(at, left):
    days, events = tables(first_pot(lambda day: growing(day, 0.1)[0] * (left if day > at else 1)))
    assert [(event.event, event.pot) for event in events] == [("picked", "1")]
    assert days[-6].growth_rate_per_day == pytest.approx(0.1, abs=0.02)


def test_a_picking_is_found_in_one_picture_a_day():
    frames = (
        frame(day, [growing(day, 0.08)[0] * (0.5 if day > 5 else 1), *growing(day)[1:]]) for day in range(11)
    )
    assert follow(frames)[1] == [("picked", "1")]


def test_leaf_that_is_counted_to_the_next_plant_was_not_picked():
    def swapped(day):
        moved = 0.35 * growing(day)[0] * (day > 4)
        return frame(
            day, np.add(growing(day), [-moved, moved, 0, 0, 0, 0]).tolist(), touching={"1": "2", "2": "1"}
        )

    assert follow(map(swapped, hourly(7)))[1] == []


def test_leaves_that_fold_each_night_and_a_tray_lifted_out_were_not_picked():
    assert follow(first_pot(lambda day: growing(day)[0] * (1 + 1.2 * ((day + 0.5) % 1 - 0.5))))[1] == []
    assert follow(first_pot(lambda day: growing(day)[0] * (0.5 if 3.85 < day < 4.05 else 1)))[1] == []


def test_an_evening_lamp_that_shrinks_the_mask_is_no_picking():
    def lit(day):
        is_lamp = day > 3 and day % 1 > 0.1 and day % 1 < 0.5
        colour = np.full((8, 8, 3), (40, 120, 200) if is_lamp else (120, 120, 120), np.uint8)
        return frame(day, [px * (0.7 if is_lamp else 1) for px in growing(day)], miniature=colour)

    assert follow(map(lit, hourly(7)))[1] == []


@settings(max_examples=25)
@given(st.integers(0, 999), st.floats(0, 0.12), st.floats(0, 0.06))
def test_a_noisy_camera_raises_nothing_on_a_steady_crop(seed, frame_noise, day_noise):
    rng = np.random.default_rng(seed)
    weather = rng.normal(0, day_noise, (13, 6))
    frames = (
        frame(
            day, (growing(day, 0.15) * np.exp(weather[round(day)] + rng.normal(0, frame_noise, 6))).tolist()
        )
        for day in hourly(12)
    )
    assert follow(frames)[1] == []


def test_a_noisy_plant_gets_a_wider_range_of_days():
    def width_d(noise):
        last = tables(first_pot(lambda day: growing(day)[0] * math.exp(noise * (-1) ** round(day))))[0][-6]
        assert last.days_to_target_low <= last.days_to_target <= last.days_to_target_high
        return last.days_to_target_high - last.days_to_target_low

    assert width_d(0.02) > 1.2 * width_d(0)


@pytest.mark.parametrize(("gap_d", "rate", "left"), [(1, 0.05, 0.5), (1, 0.2, 0.6), (7, 0.03, 0.55)])
def test_growth_between_sparse_pictures_hides_no_picking(gap_d, rate, left):
    def picked(step):
        first, *others = growing(gap_d * step, rate)
        return frame(gap_d * step, [first * (left if step > 6 else 1), *others])

    assert follow(map(picked, range(12)))[1] == [("picked", "1")]


@pytest.mark.parametrize("stubble", [0, 100])
def test_the_next_crop_emerges_and_is_counted_afresh(stubble):
    def crop(day):
        if day < 5.5:
            return [0 if day > 2.5 else 2000, 500, *growing(day)[2:]]
        return [stubble * (pot > 1) if day < 7.5 else 60 * (day > 11 and pot > 3) for pot in range(6)]

    _, events = tables(frame(day, crop(day)) for day in hourly(14))
    assert [(event.event, event.pot, event.emerged_count) for event in events] == [
        ("missing", "1", None),
        ("harvested", None, None),
        ("emerged", "5", 1),
        ("emerged", "6", 2),
    ]
