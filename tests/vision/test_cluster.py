"""Both methods as they are shipped, with their polish, against the pixels and the true optimum."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edge
from benchmarks import optimum
from edge.vision.histogram import histogram_of
from tests.support.commands import scene
from tests.support.references import fcm_step, kmeans_step, mixture

METHODS = pytest.mark.parametrize("method", ["qga-fcm", "kaco"])
seeds = st.integers(0, 2**32 - 1)


@given(st.binary(min_size=1, max_size=999), st.integers(1, 20))
def test_the_histogram_counts_every_pixel(data, repeats):
    pixels = np.frombuffer(data, np.uint8).repeat(repeats)
    assert np.array_equal(histogram_of(pixels), np.bincount(pixels, minlength=256))


@METHODS
@pytest.mark.parametrize("clusters", [2, 3, 6])
def test_the_centres_of_a_picture_are_those_at_which_its_pixels_come_to_rest(method, clusters):
    found = edge.segment(scene().bgr, channel="grey", method=method, clusters=clusters)
    pixels, centres = found.levels.ravel(), found.centres
    moved = kmeans_step(pixels, centres) if method == "kaco" else fcm_step(pixels, centres, 2)[0]
    assert moved == pytest.approx(centres, abs=0.02)
    assert found.threshold == pytest.approx(centres[-2:].mean())
    assert not found.mask[found.levels <= found.threshold].any()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("clusters", [2, 3])
def test_both_methods_reach_the_optimum(seed, clusters):
    histogram = histogram_of(mixture(seed))
    hard = optimum.hard_error(histogram, edge.cluster(histogram, method="kaco", clusters=clusters))
    fuzzy = optimum.fuzzy_error(histogram, edge.cluster(histogram, clusters=clusters))
    assert hard == pytest.approx(optimum.least_hard_error(histogram, clusters), rel=1e-3)
    assert fuzzy == pytest.approx(optimum.least_fuzzy_error(histogram, clusters), rel=1e-3)


@METHODS
@given(st.dictionaries(st.integers(0, 255), st.integers(1, 10**8), min_size=1), st.integers(2, 6), seeds)
def test_centres_rise_stay_in_range_and_repeat(method, counts, clusters, seed):
    histogram = np.bincount(list(counts), list(counts.values()), 256)
    centres = edge.cluster(histogram, method=method, clusters=clusters, seed=seed)
    assert len(centres) == min(clusters, len(counts))
    assert np.all(np.diff([min(counts) - 1e-3, *centres, max(counts) + 1e-3]) >= 0)
    assert np.array_equal(centres, edge.cluster(histogram, method=method, clusters=clusters, seed=seed))


@METHODS
def test_one_level_two_level_and_one_pixel_pictures(method):
    two = np.full((40, 40), 60, np.uint8)
    assert edge.segment(two, channel="grey", method=method).leaf_area_px is None
    two[:, :10] = 200
    found = edge.segment(two, channel="grey", method=method)
    assert (found.threshold, found.leaf_area_px, list(found.centres)) == (130, 400, [60, 200])
    green, brown = (np.array([[colour]], np.uint8) for colour in ((40, 160, 60), (60, 90, 130)))
    areas_px = [edge.segment(pixel, channel="exg", method=method).leaf_area_px for pixel in (green, brown)]
    assert areas_px == [1, 0]
    assert edge.segment(green, method=method).leaf_area_px in (1, None)
