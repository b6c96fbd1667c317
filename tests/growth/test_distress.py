"""Yellowing and wilting, and that neither rests on noise, a picking or leaves that fold every day."""

import math
from dataclasses import replace
from datetime import UTC

import msgspec
import numpy as np
import pytest

from edge.growth.tracker import Tracker
from tests.support.histories import follow, frame, growing, hourly, tables


def coloured(day, yellow, brown=0.0):
    """The first pot has these shares, and the others none."""
    outcome = frame(day, growing(day, 0.1))
    shares = [(yellow, brown), *[(0.0, 0.0)] * 5]
    pots = [
        msgspec.structs.replace(pot, yellow_share=yellow, brown_share=brown)
        for pot, (yellow, brown) in zip(outcome.pots, shares, strict=True)
    ]
    return replace(outcome, pots=pots)


def drooping(day, start=4.0, hours=3, depth=0.33):
    """The share of its area that a plant keeps. It is watered that night."""
    return 1 - depth * min((day - start) * 24 / hours, 1) if start < day < start + 0.5 else 1


def with_first(day, share, **options):
    first, *others = growing(day, 0.1)
    return frame(day, [first * share, *others], **options)


@pytest.mark.parametrize("brown_part", [0, 0.5, 1])
def test_a_plant_that_turns_yellow_or_brown_is_reported_once(brown_part):
    def sick(day):
        return min(max(0.04 * (day - 4), 0.01), 0.6)

    _, events = tables(
        coloured(day, sick(day) * (1 - brown_part), sick(day) * brown_part) for day in hourly(30)
    )
    assert [(event.event, event.pot, event.captured_at[:10]) for event in events] == [
        ("yellowing", "1", "2027-03-08")
    ]
    assert events[0].detail.startswith("12% of the plant is yellow or brown")


def test_a_plant_that_recovers_can_be_reported_again():
    frames = (coloured(day, 0.3 * (4.5 < day < 7.5 or day > 11.5)) for day in hourly(16))
    assert follow(frames)[1] == [("yellowing", "1")] * 2


@pytest.mark.parametrize(
    "yellow_on",
    [
        lambda day: 0.4,
        lambda day: 0.4 * (4.5 < day < 5.5),
        lambda day: 0.5 * (day > 4 and day % 1 > 0.7 and day % 1 < 0.85),
        lambda day: None if day > 4 else 0.0,
    ],
    ids=["a yellow cultivar", "one odd day", "the morning sun", "a lamp that hides colour"],
)
def test_yellow_that_is_not_new_and_lasting_is_no_event(yellow_on):
    assert follow(coloured(day, yellow_on(day)) for day in hourly(10))[1] == []


def test_wilting_is_reported_within_hours_and_across_a_restart():
    tracker, found = Tracker("house1", "top", UTC), []
    for day in hourly(7):
        saved, tracker = tracker.save(), Tracker("house1", "top", UTC)
        tracker.restore(saved)
        found += [(day, event) for event in tracker.follow(with_first(day, drooping(day))).events]
    [(day, event)] = found
    assert (event.event, event.pot, event.detail) == ("wilting", "1", "leaf area fell by 32% in 4 hours")
    assert day == pytest.approx(4 + 4 / 24)


def test_without_pots_the_view_wilts():
    frames = (frame(day, [area * drooping(day) for area in growing(day, 0.1)]) for day in hourly(7))
    assert follow(replace(each, pots=[]) for each in frames)[1] == [("wilting", None)]


def test_leaves_that_fold_every_afternoon_do_not_wilt():
    assert follow(with_first(day, drooping(day, start=round(day))) for day in hourly(8))[1] == []


def test_leaf_that_is_slowly_counted_to_a_neighbour_does_not_wilt():
    def shifting(day):
        first, second, *others = growing(day, 0.1)
        moved = first * (1 - drooping(day))
        return frame(day, [first - moved, second + moved, *others], touching={"1": "2", "2": "1"})

    assert follow(map(shifting, hourly(7)))[1] == []


@pytest.mark.parametrize("seed", range(10))
def test_noise_neither_wilts_nor_yellows(seed):
    random = np.random.default_rng(seed)

    def noisy(day):
        outcome = frame(day, [area * math.exp(random.normal(0, 0.07)) for area in growing(day, 0.03)])
        shares = random.exponential(0.03, 6).tolist()
        pots = [
            msgspec.structs.replace(pot, yellow_share=share, brown_share=0.0)
            for pot, share in zip(outcome.pots, shares, strict=True)
        ]
        return replace(outcome, pots=pots)

    assert not {kind for kind, _ in follow(map(noisy, hourly(20)))[1]} & {"wilting", "yellowing"}
