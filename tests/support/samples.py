"""Origins and outcomes for tests that need no camera."""

import functools
from datetime import UTC, datetime

from edge.apps.analyse import analyse
from edge.config.analysis import Analysis
from edge.config.layout import Grid
from edge.model import Origin
from tests.support.commands import scene

START = datetime(2027, 3, 1, 12, tzinfo=UTC)


def origin(**changes):
    usual = {"frame_id": "f", "device": "house1", "camera": "top", "seq": 1, "captured_at": START}
    return Origin(**usual | changes, time_source="clock")


@functools.cache
def sample_outcome():
    return analyse(scene().bgr, origin(), Analysis(grid=Grid(rows=2, columns=3)))[0]
