"""Opening a saved memory, of this format or the one before."""

import math
from typing import Any

import msgspec

from edge.growth.memory import FORMAT, Areas, Clock, Memory, Series
from edge.model import LeafedgeError


class _Versioned(msgspec.Struct):
    format: int


def memory_from(saved: bytes) -> Memory:
    version = msgspec.msgpack.decode(saved, type=_Versioned).format
    if version > FORMAT:
        raise LeafedgeError("the growth history was written by a newer leafedge; upgrade this one")
    if version == 1:
        return _from_first_format(msgspec.msgpack.decode(saved))
    return msgspec.msgpack.decode(saved, type=Memory)


def _from_first_format(old: dict[str, Any]) -> Memory:
    """It had one frame size and one scale, and its `setup` was "HASH WIDTH x HEIGHT"."""
    setup, width, _, height = old["setup"].split() or ["", 1, "x", 1]
    size = int(width), int(height)
    frame_px = math.prod(size)
    memory = Memory(
        setup=setup,
        pots=old["pots"],
        days=[Areas(time_d, px, frames, size) for time_d, px, frames in old["days"]],
        today=[Areas(time_d, px, frames, size) for time_d, px, frames in old["today"]],
        full_share=old["full_px"] and old["full_px"] / frame_px,
        clock=Clock(last_d=old["last_d"], unsynced_boot=old["unsynced_boot"]),
    )
    for index, series in enumerate(old["series"]):
        came_up_d = series.get("emerged_d")
        memory.series.append(
            Series(
                run=series.get("run", 1),
                holds="plant" if came_up_d else "unknown",
                came_up_d=came_up_d,
                has_germinated=bool(came_up_d),
                frame_cm2=old["mm_per_px"] and frame_px * old["mm_per_px"] ** 2 / 100,
                raised=series.get("raised", []),
            )
        )
        memory.forget(index, before_d=series.get("since_d", 0.0))
    return memory
