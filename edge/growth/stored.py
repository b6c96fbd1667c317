"""Opening a saved memory, of this format or the one before, and checking that its parts fit together."""

import math
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from edge.growth.memory import FORMAT, Amount, Areas, AreaSample, ClockMemory, Count, Memory, Series, Time
from edge.model.errors import LeafedgeError
from edge.model.rows import EventKind

_MINIATURE_SIDES = range(2, 128 + 1)


class DamagedHistoryError(LeafedgeError, msgspec.DecodeError):
    """A saved history cannot be used.

    A caller may catch this as a DecodeError and start a new history, or show its message.
    """


class _Versioned(Struct):
    format: int


class _FirstSeries(Struct):
    run: Count = 1
    since_d: Time = 0.0
    emerged_d: Time | None = None
    raised: list[EventKind] = []


class _FirstMemory(Struct):
    """The memory in format 1.

    It had one frame size and one scale, and its `setup` was "HASH WIDTH x HEIGHT".
    """

    setup: Annotated[str, Meta(pattern=r"\A(\S+ [1-9][0-9]{0,8} x [1-9][0-9]{0,8})?\Z")]
    pots: list[str]
    series: list[_FirstSeries]
    days: list[Areas]
    today: list[Areas]
    last_d: Time
    unsynced_boot: str | None
    mm_per_px: Amount | None
    full_px: Amount | None


def memory_from(saved: bytes) -> Memory:
    try:
        version = msgspec.msgpack.decode(saved, type=_Versioned).format
        if version > FORMAT:
            raise LeafedgeError("the growth history was written by a newer leafedge; upgrade this one")
        if version == 1:
            return _from_first_format(msgspec.msgpack.decode(saved, type=_FirstMemory))
        memory = msgspec.msgpack.decode(saved, type=Memory)
        _check(memory)
    except (ValueError, RecursionError) as error:
        raise DamagedHistoryError(f"the growth history is damaged ({error}); start it afresh") from None
    return memory


def _from_first_format(old: _FirstMemory) -> Memory:
    setup, width, _, height = old.setup.split() or ["", "1", "x", "1"]
    size = int(width), int(height)
    frame_px = math.prod(size)
    memory = Memory(
        setup=setup,
        pots=old.pots,
        series=[
            Series(
                run=series.run,
                holds="plant" if series.emerged_d else "unknown",
                came_up_d=series.emerged_d,
                has_germinated=bool(series.emerged_d),
                frame_cm2=old.mm_per_px and frame_px * old.mm_per_px**2 / 100,
                raised=series.raised,
            )
            for series in old.series
        ],
        days=[Areas(day.time_d, day.px, day.frames, size) for day in old.days],
        today=[Areas(sample.time_d, sample.px, sample.frames, size) for sample in old.today],
        full_share=old.full_px and old.full_px / frame_px,
        clock=ClockMemory(last_d=old.last_d, unsynced_boot=old.unsynced_boot),
    )
    _check(memory)
    for index, series in enumerate(old.series):
        memory.forget(index, before_d=series.since_d)
    return memory


def _check(memory: Memory) -> None:
    count, clock = len(memory.series), memory.clock
    every = [*memory.days, *memory.last_evening, *memory.today, *(clock.leap.days if clock.leap else [])]
    has_begun = memory.setup or memory.series or memory.pots or every
    if has_begun and not (count == len(memory.pots) + 1 and all(_has_series(each, count) for each in every)):
        raise ValueError("its areas do not match its pots")
    needs_places = any(areas.touching for areas in every)  # the first format had neither
    if needs_places and len(memory.places) != len(memory.pots):
        raise ValueError("its places do not match its pots")
    if memory.viewpoint.greens and not _is_miniature(memory.viewpoint.greens):
        raise ValueError("its view of the camera is not whole")
    if held := clock.held:
        fits_the_pots = held.setup != memory.setup or len(held.areas.px) == count
        if not (_is_whole(held) and fits_the_pots):
            raise ValueError("its last sample is not whole")


def _has_series(areas: Areas, count: int) -> bool:
    return (
        len(areas.px) == count
        and {len(areas.sick_percents), len(areas.low_px)} <= {0, count}
        and all(0 < index < count for index in (*areas.touching, *areas.cut_off))
    )


def _is_whole(sample: AreaSample) -> bool:
    count = len(sample.pots) + 1
    return (
        _has_series(sample.areas, count)
        and len(sample.neighbours) == len(sample.frame_cm2) == len(sample.places) + 1 == count
        and all(index is None or index < count for index in sample.neighbours)
        and (sample.greens is None or _is_miniature(sample.greens))
    )


def _is_miniature(greens: bytes) -> bool:
    """Whether it is what `shift.greens_of` gives: a width, and then whole rows."""
    return (
        bool(greens) and greens[0] in _MINIATURE_SIDES and (len(greens) - 1) / greens[0] in _MINIATURE_SIDES
    )
