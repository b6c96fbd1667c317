"""The 8-bit channels in which leaf is brighter than background."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from edge.config.analysis import Analysis
from edge.config.choices import ChannelName
from edge.model import Picture
from edge.vision.colour_rule import EVEN_ODDS_LEVEL, leaf_levels
from edge.vision.network import context_of
from edge.vision.teaching import TAUGHT_SURE_LEVEL, taught_levels
from edge.vision.thumbnail import shrink, white_point

BRIGHTNESS_CHANNELS: set[ChannelName] = {"grey", "noir"}

# Odds of seven to one. Any true leaf gets there somewhere, while algae and tinted soil hover near even.
_SURE_LEVEL = 250


@dataclass(frozen=True)
class Channel:
    """A channel of one frame.

    `anchor` is the level above which a colour is leaf whatever else the frame shows. Without one, as in
    the papers, the brightest cluster is leaf, and so an empty tray cannot read zero. A piece of the mask must
    reach `sure_level` somewhere. `colourless` says that the frame lacks the colour which the channel needs.
    """

    levels: Picture
    anchor: float | None
    sure_level: int = 0
    colourless: bool = False


def channel_of(bgr: Picture, settings: Analysis) -> Channel:
    channel = _CHANNELS[settings.channel](bgr)
    if settings.colour_table:
        levels = taught_levels(bgr, channel.levels, settings.colour_table)
        return replace(channel, levels=levels, sure_level=TAUGHT_SURE_LEVEL)
    return channel


def _auto(bgr: Picture) -> Channel:
    """The chance of leaf, from colour rules that a network suits to each part of the frame."""
    thumbnail = shrink(bgr)
    white = white_point(thumbnail)
    context = context_of(thumbnail, white)
    return Channel(leaf_levels(bgr, context.rules, white), EVEN_ODDS_LEVEL, _SURE_LEVEL, context.colourless)


def _noir(bgr: Picture) -> Channel:
    """As `auto` without colour, in which case the network looks for what is bright and shaped like leaves."""
    grey = cv2.cvtColor(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return replace(_auto(np.asarray(grey)), colourless=False)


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
    "noir": _noir,
    "grey": _grey,
    "exg": _excess_green,
    "lab-a": _lab_a,
}
