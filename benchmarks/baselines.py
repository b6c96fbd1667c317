"""The methods that the papers compare theirs with, made of the same compiled steps as the shipped ones."""

import numba
import numpy as np

from edge.model.pictures import Float64s
from edge.vision.cluster import fcm, kaco, kmeans
from edge.vision.cluster.levels import LEVELS, roulette, sort_centres

_MOST_FCM_STEPS = 1000  # far more than FCM takes to settle


@numba.njit
def plain_kmeans(histogram: Float64s, clusters: int, polished: bool, seed: int) -> Float64s:
    """KACO's first stage alone."""
    centres = kmeans.kmeans(histogram, clusters)
    if not polished:
        return centres
    np.random.seed(seed)  # only the polish draws random numbers
    return kmeans.polish(histogram, centres)


@numba.njit
def plain_aco(
    histogram: Float64s, clusters: int, colony: kaco.KacoParameters, polished: bool, seed: int
) -> Float64s:
    """KACO's colony, but from random pixels and with equal pheromone on every path."""
    np.random.seed(seed)
    centres = _random_pixels(histogram, clusters)
    kaco.run_colony(histogram, centres, np.full((clusters, LEVELS), colony.delta), colony)
    return kmeans.polish(histogram, centres) if polished else centres


@numba.njit
def plain_fcm(histogram: Float64s, clusters: int, fuzzifier: float, polished: bool, seed: int) -> Float64s:
    """Fuzzy c-means from random pixels, until the centres settle."""
    np.random.seed(seed)
    centres = _random_pixels(histogram, clusters)
    fcm.descend(histogram, centres, fuzzifier, _MOST_FCM_STEPS)
    if polished:
        centres = fcm.polish(histogram, centres, fuzzifier)
    sort_centres(centres)
    return centres


@numba.njit
def _random_pixels(histogram: Float64s, clusters: int) -> Float64s:
    """The levels of random pixels, all different."""
    weights = histogram.copy()
    centres = np.empty(clusters)
    for k in range(clusters):
        level = roulette(weights)
        centres[k], weights[level] = level, 0.0
    return centres
