"""Leaf counts, on drawn plants whose leaves are known."""

import itertools
import math

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

import edge
from tests.support.commands import scene
from training.counting.examples import endless_plants

GRID = {"rows": 2, "columns": 3}


def traits_on(day, width=640, **options):
    plants = edge.segment(scene(day, width, width * 2 // 3, **options).bgr, grid=GRID).plants
    assert len(plants) == 6
    return [plant.traits for plant in plants]


@pytest.fixture(scope="module")
def seedlings():
    """Drawn as for the fit, from another seed."""
    plants = (plant for plant in endless_plants(seed=2027) if not plant.is_crowded)
    return list(
        itertools.islice((each for each in plants if each.blades.max() <= 8 and len(each.bgr) > 90), 60)
    )


def count_of(bgr, mask):
    return edge.traits(bgr, mask)[1].leaf_count


def test_seedlings_are_counted_to_within_a_leaf(seedlings):
    pairs = [(count_of(plant.bgr, plant.mask), int(plant.blades.max())) for plant in seedlings]
    errors = [abs(found - true) for found, true in pairs if found is not None]
    assert len(errors) >= 55
    assert np.mean(errors) <= 0.7


@pytest.mark.parametrize(
    "change",
    [
        np.rot90,
        np.fliplr,
        lambda picture: cv2.resize(picture, None, fx=3, fy=3),
        lambda picture: np.pad(picture, [(9, 300), (70, 0), (0, 0)][: picture.ndim]),
    ],
    ids=["turned", "mirrored", "enlarged", "moved"],
)
def test_a_count_hardly_depends_on_how_the_plant_lies_in_the_frame(seedlings, change):
    pairs = [(count_of(p.bgr, p.mask), count_of(change(p.bgr), change(p.mask))) for p in seedlings]
    assert np.mean([abs(first - second) for first, second in pairs if first and second]) <= 0.45


@pytest.mark.parametrize("day", [1.5, 2.5, 3.5])
def test_the_greenhouses_young_lettuces_are_counted(day):
    grown = math.ceil(2.5 + 0.9 * day)
    assert [traits.leaf_count for traits in traits_on(day)] == pytest.approx([grown] * 6, abs=2)


@pytest.mark.parametrize("day", [5.5, 8.5, 11.5])
def test_a_closing_head_is_counted_nearly_or_declined(day):
    grown = math.ceil(2.5 + 0.9 * day)
    counts = [traits.leaf_count for traits in traits_on(day) if not traits.leaf_count_reason]
    assert counts == pytest.approx([grown] * len(counts), abs=2)


@pytest.mark.parametrize("cultivar", ["green", "red"])
def test_a_head_is_declined_since_most_of_its_leaves_are_hidden(cultivar):
    for traits in traits_on(20.5, cultivars=(cultivar,), ground="raft"):
        assert traits.leaf_count is None
        assert "hide each other" in traits.leaf_count_reason


def test_a_plant_of_few_pixels_is_declined_and_an_empty_pot_has_no_count():
    bgr, labels = np.full((40, 40, 3), (50, 160, 70), np.uint8), np.zeros((40, 40), np.uint8)
    labels[5:14, 5:14] = 2
    empty, tiny = edge.traits(bgr, labels).values()
    assert (empty.leaf_count, empty.leaf_count_reason) == (None, None)
    assert tiny.leaf_count is None
    assert "too few pixels" in tiny.leaf_count_reason


@pytest.mark.parametrize("seed", range(20))
def test_any_mask_gives_a_count_or_a_reason(seed):
    rng = np.random.default_rng(seed)
    shape = [(1, 1), (1, 500), (30, 150), (3000, 150), (4, 40_000)][seed % 5]
    mask = rng.random(shape) < rng.choice([0.02, 0.5, 1])
    mask[0, 0] = True
    traits = edge.traits(rng.integers(256, size=(*shape, 3), dtype=np.uint8), mask)[1]
    assert (traits.leaf_count is None) == bool(traits.leaf_count_reason)
    assert traits.leaf_count is None or traits.leaf_count >= 1


@pytest.mark.parametrize(
    ("key", "fields"), [("leaf_count", ["leaf_count"]), ("leaf_health", ["yellow_share", "brown_share"])]
)
def test_a_trait_that_is_off_is_null_and_changes_no_other(key, fields):
    bgr = scene(3.5, 960, 640, ground="raft").bgr
    on, off = (edge.segment(bgr, grid=GRID, **{key: is_on}).plants for is_on in (True, False))
    assert None not in [getattr(plant.traits, field) for plant in on for field in fields]
    assert [plant.traits for plant in off] == [replace(plant.traits, **dict.fromkeys(fields)) for plant in on]
