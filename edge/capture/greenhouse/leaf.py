"""One leaf: its outline, veins and puckers, drawn once and then stamped wherever it is needed."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from edge.capture.greenhouse.canvas import Canvas, Colour, Point, fill, planes
from edge.capture.greenhouse.texture import Floats, Shape, blotches, blur, floats, grain, relief

_MARGIN = 0.2  # of the leaf's length, all round: room for frills and the shadow
_SMALLEST_STAMP_PX = 6
_OUTLINE_POINTS = 120  # on each side


@dataclass(frozen=True)
class LeafForm:
    """Lengths are fractions of the leaf's length, stalk included."""

    width: float = 0.8
    stalk: float = 0.0
    stalk_width: float = 0.05
    widest_at: float = 0.62  # along the blade
    pointedness: float = 0.55  # 0.5 is an ellipse and 1 has sharp ends
    notch: float = 0.0  # how far the tip is drawn in, as on a cabbage's seed leaves
    bend: float = 0.0
    lobes: int = 9
    lobe_depth: float = 0.025
    frill: float = 0.008
    veins: float = 0.16  # how much paler than the blade; negative is darker
    pucker: float = 0.035
    ruffle: float = 0.06  # folds that run out to the edge
    fold: float = 0.05  # light and dark halves about the midrib


@dataclass(frozen=True)
class Pigment:
    heart: Colour  # at the base of a leaf
    edge: Colour
    gloss: float = 0.3


def _outline(form: LeafForm, rng: np.random.Generator) -> Floats:
    along = (1 - np.cos(np.linspace(0, np.pi, _OUTLINE_POINTS))) / 2
    arch = np.abs(np.sin(np.pi * along ** (math.log(0.5) / math.log(form.widest_at))))
    half = form.width / 2 * arch**form.pointedness
    x = form.stalk + (1 - form.stalk) * along
    x -= form.notch * along**2 * np.exp(-(np.abs(5 * half / form.width) ** 1.5))
    points = np.stack([np.r_[x, x[::-1]], np.r_[half, -half[::-1]]], axis=1)

    around = np.linspace(0, 1, len(points))
    wander = blotches(rng, (1, len(points)), 30)[0]
    lobes = 2 * np.abs(np.sin(np.pi * form.lobes * around + 0.6 * wander)) - 1.3
    frills = blotches(rng, (1, len(points)), 4)[0]
    swell = 0.03 * wander + 2 * form.lobe_depth * lobes + 2 * form.frill * frills
    centre = ((1 + form.stalk) / 2, 0)
    points += (points - centre) * (swell * np.minimum(1, 8 * np.sin(np.pi * around)))[:, None]

    stalk = np.stack([np.linspace(0, form.stalk + 0.03, 6), np.full(6, form.stalk_width / 2)], axis=1)
    blade = points[np.abs(points[:, 1]) + (points[:, 0] - form.stalk > 0.1) >= form.stalk_width / 2]
    return floats(np.vstack([stalk, blade, stalk[::-1] * (1, -1)]))


def _shading(form: LeafForm, rng: np.random.Generator, x: Floats, y: Floats, length_px: int) -> Floats:
    shape: Shape = (x.shape[0], x.shape[1])
    across = np.abs(y)
    midrib = np.exp(-((y / (0.006 + 0.03 * form.width * np.clip(1 - x, 0, 1))) ** 2))
    ribs = np.cos(np.pi * rng.uniform(5, 8) * (x - 1.6 * across**0.8) + 0.3 * np.sign(y)) ** 2
    angle = np.arctan2(y, x - 0.3) + 0.11 * blotches(rng, shape, length_px / 6)
    ruffles = np.sin(form.lobes * 1.1 * angle + rng.uniform(0, 6)) * np.hypot(x - 0.3, y) * 1.6
    return floats(
        1
        + form.veins * (midrib + 0.45 * ribs**14)
        + form.pucker * (relief(blotches(rng, shape, length_px / 14)) - 0.8 * ribs**3 + 0.25)
        + form.ruffle * ruffles
        + form.fold * np.tanh(y * 40) * rng.choice([-1, 1])
        + 0.05 * blotches(rng, shape, length_px / 2.5)
    )


class Leaf:
    """A leaf's opacity, shading, pigment mix and shadow, at halving sizes so that small ones stay smooth."""

    def __init__(self, form: LeafForm, rng: np.random.Generator, length_px: int = 192) -> None:
        self._span = (1 + 2 * _MARGIN, form.width + 2 * abs(form.bend) + 2 * _MARGIN)
        shape = (round(self._span[1] * length_px), round(self._span[0] * length_px))
        base = floats((_MARGIN, self._span[1] / 2))
        rows, columns = np.indices(shape, np.float32)
        x = (columns + 0.5) / length_px - base[0]
        y = (rows + 0.5) / length_px - base[1] - form.bend * x**2

        outline = _outline(form, rng)
        outline[:, 1] += form.bend * outline[:, 0] ** 2
        opacity = fill(floats((outline + base) * length_px - 0.5), shape)
        mix = np.clip(1.5 * np.hypot(x, 1.3 * y) - 0.35 + 0.15 * grain(rng, shape, length_px / 5), 0, 1)
        shadow = np.minimum(1.7 * blur(opacity, 0.07 * length_px * min(1, 0.2 + form.width)), 1)
        self._stamps = [floats(np.dstack([opacity, _shading(form, rng, x, y, length_px), mix, shadow]))]
        while (length_px := length_px // 2) >= _SMALLEST_STAMP_PX:
            size = (round(self._span[0] * length_px), round(self._span[1] * length_px))
            self._stamps.append(floats(cv2.resize(self._stamps[-1], size, interpolation=cv2.INTER_AREA)))

    def draw(
        self,
        canvas: Canvas,
        base: Point,
        angle_rad: float,
        length_px: float,
        pigment: Pigment,
        *,
        plant: int = 1,
        breadth: float = 1.0,
        brightness: float = 1.0,
        shadow: float = 0.9,
    ) -> None:
        """Stamp the leaf, growing from `base`. `breadth` scales its width, as a tilt or a turn would."""
        cos, sin = length_px * math.cos(angle_rad), length_px * math.sin(angle_rad)
        turn = np.array([[cos, -sin * breadth], [sin, cos * breadth]])
        along, across = self._span
        box = [(x - _MARGIN, y) for x in (0, along) for y in (-across / 2, across / 2)]
        corners = floats(np.array(box) @ turn.T + base)
        window = canvas.window(corners, 0)
        if window is None:
            return
        rows, columns = window
        fine_enough = [stamp for stamp in self._stamps if stamp.shape[1] >= 0.8 * along * length_px]
        stamp = fine_enough[-1] if fine_enough else self._stamps[0]
        turn *= (along / stamp.shape[1], across / stamp.shape[0])
        shift = corners[0] + turn.sum(axis=1) / 2 - (columns.start, rows.start)
        size = (columns.stop - columns.start, rows.stop - rows.start)
        placed = cv2.warpAffine(stamp, np.column_stack([turn, shift]), size)
        opacity, shading, mix, blocked = (floats(plane) for plane in cv2.split(placed))

        heart, edge = planes(pigment.heart) * brightness, planes(pigment.edge) * brightness
        colour = (heart + (edge - heart) * mix) * shading + pigment.gloss * np.maximum(shading - 1, 0)
        canvas.shade(window, shadow * blocked)
        canvas.paint(window, opacity, floats(colour), plant)
