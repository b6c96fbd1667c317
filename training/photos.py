"""Views, bare ground and cut-out plants from the real pictures."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from edge.capture.greenhouse.canvas import Colour, Point, planes
from edge.capture.greenhouse.texture import Floats, Shape, blur, floats
from edge.vision.network.thumbnail import thumbnail_size
from training.marked import MarkedCanvas
from training.randomness import Randomness
from training.sources import Bgra, Source, marked_pictures

_SMALLEST_CUTTING_PX = 600
_MOST_COVER_OF_GROUND = 0.2
_GROUNDS = "labelled/peanut", "labelled/wheat", "unlabelled/seedling-tray"
_MOST_DETAIL = 2.5  # a picture is kept at up to this many times a thumbnail's size


@dataclass(frozen=True, eq=False)
class Album:
    source: Source
    pictures: list[Bgra]


def _thumbnail_zoom(picture: Bgra) -> float:
    height, width = picture.shape[:2]
    return math.sqrt(math.prod(thumbnail_size(width, height)) / (width * height))


def _kept(picture: Bgra) -> Bgra:
    zoom = min(_MOST_DETAIL * _thumbnail_zoom(picture), 1)
    return np.asarray(cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), np.uint8)


def _cuttings(picture: Bgra) -> list[Bgra]:
    """Whole plants, trimmed because the labels include a rim of soil."""
    trimmed = cv2.erode((picture[..., 3] > 127).view(np.uint8), np.ones((3, 3), np.uint8))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(trimmed)
    found = []
    for label, (x, y, width, height, area) in enumerate(boxes.tolist()):
        inside = x > 0 and y > 0 and x + width < labels.shape[1] and y + height < labels.shape[0]
        if label and inside and area >= _SMALLEST_CUTTING_PX:
            box = np.s_[y : y + height, x : x + width]
            found.append(np.dstack([picture[box][..., :3], 255 * (labels[box] == label)]).astype(np.uint8))
    return found


def _bare(picture: Bgra) -> Bgra:
    """The picture with its plants covered by ground from elsewhere in it."""
    planted = cv2.dilate(picture[..., 3], np.ones((11, 11), np.uint8)) > 64
    bare, left = picture.copy(), planted.copy()
    for shift in np.random.default_rng(0).integers(max(planted.shape), size=(12, 2)):
        filled = left & ~np.roll(planted, shift, (0, 1))
        bare[filled] = np.roll(picture, shift, (0, 1))[filled]
        left &= ~filled
    return bare


def _warp(random: Randomness, picture: Bgra, turn: Floats, shape: Shape, border: int) -> Floats:
    """Four planes of 0..1. Mostly drawn at double size when shrinking; a thumbnail can also be aliased."""
    over = 2 if np.hypot(*turn[0, :2]) < 0.7 and random.chance(0.6) else 1
    large = cv2.warpAffine(picture, turn * over, (shape[1] * over, shape[0] * over), borderMode=border)
    return floats(cv2.split(cv2.resize(large, shape[::-1], interpolation=cv2.INTER_AREA))) / np.float32(255)


def _turn(source: Point, target: Point, angle_deg: float, zoom: float) -> Floats:
    turn = floats(cv2.getRotationMatrix2D(source, angle_deg, zoom))
    turn[:, 2] += floats(target) - floats(source)
    return turn


def _view(random: Randomness, album: Album, shape: Shape) -> Floats:
    picture = random.pick(album.pictures)
    zoom = album.source.zoom * _thumbnail_zoom(picture) * random.scale(0.75, 1.6)
    height, width = picture.shape[:2]
    source = random.between(0.25, 0.75) * width, random.between(0.25, 0.75) * height
    angle_deg = random.between(0, 360) if random.chance(0.6) else random.between(-8, 8)
    turn = _turn(source, (shape[1] / 2, shape[0] / 2), angle_deg, zoom)
    return _warp(random, picture, turn, shape, cv2.BORDER_REFLECT)


class Photos:
    def __init__(
        self, sources: list[Source], data: Path, model_masks: Path, *, held_out: bool = False
    ) -> None:
        albums = (
            Album(
                source,
                [_kept(each) for each in marked_pictures(source, data, model_masks, held_out=held_out)],
            )
            for source in sources
        )
        self._albums = {album: album.source.share for album in albums if album.pictures}
        cuttings = (
            [cutting for picture in album.pictures for cutting in _cuttings(picture)]
            for album in self._albums
            if album.source.cuttings
        )
        self._plants = [plants for plants in cuttings if plants]
        self._grounds = [
            Album(
                album.source,
                [_bare(p) for p in album.pictures if p[..., 3].mean() < 255 * _MOST_COVER_OF_GROUND],
            )
            for album in self._albums
            if album.source.folder in _GROUNDS
        ]

    def view(self, random: Randomness, shape: Shape) -> MarkedCanvas:
        """A random part of a random picture, with its leaves."""
        album = random.weighted(self._albums)
        view = _view(random, album, shape)
        canvas = MarkedCanvas(view[:3])
        canvas.leaf, canvas.is_photo = view[3], True
        canvas.is_healthy = album.source.healthy
        return canvas

    def room(self, random: Randomness, shape: Shape) -> Floats:
        """Real things with no plant among them."""
        return _view(random, random.pick([a for a in self._albums if a.source.marks == "no plants"]), shape)[
            :3
        ]

    def ground(self, random: Randomness, shape: Shape, colour: Colour) -> Floats:
        """Real bare ground, recoloured so that its mean is near `colour`."""
        view = _view(random, random.pick(self._grounds), shape)[:3]
        relative = view / view.mean(axis=(1, 2), keepdims=True)
        return floats(planes(colour) * relative ** np.float32(random.scale(0.5, 1.5)))

    def paste_plant(
        self, random: Randomness, canvas: MarkedCanvas, centre: Point, radius_px: float, colour: Floats
    ) -> None:
        """A real plant, recoloured so that its mean is `colour`."""
        plant = random.pick(random.pick(self._plants))
        window = canvas.window(floats([centre]), 1.5 * radius_px + 2)
        if window is None:
            return
        zoom = 2 * radius_px / max(plant.shape[:2])
        target = (centre[0] - window[1].start, centre[1] - window[0].start)
        turn = _turn((plant.shape[1] / 2, plant.shape[0] / 2), target, random.between(0, 360), zoom)
        placed = _warp(random, plant, turn, canvas.leaf[window].shape, cv2.BORDER_CONSTANT)
        mean = floats(cv2.mean(plant, plant[..., 3])[:3]) / 255
        canvas.shade(window, blur(placed[3], 0.06 * radius_px))
        canvas.paint(window, placed[3], placed[:3] * planes(floats(colour / mean)), plant=1)
