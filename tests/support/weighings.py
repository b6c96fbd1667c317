"""Simulated weighings with a known law. `python -m tests.support.weighings` prints the docs' table."""

import math
from collections import Counter

import numpy as np

from edge.config.weighings import Weighing
from edge.growth.weight_law import PoorWeighingsError, fit_law

COEFFICIENT, EXPONENT = 0.02, 1.5
SMALLEST_CM2, LARGEST_CM2 = 20, 400


def true_g(area_cm2):
    return COEFFICIENT * area_cm2**EXPONENT


def exact(smallest_cm2=SMALLEST_CM2, largest_cm2=LARGEST_CM2, scatter=0.0):
    """Each area is weighed twice, as far above the law as below it, so the fit is the law itself."""
    areas = np.geomspace(smallest_cm2, largest_cm2, 8).tolist()
    return [Weighing(area, true_g(area) * math.exp(sign * scatter)) for area in areas for sign in (-1, 1)]


def drawn(random, plants, scatter=0.25, span=LARGEST_CM2 / SMALLEST_CM2):
    areas = SMALLEST_CM2 * span ** random.random(plants)
    weights = true_g(areas) * random.lognormal(0, scatter, plants)
    return list(map(Weighing, areas.tolist(), weights.tolist(), strict=True))


def write_sheet(path, weighings):
    path.write_text("leaf_area_cm2,fresh_g\n" + "".join(f"{each[0]},{each[1]}\n" for each in weighings))
    return path


def simulate(plants, explained, span, trials):
    """How often a sheet gives weights, and how often a new plant then lies within its interval.

    Areas are even in their logarithm over `span`, and explain that share of the logarithm of weight.
    """
    random, hits = np.random.default_rng([plants, round(100 * explained)]), Counter()
    scatter = EXPONENT * math.log(span) / math.sqrt(12) * math.sqrt(1 / explained - 1)
    for _ in range(trials):
        new, *weighed = drawn(random, plants + 1, scatter, span)
        try:
            law = fit_law(weighed)
        except PoorWeighingsError:
            continue
        hits["accepted"] += 1
        if law.covers(new.area_cm2):
            _, low, high = law.grams(new.area_cm2)
            hits["estimated"] += 1
            hits["within"] += low <= new.fresh_g <= high
    return hits["accepted"] / trials, hits["within"] / max(1, hits["estimated"])


if __name__ == "__main__":
    for explained, span in (0.95, 20), (0.8, 3), (0.3, 3), (0.04, 2):
        for plants in 10, 20, 50:
            accepted, within = simulate(plants, explained, span, 4000)
            print(f"{explained:.0%} over {span}x, {plants} plants: used {accepted:.1%}, within {within:.1%}")
