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
from training.luck import Luck

Bytes = NDArray[np.uint8]

_NOISE = np.random.default_rng(0).standard_normal((3, 640, 640), np.float32)
_BLOTCHY_NOISE = floats([blotches(np.random.default_rng(colour), (640, 640), 2.5) for colour in range(3)])
_CLOSEST_VIEW = 0.65  # scene pixels for each pixel of a shot


@dataclass(frozen=True)
class Shot:
    """A frame's own pixels are noisier than those of the thumbnail that is made from them."""

    thumbnail: Bytes
    pixels: Bytes
    leaf: Floats
    colourless: bool  # and yet tinted; a frame that is plain grey needs no network to tell


def _noise(luck: Luck, side_px: int) -> Floats:
    top, left = luck.rng.integers(_NOISE.shape[1] - side_px, size=2)
    source = _BLOTCHY_NOISE if luck.chance(0.35) else _NOISE
    return source[:, top : top + side_px, left : left + side_px] * np.float32(luck.scale(0.001, 0.018))


def _develop(luck: Luck, lit: Floats) -> Floats:
    """The camera's colour matrix, tone curve, flare, exposure and black level."""
    crosstalk = luck.rng.normal(0, 0.03, (3, 3))
    matrix = saturation(luck.scale(0.85, 1.35)) + crosstalk - crosstalk.mean(axis=1, keepdims=True)
    picture = np.clip(mix(floats(matrix), lit), 1e-4, 1) ** np.float32(luck.scale(0.75, 1.4))
    if luck.chance(0.22):
        picture += planes(luck.between(0, luck.pick([0.15, 0.2, 0.45])) * luck.gains(0.1)) * (1 - picture)
    elif luck.chance(0.16):
        glare = patches(blotches(luck.rng, picture.shape[1:], luck.scale(30, 90)), 0.8, 0.7)
        picture += luck.between(0.1, 0.4) * glare * (1 - picture)
    if luck.chance(0.25):
        picture *= luck.scale(0.25, 1)
    if luck.chance(0.45):
        # A toe crushes the weaker colours first, so shadows come out strongly tinted.
        toe = planes(luck.scale(0.02, 0.3) * luck.gains(0.15)) * picture.max()
        picture *= picture * (1 + toe) / (picture + toe)
    return floats(picture + planes(floats(luck.rng.normal(0, 0.005, 3))))


def _finish(luck: Luck, bgr: Bytes) -> Bytes:
    """Focus, sharpening, the smoothing of colour, and compression."""
    if luck.chance(0.25):
        bgr = np.asarray(cv2.GaussianBlur(bgr, (5, 5), luck.between(0.4, 1.0)))
    elif luck.chance(0.3):
        amount = luck.between(0.2, 1)
        bgr = np.asarray(cv2.addWeighted(bgr, 1 + amount, cv2.blur(bgr, (3, 3)), -amount, 0))
    if luck.chance(0.2):
        split = cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb)
        bled = cv2.GaussianBlur(split, (5, 5), luck.between(0.5, 1.4))
        bled[..., 0] = split[..., 0]
        bgr = np.asarray(cv2.cvtColor(bled, cv2.COLOR_YCrCb2BGR))
    elif luck.chance(0.15):
        encoded = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, int(luck.between(70, 98))])[1]
        bgr = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return bgr


def _stamp_caption(luck: Luck, bgr: Bytes) -> None:
    (x, y), size = luck.point((len(bgr), len(bgr))), luck.scale(0.15, 0.45)
    lines = luck.count(1, 6)
    if luck.chance(0.5):
        rows = slice(max(int(y - 32 * size), 0), int(y + 32 * size * lines))
        box = bgr[rows, max(int(x) - 32, 0) : int(x + 200 * size)]
        box[:] = box * luck.between(0.2, 0.7) + luck.between(0, 50)
    for line in range(lines):
        text = "".join(luck.pick(string.ascii_letters + string.digits + ":  ") for _ in range(16))
        place = (int(x) - 30, int(y + 32 * size * line))
        cv2.putText(bgr, text, place, cv2.FONT_HERSHEY_SIMPLEX, size, (255, 255, 255), 1, cv2.LINE_AA)


def shoot(luck: Luck, scene: Bytes, side_px: int) -> Shot:
    span = int(luck.between(_CLOSEST_VIEW * side_px, len(scene) + 1)) if luck.chance(0.75) else len(scene)
    top, left = luck.rng.integers(len(scene) - span + 1, size=2)
    view = cv2.resize(scene[top : top + span, left : left + span], (side_px, side_px))
    stack = floats(cv2.split(view)) / np.float32(255)
    lamp = luck.weighted(LAMPS)
    if lamp not in COLOURLESS and luck.chance(0.25):
        picture = plain_light(luck, lamp, stack[:3], stack[3])
    else:
        picture = _develop(luck, light(luck, lamp, stack[:3], stack[3], stack[4])) + _noise(luck, side_px)

    thumbnail = _finish(luck, quantise(picture))
    if luck.chance(0.25 if lamp in COLOURLESS else 0.07):
        _stamp_caption(luck, thumbnail)
    pixels = quantise(picture + _noise(luck, side_px)) if luck.chance(0.5) else thumbnail
    if lamp == "monochrome":
        thumbnail, pixels = (np.repeat(bgr[..., 2:], 3, axis=2) for bgr in (thumbnail, pixels))
    return Shot(thumbnail, pixels, stack[4], lamp in COLOURLESS - {"monochrome"})
