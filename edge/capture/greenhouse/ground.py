"""What the plants stand on: soil, a hydroponic raft, or pots on a bench."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from edge.capture.greenhouse.canvas import Canvas, Colour, Point, ellipse, planes
from edge.capture.greenhouse.texture import Floats, Shape, blotches, floats, grain, patches, relief

type GroundKind = Literal["soil", "raft", "terracotta", "wood"]

PEAT: Colour = (0.17, 0.23, 0.31)
PINE: Colour = (0.38, 0.55, 0.7)
TERRACOTTA: Colour = (0.25, 0.4, 0.74)
_PERLITE: Colour = (0.72, 0.78, 0.8)
_FOAM: Colour = (0.88, 0.88, 0.86)
_CONCRETE: Colour = (0.56, 0.58, 0.59)
_BLACK_PLASTIC: Colour = (0.14, 0.13, 0.13)
_ALGAE: Colour = (0.13, 0.34, 0.22)


def plain(rng: np.random.Generator, shape: Shape, colour: Colour, grain_px: float, mottle: float) -> Floats:
    return floats(planes(colour) * (1 + mottle * grain(rng, shape, grain_px, roughness=0.9)))


def soil(
    rng: np.random.Generator,
    shape: Shape,
    crumb_px: float,
    colour: Colour = PEAT,
    *,
    contrast: float = 0.16,
    grit: Colour = _PERLITE,
    grit_rarity: float = 2.3,
) -> Floats:
    """Crumbs with dark gaps between them, and grit wherever noise passes `grit_rarity` deviations."""
    heights = grain(rng, shape, 2.5 * crumb_px)
    damp = blotches(rng, shape, 14 * crumb_px)
    surface = planes(colour) * (1 + 0.07 * damp)
    surface += (planes(grit) - surface) * patches(blotches(rng, shape, crumb_px), grit_rarity, 3)
    return floats(surface * np.maximum(1 + contrast * (relief(heights) + np.minimum(heights, 0.5)), 0.1))


def wood(rng: np.random.Generator, shape: Shape, plank_px: float, colour: Colour = PINE) -> Floats:
    planks, across = np.divmod(np.arange(shape[0], dtype=np.float32)[:, None] / plank_px + rng.random(), 1)
    tone = floats(rng.normal(1, 0.06, int(planks.max()) + 1))[planks.astype(int)]
    rings = np.sin(4 * blotches(rng, shape, plank_px / 4, stretch=14))
    fibres = blotches(rng, shape, plank_px / 50, stretch=25)
    gaps = np.clip(np.abs(across - 0.03) * 35, 0.25, 1)
    return floats(planes(colour) * (tone * gaps * (1 + 0.05 * rings + 0.04 * fibres)))


def place_pot(
    canvas: Canvas, centre: Point, radius_px: float, rim: Floats, filling: Floats, squareness: float = 0.0
) -> None:
    """A rim, its inner wall in shade, and the filling."""
    canvas.lay(ellipse(centre, radius_px, squareness=squareness), rim, height_px=0.1 * radius_px)
    canvas.lay(ellipse(centre, 0.9 * radius_px, squareness=squareness), 0.62 * rim)
    canvas.lay(ellipse(centre, 0.82 * radius_px, squareness=squareness), filling)


def grow_algae(
    canvas: Canvas, rng: np.random.Generator, amount: float, size_px: float, colour: Colour = _ALGAE
) -> None:
    """A ragged green film that keeps the grain of the surface under it; `amount` is 0..1."""
    colonies = blotches(rng, canvas.shape, size_px) + 0.7 * grain(rng, canvas.shape, size_px / 8, 1.0)
    brightness = np.sqrt(np.maximum(canvas.colour.mean(axis=0), 0) / (sum(colour) / 3))
    canvas.stain(0.7 * patches(colonies, 2.2 - 1.8 * amount, 0.8), planes(colour) * brightness)


def prepare(
    ground: GroundKind, rng: np.random.Generator, shape: Shape, sites: Sequence[Point], pitch_px: float
) -> Canvas:
    """The bare ground, with a pot or a hole at each site."""
    peat = soil(rng, shape, pitch_px / 60)
    if ground == "soil":
        return Canvas(peat)
    if ground == "raft":
        floor, rim, radius = plain(rng, shape, _FOAM, pitch_px / 20, 0.012), _BLACK_PLASTIC, 0.15
    elif ground == "terracotta":
        floor, rim, radius = plain(rng, shape, _CONCRETE, pitch_px / 12, 0.04), TERRACOTTA, 0.42
    else:
        floor, rim, radius = wood(rng, shape, 0.55 * pitch_px), _BLACK_PLASTIC, 0.36
    canvas, rims = Canvas(floor), plain(rng, shape, rim, pitch_px / 8, 0.04)
    for site in sites:
        place_pot(canvas, site, radius * pitch_px, rims, peat)
    return canvas
