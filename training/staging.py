"""The steps that many kinds of scene share: laying ground, placing plants, and making them look real."""

import numpy as np

from edge.capture.greenhouse.canvas import Point, ellipse, fill, planes
from edge.capture.greenhouse.texture import Floats, blotches, blur, floats, grain, patches
from training import clutter, lookalikes, palette
from training.foliage import Nursery, Species
from training.marked import MarkedCanvas
from training.photos import Photos
from training.randomness import Randomness

WHOLE = (slice(None), slice(None))


class Staging:
    def __init__(self, random: Randomness, photos: Photos, nursery: Nursery, side_px: int) -> None:
        self._random, self._photos, self._nursery = random, photos, nursery
        self._side_px, self._shape = side_px, (side_px, side_px)

    def earth(self) -> Floats:
        """Return bare ground, from a photograph or drawn."""
        random = self._random
        return (
            self._photos.ground(random, self._shape, palette.ground(random))
            if random.chance(0.65)
            else clutter.soil(random, self._shape)
        )

    def floor(self, surface: Floats, *, rough: bool) -> MarkedCanvas:
        """Return a canvas of this surface with things lying on it. A `rough` surface is earth."""
        random, canvas = self._random, MarkedCanvas(surface)
        for extra, probability in (
            (clutter.mulch, 0.4 * rough),
            (clutter.algae, 0.15 * rough),
            (clutter.stains, 0.2),
            (clutter.holes, 0.3 * (not rough)),
            (clutter.boards, 0.55),
            (clutter.objects, 0.5),
            (clutter.cables, 0.25),
            (lookalikes.scatter, 0.3),
        ):
            if random.chance(probability):
                extra(random, canvas)
        for _ in range(random.count(0, 8) * (rough and random.chance(0.3))):
            self._nursery.drop_litter(canvas, random.scale(10, 70))
        if random.chance(0.25):
            # The shadow of something tall.
            canvas.shade(
                WHOLE,
                blur(
                    fill(ellipse(random.point(self._shape), random.scale(15, 70)), self._shape),
                    random.scale(1, 6),
                ),
            )
        return canvas

    def grid(self, pitch_px: float) -> list[Point]:
        """Return the sites of a slightly uneven grid that covers the scene."""
        random = self._random
        x, y = random.near((self._side_px / 2, self._side_px / 2), min(pitch_px / 2, 70))
        reach = int(self._side_px / pitch_px / 2) + 1
        steps, disorder = range(-reach, reach + 1), random.pick([0.02, 0.05, 0.2])
        sites = [
            random.near((x + i * pitch_px, y + j * pitch_px), disorder * pitch_px)
            for i in steps
            for j in steps
        ]
        return [
            site
            for site in sites
            if all(-0.4 * pitch_px < at < self._side_px + 0.4 * pitch_px for at in site)
        ]

    def crop(self, red_share: float) -> list[Species]:
        """Return one to three species, each of which is red with this chance."""
        random = self._random
        return [self._nursery.species(red=random.chance(red_share)) for _ in range(random.pick([1, 1, 2, 3]))]

    def plant(
        self, canvas: MarkedCanvas, sites: list[Point], radius_px: float, species: list[Species]
    ) -> None:
        """Grow a plant at each site, with the shadow and the green light that it casts."""
        random = self._random
        for site in sites:
            self._nursery.grow(canvas, random.pick(species), site, radius_px * random.scale(0.7, 1.25))
        if random.chance(0.5):
            shift = [round(radius_px * random.between(-0.4, 0.4)) for _ in range(2)]
            cast = blur(np.roll(canvas.leaf, shift, (0, 1)), random.scale(0.6, 5))
            canvas.shade(WHOLE, floats(cast * (1 - canvas.leaf) * random.between(0.3, 1)))
        hue = planes(species[0].rosette.pigment.edge)
        if hue[1] == hue.max() and random.chance(0.5):
            # Green light passes through leaves and tints whatever is near them.
            near = np.minimum(2 * blur(canvas.leaf, random.scale(2, 14)), 1) * (1 - canvas.leaf)
            canvas.colour *= 1 - random.between(0.15, 0.7) * near * (1 - hue / hue.max())
        self.weather_leaves(canvas)

    def plant_lettuces(
        self, canvas: MarkedCanvas, sites: list[Point], radius_px: float, species: list[Species]
    ) -> MarkedCanvas:
        """Grow lettuces at most of the sites, and return the canvas."""
        random = self._random
        self.plant(canvas, [site for site in sites if random.chance(0.85)], radius_px, species)
        if random.chance(0.5):
            # From a metre away, frills are a fine mottle of bright tips and dark folds.
            frills = self._photos.ground(random, self._shape, (1, 1, 1)) ** planes(random.gains(0.25))
            canvas.colour *= 1 + random.between(0.3, 0.9) * canvas.leaf * (frills - 1)
        return canvas

    def weather_leaves(self, canvas: MarkedCanvas) -> None:
        """Real leaves are less even than drawn ones: mottled, and with patches of glare."""
        random = self._random
        if random.chance(0.35):
            return
        for plane in canvas.colour:
            plane *= 1 + random.between(0, 0.035) * canvas.leaf * blotches(
                random.rng, self._shape, random.scale(4, 30)
            )
        canvas.colour *= 1 + random.scale(0.015, 0.14) * canvas.leaf * grain(
            random.rng, self._shape, random.scale(4, 40)
        )
        if random.chance(0.4):
            veins = np.exp(
                -np.abs(grain(random.rng, self._shape, random.scale(5, 20))) * random.between(2, 6)
            )
            canvas.colour *= 1 + random.between(-0.3, 0.2) * canvas.leaf * veins
        if random.chance(0.5):
            # Light that has passed through or bounced off leaves takes their colour twice.
            hue = canvas.colour / (canvas.colour.max(axis=0) + 1e-3)
            canvas.colour *= 1 - random.between(0, 0.7) * canvas.leaf * canvas.shadow * (1 - hue)
        if random.chance(0.35):
            glare = patches(
                grain(random.rng, self._shape, random.scale(5, 30)), random.between(0.7, 1.8), 0.7
            )
            canvas.colour += random.between(0.05, 0.3) * glare * canvas.leaf

    def finish(self, canvas: MarkedCanvas, *, allows_lookalikes: bool) -> None:
        """Add the last touches, which any kind of scene may have."""
        random = self._random
        if random.chance(0.12):
            # Even light and a camera's smoothing leave a leaf as plain as plastic.
            plain = planes(canvas.mean_leaf_colour())
            canvas.colour += random.between(0.4, 0.85) * canvas.leaf * (plain - canvas.colour)
        if random.chance(0.06):
            clutter.cables(random, canvas)
        if allows_lookalikes and random.chance(0.1):
            lookalikes.scatter(random, canvas)
        if random.chance(0.2):
            sun_patches = patches(
                blotches(random.rng, self._shape, random.scale(25, 150)), 0.3, random.scale(1, 15)
            )
            canvas.shade(WHOLE, sun_patches * random.between(0.3, 1))
