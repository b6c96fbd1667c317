"""Unlit training scenes: `python -m training.scenes DATA OUT.npy`."""

from pathlib import Path

import click
import cv2
import numpy as np
from numpy.typing import NDArray

from edge.capture.greenhouse.canvas import Canvas, Point, ellipse, fill, planes
from edge.capture.greenhouse.sensor import quantise
from edge.capture.greenhouse.texture import Floats, blotches, blur, floats, grain, patches
from training import clutter, palette
from training.foliage import Nursery, Species
from training.luck import Luck
from training.photos import Photos

SIDE_PX = 256
_SHAPE = (SIDE_PX, SIDE_PX)
_WHOLE = (slice(None), slice(None))
_HEADROOM = 0.85  # highlights above 1 survive storage as bytes
# How often each kind of scene is drawn, by the name of its method.
_SHARES = {
    "photo": 21,
    "canopy": 11,
    "bench": 29,
    "heads": 16,
    "mature": 10,
    "potted": 12,
    "plugs": 11,
    "bed": 10,
    "cards": 11,
}


class Studio:
    def __init__(self, data: Path, seed: int) -> None:
        self._luck = Luck(seed)
        self._photos = Photos(data)
        self._nursery = Nursery(self._luck, self._photos)

    def scene(self, kind: str | None = None) -> NDArray[np.uint8]:
        """Five channels: blue, green, red, shadow and leaf."""
        luck = self._luck
        canvas = getattr(self, f"_{kind or luck.weighted(_SHARES)}")()
        if luck.chance(0.08):
            clutter.cables(luck, canvas)
        if luck.chance(0.25):
            sun_patches = patches(blotches(luck.rng, _SHAPE, luck.scale(25, 150)), 0.3, luck.scale(1, 15))
            canvas.shade(_WHOLE, sun_patches * luck.between(0.3, 1))
        return quantise(floats([*canvas.colour * _HEADROOM, canvas.shadow, canvas.leaf]))

    def _photo(self) -> Canvas:
        return self._photos.view(self._luck, _SHAPE)

    def _earth(self) -> Floats:
        luck = self._luck
        return (
            self._photos.ground(luck, _SHAPE, palette.ground(luck))
            if luck.chance(0.65)
            else clutter.soil(luck, _SHAPE)
        )

    def _canopy(self) -> Canvas:
        luck = self._luck
        floor = self._earth() if luck.chance(0.6) else clutter.any_surface(luck, _SHAPE)
        canvas = Canvas(floor * np.float32(luck.between(0.2, 0.9)))
        red = luck.chance(0.02)
        species = self._nursery.species(red=red)
        closed = not red and luck.chance(0.85)
        if closed:
            self._nursery.close_canopy(canvas, species, luck.scale(40, 190))
        if not closed or luck.chance(0.2):
            pitch_px = luck.scale(45, 150)
            for site in self._grid(pitch_px):
                self._nursery.grow(canvas, species, site, pitch_px * luck.between(0.7, 1.1))
        if luck.chance(0.3):
            self._nursery.blossom(canvas)
        self._weather_leaves(canvas)
        return canvas

    def _bed(self) -> Canvas:
        """Plants scattered on real or drawn ground."""
        luck = self._luck
        canvas = self._photo() if luck.chance(0.25) else self._floor(self._earth(), rough=True)
        if luck.chance(0.1):
            return canvas
        radius_px = luck.scale(6, 90)
        most = int(min(70, 2 + 0.4 * (SIDE_PX / radius_px) ** 2))
        self._plant(
            canvas,
            [luck.point(_SHAPE) for _ in range(luck.count(1, most))],
            radius_px,
            self._crop(red_share=0.1),
        )
        return canvas

    def _bench(self) -> Canvas:
        """Plants in pots, cells or the holes of a raft."""
        luck = self._luck
        floor = luck.weighted({"raft": 4, "rough": 2.2, "any": 3, "wood": 1})
        if floor == "raft":
            surface = clutter.smooth(luck, _SHAPE, luck.colour(*palette.WHITE))
        elif floor == "rough":
            surface = self._earth()
        else:
            surface = {"any": clutter.any_surface, "wood": clutter.wood}[floor](luck, _SHAPE)
        canvas = self._floor(surface, rough=floor == "rough")

        pitch_px = luck.scale(36, 300)
        sites = self._grid(pitch_px)
        pot_px = pitch_px * (
            luck.between(0.07, 0.2)
            if luck.chance(0.65 if floor == "raft" else 0.15)
            else luck.between(0.28, 0.5)
        )
        if luck.chance(0.85):
            clutter.pots(luck, canvas, sites, pot_px, self._earth())
        if luck.chance(0.25):
            clutter.algae(luck, canvas)
        if luck.chance(0.1):
            return canvas
        occupied = luck.pick([1, 1, 0.8, 0.5])
        sites = [site for site in sites if luck.chance(occupied)]
        radius_px = max(
            5, pitch_px * (luck.scale(0.08, 0.7) if luck.chance(0.6) else luck.between(0.25, 0.65))
        )
        if pot_px > 35 and luck.chance(0.35):
            radius_px = luck.scale(4, 0.3 * pot_px)
            sites = [luck.near(site, 0.8 * pot_px) for site in sites for _ in range(luck.count(3, 50))][:150]
        self._plant(canvas, sites, radius_px, self._crop(red_share=0.4 if floor == "raft" else 0.12))
        return canvas

    def _heads(self) -> Canvas:
        """Red and green lettuce side by side, on a raft, in soil or in pots."""
        luck = self._luck
        pitch_px = luck.scale(26, 130)
        sites = self._grid(pitch_px)
        if luck.chance(0.55):
            canvas = self._floor(clutter.smooth(luck, _SHAPE, luck.colour(*palette.WHITE)), rough=False)
        elif luck.chance(0.45):
            canvas = Canvas(self._earth())
        else:
            canvas = Canvas(clutter.any_surface(luck, _SHAPE))
            clutter.pots(luck, canvas, sites, pitch_px * luck.between(0.3, 0.47), self._earth())
        species = [self._nursery.head_species(red=red) for red in (True, luck.chance(0.6), luck.chance(0.2))]
        return self._lettuces(canvas, sites, max(6, pitch_px * luck.between(0.17, 0.55)), species)

    def _mature(self) -> Canvas:
        """Full-grown heads in soil. Among green ones, a red head is much like the gap where one was cut."""
        luck = self._luck
        pitch_px = luck.scale(70, 220)
        species = [self._nursery.head_species(red=red) for red in (luck.chance(0.85), False)]
        radius_px = pitch_px * luck.between(0.4, 0.65)
        return self._lettuces(Canvas(self._earth()), self._grid(pitch_px), radius_px, species)

    def _lettuces(
        self, canvas: Canvas, sites: list[Point], radius_px: float, species: list[Species]
    ) -> Canvas:
        luck = self._luck
        self._plant(canvas, [site for site in sites if luck.chance(0.85)], radius_px, species)
        if luck.chance(0.5):
            # From a metre away, frills are a fine mottle of bright tips and dark folds.
            frills = self._photos.ground(luck, _SHAPE, (1, 1, 1)) ** planes(luck.gains(0.25))
            canvas.colour *= 1 + luck.between(0.3, 0.9) * canvas.leaf * (frills - 1)
        return canvas

    def _potted(self) -> Canvas:
        """What a pot's compost can be mistaken for: a dark head that fills the pot, and algae."""
        luck = self._luck
        pitch_px = luck.scale(50, 200)
        sites, pot_px = self._grid(pitch_px), pitch_px * luck.between(0.33, 0.48)
        canvas = self._floor(clutter.any_surface(luck, _SHAPE), rough=False)
        rim = luck.colour(*palette.CLAY) if luck.chance(0.5) else None
        clutter.pots(luck, canvas, sites, pot_px, self._earth(), rim)
        if luck.chance(0.5):
            clutter.algae(luck, canvas, least=0.5)
        occupied = luck.pick([0, 0.5, 0.8, 1, 1])
        sown = [site for site in sites if luck.chance(occupied)]
        if luck.chance(0.7):
            heads = [self._nursery.head_species(red=red) for red in (True, luck.chance(0.4))]
            self._plant(canvas, sown, pot_px * luck.between(0.5, 1.1), heads)
        else:
            self._plant(canvas, sown, max(5, pot_px * luck.scale(0.15, 0.9)), self._crop(red_share=0.1))
        return canvas

    def _plugs(self) -> Canvas:
        """A hydroponic nursery from close by."""
        luck = self._luck
        board = luck.colour(*luck.weighted({palette.WHITE: 4, palette.GREY: 1, palette.BLACK: 1}))
        canvas = self._floor(clutter.smooth(luck, _SHAPE, board), rough=False)
        clutter.objects(luck, canvas)
        plug_px = luck.scale(9, 30)
        sites = self._grid(plug_px * luck.between(4, 9))
        on_plug = clutter.plugs(luck, canvas, sites, plug_px)
        sown = [site for site in sites if luck.chance(0.55)]
        self._plant(canvas, sown, plug_px * luck.scale(0.7, 5), [self._nursery.young_species()])
        # A plug lies sunk in its hole, so between the stalks it is as dark as they are.
        hidden = np.minimum(luck.between(1.5, 3) * blur(canvas.leaf, 0.4 * plug_px), 1)
        canvas.colour *= 1 - luck.between(0, 0.7) * hidden * on_plug * (1 - canvas.leaf)
        return canvas

    def _cards(self) -> Canvas:
        luck = self._luck
        colour = luck.pick([palette.ground, palette.manufactured])(luck)
        floor = planes(colour) * np.ones(_SHAPE, np.float32) if luck.chance(0.7) else self._earth()
        canvas = Canvas(floor)
        if luck.chance(0.9):
            clutter.green_cards(luck, canvas)
        return canvas

    def _floor(self, surface: Floats, *, rough: bool) -> Canvas:
        luck, canvas = self._luck, Canvas(surface)
        for extra, probability in (
            (clutter.mulch, 0.4 * rough),
            (clutter.algae, 0.15 * rough),
            (clutter.stains, 0.2),
            (clutter.holes, 0.3 * (not rough)),
            (clutter.boards, 0.55),
            (clutter.objects, 0.5),
            (clutter.cables, 0.25),
        ):
            if luck.chance(probability):
                extra(luck, canvas)
        for _ in range(luck.count(0, 8) * (rough and luck.chance(0.3))):
            self._nursery.drop_litter(canvas, luck.scale(10, 70))
        if luck.chance(0.25):
            # The shadow of something tall.
            canvas.shade(
                _WHOLE, blur(fill(ellipse(luck.point(_SHAPE), luck.scale(15, 70)), _SHAPE), luck.scale(1, 6))
            )
        return canvas

    def _grid(self, pitch_px: float) -> list[Point]:
        luck = self._luck
        x, y = luck.near((SIDE_PX / 2, SIDE_PX / 2), min(pitch_px / 2, 70))
        reach = int(SIDE_PX / pitch_px / 2) + 1
        steps, disorder = range(-reach, reach + 1), luck.pick([0.02, 0.05, 0.2])
        sites = [
            luck.near((x + i * pitch_px, y + j * pitch_px), disorder * pitch_px) for i in steps for j in steps
        ]
        return [site for site in sites if all(-0.4 * pitch_px < at < SIDE_PX + 0.4 * pitch_px for at in site)]

    def _crop(self, red_share: float) -> list[Species]:
        luck = self._luck
        return [self._nursery.species(red=luck.chance(red_share)) for _ in range(luck.pick([1, 1, 2, 3]))]

    def _plant(self, canvas: Canvas, sites: list[Point], radius_px: float, species: list[Species]) -> None:
        luck = self._luck
        for site in sites:
            self._nursery.grow(canvas, luck.pick(species), site, radius_px * luck.scale(0.7, 1.25))
        if luck.chance(0.5):
            shift = [round(radius_px * luck.between(-0.4, 0.4)) for _ in range(2)]
            cast = blur(np.roll(canvas.leaf, shift, (0, 1)), luck.scale(0.6, 5))
            canvas.shade(_WHOLE, floats(cast * (1 - canvas.leaf) * luck.between(0.3, 1)))
        hue = planes(species[0].rosette.pigment.edge)
        if hue[1] == hue.max() and luck.chance(0.5):
            # Green light passes through leaves and tints whatever is near them.
            near = np.minimum(2 * blur(canvas.leaf, luck.scale(2, 14)), 1) * (1 - canvas.leaf)
            canvas.colour *= 1 - luck.between(0.15, 0.7) * near * (1 - hue / hue.max())
        self._weather_leaves(canvas)

    def _weather_leaves(self, canvas: Canvas) -> None:
        """Real leaves are less even than drawn ones: mottled, and with patches of glare."""
        luck = self._luck
        if luck.chance(0.35):
            return
        for plane in canvas.colour:
            plane *= 1 + luck.between(0, 0.035) * canvas.leaf * blotches(luck.rng, _SHAPE, luck.scale(4, 30))
        canvas.colour *= 1 + luck.scale(0.015, 0.14) * canvas.leaf * grain(
            luck.rng, _SHAPE, luck.scale(4, 40)
        )
        if luck.chance(0.4):
            veins = np.exp(-np.abs(grain(luck.rng, _SHAPE, luck.scale(5, 20))) * luck.between(2, 6))
            canvas.colour *= 1 + luck.between(-0.3, 0.2) * canvas.leaf * veins
        if luck.chance(0.5):
            # Light that has passed through or bounced off leaves takes their colour twice.
            hue = canvas.colour / (canvas.colour.max(axis=0) + 1e-3)
            canvas.colour *= 1 - luck.between(0, 0.7) * canvas.leaf * canvas.shadow * (1 - hue)
        if luck.chance(0.35):
            glare = patches(grain(luck.rng, _SHAPE, luck.scale(5, 30)), luck.between(0.7, 1.8), 0.7)
            canvas.colour += luck.between(0.05, 0.3) * glare * canvas.leaf


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--count", default=10_000)
@click.option("--seed", default=0)
@click.option("--only", type=click.Choice(list(_SHARES)), help="Draw one kind of scene.")
def main(data: Path, out: Path, count: int, seed: int, only: str | None) -> None:
    """Draw scenes into OUT, using the Creative Commons pictures under DATA."""
    cv2.setNumThreads(1)
    studio = Studio(data, seed)
    scenes = np.lib.format.open_memmap(out, "w+", np.uint8, (count, SIDE_PX, SIDE_PX, 5))
    for index in range(count):
        scenes[index] = studio.scene(only)
    scenes.flush()


if __name__ == "__main__":
    main()
