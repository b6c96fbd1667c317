"""The context network: from a thumbnail to a grid of colour rules. training/ fits its weights."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from edge.model import Picture
from edge.vision.layers import (
    Filters,
    Map,
    Singles,
    add,
    convolve,
    dense,
    filters_of,
    mean_features,
    read_out,
)
from edge.vision.thumbnail import features_of, log_cast

RULE_TERMS = 4

# Seven to one. A bare bench under magenta lamps looks much like one in infrared, and can reach four to one.
_COLOURLESS_LOG_ODDS = 2.0


@dataclass(frozen=True)
class Context:
    rules: Singles  # (row, column, term), one rule for every 4 x 4 pixels of the thumbnail
    colourless: bool  # the light shows no surface's own colour, as in a camera's infrared night mode


@cache
def _weights() -> tuple[dict[str, Filters], dict[str, tuple[Singles, Singles]]]:
    """The convolutions and the dense layers, by name."""
    filters, matrices = {}, {}
    with (files("edge.vision") / "network.npz").open("rb") as file, np.load(file) as stored:
        for name in {key.partition(".")[0] for key in stored}:
            kernel, bias = stored[f"{name}.kernel"], stored[f"{name}.bias"]
            if f"{name}.gain" in stored:
                filters[name] = filters_of(kernel, stored[f"{name}.gain"], bias)
            else:
                matrices[name] = kernel, bias
    return filters, matrices


def context_of(thumbnail: Picture, white: Singles) -> Context:
    """A U-Net, in which a layer's name ends in how many times smaller than the thumbnail its output is.

    A summary of the whole scene advises the way back up, since neither a lamp nor a closed canopy can be
    told from close by.
    """
    filters, matrices = _weights()

    def layer(name: str, source: Map, stride: int = 1, advice: Singles | None = None) -> Map:
        return convolve(source, filters[name], stride, advice)

    cast = log_cast(white)
    at2 = layer("down2", features_of(thumbnail, white), 2, dense(cast, *matrices["cast"]))
    at4 = layer("look4", layer("down4", at2, 2))
    at8 = layer("look8", layer("down8", at4, 2))
    at16 = layer("look16", layer("down16", at8, 2))

    scene = np.maximum(dense(np.concatenate([mean_features(at16), cast]), *matrices["scene"]), 0)
    for16, for8, for4 = (dense(scene, *matrices[name]) for name in ("advice16", "advice8", "advice4"))
    up16 = layer("up16", layer("join16", add(at16, layer("wide16", at16, advice=for16))))
    up8 = layer("up8", layer("join8", add(at8, up16), advice=for8))
    up4 = layer("join4", add(at4, up8), advice=for4)
    rules = read_out(up4, filters["rule"])[..., :RULE_TERMS]
    return Context(rules, colourless=bool(dense(scene, *matrices["colourless"])[0] > _COLOURLESS_LOG_ODDS))
