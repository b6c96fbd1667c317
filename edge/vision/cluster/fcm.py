"""Fuzzy c-means on a histogram."""

import numpy as np

from edge.model.pictures import Float64s
from edge.vision.cluster.levels import LEVELS, relocate
from edge.vision.jit import kernel

# Keeps a level that sits exactly on a centre finite; its membership there is 1 to within rounding.
_TINY_SQUARE = 1e-12

# The polish's bounds, chosen with benchmarks/optimisers.py.
_RESTARTS_PER_PAIR = 1
_RESTART_STEPS = 8
_FINAL_STEPS = 60
_SETTLED_LEVELS = 0.005


@kernel
def fill_memberships(centres: Float64s, fuzzifier: float, memberships: Float64s) -> None:
    """u[k,g] = 1 / sum_j (|g - c[k]| / |g - c[j]|)^(2/(m-1)). The extra last row is scratch space."""
    clusters = len(centres)
    total = memberships[clusters]
    for level in range(LEVELS):
        total[level] = 0.0
    for k in range(clusters):
        closeness, centre = memberships[k], centres[k]
        for level in range(LEVELS):
            closeness[level] = 1.0 / ((level - centre) ** 2 + _TINY_SQUARE)
        if fuzzifier != 2.0:
            _raise_to_power(closeness, 1.0 / (fuzzifier - 1.0))
        for level in range(LEVELS):
            total[level] += closeness[level]
    for level in range(LEVELS):
        total[level] = 1.0 / total[level]
    for k in range(clusters):
        for level in range(LEVELS):
            memberships[k, level] *= total[level]


@kernel
def _raise_to_power(values: Float64s, power: float) -> None:
    """Raise each value to this power, in place."""
    if power == 2.0:
        for level in range(LEVELS):
            values[level] *= values[level]
    else:
        for level in range(LEVELS):
            values[level] **= power


@kernel
def new_memberships(clusters: int) -> Float64s:
    """The array that `fill_memberships` and `step` write to."""
    return np.empty((clusters + 1, LEVELS))


@kernel
def step(
    histogram: Float64s, centres: Float64s, fuzzifier: float, memberships: Float64s
) -> tuple[float, float]:
    """Update the memberships, then `centres` in place. Return J and the longest move of a centre.

    c[k] = sum_g h[g] u[k,g]^m g / sum_g h[g] u[k,g]^m;  J = sum_k sum_g h[g] u[k,g]^m (g - c[k])^2
    """
    fill_memberships(centres, fuzzifier, memberships)
    objective = longest_move = 0.0
    for k in range(len(centres)):
        weights, centre = memberships[k], centres[k]
        _raise_to_power(weights, fuzzifier)
        # One pass gives both results: the sums are taken about the old centre, and J is then shifted.
        total_weight = sum_of_offsets = sum_of_squares = 0.0
        for level in range(LEVELS):
            weight, offset = histogram[level] * weights[level], level - centre
            total_weight += weight
            sum_of_offsets += weight * offset
            sum_of_squares += weight * offset * offset
        move = sum_of_offsets / total_weight if total_weight > 0 else 0.0
        centres[k] += move
        objective += sum_of_squares - sum_of_offsets * move
        longest_move = max(longest_move, abs(move))
    return objective, longest_move


@kernel
def descend(histogram: Float64s, centres: Float64s, fuzzifier: float, steps: int) -> float:
    """Step `centres` in place until they settle, `steps` times at most. Return J."""
    memberships = new_memberships(len(centres))
    objective = np.inf
    for _ in range(steps):
        objective, move = step(histogram, centres, fuzzifier, memberships)
        if move < _SETTLED_LEVELS:
            break
    return objective


@kernel
def polish(histogram: Float64s, centres: Float64s, fuzzifier: float) -> Float64s:
    """Descend from `centres`, restart a fixed number of times with one centre moved, and return the best."""
    clusters = len(centres)
    best = centres.copy()
    lowest = descend(histogram, best, fuzzifier, _RESTART_STEPS * clusters)
    for restart in range(_RESTARTS_PER_PAIR * clusters * (clusters - 1)):
        tried = relocate(histogram, best, restart % clusters)
        objective = descend(histogram, tried, fuzzifier, _RESTART_STEPS * clusters)
        if objective < lowest:
            best, lowest = tried, objective
    descend(histogram, best, fuzzifier, _FINAL_STEPS * (clusters - 1))
    return best
