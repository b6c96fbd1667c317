"""The context network: from a thumbnail to a grid of colour rules. training/ fits its weights."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from edge.model import Picture
from edge.vision.jit import kernel
from edge.vision.layers import Singles, add_doubled, blank_map, convolve, dense, mean_features
from edge.vision.thumbnail import log_cast, log_table

RULE_TERMS = 4

# Four to one. A bare bench under magenta lamps looks just like one in infrared, and gets about even odds.
_COLOURLESS_LOG_ODDS = 1.4


@dataclass(frozen=True)
class Context:
    rules: Singles  # (row, column, term), one rule for every 4 x 4 pixels of the thumbnail
    colourless: bool  # the light shows no surface's own colour, as in a camera's infrared night mode


@cache
def _layers() -> dict[str, tuple[Singles, Singles]]:
    """Each layer's weights and bias, by name."""
    with (files("edge.vision") / "network.npz").open("rb") as file, np.load(file) as stored:
        arrays = {name: np.ascontiguousarray(stored[name], np.float32) for name in stored}
    names = {name.partition(".")[0] for name in arrays}
    return {name: (arrays[f"{name}.kernel"], arrays[f"{name}.bias"]) for name in names}


def context_of(thumbnail: Picture, white: Singles) -> Context:
    """A U-Net, in which a layer's name ends in how many times smaller than the thumbnail its output is.

    A summary of the whole scene advises the way back up, since neither a lamp nor a closed canopy can be
    told from close by.
    """
    layers = _layers()

    def layer(name: str, source: Singles, stride: int = 1, advice: Singles | float = 0.0) -> Singles:
        weights, bias = layers[name]
        return convolve(source, weights, bias + advice, stride)

    colours = blank_map(*thumbnail.shape)
    _look_up(thumbnail, log_table(white), colours)
    cast = log_cast(white)
    at4 = layer("look4", layer("down4", layer("down2", colours, 2, dense(cast, *layers["cast"])), 2))
    at8 = layer("look8", layer("down8", at4, 2))
    at16 = layer("look16", layer("down16", at8, 2))

    scene = np.maximum(dense(np.concatenate([mean_features(at16), cast]), *layers["scene"]), 0)
    for16, for8, for4 = (dense(scene, *layers[name]) for name in ("advice16", "advice8", "advice4"))
    up16 = layer("up16", layer("join16", at16 + layer("wide16", at16, advice=for16)))
    up8 = layer("up8", layer("join8", add_doubled(at8, up16), advice=for8))
    up4 = layer("join4", add_doubled(at4, up8), advice=for4)
    rules = convolve(up4, *layers["rule"], floor=-np.inf)[1:-1, 1:-1, :RULE_TERMS]
    return Context(rules, colourless=bool(dense(scene, *layers["colourless"])[0] > _COLOURLESS_LOG_ODDS))


@kernel
def _look_up(thumbnail: Picture, table: Singles, colours: Singles) -> None:
    for y in range(thumbnail.shape[0]):
        for x in range(thumbnail.shape[1]):
            for colour in range(3):
                colours[y + 1, x + 1, colour] = table[thumbnail[y, x, colour], colour]
