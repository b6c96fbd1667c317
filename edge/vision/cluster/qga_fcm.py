"""QGA-FCM (Liu Yi and You Ji'an): a quantum genetic algorithm searches for fuzzy c-means centres."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from edge.config.analysis import QgaFcm
from edge.model.pictures import Float64s
from edge.vision.cluster import fcm
from edge.vision.cluster.levels import sort_centres, used_range
from edge.vision.jit import kernel


class QgaParameters(NamedTuple):
    """The settings, in a form that a kernel can take."""

    chromosomes: int
    qubits: int
    """In each gene. A chromosome has one gene for each centre."""
    generations: int
    rotation_rad: float
    fuzzifier: float

    @classmethod
    def of(cls, settings: QgaFcm) -> Self:
        return cls(
            chromosomes=settings.chromosomes,
            qubits=settings.qubits,
            generations=settings.generations,
            rotation_rad=settings.rotation_pi * math.pi,
            fuzzifier=float(settings.fuzzifier),
        )


@kernel
def qga_fcm(histogram: Float64s, clusters: int, search: QgaParameters, polished: bool, seed: int) -> Float64s:
    """Return rising centres. A chromosome's fitness is FCM's objective J, so lower is better."""
    np.random.seed(seed)
    chromosomes, qubits, fuzzifier = search.chromosomes, search.qubits, search.fuzzifier
    low, high = used_range(histogram)
    amplitudes = np.full((chromosomes, clusters * qubits, 2), math.sqrt(0.5))
    bits = np.empty((chromosomes, clusters * qubits), np.bool_)
    fitness = np.empty(chromosomes)
    centres, memberships = np.empty(clusters), fcm.new_memberships(clusters)

    best_bits, best_centres, best_fitness = bits[0].copy(), centres.copy(), np.inf
    for _ in range(search.generations):
        for i in range(chromosomes):
            observe(amplitudes[i], bits[i])
            decode(bits[i], low, high, centres)
            fitness[i] = fcm.step(histogram, centres, fuzzifier, memberships)[0]
            if fitness[i] < best_fitness:
                best_bits, best_centres, best_fitness = bits[i].copy(), centres.copy(), fitness[i]
        for i in range(chromosomes):
            rotate(amplitudes[i], bits[i], best_bits, fitness[i] > best_fitness, search.rotation_rad)

    if polished:
        best_centres = fcm.polish(histogram, best_centres, fuzzifier)
    sort_centres(best_centres)
    return best_centres


@kernel
def observe(amplitudes: Float64s, bits: NDArray[np.bool_]) -> None:
    """Collapse each qubit (alpha, beta) to 1 with probability beta^2."""
    for q in range(len(bits)):
        bits[q] = np.random.random() < amplitudes[q, 1] ** 2


@kernel
def decode(bits: NDArray[np.bool_], low: int, high: int, centres: Float64s) -> None:
    """A gene of n bits with value v stands for the centre a + (b - a) v / (2^n - 1)."""
    qubits = len(bits) // len(centres)
    for k in range(len(centres)):
        value = 0
        for q in range(k * qubits, (k + 1) * qubits):
            value = 2 * value + bits[q]
        centres[k] = low + (high - low) * value / ((1 << qubits) - 1)


@kernel
def rotate(
    amplitudes: Float64s, bits: NDArray[np.bool_], best_bits: NDArray[np.bool_], worse: bool, angle: float
) -> None:
    """Turn each qubit that differs from the best's: toward the best's bit if `worse`, else toward its own."""
    cos, sin = math.cos(angle), math.sin(angle)
    for q in range(len(bits)):
        if bits[q] != best_bits[q]:
            alpha, beta = amplitudes[q, 0], amplitudes[q, 1]
            toward_one = best_bits[q] if worse else bits[q]
            # Anticlockwise raises beta^2 in the first and third quadrants, and lowers it in the others.
            turn = sin if toward_one == (alpha * beta > 0) else -sin
            amplitudes[q, 0] = cos * alpha - turn * beta
            amplitudes[q, 1] = turn * alpha + cos * beta
