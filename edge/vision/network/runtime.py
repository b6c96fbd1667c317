"""Runs a network's layers on a thumbnail."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from edge.config.network import Layer, Network
from edge.model.pictures import Picture
from edge.vision.network.layers import Map, Step, step_of
from edge.vision.network.outputs import RULE_TERMS
from edge.vision.network.thumbnail import Float32s, Tone, inputs_of, shrink, tone_of

_NETWORKS_KEPT = 8


class Prediction(NamedTuple):
    tone: Tone
    rules: Float32s  # (row, column, term)
    notes: Float32s  # (row, column, `Note`)


class _Planned(NamedTuple):
    layer: Layer
    step: Step
    spent: set[str]  # those of its sources that no later layer needs


@functools.lru_cache(maxsize=_NETWORKS_KEPT)
def _plan(network: Network) -> list[_Planned]:
    last_users = {source: layer.name for layer in network.layers for source in layer.sources}
    plan = []
    for layer in network.layers:
        step = step_of(layer, [network.shapes[source] for source in layer.sources])
        plan.append(_Planned(layer, step, {name for name in layer.sources if last_users[name] == layer.name}))
    return plan


def run(network: Network, inputs: dict[str, Map], prefix: str = "") -> dict[str, Any]:
    """Run the layers whose names begin with `prefix`. Returns the maps that they did not use up."""
    maps: dict[str, Any] = dict(inputs)
    for layer, step, spent in _plan(network):
        if layer.name.startswith(prefix):
            maps[layer.name] = step(*[maps[source] for source in layer.sources])
            for source in spent:
                del maps[source]
    return maps


def predict(bgr: Picture, network: Network, advise: Callable[[Map], Map] | None = None) -> Prediction:
    """The large network needs `advise`, which makes its third input from the picture's features."""
    thumbnail = shrink(bgr)
    tone = tone_of(thumbnail)
    inputs = inputs_of(thumbnail, tone)
    if advise:
        inputs["advice"] = advise(inputs["picture"])
    maps = run(network, inputs)
    rules, notes = maps["rules"], maps["notes"]
    rows, columns = rules.shape[:2]
    grid = rules.reshape(rows, columns, 2, 2 * RULE_TERMS).swapaxes(1, 2)
    return Prediction(tone, grid.reshape(2 * rows, 2 * columns, RULE_TERMS), notes)
