"""QGA-FCM and KACO written plainly from their formulas, on pixels, with nothing taken from the product.

The random numbers are numpy's legacy stream, which a numba kernel repeats from the same seed.
"""

import numpy as np


def mixture(seed):
    """The pixels of three overlapping populations."""
    rng = np.random.default_rng(seed)
    parts = [rng.normal(rng.uniform(0, 255), rng.uniform(2, 30), rng.integers(50, 900)) for _ in range(3)]
    return np.concatenate(parts).clip(0, 255).astype(np.uint8)


def memberships(pixels, centres, m):
    """u[i,k] = 1 / sum_j (d[i,k] / d[i,j])^(2/(m-1)). A pixel that lies on a centre belongs wholly to it."""
    distances = np.maximum(np.abs(pixels[:, None] - centres), 1e-9)
    return 1 / ((distances[:, :, None] / distances[:, None, :]) ** (2 / (m - 1))).sum(axis=2)


def fcm_step(pixels, centres, m):
    """Return the new centres and J."""
    weights = memberships(pixels, centres, m) ** m
    moved = pixels @ weights / weights.sum(axis=0)
    return moved, (weights * (pixels[:, None] - moved) ** 2).sum()


def decode(genes, low, high):
    """Each row is one gene, with its highest bit first."""
    values = np.array([int("".join(str(int(bit)) for bit in gene), 2) for gene in genes])
    return low + (high - low) * values / (2 ** genes.shape[1] - 1)


def rotate(angles, bits, best_bits, worse, step):
    """A qubit is held as an angle, whose cosine and sine are alpha and beta."""
    wanted = best_bits if worse else bits
    slope_of_chance = np.sign(np.sin(2 * angles))
    return angles + step * (bits != best_bits) * np.where(wanted, slope_of_chance, -slope_of_chance)


def qga_fcm(pixels, clusters, *, chromosomes, qubits, generations, rotation_pi, fuzzifier, seed):
    """Return the rising centres, or None where two different chromosomes tie, since rounding then decides."""
    random = np.random.RandomState(seed).random_sample
    angles = np.full((chromosomes, clusters, qubits), np.pi / 4)
    best_bits, best_centres, best_j = None, None, np.inf
    for _ in range(generations):
        population = random(angles.shape) < np.sin(angles) ** 2
        starts = [decode(bits, int(pixels.min()), int(pixels.max())) for bits in population]
        results = [fcm_step(pixels, start, fuzzifier) for start in starts]
        for bits, (centres, j) in zip(population, results, strict=True):
            if np.isclose(j, best_j, rtol=1e-7) and not np.array_equal(bits, best_bits):
                return None
            if j < best_j:
                best_bits, best_centres, best_j = bits, centres, j
        for i, (bits, (_, j)) in enumerate(zip(population, results, strict=True)):
            angles[i] = rotate(angles[i], bits, best_bits, j > best_j, rotation_pi * np.pi)
    return np.sort(best_centres)


def kmeans_step(pixels, centres):
    return _means(pixels, np.abs(pixels[:, None] - centres).argmin(axis=1), centres)


def kmeans(pixels, clusters):
    centres = pixels.min() + np.ptp(pixels) * (np.arange(clusters) + 0.5) / clusters
    while not np.array_equal(centres, moved := kmeans_step(pixels, centres)):
        centres = moved
    return centres


def nearness(centres, delta):
    """One row for each level."""
    return delta / (np.abs(np.arange(256)[:, None] - centres) + 1)


def colony(pixels, centres, tau, *, alpha, beta, rho, delta, rounds, seed):
    """Return the rising centres and the pheromone, which has one row for each level."""
    random, tau = np.random.RandomState(seed).random_sample, tau.copy()
    waiting, cluster_of_level = np.unique(pixels), np.full(256, -1)
    for _ in range(rounds):
        eta = nearness(centres, delta)
        appeal = tau[waiting] ** alpha * eta[waiting] ** beta
        p = appeal / appeal.sum(axis=1, keepdims=True)
        chosen, joins = p.argmax(axis=1), p.max(axis=1) > random(len(waiting))
        cluster_of_level[waiting[joins]] = chosen[joins]
        tau[waiting] *= 1 - rho
        tau[waiting, chosen] += eta[waiting, chosen]
        centres, waiting = _means(pixels, cluster_of_level[pixels], centres), waiting[~joins]
    return np.sort(centres), tau


def kaco(pixels, clusters, **settings):
    centres = kmeans(pixels, clusters)
    return colony(pixels, centres, nearness(centres, settings["delta"]), **settings)[0]


def _means(pixels, cluster_of_pixel, centres):
    """A centre with no pixels stays where it is."""
    members = (pixels[cluster_of_pixel == k] for k in range(len(centres)))
    return np.array([own.mean() if len(own) else old for own, old in zip(members, centres, strict=True)])
