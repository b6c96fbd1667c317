"""Decides which frames' times to believe.

A leap is a jump in time, forward or back, that may be a wrong clock. It is accepted only once a second frame
confirms it, and is undone if the clock soon jumps back.
"""

from collections.abc import Callable, Iterator

from edge.growth.memory import AreaSample, ClockMemory, Leap, Memory
from edge.model.rows import Reading

DAY_S = 86_400
# A gap is a leap if it is longer than a night, and longer than this many of the camera's usual gaps.
_LONGEST_NIGHT_D, _LEAP_GAPS = 0.75, 2.5
_RETURN_SLACK_D = 2.0
# A leap that has held for longer was an outage or a correction.
_UNDONE_WITHIN_D = 3.0


def is_on_our_clock(memory: Memory, reading: Reading) -> bool:
    """Whether this reading's time can join the history, which never mixes synchronised and unsynchronised
    times.

    After a boot, unsynchronised readings are ignored for a day in case the clock is set. After that, or on
    any other change of clock, the history's times are dropped and start again from this one.
    """
    clock = memory.clock
    unsynced_boot = (reading.boot_id or "") if reading.clock_synced is False else None
    may_yet_sync = clock.unsynced_boot is None and (reading.monotonic_s or 0) < DAY_S
    if unsynced_boot is not None and may_yet_sync and clock.last_d:
        return False
    if unsynced_boot != clock.unsynced_boot:
        memory.clock = ClockMemory(unsynced_boot=unsynced_boot)
        _drop_times(memory)
    return True


def is_leap(clock: ClockMemory, time_d: float) -> bool:
    gap_d = time_d - clock.last_d
    longest_d = max(_LONGEST_NIGHT_D, _LEAP_GAPS * clock.usual_gap_d)
    return bool(clock.last_d) and not -_LONGEST_NIGHT_D <= gap_d <= longest_d


def accepted_samples(
    memory: Memory, sample: AreaSample, close_day: Callable[[], None]
) -> Iterator[AreaSample]:
    """Yield the samples that can be used now. The caller must take each in before it asks for the next.

    A sample whose time is a leap is held back, until the next sample confirms the leap or not.
    """
    clock, time_d = memory.clock, sample.areas.time_d
    if clock.held and is_leap(clock, time_d) and _confirms(clock, clock.held.areas.time_d, time_d):
        yield from release_held(memory, close_day)
    clock.held = sample if is_leap(clock, time_d) else None
    if not clock.held and time_d >= clock.last_d:
        _advance(clock, time_d)
        yield sample


def release_held(memory: Memory, close_day: Callable[[], None]) -> Iterator[AreaSample]:
    """Accept the leap to the sample that was held back, if there is one, and yield that sample."""
    clock = memory.clock
    if not (held := clock.held):
        return
    time_d, clock.held = held.areas.time_d, None
    if (leap := clock.leap) and _undoes(leap, clock.last_d, time_d):
        _drop_times(memory)
        memory.days, clock.leap, clock.last_d = leap.days, None, leap.from_d
    else:
        close_day()
        clock.leap = Leap(clock.last_d, time_d, memory.days)
        if time_d < clock.last_d:
            _drop_times(memory)
            clock.last_d = 0.0
    _advance(clock, time_d)
    yield held


def _confirms(clock: ClockMemory, held_d: float, time_d: float) -> bool:
    """Whether a sample at `time_d` confirms the held one: it is no earlier, and leaps the same way."""
    return held_d <= time_d and (held_d > clock.last_d) == (time_d > clock.last_d)


def _undoes(leap: Leap, from_d: float, to_d: float) -> bool:
    """Whether the clock has come back to where it would have been without that leap."""
    is_opposite = (leap.to_d > leap.from_d) != (to_d > from_d)
    lasted_d = from_d - leap.to_d
    return (
        is_opposite and lasted_d <= _UNDONE_WITHIN_D and 0 <= to_d - leap.from_d <= lasted_d + _RETURN_SLACK_D
    )


def _advance(clock: ClockMemory, time_d: float) -> None:
    gap_d = time_d - clock.last_d if clock.last_d else 0.0
    # One long gap must not become the usual one.
    learnt_d = min(gap_d, max(1.0, _LEAP_GAPS * clock.usual_gap_d))
    clock.last_d, clock.usual_gap_d = time_d, max(learnt_d, clock.usual_gap_d * 0.5**gap_d)


def _drop_times(memory: Memory) -> None:
    """Forget all that depends on times. Which pots hold plants, and the number of their run, are kept."""
    memory.days, memory.last_evening, memory.today = [], [], []
    for series in memory.series:
        series.sighting, series.deep_cut, series.picks, series.cut_d = None, None, [], 0.0
