"""Plants of many invented species."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from edge.capture.greenhouse.canvas import Canvas, Point
from edge.capture.greenhouse.leaf import Leaf, LeafForm, Pigment
from edge.capture.greenhouse.plant import Rosette
from edge.capture.greenhouse.texture import floats
from training import palette
from training.luck import Luck, step
from training.photos import Photos

Kind = Literal["lettuce", "frilly", "stalked", "pointed", "lobed", "grass"]
Habit = Literal["rosette", "seedling", "bush", "fronds", "cutting"]

_FORMS_OF_EACH_KIND = 45
_GREEN_KINDS: dict[Kind, float] = {
    "lettuce": 2,
    "frilly": 1,
    "stalked": 4,
    "pointed": 2.5,
    "lobed": 2,
    "grass": 1.3,
}
_RED_KINDS: dict[Kind, float] = {"lettuce": 2, "frilly": 6, "stalked": 1.2, "pointed": 0.6, "lobed": 1}
_HABITS: dict[Habit, float] = {"rosette": 4, "seedling": 2.5, "bush": 2.5, "fronds": 1, "cutting": 2.5}


def _form(luck: Luck, kind: Kind) -> LeafForm:
    u = luck.between
    form = LeafForm(
        width=u(0.55, 1.0),
        widest_at=u(0.45, 0.7),
        pointedness=u(0.45, 0.7),
        bend=u(-0.12, 0.12),
        lobes=luck.count(5, 16),
        lobe_depth=u(0, 0.035),
        frill=u(0, 0.012),
        veins=u(-0.2, 0.35),
        pucker=luck.scale(0.005, 0.11),
        ruffle=u(0, 0.1),
        fold=u(0, 0.14),
    )
    if kind in ("stalked", "pointed") and luck.chance(0.4):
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
            width = luck.scale(0.025, 0.11)
            return replace(
                form, width=width, stalk_width=width / 2, bend=u(-0.4, 0.4), widest_at=0.4, lobe_depth=0
            )


@dataclass(frozen=True)
class Species:
    habit: Habit
    rosette: Rosette
    leaf_count: float


class Nursery:
    def __init__(self, luck: Luck, photos: Photos) -> None:
        self._luck, self._photos = luck, photos
        self._leaves = {
            kind: [Leaf(_form(luck, kind), luck.rng, 128) for _ in range(_FORMS_OF_EACH_KIND)]
            for kind in _GREEN_KINDS
        }

    def species(self, *, red: bool) -> Species:
        luck = self._luck
        kind = luck.weighted(_RED_KINDS if red else _GREEN_KINDS)
        heads = kind in ("lettuce", "frilly", "grass")
        habit = "rosette" if heads and luck.chance(0.75) else luck.weighted(_HABITS)
        rosette = Rosette(
            [luck.pick(self._leaves[kind]) for _ in range(luck.count(1, 3))],
            palette.red_pigment(luck) if red else palette.green_pigment(luck),
            taper=luck.between(0.25, 0.8),
            disorder=luck.between(0.05, 0.22),
            shadow=luck.between(0.15, 1),
        )
        return Species(habit, rosette, luck.scale(6, 30) if heads else luck.scale(4, 14))

    def head_species(self, *, red: bool) -> Species:
        """A dense head of lettuce."""
        luck = self._luck
        leaves = [luck.pick(self._leaves[luck.pick(["frilly", "frilly", "lettuce"])]) for _ in range(3)]
        rosette = replace(self.species(red=red).rosette, leaves=leaves, disorder=luck.between(0.05, 0.14))
        return Species("rosette", rosette, luck.between(12, 34))

    def young_species(self) -> Species:
        """Seed leaves and the first true leaves, on long stalks."""
        luck, grown = self._luck, self.species(red=False)
        rosette = replace(grown.rosette, leaves=[luck.pick(self._leaves["stalked"]) for _ in range(3)])
        if luck.chance(0.35):
            dark = luck.colour(*palette.DARK_GREEN)
            rosette = replace(rosette, pigment=Pigment(dark, dark, gloss=luck.between(0, 0.2)))
        return Species(luck.pick(["seedling", "rosette", "rosette", "cutting"]), rosette, luck.scale(3, 9))

    def grow(self, canvas: Canvas, species: Species, centre: Point, radius_px: float) -> None:
        luck, rosette = self._luck, species.rosette
        match species.habit:
            case "rosette":
                count = min(species.leaf_count, 6 + radius_px) * luck.between(0.8, 1.2)
                rosette.draw(canvas, luck.rng, centre, radius_px, count, 1)
            case "seedling":
                facing = luck.angle_rad()
                for turn in (0, 2, 1, 3)[: luck.pick([2, 2, 3, 4])]:
                    length = radius_px * (luck.between(0.35, 1.1) if turn % 2 else luck.between(0.8, 1))
                    self._leaf(
                        canvas, rosette, centre, facing + turn * math.pi / 2 + luck.between(-0.3, 0.3), length
                    )
            case "bush":
                share = luck.between(max(0.2, min(0.6, 7 / radius_px)), 0.7)
                for _ in range(int(luck.between(1.5, 4) / share**2)):
                    base = luck.near(centre, radius_px * (1 - 0.7 * share))
                    self._leaf(
                        canvas, rosette, base, luck.angle_rad(), share * radius_px * luck.between(0.6, 1.2)
                    )
            case "fronds":
                for _ in range(luck.count(2, 6)):
                    self._frond(canvas, rosette, centre, radius_px)
            case "cutting":
                self._photos.paste_plant(luck, canvas, centre, radius_px, floats(rosette.pigment.edge))

    def close_canopy(self, canvas: Canvas, species: Species, leaf_px: float) -> None:
        """Layer upon layer of leaves, the lower ones in deeper shade."""
        luck = self._luck
        count = min(int(luck.between(6, 13) * canvas.leaf.size / leaf_px**2) + 14, 600)
        deepest, sheen, lit_share = luck.between(0.2, 1), luck.between(0, 0.45), luck.between(0.25, 1)
        middle = (canvas.shape[1] / 2, canvas.shape[0] / 2)
        for index in range(count):
            depth = deepest * min(1, (1 - index / count) / lit_share) ** 2
            pigment = palette.at_depth(species.rosette.pigment, depth, sheen)
            angle, length = luck.angle_rad(), leaf_px * luck.scale(0.45, 1.4)
            base = step(luck.near(middle, 0.72 * canvas.shape[0]), angle, -length / 2)
            self._leaf(
                canvas, replace(species.rosette, pigment=pigment), base, angle, length, 1 - 0.65 * depth
            )

    def blossom(self, canvas: Canvas) -> None:
        """Flowers and pale shoots, which count as plant."""
        luck = self._luck
        colour = luck.colour(*luck.pick([palette.BLOSSOM, palette.LIME]))
        flower = Rosette([luck.pick(self._leaves["pointed"])], Pigment(colour, colour), taper=0.1)
        for _ in range(luck.count(2, 14)):
            flower.draw(canvas, luck.rng, luck.point(canvas.shape), luck.scale(4, 22), 5, 1)

    def drop_litter(self, canvas: Canvas, length_px: float) -> None:
        """A dead leaf, which is background."""
        luck = self._luck
        dry = Pigment(luck.colour(*palette.SAND), luck.colour(*palette.TIMBER))
        leaf = luck.pick(self._leaves[luck.pick(["grass", "grass", "pointed"])])
        leaf.draw(canvas, luck.point(canvas.shape), luck.angle_rad(), length_px, dry, plant=0)

    def _frond(self, canvas: Canvas, rosette: Rosette, base: Point, length_px: float) -> None:
        luck = self._luck
        angle, leaflet_px = luck.angle_rad(), length_px * luck.between(0.3, 0.5)
        luck.pick(self._leaves["grass"]).draw(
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
        luck = self._luck
        luck.pick(rosette.leaves).draw(
            canvas,
            base,
            angle_rad,
            length_px,
            palette.varied(luck, rosette.pigment, rosette.disorder),
            breadth=luck.between(0.7, 1.2),
            brightness=light * math.exp(luck.rng.normal(0, rosette.disorder)),
            shadow=rosette.shadow,
        )
