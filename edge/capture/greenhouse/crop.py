"""A tray of plants under a camera, day by day."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.capture.greenhouse.canvas import Canvas, Point
from edge.capture.greenhouse.ground import GroundKind, grow_algae, prepare
from edge.capture.greenhouse.light import Lamp, bands, illuminate, light_level
from edge.capture.greenhouse.optics import Optics
from edge.capture.greenhouse.plant import Cultivar, Habit, plant_of
from edge.capture.greenhouse.sensor import add_noise, enlarge, quantise
from edge.capture.greenhouse.texture import Shape

# A larger frame is drawn at this size and enlarged, which bounds time and memory.
_MOST_DRAWN_PIXELS = 1280 * 960

# A head's radius follows a logistic curve, chosen so that neighbours touch in the fourth week.
_FULL_RADIUS = 0.64  # of the distance between plants
_HALF_GROWN_DAY = 14.0
_GROWTH_DAYS = 5.5
_LEAVES_A_DAY = 0.9
_MOST_LEAVES = 34
# For each habit: its leaves' length and their number, over those of a rosette.
_PROPORTIONS: dict[Habit, tuple[float, float]] = {
    "rosette": (1, 1),
    "grass": (2.2, 0.22),
    "upright": (1.5, 0.5),
}
_PICKED_SHARE = 0.45  # of the leaves, oldest first


@dataclass(frozen=True)
class Scene:
    bgr: NDArray[np.uint8]
    mask: NDArray[np.bool_]  # true on leaf
    labels: NDArray[np.uint16]  # the plant's number, row by row from 1; 0 on background


@dataclass(frozen=True)
class Greenhouse:
    """Plants stand at the centres of an even grid over the whole frame, numbered row by row from 1.

    Plants outside the pots that a test draws serve as border rows.
    """

    width: int = 960
    height: int = 720
    rows: int = 3
    columns: int = 4
    seed: int = 0
    lamp: Lamp = "daylight"
    ground: GroundKind = "soil"
    cultivars: tuple[Cultivar, ...] = ("green",)  # repeated across the columns
    habit: Habit = "rosette"
    optics: Optics | None = None
    sown: bool = True  # False leaves the tray empty
    spread: float = 1.0  # scales every head; at 2 the canopy closes
    algae: float = 0.0  # 0..1
    banding: float = 0.0  # the share of light lost in a flickering lamp's dark bands
    clouds: float = 0.0  # spread of brightness and white balance from frame to frame; 0.1 is lively
    noise_levels: float = 2.0
    pace: Mapping[int, float] = field(default_factory=dict, hash=False)  # plant: its speed of growth, 1 usual
    stalled: Mapping[int, float] = field(default_factory=dict, hash=False)  # plant: the day it stops growing
    missing: Mapping[int, float] = field(default_factory=dict, hash=False)  # plant: the day it is taken away
    emerges: Mapping[int, float] = field(
        default_factory=dict, hash=False
    )  # plant: the day it comes up, 0 usual
    picked: Mapping[int, float] = field(
        default_factory=dict, hash=False
    )  # plant: the day it loses old leaves

    def render(self, day: float) -> Scene:
        """The view `day` days after sowing; the fraction is the time of day, so 14.5 is a noon."""
        canvas = self._draw(day)
        moment = np.random.default_rng([self.seed, round(abs(day) * 86_400)])
        weather = np.exp(self.clouds * (moment.normal() + 0.5 * moment.normal(size=(3, 1, 1))))
        flicker = bands(canvas.shape, self.banding, moment.uniform(0, 2 * np.pi))
        exposure = light_level(day) * weather * flicker

        shape = (self.height, self.width)
        bgr = enlarge(quantise(illuminate(canvas, self.lamp) * exposure.astype(np.float32)), shape)
        mask = enlarge(np.rint(canvas.leaf * 255).astype(np.uint8), shape) > 127
        enlarged = cv2.resize(canvas.labels, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        labels = np.asarray(enlarged, np.uint16) * mask
        if self.optics:
            bgr, labels = self.optics.photograph(bgr, shape), self.optics.labels(labels, shape)
        add_noise(bgr, moment, self.noise_levels)
        return Scene(bgr, labels > 0, labels)

    def _draw(self, day: float) -> Canvas:
        scale = min(1.0, math.sqrt(_MOST_DRAWN_PIXELS / (self.width * self.height)))
        shape: Shape = (math.ceil(self.height * scale), math.ceil(self.width * scale))
        step_y, step_x = shape[0] / self.rows, shape[1] / self.columns
        pitch_px = min(step_x, step_y)
        cells = itertools.product(range(self.rows), range(self.columns))
        sites = [((column + 0.5) * step_x, (row + 0.5) * step_y) for row, column in cells]

        rng = np.random.default_rng(self.seed)
        canvas = prepare(self.ground, rng, shape, sites, pitch_px)
        if self.algae:
            grow_algae(canvas, rng, self.algae, pitch_px / 4)
        for plant, site in enumerate(sites, start=1):
            if self.sown and self.emerges.get(plant, 0) <= day < self.missing.get(plant, math.inf):
                self._draw_plant(canvas, plant, site, pitch_px, day)
        return canvas

    def _draw_plant(self, canvas: Canvas, plant: int, site: Point, pitch_px: float, day: float) -> None:
        rng = np.random.default_rng([self.seed, plant, 1])
        age_days = self._age_days(plant, day)
        length, leafiness = _PROPORTIONS[self.habit]
        grown = 1 / (1 + math.exp((_HALF_GROWN_DAY - age_days) / _GROWTH_DAYS))
        radius_px = pitch_px * _FULL_RADIUS * self.spread * grown * rng.uniform(0.94, 1.06)
        picked_day = self.picked.get(plant, math.inf)
        picked = (
            _PICKED_SHARE * _leaves(self._age_days(plant, picked_day), leafiness) if day >= picked_day else 0
        )
        cultivar = self.cultivars[(plant - 1) % self.columns % len(self.cultivars)]
        plant_of(self.habit, cultivar).draw(
            canvas, rng, site, length * radius_px, _leaves(age_days, leafiness), plant, round(picked)
        )

    def _age_days(self, plant: int, day: float) -> float:
        growing_days = min(day, self.stalled.get(plant, math.inf)) - self.emerges.get(plant, 0)
        return growing_days * self.pace.get(plant, 1.0)


def _leaves(age_days: float, leafiness: float) -> float:
    return min(2.5 + leafiness * _LEAVES_A_DAY * age_days, _MOST_LEAVES)
