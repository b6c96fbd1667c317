"""The 8-bit channels in which leaf is brighter than background."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from edge.config.analysis import Analysis, ChannelName
from edge.model import Picture
from edge.vision.jit import kernel


@dataclass(frozen=True)
class Channel:
    """A channel of one frame.

    `anchor` is the level above which a colour is leaf whatever else the frame shows. Without one, as in
    the papers, the brightest cluster is leaf, and so an empty tray cannot read zero.
    """

    levels: Picture
    anchor: float | None


def channel_of(bgr: Picture, settings: Analysis) -> Channel:
    return _CHANNELS[settings.channel](bgr)


def _auto(bgr: Picture) -> Channel:
    index = np.empty(bgr.shape[:2], np.uint8)
    _leaf_index(bgr.ravel(), index.ravel())
    return Channel(np.asarray(cv2.blur(index, (3, 3))), anchor=60)


@kernel
def _leaf_index(bgr: Picture, index: Picture) -> None:
    """Green's lead over both red and blue, in units of shot noise, which grows as the root of the signal."""
    for i in range(len(index)):
        b, g, r = np.float32(bgr[3 * i]), np.float32(bgr[3 * i + 1]), np.float32(bgr[3 * i + 2])
        lead = min(g - r + np.float32(0.35) * (g - b), np.float32(2) * (g - b) + np.float32(0.5) * (g - r))
        level = np.float32(64) * lead / np.sqrt(g + np.float32(15))
        index[i] = np.uint8(min(max(level, np.float32(0)), np.float32(255)))


def _grey(bgr: Picture) -> Channel:
    return Channel(np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)), anchor=None)


def _excess_green(bgr: Picture) -> Channel:
    """128 + (2G - R - B) / 2. The anchor is Canopeo's bound for green, 2G - R - B > 20."""
    return Channel(np.asarray(cv2.transform(bgr, np.array([[-0.5, 1.0, -0.5, 128.0]]))), anchor=138)


def _lab_a(bgr: Picture) -> Channel:
    """255 - a*, so that green is bright. The anchor is a* = -7, where Canopeo's bound falls at mid grey."""
    green_to_red = cv2.extractChannel(cv2.cvtColor(bgr, cv2.COLOR_BGR2LAB), 1)
    return Channel(np.asarray(cv2.bitwise_not(green_to_red)), anchor=134)


_CHANNELS: dict[ChannelName, Callable[[Picture], Channel]] = {
    "auto": _auto,
    "grey": _grey,
    "exg": _excess_green,
    "lab-a": _lab_a,
}
