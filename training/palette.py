"""The colours of leaves and of everything else, as ranges of hue in degrees, saturation and value."""

from edge.capture.greenhouse.canvas import Colour
from edge.capture.greenhouse.leaf import Pigment
from training.luck import Luck

GREEN = ((78, 130), (0.3, 0.85), (0.3, 0.8))
LIME = ((56, 88), (0.35, 0.9), (0.45, 0.85))
VIVID_GREEN = ((85, 130), (0.6, 1.0), (0.35, 1.0))
PALE_GREEN = ((75, 140), (0.18, 0.42), (0.5, 0.9))
BLUE_GREEN = ((120, 152), (0.22, 0.6), (0.28, 0.7))
DARK_GREEN = ((80, 140), (0.3, 0.7), (0.12, 0.34))
RED = ((-12, 20), (0.5, 0.92), (0.2, 0.58))
PURPLE = ((295, 345), (0.35, 0.7), (0.18, 0.48))
BRONZE = ((15, 55), (0.45, 0.8), (0.25, 0.55))

EARTH = ((12, 42), (0.12, 0.55), (0.15, 0.62))
COMPOST = ((-45, 45), (0.03, 0.45), (0.07, 0.33))
WET_COMPOST = ((-60, 15), (0.2, 0.5), (0.08, 0.24))  # as cameras that balance toward magenta show it
SAND = ((20, 52), (0.05, 0.42), (0.45, 0.85))
TIMBER = ((18, 44), (0.25, 0.7), (0.35, 0.88))
CLAY = ((6, 26), (0.45, 0.8), (0.42, 0.88))
WHITE = ((0, 360), (0.0, 0.1), (0.72, 1.0))
GREY = ((0, 360), (0.0, 0.12), (0.25, 0.72))
BLACK = ((0, 360), (0.0, 0.16), (0.0, 0.22))
TEAL = ((165, 230), (0.15, 0.9), (0.2, 0.9))
SAGE = ((55, 185), (0.05, 0.28), (0.25, 0.9))
PAINT = ((175, 415), (0.2, 0.95), (0.25, 0.95))
GREEN_PLASTIC = ((152, 180), (0.35, 0.95), (0.15, 0.6))
BLOSSOM = ((40, 62), (0.0, 0.9), (0.85, 1.0))
OLD_PLUG = ((35, 70), (0.1, 0.4), (0.25, 0.7))
ALGAE = ((62, 125), (0.35, 0.8), (0.2, 0.45))


def green_pigment(luck: Luck) -> Pigment:
    family = luck.weighted({GREEN: 8, LIME: 3.5, PALE_GREEN: 2.5, BLUE_GREEN: 2, DARK_GREEN: 4.5})
    edge = luck.colour(*family)
    return Pigment(_blend(edge, luck.colour(*LIME), luck.between(0, 0.6) ** 2), edge, luck.between(0, 0.6))


def red_pigment(luck: Luck) -> Pigment:
    edge = luck.colour(*luck.weighted({RED: 7, PURPLE: 2.5, BRONZE: 1}))
    heart = luck.colour(*luck.weighted({BRONZE: 4, LIME: 2, GREEN: 1, RED: 3}))
    return Pigment(_blend(edge, heart, luck.between(0.1, 0.9)), edge, luck.between(0, 0.5))


def varied(luck: Luck, pigment: Pigment, spread: float) -> Pigment:
    """One leaf of a plant: young ones are yellower, and those that face the sky are greyer."""
    other, share = luck.colour(*luck.pick([LIME, PALE_GREEN])), min(abs(luck.rng.normal(0, spread)), 1)
    return Pigment(_blend(pigment.heart, other, share), _blend(pigment.edge, other, share), pigment.gloss)


def at_depth(pigment: Pigment, depth: float, sheen: float) -> Pigment:
    """A leaf in a canopy, at depth 0..1. Top leaves mirror the sky; light deepens on its way down."""

    def seen(colour: Colour) -> Colour:
        peak = max(colour)
        blue, green, red = (peak * (share / peak) ** (1 + depth) for share in colour)
        return _blend((blue, green, red), (0.75, 0.75, 0.75), sheen * (1 - min(depth, 1)))

    return Pigment(seen(pigment.heart), seen(pigment.edge), pigment.gloss)


def ground(luck: Luck) -> Colour:
    return luck.colour(*luck.weighted({EARTH: 4, COMPOST: 3.5, WET_COMPOST: 1, SAND: 2, GREY: 1, CLAY: 0.2}))


def manufactured(luck: Luck) -> Colour:
    families = {
        WHITE: 4,
        GREY: 2,
        BLACK: 4,
        CLAY: 1.5,
        TEAL: 1.7,
        PAINT: 2,
        SAND: 1,
        GREEN_PLASTIC: 1.1,
        SAGE: 1.3,
    }
    return luck.colour(*luck.weighted(families))


def _blend(first: Colour, second: Colour, share: float) -> Colour:
    blue, green, red = (a + (b - a) * share for a, b in zip(first, second, strict=True))
    return blue, green, red
