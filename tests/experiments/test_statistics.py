"""Intervals against published values and against simulated truth."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.experiments.design import PlantId, design_of
from edge.experiments.groups import group_days
from edge.experiments.intervals import GroupAreas, difference_of, mean_of, ratio_of
from edge.student import t_quantile
from tests.support.experiments import daily, simulate

AREAS = st.lists(st.floats(1e-4, 1e8), min_size=2, max_size=20)
TABLE = {3: 3.182446, 4: 2.776445, 9: 2.262157, 30: 2.042272, 120: 1.979930, 10**6: 1.959966}
CLOSED_FORMS = {1: math.tan(0.475 * math.pi), 2: 0.95 * math.sqrt(2 / (1 - 0.95**2))}


@pytest.mark.parametrize(("freedom", "known"), (TABLE | CLOSED_FORMS).items())
def test_quantiles_are_those_of_the_tables(freedom, known):
    assert t_quantile(freedom) == pytest.approx(known, abs=1e-6)


def test_a_difference_is_that_of_welchs_test_of_students_sleep_data():
    first = GroupAreas.of([10 + hours for hours in (0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0)])
    second = GroupAreas.of([10 + hours for hours in (1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4)])
    assert difference_of(first, second) == pytest.approx((-1.58, -3.3654832, 0.2054832), abs=1e-6)


@settings(derandomize=True, deadline=None)
@given(AREAS, AREAS)
def test_intervals_hold_their_estimate_and_turn_round_with_the_groups(first, second):
    first, second = GroupAreas.of(first), GroupAreas.of(second)
    mean, ratio, difference = mean_of(first), ratio_of(first, second), difference_of(first, second)
    assert 0 < mean.low <= mean.value <= mean.high
    assert ratio_of(second, first) == pytest.approx((1 / ratio.value, 1 / ratio.high, 1 / ratio.low))
    assert difference_of(second, first) == (-difference.value, -difference.high, -difference.low)


@pytest.mark.parametrize("plants", [5, 10, 20])
@pytest.mark.parametrize("spread", [0.15, 0.5])
def test_intervals_cover_the_truth(plants, spread):
    shares = simulate(plants, spread, trials=600)
    for interval in ("mean", "difference", "ratio"):
        assert 0.90 <= shares[interval] <= 0.99


@pytest.mark.parametrize(("plants", "spread"), [(10, 0.1), (20, 0.15)])
def test_a_fifth_more_area_is_found(plants, spread):
    assert simulate(plants, spread, trials=300)["found"] >= 0.9


def layout_of(**columns):
    """Each column is a word for each pot, with a dash for a blank."""
    rows = zip(*(words.split() for words in columns.values()), strict=True)
    return {
        PlantId("top", str(pot)): {name: cell for name, cell in zip(columns, row, strict=True) if cell != "-"}
        for pot, row in enumerate(rows, 1)
    }


def test_empty_pots_are_not_zeros_and_one_plant_has_no_interval():
    groupings = design_of(layout_of(water="dry dry dry dry dry wet none")).groupings
    days = [daily("1", 10.0), daily("2", 20.0), daily("3", 0.0), daily("4", None), daily(None, 999.0)]
    days += [daily("5", 3.0, planted=False), daily("6", 30.0, planted=None), daily("7", 0.0)]
    dry, wet, none = group_days(days, groupings, {"top": "cm2"})
    assert (dry.plants, dry.pots_without_area, dry.mean_area, dry.difference) == (2, 3, 15, None)
    assert (wet.plants, wet.difference, wet.ratio) == (1, 15, 2)
    assert {wet.sd_area, wet.mean_area_low, wet.difference_low, wet.ratio_high, none.mean_area} == {None}


def test_cameras_are_pooled_but_units_are_not():
    units = {"a": "cm2", "b": "cm2", "c": "px"}
    groupings = design_of({PlantId(camera, "1"): {"water": "dry"} for camera in units}).groupings
    days = [daily("1", area, camera=camera) for camera, area in zip(units, (1.0, 3.0, 7.0), strict=True)]
    rows = group_days(days, groupings, units)
    assert [(row.unit, row.plants, row.mean_area) for row in rows] == [("cm2", 2, 2), ("px", 1, 700)]


def test_factors_are_crossed_but_not_ids_notes_blocks_or_second_names():
    design = design_of(
        layout_of(
            tag="a b c d e f g h",
            block="1 2 1 2 1 2 1 2",
            species="x x x x x x x x",
            line="m m m m WT WT WT WT",
            code="1 1 1 1 2 2 2 2",
            water="dry dry control control dry dry control control",
            sown="1 2 1 2 1 2 1 2",
            damage="- - torn - torn - - -",
            notes="ok ok ok ok ok ok ok late",
        )
    )
    assert set(design.unused) == {"tag", "damage", "notes"}
    assert {each.columns: each.reference for each in design.groupings} == {
        ("species",): ("x",),
        ("line",): ("WT",),
        ("code",): ("1",),
        ("water",): ("control",),
        ("block",): ("1",),
        ("sown",): ("1",),
        ("line", "water"): ("WT", "control"),
    }


def test_a_trial_without_replicates_still_has_groups():
    assert [len(each.sizes()) for each in design_of(layout_of(water="dry wet")).groupings] == [2]
