"""K-means on a histogram. Clusters are runs of levels, so running sums make a step cost K, not 256 K."""

import numpy as np

from edge.model.pictures import Float64s
from edge.vision.cluster.levels import LEVELS, relocate, used_range
from edge.vision.jit import kernel

_MAX_STEPS = 256
# The polish's bounds, chosen with benchmarks/optimisers.py.
_RESTARTS_PER_PAIR = 6
_NUDGE_LEVELS = 8


@kernel
def running_sums(histogram: Float64s) -> Float64s:
    """Row g holds the count of pixels below level g, and the sum of their levels."""
    sums = np.empty((LEVELS + 1, 2))
    sums[0, 0] = sums[0, 1] = 0.0
    for level in range(LEVELS):
        sums[level + 1, 0] = sums[level, 0] + histogram[level]
        sums[level + 1, 1] = sums[level, 1] + histogram[level] * level
    return sums


@kernel
def descend(sums: Float64s, centres: Float64s) -> float:
    """Run K-means on rising `centres` in place. Return the squared error, less the constant sum h g^2."""
    objective = 0.0
    for _ in range(_MAX_STEPS):
        start, moved, objective = 0, False, 0.0
        for k in range(len(centres)):
            end = int((centres[k] + centres[k + 1]) / 2) + 1 if k + 1 < len(centres) else LEVELS
            count, total = sums[end, 0] - sums[start, 0], sums[end, 1] - sums[start, 1]
            if count > 0:
                mean = total / count
                moved |= mean != centres[k]
                centres[k] = mean
                objective -= total * mean
            start = end
        if not moved:
            break
    return objective


@kernel
def nudge(centres: Float64s, border: int, levels: int) -> Float64s:
    """Shift the two centres either side of a border, and so the border, keeping all in order."""
    floor = centres[border - 1] if border > 0 else 0.0
    ceiling = centres[border + 2] if border + 2 < len(centres) else LEVELS - 1.0
    start = centres.copy()
    for k in range(border, border + 2):
        start[k] = min(max(centres[k] + levels, floor), ceiling)
    return start


@kernel
def polish(histogram: Float64s, centres: Float64s) -> Float64s:
    """Descend from rising `centres`, restart a fixed number of times, and return the best centres found.

    The first restarts move one centre far. The rest shift one border by a few levels each way, since whole
    levels change cluster at once, and so K-means often stops just short of the optimum.
    """
    clusters, sums = len(centres), running_sums(histogram)
    best = centres.copy()
    lowest = descend(sums, best)
    restarts = _RESTARTS_PER_PAIR * clusters * (clusters - 1)
    for attempt in range(restarts + 2 * _NUDGE_LEVELS * (clusters - 1)):
        if attempt < restarts:
            tried = relocate(histogram, best, attempt % clusters)
        else:
            size, border = divmod(attempt - restarts, clusters - 1)
            tried = nudge(best, border, (_NUDGE_LEVELS - size // 2) * (1 if size % 2 else -1))
        objective = descend(sums, tried)
        if objective < lowest:
            best, lowest = tried, objective
    return best


@kernel
def kmeans(histogram: Float64s, clusters: int) -> Float64s:
    """KACO's first stage: start from the middles of K equal parts of [a, b], and descend."""
    low, high = used_range(histogram)
    centres = np.empty(clusters)
    for k in range(clusters):
        centres[k] = low + (high - low) * (k + 0.5) / clusters
    descend(running_sums(histogram), centres)
    return centres
