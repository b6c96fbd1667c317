"""The best possible centres, found in plain numpy by ways that share nothing with the product."""

import itertools

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
GREYS = np.arange(256.0)


def hard_error(histogram: Floats, centres: Floats) -> float:
    """K-means' objective: the squared distance of every pixel to its nearest centre."""
    return float(histogram @ ((GREYS[:, None] - centres) ** 2).min(axis=1))


def fuzzy_errors(histogram: Floats, centres: Floats) -> Floats:
    """FCM's objective at m = 2 with the best memberships, for each row of centres."""
    squares = (GREYS - centres[..., None]) ** 2 + 1e-12
    return np.asarray((1 / (1 / squares).sum(axis=-2)) @ histogram)


def fuzzy_error(histogram: Floats, centres: Floats) -> float:
    return float(fuzzy_errors(histogram, centres))


def least_hard_error(histogram: Floats, clusters: int) -> float:
    """Exact, by dynamic programming over the places where a cluster may end."""
    count, total, squares = (np.append(0, np.cumsum(histogram * GREYS**power)) for power in range(3))
    count, total, squares = (sums[None, :] - sums[:, None] for sums in (count, total, squares))
    run_error = np.where(np.tri(257, k=-1, dtype=bool), np.inf, squares - total**2 / np.maximum(count, 1))
    best = run_error[0]
    for _ in range(clusters - 1):
        best = (best[:, None] + run_error).min(axis=0)
    return float(best[-1])


def least_fuzzy_error(histogram: Floats, clusters: int) -> float:
    """Score a grid of all centre sets, then refine the best 20 and 20 random ones by compass search."""
    used = np.flatnonzero(histogram)
    points = {2: 32, 3: 14}.get(clusters, 8)
    quantiles = np.searchsorted(np.cumsum(histogram) / histogram.sum(), np.linspace(0.02, 0.98, points))
    places = np.union1d(np.linspace(used[0], used[-1], points), quantiles)
    grid = np.array(list(itertools.combinations(places, clusters)))
    ranked = grid[np.argsort(fuzzy_errors(histogram, grid))]
    starts = np.vstack([ranked[:20], np.random.default_rng(0).choice(ranked, 20)])
    return min(_compass_search(histogram, start) for start in starts)


def _compass_search(histogram: Floats, centres: Floats) -> float:
    moves = np.vstack([np.zeros(len(centres)), np.eye(len(centres)), -np.eye(len(centres))])
    stride = 4.0
    while stride > 0.002:
        tried = centres + stride * moves
        best = int(np.argmin(fuzzy_errors(histogram, tried)))
        centres, stride = tried[best], stride if best else stride / 2
    return fuzzy_error(histogram, centres)
