"""Origins and outcomes for tests that need no camera."""

import functools
from datetime import UTC, datetime

import numpy as np
from msgspec.structs import replace

from edge.apps.analyse import analyse
from edge.config.analysis import Analysis
from edge.config.layout import Grid
from edge.config.network import Network, shipped
from edge.model.frames import Origin
from edge.model.ids import timestamp
from edge.model.rows import SCHEMA, Event
from tests.support.commands import scene

START = datetime(2027, 3, 1, 12, tzinfo=UTC)


def origin(**changes):
    usual = {"frame_id": "f", "device": "house1", "camera": "top", "seq": 1, "captured_at": START}
    return Origin(**usual | changes, time_source="clock")


@functools.cache
def sample_outcome():
    return analyse(scene().bgr, origin(), Analysis(grid=Grid(rows=2, columns=3)))[0]


def sample_event(**changes):
    names = {
        "schema": SCHEMA,
        "id": "e",
        "device": "house1",
        "camera": "top",
        "captured_at": timestamp(START),
    }
    return Event(**names | {"event": "picked", "pot": "1", "detail": "by a fifth"} | changes)


def other_network():
    """The default network, made a little more ready to see leaf."""
    layers = list(shipped("default").layers)
    [index] = [index for index, layer in enumerate(layers) if layer.name == "rules"]
    bias = np.frombuffer(layers[index].bias, "<f4") + np.float32([0, 0, 0, 0.5] * 4)
    layers[index] = replace(layers[index], bias=bias.tobytes())
    return Network(tuple(layers))
