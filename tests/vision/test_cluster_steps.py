"""The papers' methods with no polish, which would hide a broken search, against plain reference versions."""

import numba
import numpy as np
import pytest

import edge
from benchmarks import optimum
from edge.config.analysis import Kaco
from edge.vision.cluster import fcm, kaco, kmeans, levels, qga_fcm
from edge.vision.cluster.pictures import cluster_picture, membership_picture
from tests.support import references
from tests.support.references import mixture

PAPERS_SEARCH = {"chromosomes": 9, "qubits": 6, "generations": 9, "rotation_pi": 0.01, "fuzzifier": 2.0}
USUAL_COLONY = {"alpha": 1.0, "beta": 2.0, "rho": 0.1, "delta": 1.0, "rounds": 20}
COLONIES = [{}, {"rounds": 1}, {"alpha": 2.0, "beta": 0.5, "rho": 0.6, "delta": 7.0, "rounds": 3}]
SEEDS = pytest.mark.parametrize("seed", range(5))


@numba.njit
def seed_kernels(seed):
    np.random.seed(seed)


def histogram(pixels):
    return np.bincount(pixels, minlength=256).astype(float)


def qubits_at(angles):
    return np.column_stack([np.cos(angles), np.sin(angles)])


def distinct_levels(seed, count):
    return np.random.default_rng(seed).choice(256, count, replace=False).astype(float)


@pytest.mark.parametrize("used", [(0, 255), (1, 254), (17, 18), (0, 0), (255, 255)])
def test_the_range_is_that_of_the_pixels(used):
    assert levels.used_range(histogram(used)) == used


@SEEDS
@pytest.mark.parametrize("m", [1.1, 1.5, 2.0, 3.0, 5.0])
def test_an_fcm_step_equals_the_per_pixel_one(seed, m):
    pixels, centres = mixture(seed), distinct_levels(seed, 2 + seed) * 0.999 + 0.1
    expected, objective = references.fcm_step(pixels, centres, m)
    longest_move = np.abs(expected - centres).max()
    found = fcm.step(histogram(pixels), centres, m, fcm.new_memberships(len(centres)))
    assert centres == pytest.approx(expected)
    assert found == pytest.approx((objective, longest_move))


@SEEDS
def test_fcm_steps_until_its_centres_are_at_rest(seed):
    pixels, centres = mixture(seed), distinct_levels(seed, 2)
    objective = fcm.descend(histogram(pixels), centres, 2.0, 500)
    moved, expected = references.fcm_step(pixels, centres, 2.0)
    assert (moved, objective) == (pytest.approx(centres, abs=0.01), pytest.approx(expected, rel=1e-5))


def test_a_level_that_lies_on_a_centre_belongs_wholly_to_it():
    memberships = fcm.new_memberships(2)
    fcm.fill_memberships(np.array([10.0, 12.0]), 2.0, memberships)
    assert memberships[:2, 10:13] == pytest.approx(np.array([[1, 0.5, 0], [0, 0.5, 1]]), abs=1e-9)


def test_a_qubit_gives_one_with_the_chance_beta_squared():
    angles, bits = np.radians([0, 30, 45, -60, 90]).repeat(2000), np.empty(10_000, bool)
    seed_kernels(0)
    qga_fcm.observe(qubits_at(angles), bits)
    assert bits.reshape(5, -1).mean(axis=1) == pytest.approx([0, 0.25, 0.5, 0.75, 1], abs=0.03)


def test_genes_span_the_range_in_63_equal_steps():
    centres = np.empty(4)
    qga_fcm.decode(
        np.array([bit == "1" for bit in "000000" + "000001" + "100000" + "111111"]), 20, 146, centres
    )
    assert list(centres) == pytest.approx([20, 22, 84, 146])


@pytest.mark.parametrize("worse", [True, False])
def test_a_qubit_that_differs_turns_toward_the_better_chromosome_in_every_quadrant(worse):
    angles = np.radians([30, 120, 210, 300]).repeat(4)
    bits, best_bits = np.tile([False, False, True, True], 4), np.tile([False, True], 8)
    qubits = qubits_at(angles)
    qga_fcm.rotate(qubits, bits, best_bits, worse, 0.1)
    assert qubits == pytest.approx(qubits_at(references.rotate(angles, bits, best_bits, worse, 0.1)))
    change = np.sign((qubits[:, 1] ** 2 - np.sin(angles) ** 2).round(9))
    assert list(change) == ([0, 1, -1, 0] if worse else [0, -1, 1, 0]) * 4


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"generations": 1},
        # The usual rotation is so small that it seldom changes which chromosome is best.
        {"rotation_pi": 0.07},
        {"chromosomes": 3, "qubits": 8, "generations": 12, "rotation_pi": 0.11, "fuzzifier": 1.5},
    ],
    ids=["the paper's", "one generation", "a large rotation", "all changed"],
)
def test_qga_fcm_equals_the_per_pixel_one(changes):
    compared = 0
    for seed in range(6):
        pixels, clusters = mixture(seed)[::5], 2 + seed % 2
        expected = references.qga_fcm(pixels, clusters, **PAPERS_SEARCH | changes, seed=seed)
        if expected is not None:
            settings = {"clusters": clusters, "seed": seed, "qga_fcm": changes | {"polish": False}}
            assert edge.cluster(histogram(pixels), **settings) == pytest.approx(expected, abs=1e-3)
            compared += 1
    assert compared >= 4


@pytest.mark.parametrize("seed", range(20))
def test_kmeans_equals_the_per_pixel_one(seed):
    pixels, clusters = mixture(seed), 2 + seed % 5
    assert kmeans.kmeans(histogram(pixels), clusters) == pytest.approx(references.kmeans(pixels, clusters))


@SEEDS
@pytest.mark.parametrize("changes", COLONIES)
def test_a_colony_moves_centres_and_lays_pheromone_as_the_per_pixel_one(seed, changes):
    """From random centres and pheromone, since after K-means the ants have little left to do."""
    pixels, centres = mixture(seed), distinct_levels(seed, 2 + seed)
    tau = np.random.default_rng(seed).uniform(0.01, 1, (256, len(centres)))
    expected, expected_tau = references.colony(pixels, centres, tau, **USUAL_COLONY | changes, seed=seed)
    pheromone = tau.T.copy()
    seed_kernels(seed)
    kaco.run_colony(histogram(pixels), centres, pheromone, kaco.KacoParameters.of(Kaco(**changes)))
    assert centres == pytest.approx(expected)
    assert pytest.approx(expected_tau) == pheromone.T


@SEEDS
@pytest.mark.parametrize("changes", COLONIES)
def test_kaco_equals_the_per_pixel_one(seed, changes):
    pixels, clusters = mixture(seed), 2 + seed
    expected = references.kaco(pixels, clusters, **USUAL_COLONY | changes, seed=seed)
    settings = {"method": "kaco", "clusters": clusters, "seed": seed, "kaco": changes | {"polish": False}}
    assert edge.cluster(histogram(pixels), **settings) == pytest.approx(expected)


def test_a_restart_draws_levels_by_pixels_times_squared_distance():
    counts, centres = (
        histogram([0] * 9 + [90] + [100] * 50 + [110] * 4 + [200] * 50 + [254] * 5 + [255]),
        np.array([100.0, 200]),
    )
    weights = counts * ((np.arange(256)[:, None] - centres) ** 2).min(axis=1)
    for seed in range(60):
        drawn = np.random.RandomState(seed).choice(256, p=weights / weights.sum())
        seed_kernels(seed)
        assert list(levels.relocate(counts, centres, 0)) == sorted([drawn, 200])


@pytest.mark.parametrize(
    ("border", "shift", "expected"),
    [
        (1, 2, [3, 12, 22, 25]),
        (1, 8, [3, 18, 25, 25]),
        (1, -8, [3, 3, 12, 25]),
        (0, -8, [0, 2, 20, 25]),
        (2, 232, [3, 10, 252, 255]),
    ],
)
def test_a_nudge_keeps_the_centres_in_order_and_in_range(border, shift, expected):
    assert list(kmeans.nudge(np.array([3.0, 10, 20, 25]), border, shift)) == expected


@pytest.mark.parametrize("fuzzy", [False, True])
def test_the_polish_leaves_a_local_optimum(fuzzy):
    """Two centres share one population, and the third serves two."""
    counts, stuck = histogram([10, 14, 150, 250] * 100), np.array([10.0, 14, 200])
    seed_kernels(0)
    polished = fcm.polish(counts, stuck, 2.0) if fuzzy else kmeans.polish(counts, stuck)
    assert sorted(polished) == pytest.approx([12, 150, 250], abs=0.01)


def test_fcms_polish_leaves_a_local_optimum_of_two_centres():
    counts, stuck = histogram([0, 100] * 100 + [255] * 20), np.array([50.0, 255])
    least = optimum.least_fuzzy_error(counts, 2)
    assert fcm.descend(counts, stuck, 2.0, 500) > 1.1 * least
    seed_kernels(0)
    assert optimum.fuzzy_error(counts, fcm.polish(counts, stuck, 2.0)) == pytest.approx(least, rel=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_the_polish_finds_the_best_of_many_close_optima(seed):
    """On a nearly flat histogram K-means comes to rest at several borders, a level or two apart."""
    counts = np.random.default_rng(seed).integers(50, 150, 256).astype(float)
    seed_kernels(seed)
    polished = kmeans.polish(counts, kmeans.kmeans(counts, 3))
    assert optimum.hard_error(counts, polished) == pytest.approx(
        optimum.least_hard_error(counts, 3), rel=1e-4
    )


def test_the_papers_pictures_show_each_pixels_centre_and_membership():
    every_level, centres = np.arange(256, dtype=np.uint8), np.array([20.2, 100.7, 180.1])
    picture = every_level.reshape(16, 16)
    assert list(cluster_picture(picture, centres).flat) == [20] * 61 + [101] * 80 + [180] * 115
    of_leaf = references.memberships(every_level, centres, 3.0)[:, 1:].sum(axis=1)
    assert membership_picture(picture, centres, 60, 3).ravel() == pytest.approx(255 * of_leaf, abs=0.501)
