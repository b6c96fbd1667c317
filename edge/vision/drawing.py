"""The overlay: a frame with what was found in it, for people to look at."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.config.layout import Pot
from edge.model.pictures import Labels, Mask, Picture, Size, size_of
from edge.png import encode_paletted
from edge.vision.shapes import outline

if TYPE_CHECKING:
    from edge.vision.card.reading import Card

# Cyan stands out against green and red leaves, soil, and magenta or sodium light.
_EDGE_BGR = 255, 255, 0
_POT_BGRS = (
    *(_EDGE_BGR, (0, 160, 255), (255, 110, 255), (60, 255, 255), (255, 150, 90)),
    *((110, 110, 255), (255, 255, 255), (150, 255, 120), (255, 130, 180)),
)
_CARD_BGRS = {True: (255, 255, 255), False: (0, 0, 255)}  # by whether it corrects the colours
_SMALLEST_NAME_PX, _USUAL_NAME_PX = 7, 13
_BACKGROUND_LEFT = 0.45
_JPEG_QUALITY = 80
_JPEG_MOST_PX = 65_500  # along a side


def shrunk(picture: Picture, longest_px: int) -> Picture:
    width, height = size_of(picture)
    size = _size_within(picture, longest_px)
    # OpenCV's area method is slow at any factor but two.
    while width >= 2 * size[0] and height >= 2 * size[1]:
        width, height = width // 2, height // 2
        even = picture[: 2 * height, : 2 * width]
        picture = np.asarray(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR), np.uint8)


def quickly_shrunk(picture: Picture, longest_px: int) -> Picture:
    """This reads four pixels for each that it makes, so it is a little harsher than `shrunk`."""
    return np.asarray(
        cv2.resize(picture, _size_within(picture, longest_px), interpolation=cv2.INTER_LINEAR), np.uint8
    )


def _size_within(picture: Picture, longest_px: int) -> Size:
    width, height = size_of(picture)
    scale = min(1.0, longest_px / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def overlay(
    bgr: Picture,
    labels: Labels | Mask | None,
    pots: Sequence[Pot] = (),
    longest_px: int = _JPEG_MOST_PX,
    *,
    with_pots: bool = True,
    card: Card | None = None,
) -> Picture:
    """The frame with its background dimmed. Each pot is named, and has one colour with its plant.

    `labels` gives each pixel's pot, from 1. Without pots it is the mask.
    """
    picture = shrunk(bgr, longest_px)
    line_px = max(1, round(max(size_of(picture)) / 1200))
    colours = pot_colours(pots)
    if labels is not None:
        picture = _with_plants(picture, labels, colours, 2 * line_px if pots else line_px)
    for pot, colour in zip(pots if with_pots else (), colours[1:].tolist(), strict=False):
        corners = outline(pot, size_of(picture))
        # Drawn a little inward, so that neighbours in a grid both show.
        corners += line_px * np.sign(corners.mean(axis=0) - corners)
        cv2.polylines(picture, [np.rint(corners).astype(np.int32)], True, colour, line_px, cv2.LINE_AA)
        _write_name(picture, pot.name, corners, colour)
    if card and card.placement:
        corners_px, colour = card.placement.corners_at(size_of(picture)), _CARD_BGRS[bool(card.correction)]
        cv2.polylines(picture, [corners_px], True, colour, 2 * line_px, cv2.LINE_AA)
    return picture


def overlay_layer(labels: Labels | Mask, pots: Sequence[Pot], size: Size) -> bytes:
    """A PNG that, laid over the frame, dims its background and edges its plants as `overlay` does."""
    small, edges = _leaf_and_edges(labels, size, line_px=1)
    # The palette has the background, leaf, and then the colours of edges.
    edge_places = np.array([0, *(2 + choice for choice in colour_choices(tuple(pots)) or [0])], np.uint8)
    places = (small > 0).view(np.uint8)
    places[edges] = edge_places[small[edges]]
    shade, clear = (0, 0, 0, round(255 * (1 - _BACKGROUND_LEFT))), (0, 0, 0, 0)
    return encode_paletted(
        places, [shade, clear, *((red, green, blue, 255) for blue, green, red in _POT_BGRS)]
    )


def pot_colours(pots: Sequence[Pot]) -> Picture:
    """Return the colour of each label, starting with the background's."""
    if not pots:
        return np.array([(0, 0, 0), _EDGE_BGR], np.uint8)
    return np.array([(0, 0, 0), *(_POT_BGRS[choice] for choice in colour_choices(tuple(pots)))], np.uint8)


@functools.lru_cache(maxsize=8)
def colour_choices(pots: tuple[Pot, ...]) -> list[int]:
    """Return an index into the colours for each pot.

    It differs from those of the nearest pots that come before it.
    """
    centres = np.array([complex(*pot.centre()) for pot in pots])
    choices = np.zeros(len(pots), int)
    for index, centre in enumerate(centres):
        nearest = np.argsort(np.abs(centres[:index] - centre))[: len(_POT_BGRS) - 1]
        choices[index] = min(set(range(len(_POT_BGRS))) - set(choices[nearest].tolist()))
    return [int(choice) for choice in choices]


def _with_plants(picture: Picture, labels: Labels | Mask, colours: Picture, line_px: int) -> Picture:
    """Dim the background and outline each plant.

    The leaves keep their own colours, since a tinted leaf would look sick.
    """
    small, edges = _leaf_and_edges(labels, size_of(picture), line_px)
    leaf, paint = (small > 0).view(np.uint8), np.take(colours, small, axis=0)
    drawn = cv2.copyTo(picture, leaf, cv2.convertScaleAbs(picture, alpha=_BACKGROUND_LEFT))
    return np.asarray(cv2.copyTo(paint, edges.view(np.uint8), drawn), np.uint8)


def _leaf_and_edges(labels: Labels | Mask, size: Size, line_px: int) -> tuple[Labels, Mask]:
    """The labels at that size, and the pixels of leaf that lie near another label."""
    numbers = labels.view(np.uint8) if labels.dtype == np.bool_ else np.asarray(labels, np.uint16)
    small = np.asarray(cv2.resize(numbers, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint16)
    steps = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2 * line_px + 1,) * 2, np.uint8))
    return small, (steps > 0) & (small > 0)


def _write_name(picture: Picture, name: str, corners: NDArray[np.float64], colour: list[int]) -> None:
    """Write the name in the pot's top left corner, cut short where it would run on into the next pot."""
    (left, top), (width, height) = corners.min(axis=0).clip(0), np.ptp(corners, axis=0)
    size_px = round(min(width / 3, height / 3, max(_USUAL_NAME_PX, max(size_of(picture)) / 55)))
    if size_px >= _SMALLEST_NAME_PX:
        font, window = cv2.FontFace("sans"), picture[int(top) :, int(left) : int(left + width)]
        _, _, text_px, _ = cv2.getTextSize((0, 0), name, (0, 0), font, size_px)
        window[: round(1.3 * size_px), : text_px + 4] = colour
        if window.size:
            cv2.putText(window, name, (2, size_px), (0, 0, 0), font, size_px)


def jpeg(picture: Picture) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()
