"""Young plants that put out leaves as real ones do, and crowded ones whose leaves cannot be counted.

Each blade is painted with a number of its own, from 1.
"""

import math
from dataclasses import dataclass, replace
from itertools import count

from edge.capture.greenhouse.canvas import Canvas, Point, fill, planes
from edge.capture.greenhouse.leaf import Leaf, LeafForm, Pigment
from edge.capture.greenhouse.plant import GOLDEN_ANGLE_RAD
from training import clutter, palette
from training.foliage import Kind, leaf_form
from training.randomness import Randomness, step

STALK = 1000
"""The number of what is plant but no blade."""

_FORMS = 80
_KINDS: dict[Kind, float] = {"stalked": 7, "pointed": 1.5, "lettuce": 1.5, "lobed": 0.8, "frilly": 0.3}


@dataclass(frozen=True)
class Shoot:
    """One leaf of a plant. Its length is in any unit, and its maturity goes from 0 to 1."""

    leaf: Leaf
    angle_rad: float
    length: float
    stalk_share: float
    maturity: float = 1.0
    is_seed_leaf: bool = False


def _blade_form(random: Randomness, kind: Kind) -> LeafForm:
    form = leaf_form(random, kind)
    width = form.width / (1 - form.stalk)
    stalk = random.between(0, 0.1)
    form = replace(form, stalk=stalk, width=width * (1 - stalk), stalk_width=random.between(0.05, 0.12))
    if kind == "stalked":
        form = replace(form, lobe_depth=form.lobe_depth / 2, pointedness=random.between(0.4, 0.68))
    return form


def _seed_form(random: Randomness) -> LeafForm:
    """Notched as a cabbage's, round, or narrow as a tomato's."""
    u = random.between
    plain = LeafForm(
        lobe_depth=u(0, 0.005), frill=0, veins=u(0, 0.08), pucker=0.006, ruffle=0, bend=u(-0.1, 0.1)
    )
    match random.weighted({"notched": 6, "round": 3, "narrow": 1.3}):
        case "notched":
            plain = replace(plain, pointedness=u(0.38, 0.55), veins=u(0, 0.2))
            return replace(plain, width=u(1.05, 1.75), widest_at=u(0.45, 0.64), notch=u(0.12, 0.45))
        case "round":
            return replace(plain, width=u(0.55, 1.3), widest_at=u(0.36, 0.58), pointedness=u(0.42, 0.6))
        case _:
            return replace(plain, width=u(0.2, 0.55), widest_at=u(0.4, 0.6), pointedness=u(0.5, 0.8))


class Seedbed:
    def __init__(self, random: Randomness) -> None:
        self._random, self._numbers = random, count(1)
        self._blades = {
            kind: self._by_width([_blade_form(random, kind) for _ in range(_FORMS)])
            for kind in (*_KINDS, "grass")
        }
        self._seed_leaves = self._by_width([_seed_form(random) for _ in range(2 * _FORMS)])

    def _by_width(self, forms: list[LeafForm]) -> list[Leaf]:
        return [Leaf(form, self._random.rng, 128) for form in sorted(forms, key=lambda form: form.width)]

    def _alike(self, leaves: list[Leaf], spread: int) -> list[Leaf]:
        first = int(self._random.between(0, len(leaves) - spread))
        return leaves[first : first + spread]

    def sow(self, canvas: Canvas, centre: Point, radius_px: float) -> bool:
        """Draw one pot's plants. Returns whether they are too crowded to count."""
        random, self._numbers = self._random, count(1)
        pigment = (palette.red_pigment if random.chance(0.08) else palette.green_pigment)(random)
        habit = random.weighted({"seedling": 76, "several": 4, "grass": 5, "head": 5, "bush": 6, "tuft": 4})
        match habit:
            case "seedling":
                self._draw(canvas, self._seedling(self._age()), centre, radius_px, pigment)
            case "several":
                for _ in range(random.count(2, 3)):
                    site = random.near(centre, 0.6 * radius_px)
                    self._draw(canvas, self._seedling(random.between(0, 3)), site, radius_px / 2, pigment)
            case "grass":
                self._draw(canvas, self._spiral("grass", random.count(1, 5)), centre, radius_px, pigment)
            case "head":
                shoots = self._spiral(random.pick(["frilly", "frilly", "lettuce"]), random.count(14, 34))
                self._draw(canvas, shoots, centre, radius_px, pigment)
            case "bush" | "tuft":
                kind, size = ("grass", 0.75) if habit == "tuft" else (random.weighted(_KINDS), 0.5)
                stalk_share = 0 if habit == "tuft" else random.between(0, 0.85)
                for _ in range(random.count(7, 22)):
                    shoots = self._spiral(kind, random.count(2, 4), stalk_share)
                    site = random.near(centre, 1.1 * (1 - size) * radius_px)
                    self._draw(canvas, shoots, site, size * radius_px * random.between(0.6, 1.2), pigment)
        return habit in ("head", "bush", "tuft")

    def _age(self) -> float:
        """In the times between one true leaf and the next."""
        random = self._random
        return random.between(*random.weighted({(-0.4, 3): 4, (1, 8): 4, (6, 19): 2.3}))

    def _spiral(self, kind: Kind, leaf_count: int, stalk_share: float = 0.0) -> list[Shoot]:
        random, leaves = self._random, self._alike(self._blades[kind], 12)
        taper = random.between(0.2, 0.8)
        return [
            Shoot(
                random.pick(leaves), index * GOLDEN_ANGLE_RAD, (1 - index / leaf_count) ** taper, stalk_share
            )
            for index in range(leaf_count)
        ]

    def _seedling(self, age: float) -> list[Shoot]:
        """Two seed leaves; a first pair across them; and then more pairs, or a spiral."""
        random, u = self._random, self._random.between
        stalk_share = u(0.2, 0.5) if random.chance(0.82) else u(0, 0.2)
        seed_leaf, seed_stalk = random.pick(self._seed_leaves), min(stalk_share * u(0.4, 1.5), 0.58)
        shoots = [Shoot(seed_leaf, turn, 1, seed_stalk, is_seed_leaf=True) for turn in (0, math.pi)]

        leaves = self._alike(self._blades[random.weighted(_KINDS)], 12)
        is_paired, first_gap = random.chance(0.15) and age < 10, random.pick([0.1, u(0.2, 1)])
        first_length, gain = random.scale(1.2, 3.6), u(0.05, 0.5)
        growth_time = u(1.8, 3.6) + u(0.15, 0.4) * max(age - 4, 0)
        angle_rad, hand, pause = math.pi / 2, random.pick([-1, 1]), u(0, 1.2)
        for index in range(math.ceil(age) + 1):
            born = index - index % 2 if is_paired else first_gap if index == 1 else index
            born += pause * (index > 1)
            if (grown := min((age - born) / growth_time, 1.3)) <= 0:
                break
            maturity = min(math.sin(min(grown, 1) * math.pi / 2) ** 1.4, 1)
            length = first_length * (1 + gain * 3 * math.tanh(born / 3)) * (0.04 + maturity + 0.1 * grown)
            stalk = stalk_share * (0.45 + 0.55 * maturity)
            shoots.append(Shoot(random.pick(leaves), hand * angle_rad, length, stalk, maturity))
            if is_paired:
                angle_rad += math.pi / (1 + index % 2)
            else:
                angle_rad += u(2.5, 3.2) if index == 0 else u(1.7, 2.4) if index == 1 else GOLDEN_ANGLE_RAD
        return shoots

    def _draw(
        self, canvas: Canvas, shoots: list[Shoot], centre: Point, radius_px: float, pigment: Pigment
    ) -> None:
        """The oldest leaf lies lowest."""
        random, u = self._random, self._random.between
        facing_rad, disorder, shadow = random.angle_rad(), u(0.03, 0.14), u(0, 1) * random.pick([0.3, 1])
        unit_px = radius_px / max(shoot.length * (1.15 if shoot.is_seed_leaf else 1) for shoot in shoots)
        stalk_px, stalk_light = max(radius_px * random.scale(0.025, 0.07), 0.8), u(0.9, 1.35)
        stalk_px = max(stalk_px, unit_px * u(0.05, 0.2) * shoots[0].is_seed_leaf)
        young_light, seed_light, unevenness = u(0.85, 1.45), u(0.6, 1.1), random.scale(0.02, 0.14)
        lean = complex(*random.near((0, 0), random.pick([0.1, 0.35])))  # toward the light, or from the camera
        for shoot in shoots:
            length, turn, twist, breadth, light = random.rng.standard_normal(5).clip(-2, 2)
            angle_rad = facing_rad + shoot.angle_rad + 1.5 * disorder * turn
            stretch = 1 + lean.real * math.cos(angle_rad) + lean.imag * math.sin(angle_rad)
            length_px = unit_px * shoot.length * math.exp(disorder * length) * stretch / (1 + abs(lean) / 2)
            base = step(centre, angle_rad, shoot.stalk_share * length_px)
            # A blade that rises or droops looks shorter. Seed leaves droop most.
            tilt = u(0.55, 1) if random.chance(0.55 if shoot.is_seed_leaf else 0.3) else 1
            blade_px = (1 - shoot.stalk_share) * length_px * tilt
            age_light = seed_light if shoot.is_seed_leaf else young_light + (1 - young_light) * shoot.maturity
            brightness = age_light * math.exp(unevenness * light)
            own = palette.varied(random, pigment, unevenness)
            self._stalk(canvas, centre, step(base, angle_rad, 0.1 * blade_px), stalk_px, own, stalk_light)
            shoot.leaf.draw(
                canvas,
                base,
                angle_rad + disorder * twist,
                blade_px,
                own,
                plant=next(self._numbers),
                breadth=math.exp(disorder * breadth) / tilt * (u(0.4, 0.8) if random.chance(0.06) else 1),
                brightness=brightness,
                shadow=shadow,
            )

    def _stalk(
        self, canvas: Canvas, start: Point, end: Point, width_px: float, pigment: Pigment, light: float
    ) -> None:
        across, down = end[0] - start[0], end[1] - start[1]
        middle = start[0] + across / 2, start[1] + down / 2
        outline = clutter.bar(middle, math.atan2(down, across), math.hypot(across, down), width_px)
        if window := canvas.window(outline):
            rows, columns = window
            opacity = fill(outline - (columns.start, rows.start), canvas.leaf[window].shape)
            canvas.paint(window, opacity, planes(pigment.heart) * light, STALK)
