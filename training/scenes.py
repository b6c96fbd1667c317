"""The recipe for each kind of unlit training scene. `staging.py` has the steps that they share."""

import numpy as np

from edge.capture.greenhouse import ground
from edge.capture.greenhouse.canvas import ellipse, fill, planes
from edge.capture.greenhouse.plant import Cultivar, lettuce
from edge.capture.greenhouse.texture import blur, floats, grain, patches
from training import clutter, lookalikes, palette
from training.foliage import Nursery
from training.marked import MarkedCanvas, Scene
from training.photos import Photos
from training.randomness import Randomness
from training.staging import WHOLE, Staging

SIDE_PX = 288
_SHAPE = (SIDE_PX, SIDE_PX)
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
        self._staging = Staging(random, photos, self._nursery, SIDE_PX)

    def scene(self, kind: str | None = None) -> Scene:
        kind = kind or self._random.weighted(_SHARES)
        self._nursery.choose_health()
        canvas: MarkedCanvas = getattr(self, f"_{kind}")()
        self._staging.finish(canvas, allows_lookalikes=kind != "cards")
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
            self._staging.plant(canvas, sites, random.scale(10, 110), self._staging.crop(red_share=0.1))
        return canvas

    def _grasses(self) -> MarkedCanvas:
        """Thin blades that reach over trays, and over whatever stands beside them."""
        random = self._random
        canvas = self._staging.floor(clutter.any_surface(random, _SHAPE), rough=False)
        pitch_px = random.scale(55, 150)
        sites = self._staging.grid(pitch_px)
        if random.chance(0.7):
            clutter.pots(random, canvas, sites, pitch_px * random.between(0.3, 0.48), self._staging.earth())
        if random.chance(0.4):
            lookalikes.netting(random, canvas, planes(palette.manufactured(random)))
        if random.chance(0.4):
            lookalikes.colour_card(random, canvas)
        sown = [site for site in sites if random.chance(0.7)]
        self._staging.plant(canvas, sown, pitch_px * random.scale(0.6, 1.5), [self._nursery.grass_species()])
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
        self._staging.weather_leaves(canvas)
        return canvas

    def _picked(self) -> MarkedCanvas:
        """Single leaves or cuttings on a scanner or a cloth. Leaves of trees are dull, dark and blotched."""
        random = self._random
        cloth = random.colour(*random.weighted({palette.WHITE: 3, palette.BLACK: 1}))
        bare = clutter.smooth(random, _SHAPE, cloth)
        canvas = MarkedCanvas(bare.copy())
        species, length_px = self._nursery.species(red=random.chance(0.1)), random.scale(110, 520)
        is_cutting, pigment = random.chance(0.35), floats(species.rosette.pigment.edge)
        for site in self._staging.grid(length_px * random.between(0.6, 1.1)):
            if is_cutting:
                self._photos.paste_plant(random, canvas, site, 0.7 * length_px, pigment)
            else:
                self._nursery.lay_leaf(canvas, species, site, length_px)
        if random.chance(0.35):  # cut straight across
            gap = fill(
                clutter.bar(random.point(_SHAPE), random.angle_rad(), 3 * SIDE_PX, random.scale(20, 120)),
                _SHAPE,
            )
            canvas.paint(WHOLE, gap, bare)
        canvas.shadow *= random.between(0, 0.6)
        self._staging.weather_leaves(canvas)
        if random.chance(0.6):
            grey = canvas.colour.mean(axis=0)
            dull = (grey + random.between(0.3, 0.8) * (canvas.colour - grey)) * random.between(0.5, 1)
            dull += random.between(0, 0.12) * patches(grain(random.rng, _SHAPE, random.scale(6, 25)), 1, 3)
            canvas.colour += (dull - canvas.colour) * canvas.leaf
        return canvas

    def _simulated(self) -> MarkedCanvas:
        """The demo's own lettuces and grounds."""
        random, pitch_px = self._random, self._random.scale(30, 220)
        sites = self._staging.grid(pitch_px)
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

    def _canopy(self) -> MarkedCanvas:
        random = self._random
        floor = self._staging.earth() if random.chance(0.6) else clutter.any_surface(random, _SHAPE)
        canvas = MarkedCanvas(floor * np.float32(random.between(0.2, 0.9)))
        red = random.chance(0.02)
        species = self._nursery.species(red=red)
        closed = not red and random.chance(0.85)
        if closed:
            self._nursery.close_canopy(canvas, species, random.scale(40, 190))
        if not closed or random.chance(0.2):
            pitch_px = random.scale(45, 150)
            for site in self._staging.grid(pitch_px):
                self._nursery.grow(canvas, species, site, pitch_px * random.between(0.7, 1.1))
        if random.chance(0.3):
            self._nursery.blossom(canvas)
        self._staging.weather_leaves(canvas)
        return canvas

    def _bed(self) -> MarkedCanvas:
        """Plants scattered on real or drawn ground."""
        random = self._random
        canvas = (
            self._photo() if random.chance(0.35) else self._staging.floor(self._staging.earth(), rough=True)
        )
        if random.chance(0.1):
            return canvas
        radius_px = random.scale(6, 90)
        most = int(min(70, 2 + 0.4 * (SIDE_PX / radius_px) ** 2))
        self._staging.plant(
            canvas,
            [random.point(_SHAPE) for _ in range(random.count(1, most))],
            radius_px,
            self._staging.crop(red_share=0.1),
        )
        return canvas

    def _bench(self) -> MarkedCanvas:
        """Plants in pots, cells or the holes of a raft."""
        random = self._random
        floor = random.weighted({"raft": 4, "rough": 2.2, "any": 3, "wood": 1})
        if floor == "raft":
            surface = clutter.smooth(random, _SHAPE, random.colour(*palette.WHITE))
        elif floor == "rough":
            surface = self._staging.earth()
        else:
            surface = {"any": clutter.any_surface, "wood": clutter.wood}[floor](random, _SHAPE)
        canvas = self._staging.floor(surface, rough=floor == "rough")

        pitch_px = random.scale(36, 300)
        sites = self._staging.grid(pitch_px)
        pot_px = pitch_px * (
            random.between(0.07, 0.2)
            if random.chance(0.65 if floor == "raft" else 0.15)
            else random.between(0.28, 0.5)
        )
        if random.chance(0.85):
            clutter.pots(random, canvas, sites, pot_px, self._staging.earth())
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
        self._staging.plant(
            canvas, sites, radius_px, self._staging.crop(red_share=0.4 if floor == "raft" else 0.12)
        )
        return canvas

    def _heads(self) -> MarkedCanvas:
        """Red and green lettuce side by side, on a raft, in soil or in pots."""
        random = self._random
        pitch_px = random.scale(26, 130)
        sites = self._staging.grid(pitch_px)
        if random.chance(0.55):
            canvas = self._staging.floor(
                clutter.smooth(random, _SHAPE, random.colour(*palette.WHITE)), rough=False
            )
        elif random.chance(0.45):
            canvas = MarkedCanvas(self._staging.earth())
        else:
            canvas = MarkedCanvas(clutter.any_surface(random, _SHAPE))
            clutter.pots(random, canvas, sites, pitch_px * random.between(0.3, 0.47), self._staging.earth())
        species = [
            self._nursery.head_species(red=red) for red in (True, random.chance(0.6), random.chance(0.2))
        ]
        return self._staging.plant_lettuces(
            canvas, sites, max(6, pitch_px * random.between(0.17, 0.55)), species
        )

    def _mature(self) -> MarkedCanvas:
        """Full-grown heads in soil. Among green ones, a red head is much like the gap where one was cut."""
        random = self._random
        pitch_px = random.scale(70, 220)
        species = [self._nursery.head_species(red=red) for red in (random.chance(0.85), False)]
        radius_px = pitch_px * random.between(0.4, 0.65)
        return self._staging.plant_lettuces(
            MarkedCanvas(self._staging.earth()), self._staging.grid(pitch_px), radius_px, species
        )

    def _potted(self) -> MarkedCanvas:
        """What a pot's compost can be mistaken for: a dark head that fills the pot, and algae."""
        random = self._random
        pitch_px = random.scale(50, 200)
        sites, pot_px = self._staging.grid(pitch_px), pitch_px * random.between(0.33, 0.48)
        canvas = self._staging.floor(clutter.any_surface(random, _SHAPE), rough=False)
        rim = random.colour(*palette.CLAY) if random.chance(0.5) else None
        clutter.pots(random, canvas, sites, pot_px, self._staging.earth(), rim)
        if random.chance(0.5):
            clutter.algae(random, canvas, least=0.5)
        occupied = random.pick([0, 0.5, 0.8, 1, 1])
        sown = [site for site in sites if random.chance(occupied)]
        if random.chance(0.7):
            heads = [self._nursery.head_species(red=red) for red in (True, random.chance(0.4))]
            self._staging.plant(canvas, sown, pot_px * random.between(0.5, 1.1), heads)
        else:
            self._staging.plant(
                canvas, sown, max(5, pot_px * random.scale(0.15, 0.9)), self._staging.crop(red_share=0.1)
            )
        return canvas

    def _plugs(self) -> MarkedCanvas:
        """A hydroponic nursery from close by."""
        random = self._random
        board = random.colour(*random.weighted({palette.WHITE: 6, palette.GREY: 1, palette.BLACK: 0.5}))
        surface = clutter.smooth(random, _SHAPE, board)
        canvas = self._staging.floor(surface, rough=False) if random.chance(0.5) else MarkedCanvas(surface)
        clutter.objects(random, canvas)
        plug_px = random.scale(16, 38)
        sites = self._staging.grid(plug_px * random.between(3.2, 5.5))
        on_plug = clutter.plugs(random, canvas, sites, plug_px)
        canvas.colour *= 1 + random.between(0, 0.3) * on_plug * grain(random.rng, _SHAPE, 0.6 * plug_px)
        sown = [random.near(site, 0.4 * plug_px) for site in sites if random.chance(0.85)]
        species = self._nursery.young_species()
        self._staging.plant(canvas, sown, plug_px * random.scale(1, 3.2), [species])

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
