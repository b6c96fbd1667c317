"""A saved history whose parts do not fit together is refused when opened, and not at some later frame."""

from datetime import UTC
from pathlib import Path

import msgspec
import pytest

from edge.growth.memory import Pick
from edge.growth.stored import DamagedHistoryError, memory_from
from edge.growth.tracker import Tracker
from tests.support.histories import follow, frame, growing

DAMAGE = {
    "a series too few": lambda memory: memory.series.pop(),
    "an area too few": lambda memory: memory.days[0].px.pop(),
    "a pot that is not there": lambda memory: memory.today[0].touching.append(7),
    "a place too few": lambda memory: memory.places.pop(),
    "a time after the year 9999": lambda memory: setattr(memory.today[0], "time_d", 1e9),
    "a frame of no size": lambda memory: setattr(memory.days[0], "size", (0, 0)),
    "a picking from nothing": lambda memory: memory.series[1].picks.append(Pick(1.0, 0.0, 0.0)),
    "half a row of the view": lambda memory: setattr(memory.viewpoint, "greens", b"\4" + bytes(10)),
    "a held sample that is cut": lambda memory: memory.clock.held.neighbours.pop(),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_damaged_history_is_refused(name):
    tracker = Tracker("house1", "top", UTC)
    follow([frame(day / 2, growing(day / 2), touching={"1": "2"}) for day in (*range(6), 60)], tracker)
    assert memory_from(tracker.save()) == tracker.memory
    DAMAGE[name](tracker.memory)
    with pytest.raises(DamagedHistoryError, match="growth history is damaged"):
        memory_from(tracker.save())


@pytest.mark.parametrize("change", [{"setup": "a 0 x 0"}, {"days": [[1.0, [], 1]]}, {"series": None}])
def test_a_damaged_history_of_the_first_format_is_refused(change):
    old = msgspec.msgpack.decode((Path(__file__).parents[1] / "stored/format1/growth.msgpack").read_bytes())
    with pytest.raises(DamagedHistoryError):
        memory_from(msgspec.msgpack.encode(old | change))
