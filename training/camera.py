"""Random cameras, so that no scene is photographed the same way twice."""

import string
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.capture.greenhouse.canvas import planes
from edge.capture.greenhouse.sensor import quantise
from edge.capture.greenhouse.texture import Floats, blotches, floats, patches
from training.lighting import COLOURLESS, LAMPS, light, mix, plain_light, saturation
from training.marked import Scene
from training.randomness import Randomness

Bytes = NDArray[np.uint8]

_NOISE = np.random.default_rng(0).standard_normal((3, 640, 640), np.float32)
_BLOTCHY_NOISE = floats([blotches(np.random.default_rng(colour), (640, 640), 2.5) for colour in range(3)])
_VIEW_RANGE = 0.7, 1.5  # scene pixels for each pixel of a shot


@dataclass(frozen=True)
class Shot:
    """A frame's own pixels are noisier than those of the thumbnail that is made from them."""

    thumbnail: Bytes
    pixels: Bytes
    leaf: Floats
    colourless: bool


def noise(random: Randomness, side_px: int) -> Floats:
    top, left = random.rng.integers(_NOISE.shape[1] - side_px, size=2)
    source = _BLOTCHY_NOISE if random.chance(0.35) else _NOISE
    return source[:, top : top + side_px, left : left + side_px] * np.float32(random.scale(0.001, 0.014))


def develop(random: Randomness, lit: Floats) -> Floats:
    """The camera's colour matrix, tone curve, flare, exposure and black level."""
    crosstalk = random.rng.normal(0, 0.03, (3, 3))
    matrix = saturation(random.scale(0.85, 1.35)) + crosstalk - crosstalk.mean(axis=1, keepdims=True)
    picture = np.clip(mix(floats(matrix), lit), 1e-4, 1) ** np.float32(random.scale(0.75, 1.4))
    if random.chance(0.18):
        picture += planes(random.between(0, random.pick([0.15, 0.2, 0.3])) * random.gains(0.1)) * (
            1 - picture
        )
    elif random.chance(0.16):
        glare = patches(blotches(random.rng, picture.shape[1:], random.scale(30, 90)), 0.8, 0.7)
        picture += random.between(0.1, 0.4) * glare * (1 - picture)
    if random.chance(0.15):
        picture *= random.scale(0.5, 1)
    if random.chance(0.45):
        # A toe crushes the weaker colours first, so shadows come out strongly tinted.
        toe = planes(random.scale(0.02, 0.3) * random.gains(0.15)) * picture.max()
        picture *= picture * (1 + toe) / (picture + toe)
    return floats(picture + planes(floats(random.rng.normal(0, 0.005, 3))))


def finish(random: Randomness, bgr: Bytes) -> Bytes:
    """Focus, sharpening, the smoothing of colour, and compression."""
    if random.chance(0.25):
        bgr = np.asarray(cv2.GaussianBlur(bgr, (5, 5), random.between(0.4, 1.0)))
    elif random.chance(0.3):
        amount = random.between(0.2, 1)
        bgr = np.asarray(cv2.addWeighted(bgr, 1 + amount, cv2.blur(bgr, (3, 3)), -amount, 0))
    if random.chance(0.2):
        split = cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb)
        bled = cv2.GaussianBlur(split, (5, 5), random.between(0.5, 1.4))
        bled[..., 0] = split[..., 0]
        bgr = np.asarray(cv2.cvtColor(bled, cv2.COLOR_YCrCb2BGR))
    elif random.chance(0.25):
        encoded = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, int(random.between(65, 98))])[1]
        bgr = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return bgr


def _stamp_caption(random: Randomness, bgr: Bytes) -> None:
    (x, y), size = random.point((len(bgr), len(bgr))), random.scale(0.15, 0.45)
    lines = random.count(1, 6)
    if random.chance(0.5):
        rows = slice(max(int(y - 32 * size), 0), int(y + 32 * size * lines))
        box = bgr[rows, max(int(x) - 32, 0) : int(x + 200 * size)]
        box[:] = box * random.between(0.2, 0.7) + random.rng.uniform(0, random.pick([30, 75]), 3)
    for line in range(lines):
        text = "".join(random.pick(string.ascii_letters + string.digits + ":  ") for _ in range(16))
        place = (int(x) - 30, int(y + 32 * size * line))
        cv2.putText(bgr, text, place, cv2.FONT_HERSHEY_SIMPLEX, size, (255, 255, 255), 1, cv2.LINE_AA)


def sunburn(random: Randomness, picture: Floats, leaf: Floats) -> Floats:
    """Leaves under a close lamp or in a patch of sun, bright enough to lose their colour."""
    lit = patches(
        blotches(random.rng, leaf.shape, random.scale(20, 120)),
        random.between(-0.5, 0.7),
        random.scale(0.4, 2),
    )
    lit *= leaf if random.chance(0.7) else 1
    return floats(picture * (1 + random.between(0.6, 2.5) * lit) + random.between(0, 0.35) * lit)


def _spoil(random: Randomness, picture: Floats) -> Floats:
    """What a camera does before it has settled, and what mist and the time of day do."""
    match random.weighted({"cast": 8, "raw": 10, "burnt": 16, "haze": 7, "dusk": 7}):
        case "raw":  # a sensor is most sensitive to green
            gains = floats((random.between(0.45, 0.8), 1, random.between(0.45, 0.8)))
            return floats(picture.clip(0, 1) * planes(gains))
        case "cast":
            gains = floats(random.rng.uniform(0.45, 1, 3))
            return floats(picture.clip(0, 1) * planes(gains / gains.max()))
        case "burnt":
            return picture * np.float32(random.scale(1.2, 2.6))
        case "haze":
            clear = random.between(0.3, 0.8)
            return floats(
                picture.clip(0, 1) * clear + planes((1 - clear) * random.between(0.6, 1) * random.gains(0.03))
            )
        case _:
            return floats(picture.clip(0, 1) * planes(random.scale(0.16, 0.45) * random.gains(0.15)))


def shoot(random: Randomness, scene: Scene, side_px: int) -> Shot:
    span_px = min(round(random.scale(*_VIEW_RANGE) * side_px), len(scene.planes))
    top, left = random.rng.integers(len(scene.planes) - span_px + 1, size=2)
    part = scene.planes[top : top + span_px, left : left + span_px]
    stack = floats(cv2.split(cv2.resize(part, (side_px, side_px)))) / np.float32(255)
    if random.chance(0.5):
        stack = floats(stack[:, :, ::-1].copy())
    colour, shadow, leaf = stack[:3], stack[3], stack[4]

    lamp = random.weighted(LAMPS)
    is_plain = lamp not in COLOURLESS and random.chance(0.7 if scene.is_photo else 0.5)
    if is_plain:
        picture = plain_light(random, lamp, colour, shadow)
    else:
        picture = develop(random, light(random, lamp, colour, shadow, leaf))
    if random.chance(0.08):
        picture = sunburn(random, picture, leaf)
    if random.chance((0.5 if is_plain else 0.2) if lamp == "white" else 0.12):
        picture = _spoil(random, picture)
    if random.chance(0.7):
        picture += noise(random, side_px)

    thumbnail = finish(random, quantise(picture))
    pixels = quantise(picture + noise(random, side_px)) if random.chance(0.35) else thumbnail
    if lamp == "monochrome":
        thumbnail, pixels = (np.repeat(bgr[..., 2:], 3, axis=2) for bgr in (thumbnail, pixels))
    if random.chance(0.25 if lamp in COLOURLESS else 0.06):
        _stamp_caption(random, thumbnail)
    return Shot(thumbnail, pixels, leaf, lamp in COLOURLESS)
