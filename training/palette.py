"""The colours of leaves and of everything else, as ranges of hue in degrees, saturation and value."""

from edge.capture.greenhouse.canvas import Colour
from edge.capture.greenhouse.leaf import Pigment
from training.randomness import Randomness

GREEN = ((78, 130), (0.3, 0.85), (0.3, 0.8))
LIME = ((56, 88), (0.35, 0.9), (0.45, 0.85))
VIVID_GREEN = ((85, 130), (0.6, 1.0), (0.35, 1.0))
PALE_GREEN = ((75, 140), (0.18, 0.42), (0.5, 0.9))
BLUE_GREEN = ((120, 152), (0.22, 0.6), (0.28, 0.7))
DARK_GREEN = ((80, 140), (0.3, 0.7), (0.12, 0.34))
OLIVE = ((52, 85), (0.28, 0.65), (0.18, 0.52))
GREY_GREEN = ((70, 140), (0.12, 0.34), (0.14, 0.4))
YELLOW = ((44, 58), (0.45, 0.9), (0.6, 0.92))
BROWN = ((22, 42), (0.35, 0.7), (0.3, 0.68))
PALE_YELLOW = ((48, 62), (0.3, 0.55), (0.75, 1.0))
DULL_YELLOW = ((46, 58), (0.5, 0.95), (0.42, 0.65))
STRAW = ((22, 42), (0.2, 0.45), (0.5, 0.9))
DARK_BROWN = ((20, 34), (0.45, 0.8), (0.22, 0.5))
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
STAIN = ((50, 100), (0.12, 0.45), (0.2, 0.5))
ALGAE = ((62, 125), (0.35, 0.8), (0.2, 0.45))


def green_pigment(random: Randomness) -> Pigment:
    families = {GREEN: 8, LIME: 4, PALE_GREEN: 2.5, BLUE_GREEN: 2, DARK_GREEN: 4, OLIVE: 2.5, GREY_GREEN: 1.5}
    edge = random.colour(*random.weighted(families))
    return Pigment(
        _blend(edge, random.colour(*LIME), random.between(0, 0.6) ** 2), edge, random.between(0, 0.6)
    )


def sick_pigment(random: Randomness, pigment: Pigment, *, is_brown: bool) -> Pigment:
    edge = random.colour(*(BROWN if is_brown else YELLOW))
    return Pigment(_blend(edge, pigment.heart, random.between(0, 0.35)), edge, random.between(0, 0.2))


def red_pigment(random: Randomness) -> Pigment:
    edge = random.colour(*random.weighted({RED: 7, PURPLE: 2.5, BRONZE: 1}))
    heart = random.colour(*random.weighted({BRONZE: 4, LIME: 2, GREEN: 1, RED: 3}))
    return Pigment(_blend(edge, heart, random.between(0.1, 0.9)), edge, random.between(0, 0.5))


def varied(random: Randomness, pigment: Pigment, spread: float) -> Pigment:
    """One leaf of a plant: young ones are yellower, and those that face the sky are greyer."""
    other, share = random.colour(*random.pick([LIME, PALE_GREEN])), min(abs(random.rng.normal(0, spread)), 1)
    return Pigment(_blend(pigment.heart, other, share), _blend(pigment.edge, other, share), pigment.gloss)


def at_depth(pigment: Pigment, depth: float, sheen: float) -> Pigment:
    """A leaf in a canopy, at depth 0..1. Top leaves mirror the sky; light deepens on its way down."""

    def seen(colour: Colour) -> Colour:
        peak = max(colour)
        blue, green, red = (peak * (share / peak) ** (1 + depth) for share in colour)
        return _blend((blue, green, red), (0.75, 0.75, 0.75), sheen * (1 - min(depth, 1)))

    return Pigment(seen(pigment.heart), seen(pigment.edge), pigment.gloss)


def ground(random: Randomness) -> Colour:
    return random.colour(
        *random.weighted({EARTH: 4, COMPOST: 3.5, WET_COMPOST: 1, SAND: 2, GREY: 1, CLAY: 0.2})
    )


def manufactured(random: Randomness) -> Colour:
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
    return random.colour(*random.weighted(families))


def green_paint(random: Randomness) -> Colour:
    families = {VIVID_GREEN: 2, GREEN: 3, LIME: 3, DARK_GREEN: 1.5, BLUE_GREEN: 2, OLIVE: 1, YELLOW: 1.5}
    return random.colour(*random.weighted(families))


def any_paint(random: Randomness) -> Colour:
    return random.colour((0, 360), random.pick([(0, 0.05), (0.3, 0.9), (0.3, 0.9)]), (0.15, 0.95))


def _blend(first: Colour, second: Colour, share: float) -> Colour:
    blue, green, red = (a + (b - a) * share for a, b in zip(first, second, strict=True))
    return blue, green, red
