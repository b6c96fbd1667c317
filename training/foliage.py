"""Plants of many invented species."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

from edge.capture.greenhouse.canvas import Canvas, Point
from edge.capture.greenhouse.leaf import Leaf, LeafForm, Pigment
from edge.capture.greenhouse.plant import Rosette
from edge.capture.greenhouse.texture import floats
from training import palette
from training.marked import MarkedCanvas
from training.photos import Photos
from training.randomness import Randomness, step

Kind = Literal["lettuce", "frilly", "stalked", "pointed", "lobed", "grass"]
Habit = Literal["rosette", "seedling", "bush", "fronds", "cutting"]

type Health = Literal["healthy", "yellow", "brown"]

_FORMS_OF_EACH_KIND = 45
_GREEN_KINDS: dict[Kind, float] = {
    "lettuce": 2,
    "frilly": 1,
    "stalked": 4,
    "pointed": 2.5,
    "lobed": 2,
    "grass": 2.2,
}
_RED_KINDS: dict[Kind, float] = {"lettuce": 2, "frilly": 6, "stalked": 1.2, "pointed": 0.6, "lobed": 1}
_HABITS: dict[Habit, float] = {"rosette": 4, "seedling": 2.5, "bush": 2.5, "fronds": 1, "cutting": 2.5}


def leaf_form(random: Randomness, kind: Kind) -> LeafForm:
    u = random.between
    form = LeafForm(
        width=u(0.55, 1.0),
        widest_at=u(0.45, 0.7),
        pointedness=u(0.45, 0.7),
        bend=u(-0.12, 0.12),
        lobes=random.count(5, 16),
        lobe_depth=u(0, 0.035),
        frill=u(0, 0.012),
        veins=u(-0.2, 0.35),
        pucker=random.scale(0.005, 0.11),
        ruffle=u(0, 0.1),
        fold=u(0, 0.14),
    )
    if kind in ("stalked", "pointed") and random.chance(0.4):
        form = replace(
            form, lobe_depth=0.004, frill=0, veins=u(-0.05, 0.15), pucker=0.008, ruffle=0, fold=u(0, 0.06)
        )
    match kind:
        case "lettuce":
            return form
        case "frilly":
            return replace(
                form,
                lobe_depth=u(0.03, 0.1),
                frill=u(0.015, 0.05),
                pucker=u(0.07, 0.25),
                ruffle=u(0.05, 0.25),
            )
        case "stalked":
            stalk = u(0.1, 0.5)
            width, thin = (1 - stalk) * u(0.5, 1.05), u(0.02, 0.07)
            return replace(
                form, stalk=stalk, stalk_width=thin, width=width, widest_at=u(0.4, 0.6), ruffle=0.02
            )
        case "pointed":
            return replace(
                form, stalk=u(0, 0.2), width=u(0.18, 0.6), widest_at=u(0.3, 0.55), pointedness=u(0.7, 1.1)
            )
        case "lobed":
            return replace(
                form, stalk=u(0, 0.3), width=u(0.35, 0.7), widest_at=u(0.35, 0.6), lobe_depth=u(0.06, 0.18)
            )
        case "grass":
            width = random.scale(0.025, 0.11)
            return replace(
                form, width=width, stalk_width=width / 2, bend=u(-0.4, 0.4), widest_at=0.4, lobe_depth=0
            )


def _young_form(random: Randomness) -> LeafForm:
    stalk = random.between(0.28, 0.58)
    width = (1 - stalk) * random.between(0.7, 1.35)
    return replace(
        leaf_form(random, "stalked"), stalk=stalk, width=width, stalk_width=random.between(0.03, 0.08)
    )


class Blade(Leaf):
    """A leaf that may turn yellow or brown."""

    def __init__(self, form: LeafForm, random: Randomness, sickness: dict[Health, float]) -> None:
        super().__init__(form, random.rng, 192)
        self._random, self._sickness = random, sickness

    def draw(
        self, canvas: Canvas, base: Point, angle_rad: float, length_px: float, pigment: Pigment, **how: Any
    ) -> None:
        assert isinstance(canvas, MarkedCanvas)
        health = self._random.weighted(self._sickness) if len(self._sickness) > 1 else "healthy"
        if health != "healthy":
            canvas.is_healthy = False
            pigment = palette.sick_pigment(self._random, pigment, is_brown=health == "brown")
        super().draw(canvas, base, angle_rad, length_px, pigment, **how)


@dataclass(frozen=True)
class Species:
    habit: Habit
    rosette: Rosette
    leaf_count: float


class Nursery:
    def __init__(self, random: Randomness, photos: Photos) -> None:
        self._random, self._photos = random, photos
        self._sickness: dict[Health, float] = {"healthy": 1}
        self._leaves = {
            kind: [Blade(leaf_form(random, kind), random, self._sickness) for _ in range(_FORMS_OF_EACH_KIND)]
            for kind in _GREEN_KINDS
        }
        self._long_stalked = [
            Blade(_young_form(random), random, self._sickness) for _ in range(_FORMS_OF_EACH_KIND)
        ]

    def choose_health(self) -> None:
        """Decide how many of the next scene's leaves are yellow or brown."""
        random = self._random
        self._sickness.clear()
        self._sickness["healthy"] = 1
        if random.chance(0.14):
            self._sickness.update(yellow=random.scale(0.05, 2), brown=random.scale(0.02, 0.7))

    def species(self, *, red: bool) -> Species:
        random = self._random
        kind = random.weighted(_RED_KINDS if red else _GREEN_KINDS)
        heads = kind in ("lettuce", "frilly", "grass")
        habit = "rosette" if heads and random.chance(0.75) else random.weighted(_HABITS)
        rosette = Rosette(
            [random.pick(self._leaves[kind]) for _ in range(random.count(1, 3))],
            palette.red_pigment(random) if red else palette.green_pigment(random),
            taper=random.between(0.25, 0.8),
            disorder=random.between(0.05, 0.22),
            shadow=random.between(0.15, 1),
        )
        return Species(habit, rosette, random.scale(6, 30) if heads else random.scale(4, 14))

    def head_species(self, *, red: bool) -> Species:
        """A dense head of lettuce."""
        random = self._random
        leaves = [random.pick(self._leaves[random.pick(["frilly", "frilly", "lettuce"])]) for _ in range(3)]
        rosette = replace(self.species(red=red).rosette, leaves=leaves, disorder=random.between(0.05, 0.14))
        return Species("rosette", rosette, random.between(12, 34))

    def young_species(self) -> Species:
        """Seed leaves and the first true leaves, on long stalks."""
        random, grown = self._random, self.species(red=False)
        rosette = replace(grown.rosette, leaves=[random.pick(self._long_stalked) for _ in range(3)])
        rosette = replace(rosette, taper=random.between(0.15, 0.5))
        if random.chance(0.45):
            dark = random.colour(*random.pick([palette.DARK_GREEN, palette.DARK_GREEN, palette.GREY_GREEN]))
            rosette = replace(rosette, pigment=Pigment(dark, dark, gloss=random.between(0, 0.2)))
        return Species(
            random.weighted({"seedling": 5, "rosette": 3, "cutting": 1}),
            rosette,
            random.scale(2.5, 7),
        )

    def grass_species(self) -> Species:
        """A few long, thin blades."""
        random = self._random
        rosette = replace(
            self.species(red=False).rosette, leaves=[random.pick(self._leaves["grass"]) for _ in range(4)]
        )
        return Species(
            "rosette", replace(rosette, disorder=random.between(0.15, 0.35)), random.scale(2.5, 12)
        )

    def lay_leaf(self, canvas: Canvas, species: Species, middle: Point, length_px: float) -> None:
        """One picked leaf."""
        angle = self._random.angle_rad()
        self._leaf(canvas, species.rosette, step(middle, angle, -length_px / 2), angle, length_px)

    def grow(self, canvas: MarkedCanvas, species: Species, centre: Point, radius_px: float) -> None:
        random, rosette = self._random, species.rosette
        match species.habit:
            case "rosette":
                count = min(species.leaf_count, 6 + radius_px) * random.between(0.8, 1.2)
                rosette.draw(canvas, random.rng, centre, radius_px, count, 1)
            case "seedling":
                facing = random.angle_rad()
                for turn in (0, 2, 1, 3)[: random.pick([2, 2, 3, 4])]:
                    length = radius_px * (random.between(0.35, 1.1) if turn % 2 else random.between(0.8, 1))
                    self._leaf(
                        canvas,
                        rosette,
                        centre,
                        facing + turn * math.pi / 2 + random.between(-0.3, 0.3),
                        length,
                    )
            case "bush":
                share = random.between(max(0.2, min(0.6, 7 / radius_px)), 0.7)
                for _ in range(int(random.between(1.5, 4) / share**2)):
                    base = random.near(centre, radius_px * (1 - 0.7 * share))
                    self._leaf(
                        canvas,
                        rosette,
                        base,
                        random.angle_rad(),
                        share * radius_px * random.between(0.6, 1.2),
                    )
            case "fronds":
                for _ in range(random.count(2, 6)):
                    self._frond(canvas, rosette, centre, radius_px)
            case "cutting":
                self._photos.paste_plant(random, canvas, centre, radius_px, floats(rosette.pigment.edge))

    def close_canopy(self, canvas: Canvas, species: Species, leaf_px: float) -> None:
        """Layer upon layer of leaves, the lower ones in deeper shade."""
        random = self._random
        count = min(int(random.between(6, 13) * canvas.leaf.size / leaf_px**2) + 14, 600)
        deepest, sheen, lit_share = random.between(0.2, 1), random.between(0, 0.45), random.between(0.25, 1)
        middle = (canvas.shape[1] / 2, canvas.shape[0] / 2)
        for index in range(count):
            depth = deepest * min(1, (1 - index / count) / lit_share) ** 2
            pigment = palette.at_depth(species.rosette.pigment, depth, sheen)
            angle, length = random.angle_rad(), leaf_px * random.scale(0.45, 1.4)
            base = step(random.near(middle, 0.72 * canvas.shape[0]), angle, -length / 2)
            self._leaf(
                canvas, replace(species.rosette, pigment=pigment), base, angle, length, 1 - 0.65 * depth
            )

    def blossom(self, canvas: MarkedCanvas) -> None:
        """Flowers and pale shoots, which count as plant."""
        random, canvas.is_healthy = self._random, False
        colour = random.colour(*random.pick([palette.BLOSSOM, palette.LIME]))
        flower = Rosette([random.pick(self._leaves["pointed"])], Pigment(colour, colour), taper=0.1)
        for _ in range(random.count(2, 14)):
            flower.draw(canvas, random.rng, random.point(canvas.shape), random.scale(4, 22), 5, 1)

    def drop_litter(self, canvas: Canvas, length_px: float) -> None:
        """Straw, which is background."""
        random = self._random
        dry = Pigment(random.colour(*palette.SAND), random.colour(*palette.TIMBER))
        leaf = random.pick(self._leaves["grass"])
        Leaf.draw(leaf, canvas, random.point(canvas.shape), random.angle_rad(), length_px, dry, plant=0)

    def _frond(self, canvas: Canvas, rosette: Rosette, base: Point, length_px: float) -> None:
        random = self._random
        angle, leaflet_px = random.angle_rad(), length_px * random.between(0.3, 0.5)
        random.pick(self._leaves["grass"]).draw(
            canvas, base, angle, 0.7 * length_px, rosette.pigment, breadth=0.5
        )
        for reach, turn in ((0.35, 1.2), (0.35, -1.2), (0.6, 0.9), (0.6, -0.9), (0.65, 0)):
            self._leaf(canvas, rosette, step(base, angle, reach * length_px), angle + turn, leaflet_px)

    def _leaf(
        self,
        canvas: Canvas,
        rosette: Rosette,
        base: Point,
        angle_rad: float,
        length_px: float,
        light: float = 1,
    ) -> None:
        random = self._random
        random.pick(rosette.leaves).draw(
            canvas,
            base,
            angle_rad,
            length_px,
            palette.varied(random, rosette.pigment, rosette.disorder),
            breadth=random.between(0.7, 1.2),
            brightness=light * math.exp(random.rng.normal(0, rosette.disorder)),
            shadow=rosette.shadow,
        )
