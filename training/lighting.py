"""Random lamps, so that no scene is lit the same way twice."""

from typing import Literal

import cv2
import numpy as np

from edge.capture.greenhouse.canvas import planes
from edge.capture.greenhouse.light import bands
from edge.capture.greenhouse.texture import Floats, Shape, blotches, floats
from training.luck import Luck

Lamp = Literal["white", "cast", "magenta", "sodium", "narrow", "infrared", "monochrome"]

LAMPS: dict[Lamp, float] = {
    "white": 46,
    "cast": 20,
    "magenta": 13,
    "sodium": 11,
    "narrow": 2,
    "infrared": 4,
    "monochrome": 3.5,
}
COLOURLESS: set[Lamp] = {"narrow", "infrared", "monochrome"}


def mix(matrix: Floats, picture: Floats) -> Floats:
    return floats((matrix @ picture.reshape(3, -1)).reshape(picture.shape))


def saturation(amount: float) -> Floats:
    return floats(amount * np.eye(3) + (1 - amount) * np.array([0.2, 0.45, 0.35]))


def _cast(luck: Luck, spread: float) -> Floats:
    """Daylight, lamps and a camera's guesses differ mostly from blue to amber, and little toward green."""
    warmth = luck.rng.normal(0, spread)
    return floats(np.exp([-1.2 * warmth, 0, 0.8 * warmth]) * luck.gains(0.35 * spread))


def _direct(luck: Luck, lamp: Lamp) -> tuple[Floats, float]:
    """The colour of a white surface, and how much of a surface's own colour the lamp shows."""
    u = luck.between
    match lamp:
        case "white" | "cast":
            return _cast(luck, 0.07 if lamp == "white" else 0.22), 1
        case "magenta":
            return floats((u(0.55, 1.1), u(0.3, 0.72), u(0.85, 1.05))), u(0.75, 1.1)
        case "sodium":
            return floats((luck.scale(0.08, 0.5), u(0.55, 0.85), 1)), u(0.55, 1.1)
        case "narrow":
            return floats((u(0.3, 1.2), u(0.15, 0.5), u(0.3, 1.2))), u(0, 0.2)
        case "infrared" | "monochrome":
            return floats((u(0.7, 1.2), u(0.45, 0.78), u(0.85, 1.05))), u(0, 0.15)


def _shade(luck: Luck, lamp: Lamp, direct: Floats) -> Floats:
    """The share of direct light left in shade, which is lit by the sky, other lamps and scattered light."""
    if lamp in COLOURLESS:
        tint = luck.gains(0.03)
    elif lamp == "magenta" and luck.chance(0.35):
        tint = floats(luck.rng.uniform((0.35, 0.7, 0.8), (1, 0.9, 1.1)) / direct)
    else:
        tint = _cast(luck, 0.08) if luck.chance(0.7) else floats(_cast(luck, 0.2) / np.sqrt(direct))
    return floats(np.minimum(tint * luck.between(0.25, 0.8), 1.1))


def _in_infrared(luck: Luck, colour: Floats, leaf: Floats) -> Floats:
    """Leaves are bright whatever their pigment, and most dyes are pale."""
    grey = colour.mean(axis=0)
    shading = np.sqrt(np.maximum(grey, 0) / ((grey * leaf).sum() / (leaf.sum() + 1) + 0.01))
    ground = luck.between(0.05, 0.35) + luck.between(0.2, 0.6) * colour[2]
    return floats(colour - grey + ground + (luck.between(0.65, 1) * shading - ground) * leaf)


def _unevenness(luck: Luck, lamp: Lamp, shape: Shape) -> Floats:
    """Windows, hot spots, lens shading and flicker."""
    field = luck.between(0, luck.pick([0.15, 0.3, 0.5])) * blotches(luck.rng, shape, luck.scale(60, 300))
    spread = 0.02 if lamp in COLOURLESS else luck.pick([0.01, 0.04, 0.14])
    tint = planes(np.log(_cast(luck, spread) * luck.gains(spread / 3)))
    field = floats(field + tint * blotches(luck.rng, shape, luck.scale(50, 200)))
    if luck.chance(0.6 if lamp in COLOURLESS else 0.25):
        across = (np.linspace(-1, 1, shape[0], dtype=np.float32) + luck.between(-0.3, 0.3)) ** 2
        field -= planes(luck.between(0.1, 0.7) * luck.gains(0.07)) * (across + across[:, None])
    if luck.chance(0.06):
        field += np.log(bands(shape, luck.between(0.1, 0.5), luck.angle_rad(), luck.between(1, 8)))
    return floats(np.exp(field))


def _bloom(luck: Luck, colour: Floats) -> Floats:
    """A lens spills bright surroundings onto the rim of a dark leaf. Light adds as the square of levels."""
    energy, reach = colour**2, 2 * luck.count(1, 10) + 1
    spilt = floats([cv2.blur(cv2.blur(plane, (reach, reach)), (reach, reach)) for plane in energy])
    return floats(np.sqrt(energy + planes(luck.scale(0.02, 0.25) * luck.gains(0.15)) * np.abs(spilt)))


def plain_light(luck: Luck, lamp: Lamp, colour: Floats, shadow: Floats) -> Floats:
    """An even lamp. Most real frames are ordinary, and faint differences of colour count in them."""
    direct, _ = _direct(luck, lamp)
    exposure = luck.between(0.9, 1.3) if luck.chance(0.7) else luck.between(0.5, 0.9)
    return floats(colour * planes(direct * exposure / direct.max()) * (1 - luck.between(0.3, 0.7) * shadow))


def light(luck: Luck, lamp: Lamp, colour: Floats, shadow: Floats, leaf: Floats) -> Floats:
    """Three planes of what reaches the sensor, exposed so that 1 is about where it clips."""
    direct, rendering = _direct(luck, lamp)
    direct /= direct.max()
    if lamp in ("infrared", "monochrome"):
        colour = _in_infrared(luck, colour, leaf)
    else:
        colour = colour * (1 + planes(luck.gains(0.035) * luck.scale(0.6, 1.4) - 1) * leaf)
    colour = mix(saturation(rendering * luck.scale(0.75, 1.25)), colour)
    colour *= _unevenness(luck, lamp, leaf.shape) * (1 + planes(_shade(luck, lamp, direct) - 1) * shadow)

    sample = colour[:, ::6, ::6].reshape(3, -1)
    if lamp == "white" and luck.chance(0.3):
        # Automatic white balance pulls a frame full of leaves, or of soil, toward grey.
        mean = np.maximum(sample.mean(axis=1), 0) + 0.02
        direct *= (mean.mean() / mean) ** luck.between(0, 0.5)
    bright = np.sort(sample.mean(axis=0))[int(0.92 * sample.shape[1])] + 0.02
    wanted = luck.between(0.5, 1.0) if luck.chance(0.75) else luck.between(1.0, 1.5)
    colour *= min(wanted / bright, 3.5)
    if luck.chance(0.3):
        colour = _bloom(luck, colour)
    if luck.chance(0.5):
        colour = np.minimum(colour, 1)  # some sensors clip before white balance, and some after
    return floats(colour * planes(direct))
