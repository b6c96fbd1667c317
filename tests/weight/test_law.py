"""The law of weight, and when it is refused."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config.weighings import Weighing
from edge.growth.weight_law import PoorWeighingsError, fit_law, odd_one
from tests.support.weighings import drawn, exact, simulate, true_g

AMOUNTS = st.floats(1e-6, 1e7)


def sheet(plants=30, **options):
    return drawn(np.random.default_rng(1), plants, **options)


@given(st.integers(0, 1000))
def test_the_fit_and_its_error_are_those_of_fitting_again_without_each_plant(seed):
    weighings = drawn(np.random.default_rng(seed), 15, scatter=0.2)
    x, y = np.log([each[:2] for each in weighings]).T
    guesses = np.array([np.polyval(np.polyfit(np.delete(x, n), np.delete(y, n), 1), x[n]) for n in range(15)])
    law = fit_law(weighings)
    assert [law.exponent, np.log(law.coefficient)] == pytest.approx(np.polyfit(x, y, 1))
    assert law.error == pytest.approx(np.median(abs(np.exp(guesses) / np.exp(y) - 1)))
    assert law.explained == pytest.approx(1 - np.mean((y - guesses) ** 2) / y.var())
    assert law.area_cm2(law.grams(77).likely) == pytest.approx(77)


@pytest.mark.parametrize("plants", [10, 40])
def test_the_interval_holds_a_new_plant_as_often_as_it_says(plants):
    accepted, within = simulate(plants, explained=0.95, span=20, trials=1500)
    assert accepted > 0.97
    assert 0.93 < within < 0.97


@pytest.mark.parametrize("plants", [10, 40])
def test_areas_that_explain_4_percent_of_weight_hardly_ever_pass(plants):
    assert simulate(plants, explained=0.04, span=2, trials=1000)[0] < 0.005


@pytest.mark.parametrize(
    ("weighings", "why"),
    [
        ([], "only 0 plant"),
        (sheet(9), "only 9 plant"),
        (sheet(5) * 4, "only 5 plant"),
        (sheet(span=1.3, scatter=0.01), "too narrow"),
        ([*sheet(span=1.3), Weighing(400, true_g(400))], "too narrow"),
        ([Weighing(each.area_cm2, 7) for each in sheet()], "explains only 0%"),
        (sheet(span=2, scatter=0.5), "explains only"),
        ([Weighing(each.area_cm2, 1 / each.fresh_g) for each in exact(scatter=0.1)], "power -1.50"),
        (sheet(span=1000, scatter=1.2), "typically be"),
    ],
)
def test_poor_weighings_are_refused_with_the_cause(weighings, why):
    with pytest.raises(PoorWeighingsError, match=why):
        fit_law(weighings)


def test_a_slipped_decimal_point_is_singled_out():
    slipped = Weighing(100, 10 * true_g(100))
    assert (odd_one(sheet()), odd_one([*sheet(), slipped])) == (None, slipped)


@given(st.lists(st.builds(Weighing, AMOUNTS, AMOUNTS), min_size=10))
def test_any_numbers_give_a_law_or_a_reason(weighings):
    odd_one(weighings)
    try:
        law = fit_law(weighings)
    except PoorWeighingsError:
        return
    assert all(0 < low <= likely <= high for likely, low, high in map(law.grams, law.reach_cm2))
