"""Leaves arranged into a plant, and the kinds of plant that the greenhouse grows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from edge.capture.greenhouse.canvas import Canvas, Point
from edge.capture.greenhouse.leaf import Leaf, LeafForm, Pigment

type Cultivar = Literal["green", "dark", "red", "purple"]
type Habit = Literal["rosette", "grass", "upright"]
"""An upright plant is a lettuce seen from the side."""

GOLDEN_ANGLE_RAD = math.pi * (3 - math.sqrt(5))
_LEAF_VARIANTS = 5

_FRILLY = LeafForm(width=0.85, lobes=13, lobe_depth=0.04, frill=0.02, veins=0.1, pucker=0.09, ruffle=0.12)
_BLADE = LeafForm(
    width=0.1, stalk=0.08, stalk_width=0.03, widest_at=0.4, pointedness=0.9, lobe_depth=0, frill=0
)
_BLADE_BENDS = -0.25, -0.1, 0.05, 0.15, 0.25
_UPRIGHT_FAN_RAD = 2.0
_CULTIVARS: dict[Cultivar, tuple[LeafForm, Pigment]] = {
    "green": (LeafForm(), Pigment((0.3, 0.76, 0.62), (0.17, 0.62, 0.4))),
    "dark": (LeafForm(width=0.6, pucker=0.06), Pigment((0.2, 0.5, 0.34), (0.14, 0.33, 0.17))),
    "red": (_FRILLY, Pigment((0.18, 0.46, 0.46), (0.17, 0.15, 0.42))),
    "purple": (_FRILLY, Pigment((0.2, 0.26, 0.34), (0.22, 0.12, 0.27))),
}


@dataclass(frozen=True)
class Rosette:
    """A kind of plant: a spiral of leaves, the youngest uppermost and shortest."""

    leaves: Sequence[Leaf]
    pigment: Pigment
    divergence_rad: float = GOLDEN_ANGLE_RAD
    taper: float = 0.62  # 0 makes all leaves as long as the oldest
    disorder: float = 0.08  # how much leaves differ in length, angle and brightness
    shadow: float = 0.9
    fan_rad: float | None = None  # if set, all leaves point upward within this angle

    def draw(
        self,
        canvas: Canvas,
        rng: np.random.Generator,
        centre: Point,
        radius_px: float,
        count: float,
        plant: int,
        picked: int = 0,
    ) -> None:
        """Draw `count` leaves, less the `picked` oldest. A fraction is a leaf just emerging."""
        facing_rad = rng.uniform(0, 2 * math.pi)
        for index in range(math.ceil(count)):
            # Every leaf draws the same random numbers whatever the count, so it keeps its look as it ages.
            length, angle, breadth, brightness = self.disorder * np.clip(rng.standard_normal(4), -2, 2)
            maturity = (1 - index / count) ** self.taper * min(1, count - index)
            leaf = self.leaves[int(rng.integers(len(self.leaves)))]
            if index < picked:
                continue
            leaf.draw(
                canvas,
                centre,
                self._within_fan(facing_rad + index * self.divergence_rad + 2 * angle),
                radius_px * maturity * math.exp(length),
                self.pigment,
                plant=plant,
                breadth=math.exp(breadth),
                brightness=(1.1 - 0.2 * maturity) * math.exp(0.6 * brightness),
                shadow=self.shadow,
            )

    def _within_fan(self, angle_rad: float) -> float:
        if self.fan_rad is None:
            return angle_rad
        return self.fan_rad * (angle_rad / math.tau % 1 - 0.5) - math.pi / 2


@cache
def plant_of(habit: Habit, cultivar: Cultivar) -> Rosette:
    head = lettuce(cultivar)
    if habit == "grass":
        rng = np.random.default_rng(0)
        blades = [Leaf(replace(_BLADE, bend=bend), rng) for bend in _BLADE_BENDS]
        return replace(head, leaves=blades, divergence_rad=2.7, taper=0.4, disorder=0.15, shadow=0.4)
    return replace(head, fan_rad=_UPRIGHT_FAN_RAD) if habit == "upright" else head


@cache
def lettuce(cultivar: Cultivar) -> Rosette:
    form, pigment = _CULTIVARS[cultivar]
    rng = np.random.default_rng(0)
    return Rosette([Leaf(form, rng) for _ in range(_LEAF_VARIANTS)], pigment)
