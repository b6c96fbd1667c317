"""The Creative Commons pictures: the only real ones that the network is fitted on."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.capture.greenhouse.canvas import Canvas, Colour, Point, planes
from edge.capture.greenhouse.texture import Floats, Shape, blur, floats
from training.luck import Luck, Range

HELD_OUT_EVERY = 4  # the first of every four pictures, in name order, is never fitted on
_SMALLEST_CUTTING_PX = 1500
_MOST_COVER_OF_GROUND = 0.2

Bgra = NDArray[np.uint8]  # alpha is the leaf mask


@dataclass(frozen=True)
class Album:
    pictures: list[Bgra]
    zoom: Range  # scene pixels for each pixel of a picture


def _read(picture: Path, mask: Path) -> Bgra:
    leaf = np.asarray(cv2.imread(str(mask), cv2.IMREAD_UNCHANGED))
    alpha = 255 * np.atleast_3d(leaf)[..., 0].astype(bool)
    return np.dstack([np.asarray(cv2.imread(str(picture))), alpha]).astype(np.uint8)


def _labelled(folder: Path) -> list[Bgra]:
    files = sorted((folder / "images").iterdir())
    fitted = [file for index, file in enumerate(files) if index % HELD_OUT_EVERY]
    return [_read(file, folder / "masks" / f"{file.stem}.png") for file in fitted]


def _cuttings(picture: Bgra) -> list[Bgra]:
    """Whole plants, trimmed because the labels include a rim of soil."""
    trimmed = cv2.erode(picture[..., 3], np.ones((5, 5), np.uint8))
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
    planted = cv2.dilate(picture[..., 3], np.ones((11, 11), np.uint8)) > 0
    bare, left = picture.copy(), planted.copy()
    for shift in np.random.default_rng(0).integers(max(planted.shape), size=(12, 2)):
        filled = left & ~np.roll(planted, shift, (0, 1))
        bare[filled] = np.roll(picture, shift, (0, 1))[filled]
        left &= ~filled
    return bare


def _warp(picture: Bgra, turn: Floats, shape: Shape, zoom: float, border: int) -> Floats:
    """Four planes of 0..1. Drawn at double size when shrinking, against aliasing."""
    over = 2 if zoom < 0.7 else 1
    large = cv2.warpAffine(picture, turn * over, (shape[1] * over, shape[0] * over), borderMode=border)
    return floats(cv2.split(cv2.resize(large, shape[::-1], interpolation=cv2.INTER_AREA))) / np.float32(255)


def _turn(luck: Luck, source: Point, target: Point, zoom: float) -> Floats:
    turn = floats(cv2.getRotationMatrix2D(source, luck.between(0, 360), zoom))
    turn[:, 2] += floats(target) - floats(source)
    return turn


def _view(luck: Luck, album: Album, shape: Shape) -> Floats:
    picture, zoom = luck.pick(album.pictures), luck.scale(*album.zoom)
    source = luck.point((picture.shape[0], picture.shape[1]))
    turn = _turn(luck, source, (shape[1] / 2, shape[0] / 2), zoom)
    return _warp(picture, turn, shape, zoom, cv2.BORDER_REFLECT)


class Photos:
    def __init__(self, data: Path) -> None:
        tray = _read(data / "tray/arabidopsis_tray.jpg", data / "tray/plantcv-labels.png")
        # The tray's upper half, with the empty pot and the leaf that PlantCV drops, is held out.
        self._tray = Album([tray[len(tray) // 2 :]], (0.2, 0.7))
        self._peanut = Album(_labelled(data / "labelled/peanut"), (0.28, 0.9))
        self._wheat = Album(_labelled(data / "labelled/wheat"), (0.7, 1.4))
        self._plants = [
            [c for p in album.pictures for c in _cuttings(p)] for album in (self._peanut, self._tray)
        ]
        self._grounds = [
            Album([_bare(p) for p in album.pictures if p[..., 3].mean() < 255 * _MOST_COVER_OF_GROUND], zoom)
            for album, zoom in ((self._peanut, (0.15, 0.8)), (self._wheat, (0.3, 1.2)))
        ]

    def view(self, luck: Luck, shape: Shape) -> Canvas:
        """A random part of a random picture, with its leaves."""
        view = _view(luck, luck.pick([self._peanut] * 4 + [self._wheat] * 4 + [self._tray]), shape)
        canvas = Canvas(view[:3])
        canvas.leaf = view[3]
        return canvas

    def ground(self, luck: Luck, shape: Shape, colour: Colour) -> Floats:
        """Real bare ground, recoloured so that its mean is near `colour`."""
        view = _view(luck, luck.pick(self._grounds), shape)[:3]
        relative = view / view.mean(axis=(1, 2), keepdims=True)
        return floats(planes(colour) * relative ** np.float32(luck.scale(0.5, 1.5)))

    def paste_plant(
        self, luck: Luck, canvas: Canvas, centre: Point, radius_px: float, colour: Floats
    ) -> None:
        """A real plant, recoloured so that its mean is `colour`."""
        plant = luck.pick(luck.pick(self._plants))
        window = canvas.window(floats([centre]), 1.5 * radius_px + 2)
        if window is None:
            return
        zoom = 2 * radius_px / max(plant.shape[:2])
        target = (centre[0] - window[1].start, centre[1] - window[0].start)
        turn = _turn(luck, (plant.shape[1] / 2, plant.shape[0] / 2), target, zoom)
        placed = _warp(plant, turn, canvas.leaf[window].shape, zoom, cv2.BORDER_CONSTANT)
        mean = floats(cv2.mean(plant, plant[..., 3])[:3]) / 255
        canvas.shade(window, blur(placed[3], 0.06 * radius_px))
        canvas.paint(window, placed[3], placed[:3] * planes(floats(colour / mean)), plant=1)
