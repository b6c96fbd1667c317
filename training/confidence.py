"""Fits the step from the mistakes that a network foresees to the error of its area."""

import numpy as np

from edge.config.analysis import Analysis
from edge.config.network import Network
from edge.vision.channel import channel_of
from edge.vision.confidence import doubts_of, foreseen_mistakes, share_of_area
from edge.vision.mask import leaf_pieces
from edge.vision.network.colour_rule import EVEN_ODDS_LEVEL
from edge.vision.runs import lengths_px
from training.camera import shoot
from training.photos import Photos
from training.randomness import Randomness

_SCENE_PX, _SHOT_PX = 384, 352


def error_of_mistakes(network: Network, held_out: Photos, count: int) -> float:
    """The ratio of their means, on pictures that were not fitted, shot under random lamps."""
    random, settings, pairs = Randomness(0), Analysis(network=network), []
    while len(pairs) < count:
        shot = shoot(random, held_out.view(random, (_SCENE_PX, _SCENE_PX)).scene(), _SHOT_PX)
        if shot.colourless:
            continue
        channel = channel_of(shot.thumbnail, settings)
        assert channel.notes is not None
        runs, _ = leaf_pieces(channel.levels, EVEN_ODDS_LEVEL, channel.sure_level)
        cover = int(lengths_px(runs).sum()) / channel.levels.size
        parts = foreseen_mistakes(doubts_of(channel.notes), None), abs(cover - float(shot.leaf.mean()))
        pairs.append([share_of_area(part, cover) for part in parts])
    mistakes, errors = np.minimum(pairs, 1).mean(axis=0)  # or a few hopeless shots would decide
    return float(errors / mistakes)
