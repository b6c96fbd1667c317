"""KACO (Chen Hao, Pei Ruijie and Wang Xin): ant-colony clustering whose first pheromone K-means lays."""

from typing import NamedTuple, Self

import numpy as np

from edge.config.analysis import Kaco
from edge.model.pictures import Float64s
from edge.vision.cluster import kmeans
from edge.vision.cluster.levels import LEVELS, sort_centres
from edge.vision.jit import kernel


class KacoParameters(NamedTuple):
    """The settings, in a form that a kernel can take."""

    alpha: float
    """The exponent of the pheromone."""
    beta: float
    """The exponent of the heuristic."""
    rho: float
    """The share of the pheromone that evaporates in each round."""
    delta: float
    """The nearness of a level that lies on a centre."""
    rounds: int

    @classmethod
    def of(cls, settings: Kaco) -> Self:
        """A whole number is made a float, since numba would otherwise compile the kernels again for it."""
        return cls(
            alpha=float(settings.alpha),
            beta=float(settings.beta),
            rho=float(settings.rho),
            delta=float(settings.delta),
            rounds=settings.rounds,
        )


@kernel
def kaco(histogram: Float64s, clusters: int, colony: KacoParameters, polished: bool, seed: int) -> Float64s:
    """Return rising centres."""
    np.random.seed(seed)
    centres = kmeans.kmeans(histogram, clusters)
    pheromone = nearness(centres, colony.delta)
    run_colony(histogram, centres, pheromone, colony)
    return kmeans.polish(histogram, centres) if polished else centres


@kernel
def nearness(centres: Float64s, delta: float) -> Float64s:
    """delta / (|g - c[k]| + 1): the heuristic eta, the first pheromone, and what a chosen path gains."""
    near = np.empty((len(centres), LEVELS))
    for k in range(len(centres)):
        for level in range(LEVELS):
            near[k, level] = delta / (abs(level - centres[k]) + 1.0)
    return near


@kernel
def run_colony(histogram: Float64s, centres: Float64s, pheromone: Float64s, colony: KacoParameters) -> None:
    """Let the ants, one for each used level, join centres. `centres` move in place and end up rising."""
    clusters = len(centres)
    waiting = histogram.copy()
    joined = np.zeros((clusters, 2))  # pixels, and the sum of their levels
    for _ in range(colony.rounds):
        heuristic = nearness(centres, colony.delta)
        all_joined = True
        for level in range(LEVELS):
            if waiting[level] == 0:
                continue
            choice, strongest, total = 0, 0.0, 0.0
            for k in range(clusters):
                tau, eta = pheromone[k, level], heuristic[k, level]
                appeal = power(tau, colony.alpha) * power(eta, colony.beta)
                total += appeal
                if appeal > strongest:
                    choice, strongest = k, appeal
            # The lambda rule: join if p = tau^alpha eta^beta / (the sum over k) beats a random number.
            if strongest / total > np.random.random():
                joined[choice, 0] += waiting[level]
                joined[choice, 1] += waiting[level] * level
                waiting[level] = 0.0
            else:
                all_joined = False
            for k in range(clusters):
                pheromone[k, level] *= 1.0 - colony.rho
            pheromone[choice, level] += heuristic[choice, level]
        for k in range(clusters):
            if joined[k, 0] > 0:
                centres[k] = joined[k, 1] / joined[k, 0]
        if all_joined:
            break
    sort_centres(centres)


@kernel
def power(base: float, exponent: float) -> float:
    """The default exponents, 1 and 2, need no call to pow."""
    if exponent == 1.0:
        return base
    return base * base if exponent == 2.0 else float(base**exponent)
