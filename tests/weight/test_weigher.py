"""Weights in rows, and targets in grams, on plants whose areas and law are known."""

import math
from datetime import UTC

import pytest
from msgspec.structs import asdict, replace

from edge.growth.tracker import Tracker
from edge.growth.weigher import Weigher
from edge.growth.weight_law import fit_law
from edge.model.rows import Weight
from tests.support.histories import follow, frame, growing, hourly
from tests.support.weighings import exact, true_g

LAW = fit_law(exact(scatter=0.1))


def weighed(*areas_cm2):
    return Weigher(LAW).weigh_frame(frame(0, [area and 100 * area for area in areas_cm2]))


def tracker(**targets):
    return Tracker("house1", "top", UTC, weigher=Weigher(LAW, **targets))


def test_each_pot_is_weighed_or_has_a_reason():
    pots = weighed(100, 17, 15, 510, 0, None).pots
    assert [pot.fresh_g for pot in pots] == [20, 1.402, None, None, None, None]
    assert pots[0].fresh_g_low * pots[0].fresh_g_high == pytest.approx(400, rel=0.001)
    assert [pot.fresh_g_reason and pot.fresh_g_reason.split(" than")[0] for pot in pots] == [
        *(None, None, "smaller", "larger"),
        *("there is no plant", "the area in cm² is unknown"),
    ]


@pytest.mark.parametrize(
    ("areas_cm2", "fresh_g"),
    [
        ((100, 100, 25, 25, 0, 0), 45),
        ((100, 100, 25, 25, 0, 3), 45),
        ((25, 25, 3, 3, 3, 3), None),
        ((100, 100, 25, 25, 0, None), None),
        ((100, 100, 25, 25, 0, 510), None),
        ((0,) * 6, None),
    ],
)
def test_the_view_is_the_sum_of_its_plants_unless_one_that_matters_is_unknown(areas_cm2, fresh_g):
    reading = weighed(*areas_cm2).reading
    assert (reading.fresh_g, reading.fresh_g_reason is None) == (fresh_g, fresh_g is not None)


def test_a_neighbours_leaf_over_an_empty_pot_is_no_plant():
    outcome = frame(0, [10_000] * 6)
    outcome.pots[0] = replace(outcome.pots[0], planted=False, touching=True)
    outcome = Weigher(LAW).weigh_frame(outcome)
    assert (outcome.pots[0].fresh_g, outcome.reading.fresh_g) == (None, 100)


def test_weighing_changes_no_other_field_and_no_history():
    def rest(row):
        return asdict(replace(row, **asdict(Weight())))

    plain, weighing = Tracker("house1", "top", UTC), tracker()
    for each in [*(frame(day, growing(day)) for day in hourly(4)), frame(4, growing(4), captured_at=None)]:
        before, after = plain.follow(each), weighing.follow(each)
        assert after.reading.fresh_g
        assert list(map(rest, [after.reading, *after.pots, *after.days])) == list(
            map(asdict, [before.reading, *before.pots, *before.days])
        )
        for day in after.days:
            plants = 1 if day.pot else 6
            assert day.fresh_g == pytest.approx(plants * true_g(day.daily_area_cm2 / plants), rel=0.001)
    assert plain.save() == weighing.save()


def test_a_target_in_grams_is_forecast_for_plants_too_small_to_weigh():
    def areas_cm2(day):
        return [(size + 0.1 * size * day) ** 2 for size in (2, 2, 2, 2, 2.5, 2.5)]

    targets = {"pot_target_g": true_g(areas_cm2(24)[0]), "target_g": sum(map(true_g, areas_cm2(30)))}
    frames = [frame(day, [100 * area for area in areas_cm2(day)]) for day in hourly(6)]
    last, _ = follow(frames, tracker(**targets))
    in_cm2, _ = follow(frames, Tracker("house1", "top", UTC, pot_target_cm2=areas_cm2(24)[0]))
    pot, same = last.pots[0], in_cm2.pots[0]
    assert pot.fresh_g is None
    assert [pot.days_to_target, last.reading.days_to_target] == pytest.approx([20, 26], abs=0.2)
    assert (
        pot.days_to_target_low < same.days_to_target_low < same.days_to_target_high < pot.days_to_target_high
    )


@pytest.mark.parametrize(("grams", "days"), [(2, 0), (true_g(600), None), (0.1, None)])
def test_a_target_that_is_reached_or_beyond_the_weighings(grams, days):
    frames = [frame(day, growing(day)) for day in hourly(6)]
    last, _ = follow(frames, tracker(pot_target_g=grams, target_g=6 * grams))
    assert (last.pots[0].days_to_target, last.reading.days_to_target) == (days, days)


@pytest.mark.parametrize(("grams", "event"), [(2, "harvested"), (100, "missing")])
def test_a_plant_that_goes_was_harvested_if_it_had_made_weight(grams, event):
    frames = [
        frame(day, [0 if day > 3.5 else 2000 * math.exp(0.2 * day), *growing(day)[1:]]) for day in hourly(6)
    ]
    assert follow(frames, tracker(pot_target_g=grams))[1] == [(event, "1")]
