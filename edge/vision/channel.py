"""The 8-bit channels in which leaf is brighter than background."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.config.analysis import Analysis
from edge.config.network import shipped
from edge.model.errors import missing_extra
from edge.model.pictures import Picture
from edge.vision.network.colour_rule import EVEN_ODDS_LEVEL, leaf_levels
from edge.vision.network.runtime import Prediction, predict
from edge.vision.network.thumbnail import Float32s
from edge.vision.taught_levels import TAUGHT_SURE_LEVEL, taught_levels

# Odds of seven to one. Any true leaf gets there somewhere, while algae and tinted soil hover near even.
SURE_LEVEL = 250


@dataclass(frozen=True)
class Channel:
    """A channel of one frame.

    `anchor` is the level above which a colour is leaf whatever else the frame shows. Without one, as in
    the papers, the brightest cluster is leaf, and so an empty tray cannot read zero. A piece of the mask must
    reach `sure_level` somewhere. `notes` are the network's, if one made the channel.
    """

    levels: Picture
    anchor: float | None
    sure_level: int = 0
    notes: Float32s | None = None


def channel_of(bgr: Picture, settings: Analysis) -> Channel:
    match settings.channel:
        case "auto" | "large":
            return _by_network(bgr, settings)
        case "noir":
            return _by_network(np.asarray(cv2.cvtColor(_grey(bgr), cv2.COLOR_GRAY2BGR)), settings)
        case "grey":
            return Channel(_grey(bgr), anchor=None)
        case "exg":
            return _excess_green(bgr)
        case "lab-a":
            return _lab_a(bgr)


def _by_network(bgr: Picture, settings: Analysis) -> Channel:
    """The chance of leaf, from colour rules that a network suits to each part of the frame."""
    tone, rules, notes = _prediction(bgr, settings)
    levels = leaf_levels(bgr, rules, tone)
    if settings.colour_table:
        levels = taught_levels(bgr, levels, settings.colour_table)
    return Channel(levels, EVEN_ODDS_LEVEL, TAUGHT_SURE_LEVEL if settings.colour_table else SURE_LEVEL, notes)


def _prediction(bgr: Picture, settings: Analysis) -> Prediction:
    if settings.channel != "large":
        return predict(bgr, settings.network or shipped("default"))
    try:
        from edge.vision.network.advice import adviser_from
    except ImportError:
        raise missing_extra('channel "large"', "teach") from None
    return predict(bgr, shipped("large"), adviser_from(settings.model_folder).advise)


def _grey(bgr: Picture) -> Picture:
    return np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY))


def _excess_green(bgr: Picture) -> Channel:
    """128 + (2G - R - B) / 2. The anchor is Canopeo's bound for green, 2G - R - B > 20."""
    return Channel(np.asarray(cv2.transform(bgr, np.array([[-0.5, 1.0, -0.5, 128.0]]))), anchor=138)


def _lab_a(bgr: Picture) -> Channel:
    """255 - a*, so that green is bright. The anchor is a* = -7, where Canopeo's bound falls at mid grey."""
    green_to_red = cv2.extractChannel(cv2.cvtColor(bgr, cv2.COLOR_BGR2LAB), 1)
    return Channel(np.asarray(cv2.bitwise_not(green_to_red)), anchor=134)
