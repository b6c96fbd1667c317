"""Simulated experiments with a known truth. `python -m tests.support.experiments` prints the docs' table."""

import itertools
import math
from collections import Counter
from pathlib import Path

import numpy as np

from edge.config.camera import FolderCamera
from edge.config.layout import Grid
from edge.experiments.design import PlantId, design_of
from edge.experiments.groups import group_days
from edge.model.rows import SCHEMA, Daily

CONTROL_CM2, EFFECT = 50.0, 1.2
_FRAMES, _FRAME_NOISE = 12, 0.05


def camera_with(layout, **keys):
    keys = {"grid": Grid(rows=2, columns=4)} | keys
    return FolderCamera(id="top", path=Path("frames"), layout=layout, **keys)


def daily(pot, area_cm2, *, date="2027-03-01", camera="top", planted=True):
    areas = {"daily_area_cm2": area_cm2, "daily_area_px": area_cm2 and round(100 * area_cm2)}
    names = {"schema": SCHEMA, "id": "id", "device": "house1", "camera": camera, "pot": pot}
    return Daily(**names, date=date, captured_at=f"{date}T12:00:00.000Z", frames=9, planted=planted, **areas)


def simulate(plants, spread, trials):
    """How often each interval covers the truth, and how often the difference's excludes zero.

    `plants` is a group's size. Their areas are log-normal, with `spread` as the coefficient of variation.
    """
    random, sigma = np.random.default_rng([plants, round(100 * spread)]), math.sqrt(math.log1p(spread**2))
    names = ["control"] * plants + ["treated"] * plants
    layout = {PlantId("top", str(pot)): {"treatment": name} for pot, name in enumerate(names)}
    groupings, hits = design_of(layout).groupings, Counter()
    for _ in range(trials):
        true = np.repeat([CONTROL_CM2, CONTROL_CM2 * EFFECT], plants)
        true *= random.lognormal(-(sigma**2) / 2, sigma, 2 * plants)
        seen = np.median(true * random.normal(1, _FRAME_NOISE, (_FRAMES, 2 * plants)), axis=0)
        days = [daily(str(pot), area) for pot, area in enumerate(seen.tolist())]
        control, treated = group_days(days, groupings, {"top": "cm2"})
        hits["mean"] += control.mean_area_low <= CONTROL_CM2 <= control.mean_area_high
        hits["difference"] += treated.difference_low <= CONTROL_CM2 * (EFFECT - 1) <= treated.difference_high
        hits["ratio"] += treated.ratio_low <= EFFECT <= treated.ratio_high
        hits["found"] += treated.difference_low > 0
    return {name: count / trials for name, count in hits.items()}


if __name__ == "__main__":
    for spread, plants in itertools.product((0.1, 0.15, 0.3, 0.5, 1.0), (5, 10, 20)):
        shares = simulate(plants, spread, 4000)
        print(
            f"spread {spread:.0%}, {plants} plants:",
            *(f"{name} {share:.1%}" for name, share in shares.items()),
        )
