"""Unlit training scenes, and how often each kind occurs."""

import numpy as np

from edge.capture.greenhouse import ground
from edge.capture.greenhouse.canvas import Point, ellipse, fill, planes
from edge.capture.greenhouse.plant import Cultivar, lettuce
from edge.capture.greenhouse.texture import Floats, blotches, blur, floats, grain, patches
from training import clutter, lookalikes, palette
from training.foliage import Nursery, Species
from training.marked import MarkedCanvas, Scene
from training.photos import Photos
from training.randomness import Randomness

SIDE_PX = 288
_SHAPE = (SIDE_PX, SIDE_PX)
_WHOLE = (slice(None), slice(None))
# How often each kind of scene is drawn, by the name of its method.
_SHARES = {
    "photo": 72,
    "recoloured": 12,
    "room": 8,
    "canopy": 14,
    "bench": 20,
    "heads": 11,
    "mature": 4,
    "potted": 7,
    "plugs": 22,
    "bed": 10,
    "grasses": 12,
    "picked": 12,
    "backlit": 7,
    "simulated": 7,
    "cards": 6,
}


class Studio:
    def __init__(self, photos: Photos, random: Randomness) -> None:
        self._random, self._photos = random, photos
        self._nursery = Nursery(random, photos)

    def scene(self, kind: str | None = None) -> Scene:
        random, kind = self._random, kind or self._random.weighted(_SHARES)
        self._nursery.choose_health()
        canvas: MarkedCanvas = getattr(self, f"_{kind}")()
        if random.chance(0.12):
            # Even light and a camera's smoothing leave a leaf as plain as plastic.
            plain = planes(canvas.mean_leaf_colour())
            canvas.colour += random.between(0.4, 0.85) * canvas.leaf * (plain - canvas.colour)
        if random.chance(0.06):
            clutter.cables(random, canvas)
        if kind != "cards" and random.chance(0.1):
            lookalikes.scatter(random, canvas)
        if random.chance(0.2):
            sun_patches = patches(
                blotches(random.rng, _SHAPE, random.scale(25, 150)), 0.3, random.scale(1, 15)
            )
            canvas.shade(_WHOLE, sun_patches * random.between(0.3, 1))
        return canvas.scene()

    def _photo(self) -> MarkedCanvas:
        return self._photos.view(self._random, _SHAPE)

    def _recoloured(self) -> MarkedCanvas:
        """Real leaves with another pigment."""
        random, canvas = self._random, self._photo()
        pigment = random.pick([palette.green_pigment, palette.green_pigment, palette.red_pigment])(random)
        mean = canvas.mean_leaf_colour()
        grey = canvas.colour.mean(axis=0) / mean.mean()
        relative = grey + random.between(0.3, 1) * (canvas.colour / planes(mean) - grey)
        canvas.colour += (planes(pigment.edge) * relative - canvas.colour) * blur(canvas.leaf, 0.5)
        return canvas

    def _room(self) -> MarkedCanvas:
        """Plants before real things, whose colours are shuffled so that some come out green."""
        random, room = self._random, self._photos.room(self._random, _SHAPE)
        canvas = MarkedCanvas(room[random.pick([[0, 1, 2], [0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0]])])
        if random.chance(0.75):
            sites = [random.point(_SHAPE) for _ in range(random.count(1, 6))]
            self._plant(canvas, sites, random.scale(10, 110), self._crop(red_share=0.1))
        return canvas

    def _grasses(self) -> MarkedCanvas:
        """Thin blades that reach over trays, and over whatever stands beside them."""
        random = self._random
        canvas = self._floor(clutter.any_surface(random, _SHAPE), rough=False)
        pitch_px = random.scale(55, 150)
        sites = self._grid(pitch_px)
        if random.chance(0.7):
            clutter.pots(random, canvas, sites, pitch_px * random.between(0.3, 0.48), self._earth())
        if random.chance(0.4):
            lookalikes.netting(random, canvas, planes(palette.manufactured(random)))
        if random.chance(0.4):
            lookalikes.colour_card(random, canvas)
        sown = [site for site in sites if random.chance(0.7)]
        self._plant(canvas, sown, pitch_px * random.scale(0.6, 1.5), [self._nursery.grass_species()])
        return canvas

    def _backlit(self) -> MarkedCanvas:
        """Plants before a lit screen. The white between their leaves must not pass for burnt-out leaf."""
        random = self._random
        canvas = MarkedCanvas(np.full((3, *_SHAPE), random.between(1.05, 1.18), np.float32))
        clutter.objects(random, canvas)
        species = self._nursery.grass_species() if random.chance(0.6) else self._nursery.species(red=False)
        radius_px = random.scale(30, 130)
        for _ in range(random.count(1, 4)):
            site = random.near((SIDE_PX / 2, SIDE_PX / 2), 0.4 * SIDE_PX)
            for _ in range(random.count(1, 3)):
                self._nursery.grow(canvas, species, random.near(site, 0.3 * radius_px), radius_px)
        canvas.shadow *= canvas.leaf
        self._weather_leaves(canvas)
        return canvas

    def _picked(self) -> MarkedCanvas:
        """Single leaves or cuttings on a scanner or a cloth. Leaves of trees are dull, dark and blotched."""
        random = self._random
        cloth = random.colour(*random.weighted({palette.WHITE: 3, palette.BLACK: 1}))
        bare = clutter.smooth(random, _SHAPE, cloth)
        canvas = MarkedCanvas(bare.copy())
        species, length_px = self._nursery.species(red=random.chance(0.1)), random.scale(110, 520)
        is_cutting, pigment = random.chance(0.35), floats(species.rosette.pigment.edge)
        for site in self._grid(length_px * random.between(0.6, 1.1)):
            if is_cutting:
                self._photos.paste_plant(random, canvas, site, 0.7 * length_px, pigment)
            else:
                self._nursery.lay_leaf(canvas, species, site, length_px)
        if random.chance(0.35):  # cut straight across
            gap = fill(
                clutter.bar(random.point(_SHAPE), random.angle_rad(), 3 * SIDE_PX, random.scale(20, 120)),
                _SHAPE,
            )
            canvas.paint(_WHOLE, gap, bare)
        canvas.shadow *= random.between(0, 0.6)
        self._weather_leaves(canvas)
        if random.chance(0.6):
            grey = canvas.colour.mean(axis=0)
            dull = (grey + random.between(0.3, 0.8) * (canvas.colour - grey)) * random.between(0.5, 1)
            dull += random.between(0, 0.12) * patches(grain(random.rng, _SHAPE, random.scale(6, 25)), 1, 3)
            canvas.colour += (dull - canvas.colour) * canvas.leaf
        return canvas

    def _simulated(self) -> MarkedCanvas:
        """The demo's own lettuces and grounds."""
        random, pitch_px = self._random, self._random.scale(30, 220)
        sites = self._grid(pitch_px)
        floor: ground.GroundKind = random.pick(["soil", "soil", "raft", "terracotta", "wood"])
        bare = ground.prepare(floor, random.rng, _SHAPE, sites, pitch_px)
        canvas = MarkedCanvas(bare.colour)
        canvas.shadow = bare.shadow
        if random.chance(0.25):
            ground.grow_algae(canvas, random.rng, random.between(0.3, 0.9), pitch_px / 4)
        cultivars: list[Cultivar] = [
            random.pick(["green", "green", "dark", "red", "purple"]) for _ in range(2)
        ]
        grown = random.pick([random.scale(0.07, 1.6), random.between(0.3, 1)])
        for site in sites if random.chance(0.8) else []:
            leaves = min(2.5 + 26 * grown, 34)
            lettuce(random.pick(cultivars)).draw(canvas, random.rng, site, 0.64 * pitch_px * grown, leaves, 1)
        return canvas

    def _earth(self) -> Floats:
        random = self._random
        return (
            self._photos.ground(random, _SHAPE, palette.ground(random))
            if random.chance(0.65)
            else clutter.soil(random, _SHAPE)
        )

    def _canopy(self) -> MarkedCanvas:
        random = self._random
        floor = self._earth() if random.chance(0.6) else clutter.any_surface(random, _SHAPE)
        canvas = MarkedCanvas(floor * np.float32(random.between(0.2, 0.9)))
        red = random.chance(0.02)
        species = self._nursery.species(red=red)
        closed = not red and random.chance(0.85)
        if closed:
            self._nursery.close_canopy(canvas, species, random.scale(40, 190))
        if not closed or random.chance(0.2):
            pitch_px = random.scale(45, 150)
            for site in self._grid(pitch_px):
                self._nursery.grow(canvas, species, site, pitch_px * random.between(0.7, 1.1))
        if random.chance(0.3):
            self._nursery.blossom(canvas)
        self._weather_leaves(canvas)
        return canvas

    def _bed(self) -> MarkedCanvas:
        """Plants scattered on real or drawn ground."""
        random = self._random
        canvas = self._photo() if random.chance(0.35) else self._floor(self._earth(), rough=True)
        if random.chance(0.1):
            return canvas
        radius_px = random.scale(6, 90)
        most = int(min(70, 2 + 0.4 * (SIDE_PX / radius_px) ** 2))
        self._plant(
            canvas,
            [random.point(_SHAPE) for _ in range(random.count(1, most))],
            radius_px,
            self._crop(red_share=0.1),
        )
        return canvas

    def _bench(self) -> MarkedCanvas:
        """Plants in pots, cells or the holes of a raft."""
        random = self._random
        floor = random.weighted({"raft": 4, "rough": 2.2, "any": 3, "wood": 1})
        if floor == "raft":
            surface = clutter.smooth(random, _SHAPE, random.colour(*palette.WHITE))
        elif floor == "rough":
            surface = self._earth()
        else:
            surface = {"any": clutter.any_surface, "wood": clutter.wood}[floor](random, _SHAPE)
        canvas = self._floor(surface, rough=floor == "rough")

        pitch_px = random.scale(36, 300)
        sites = self._grid(pitch_px)
        pot_px = pitch_px * (
            random.between(0.07, 0.2)
            if random.chance(0.65 if floor == "raft" else 0.15)
            else random.between(0.28, 0.5)
        )
        if random.chance(0.85):
            clutter.pots(random, canvas, sites, pot_px, self._earth())
        if pot_px < 0.25 * pitch_px and random.chance(0.2):
            for site in sites[:12]:
                lookalikes.label(random, canvas, site, 1.8 * pot_px, is_round=True)
                canvas.lay(ellipse(site, 0.4 * pot_px), planes(palette.ground(random)))
        if random.chance(0.25):
            clutter.algae(random, canvas)
        if random.chance(0.1):
            return canvas
        occupied = random.pick([1, 1, 0.8, 0.5])
        sites = [site for site in sites if random.chance(occupied)]
        radius_px = max(
            5, pitch_px * (random.scale(0.08, 0.7) if random.chance(0.6) else random.between(0.25, 0.65))
        )
        if pot_px > 35 and random.chance(0.35):
            radius_px = random.scale(4, 0.3 * pot_px)
            sites = [random.near(site, 0.8 * pot_px) for site in sites for _ in range(random.count(3, 50))][
                :150
            ]
        self._plant(canvas, sites, radius_px, self._crop(red_share=0.4 if floor == "raft" else 0.12))
        return canvas

    def _heads(self) -> MarkedCanvas:
        """Red and green lettuce side by side, on a raft, in soil or in pots."""
        random = self._random
        pitch_px = random.scale(26, 130)
        sites = self._grid(pitch_px)
        if random.chance(0.55):
            canvas = self._floor(clutter.smooth(random, _SHAPE, random.colour(*palette.WHITE)), rough=False)
        elif random.chance(0.45):
            canvas = MarkedCanvas(self._earth())
        else:
            canvas = MarkedCanvas(clutter.any_surface(random, _SHAPE))
            clutter.pots(random, canvas, sites, pitch_px * random.between(0.3, 0.47), self._earth())
        species = [
            self._nursery.head_species(red=red) for red in (True, random.chance(0.6), random.chance(0.2))
        ]
        return self._lettuces(canvas, sites, max(6, pitch_px * random.between(0.17, 0.55)), species)

    def _mature(self) -> MarkedCanvas:
        """Full-grown heads in soil. Among green ones, a red head is much like the gap where one was cut."""
        random = self._random
        pitch_px = random.scale(70, 220)
        species = [self._nursery.head_species(red=red) for red in (random.chance(0.85), False)]
        radius_px = pitch_px * random.between(0.4, 0.65)
        return self._lettuces(MarkedCanvas(self._earth()), self._grid(pitch_px), radius_px, species)

    def _lettuces(
        self, canvas: MarkedCanvas, sites: list[Point], radius_px: float, species: list[Species]
    ) -> MarkedCanvas:
        random = self._random
        self._plant(canvas, [site for site in sites if random.chance(0.85)], radius_px, species)
        if random.chance(0.5):
            # From a metre away, frills are a fine mottle of bright tips and dark folds.
            frills = self._photos.ground(random, _SHAPE, (1, 1, 1)) ** planes(random.gains(0.25))
            canvas.colour *= 1 + random.between(0.3, 0.9) * canvas.leaf * (frills - 1)
        return canvas

    def _potted(self) -> MarkedCanvas:
        """What a pot's compost can be mistaken for: a dark head that fills the pot, and algae."""
        random = self._random
        pitch_px = random.scale(50, 200)
        sites, pot_px = self._grid(pitch_px), pitch_px * random.between(0.33, 0.48)
        canvas = self._floor(clutter.any_surface(random, _SHAPE), rough=False)
        rim = random.colour(*palette.CLAY) if random.chance(0.5) else None
        clutter.pots(random, canvas, sites, pot_px, self._earth(), rim)
        if random.chance(0.5):
            clutter.algae(random, canvas, least=0.5)
        occupied = random.pick([0, 0.5, 0.8, 1, 1])
        sown = [site for site in sites if random.chance(occupied)]
        if random.chance(0.7):
            heads = [self._nursery.head_species(red=red) for red in (True, random.chance(0.4))]
            self._plant(canvas, sown, pot_px * random.between(0.5, 1.1), heads)
        else:
            self._plant(canvas, sown, max(5, pot_px * random.scale(0.15, 0.9)), self._crop(red_share=0.1))
        return canvas

    def _plugs(self) -> MarkedCanvas:
        """A hydroponic nursery from close by."""
        random = self._random
        board = random.colour(*random.weighted({palette.WHITE: 6, palette.GREY: 1, palette.BLACK: 0.5}))
        surface = clutter.smooth(random, _SHAPE, board)
        canvas = self._floor(surface, rough=False) if random.chance(0.5) else MarkedCanvas(surface)
        clutter.objects(random, canvas)
        plug_px = random.scale(16, 38)
        sites = self._grid(plug_px * random.between(3.2, 5.5))
        on_plug = clutter.plugs(random, canvas, sites, plug_px)
        canvas.colour *= 1 + random.between(0, 0.3) * on_plug * grain(random.rng, _SHAPE, 0.6 * plug_px)
        sown = [random.near(site, 0.4 * plug_px) for site in sites if random.chance(0.85)]
        species = self._nursery.young_species()
        self._plant(canvas, sown, plug_px * random.scale(1, 3.2), [species])

        # A plug lies sunk in its hole, lit through the leaves, so between the stalks it is much like them.
        hidden = np.minimum(random.between(1.5, 4) * blur(canvas.leaf, 0.4 * plug_px), 1)
        hidden *= on_plug * (1 - canvas.leaf)
        leaf = planes(canvas.mean_leaf_colour())
        grey = leaf.mean() * planes((0.85, 1.05, 1.1))
        shaded = random.between(0.7, 1.6) * (grey + random.between(0.2, 0.6) * (leaf - grey))
        canvas.colour += random.between(0.4, 0.95) * hidden * (shaded - canvas.colour)
        if random.chance(0.5):  # a crop of a larger frame, or a lens that is too close to focus
            softness_px = random.between(0.7, 2.2)
            canvas.colour = floats([blur(plane, softness_px) for plane in canvas.colour])
        return canvas

    def _cards(self) -> MarkedCanvas:
        random = self._random
        colour = random.pick([palette.ground, palette.manufactured])(random)
        canvas = MarkedCanvas(floats(planes(colour) * np.ones(_SHAPE, np.float32)))
        if random.chance(0.9):
            clutter.green_cards(random, canvas)
        return canvas

    def _floor(self, surface: Floats, *, rough: bool) -> MarkedCanvas:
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
                _WHOLE,
                blur(fill(ellipse(random.point(_SHAPE), random.scale(15, 70)), _SHAPE), random.scale(1, 6)),
            )
        return canvas

    def _grid(self, pitch_px: float) -> list[Point]:
        random = self._random
        x, y = random.near((SIDE_PX / 2, SIDE_PX / 2), min(pitch_px / 2, 70))
        reach = int(SIDE_PX / pitch_px / 2) + 1
        steps, disorder = range(-reach, reach + 1), random.pick([0.02, 0.05, 0.2])
        sites = [
            random.near((x + i * pitch_px, y + j * pitch_px), disorder * pitch_px)
            for i in steps
            for j in steps
        ]
        return [site for site in sites if all(-0.4 * pitch_px < at < SIDE_PX + 0.4 * pitch_px for at in site)]

    def _crop(self, red_share: float) -> list[Species]:
        random = self._random
        return [self._nursery.species(red=random.chance(red_share)) for _ in range(random.pick([1, 1, 2, 3]))]

    def _plant(
        self, canvas: MarkedCanvas, sites: list[Point], radius_px: float, species: list[Species]
    ) -> None:
        random = self._random
        for site in sites:
            self._nursery.grow(canvas, random.pick(species), site, radius_px * random.scale(0.7, 1.25))
        if random.chance(0.5):
            shift = [round(radius_px * random.between(-0.4, 0.4)) for _ in range(2)]
            cast = blur(np.roll(canvas.leaf, shift, (0, 1)), random.scale(0.6, 5))
            canvas.shade(_WHOLE, floats(cast * (1 - canvas.leaf) * random.between(0.3, 1)))
        hue = planes(species[0].rosette.pigment.edge)
        if hue[1] == hue.max() and random.chance(0.5):
            # Green light passes through leaves and tints whatever is near them.
            near = np.minimum(2 * blur(canvas.leaf, random.scale(2, 14)), 1) * (1 - canvas.leaf)
            canvas.colour *= 1 - random.between(0.15, 0.7) * near * (1 - hue / hue.max())
        self._weather_leaves(canvas)

    def _weather_leaves(self, canvas: MarkedCanvas) -> None:
        """Real leaves are less even than drawn ones: mottled, and with patches of glare."""
        random = self._random
        if random.chance(0.35):
            return
        for plane in canvas.colour:
            plane *= 1 + random.between(0, 0.035) * canvas.leaf * blotches(
                random.rng, _SHAPE, random.scale(4, 30)
            )
        canvas.colour *= 1 + random.scale(0.015, 0.14) * canvas.leaf * grain(
            random.rng, _SHAPE, random.scale(4, 40)
        )
        if random.chance(0.4):
            veins = np.exp(-np.abs(grain(random.rng, _SHAPE, random.scale(5, 20))) * random.between(2, 6))
            canvas.colour *= 1 + random.between(-0.3, 0.2) * canvas.leaf * veins
        if random.chance(0.5):
            # Light that has passed through or bounced off leaves takes their colour twice.
            hue = canvas.colour / (canvas.colour.max(axis=0) + 1e-3)
            canvas.colour *= 1 - random.between(0, 0.7) * canvas.leaf * canvas.shadow * (1 - hue)
        if random.chance(0.35):
            glare = patches(grain(random.rng, _SHAPE, random.scale(5, 30)), random.between(0.7, 1.8), 0.7)
            canvas.colour += random.between(0.05, 0.3) * glare * canvas.leaf
