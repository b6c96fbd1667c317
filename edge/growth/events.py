"""Removals, stalls and lags, as a finished day shows them. docs/growth.md states the rules for users."""

import itertools
import math
import statistics
from collections.abc import Iterator

from edge.growth.memory import VIEW, DetectedEvent, History, Memory
from edge.growth.rate import WINDOW_DAYS, rate_margin, relative_rate
from edge.model.rows import EventKind

# Wilting and leaf movement take up to a third of the projected area; a cut takes more.
GONE_BELOW = 0.4
LEAST_STEP = 0.15
"""The smallest fall, as a share, that can be a picking. A smaller one may be leaves moving."""
_MANY_GONE = 0.3
# A plant smaller than this share of its place in the frame comes and goes with the light.
_SEEDLING_SHARE = 0.004
_CLOSED_COVER = 0.9
_WITHERING_PER_DAY, _STILL_PER_DAY, GROWING_PER_DAY = -0.1, 0.015, 0.05
_LAGS_BELOW, CAUGHT_UP = 0.6, 0.8
_LAG_DAYS = 3
_FEWEST_PEERS = 4
_SAME_SOWING_D = 4
_LAG_OVER_SPREAD = 3  # times the median distance of the other plants from the median one


def smallest_share(memory: Memory, index: int) -> float:
    """Return the share of the frame that a plant must cover before it can raise any event but `emerged`."""
    return _SEEDLING_SHARE * (memory.full_share or math.inf) / (1 if index == VIEW else len(memory.pots))


def removals(memory: Memory, ripe_cm2: float | None) -> Iterator[DetectedEvent]:
    """Yield an event for the view and each pot that has lost most of its leaf since the days before."""
    plants = plants_of(memory)
    before = {index: _area_before(history) for index, history in plants.items()}
    today = {index: history[-1][1] for index, history in plants.items()}
    planted = [index for index, area in before.items() if area >= smallest_share(memory, index)]
    gone = [index for index in planted if today[index] < GONE_BELOW * before[index]]
    are_many_gone = VIEW in gone or len(gone) >= max(2, _MANY_GONE * len(planted))
    for index in gone:
        was_ripe = ripe_cm2 and before[index] * (memory.series[index].frame_cm2 or 0) >= ripe_cm2
        kind: EventKind = "harvested" if are_many_gone or was_ripe else "missing"
        detail = f"leaf area fell by {1 - today[index] / before[index]:.0%}"
        yield DetectedEvent(index, kind, detail, memory.days[-1].time_d)


def _area_before(history: History) -> float:
    """Return the area that today's is compared with: the larger of the two days before.

    It is capped, so that one odd large day among smaller ones does not look like a removal.
    """
    earlier = [area for _, area in history[-4:-1]]
    return min(max(earlier[-2:], default=0), statistics.median_high(earlier or [0]) / GONE_BELOW)


def conditions(memory: Memory) -> Iterator[DetectedEvent]:
    """Yield canopy closure, stalls and lags. Each is yielded once, and again only after it has passed."""
    covers = [area / (memory.full_share or math.inf) for _, area in memory.history(VIEW)]
    if covers and covers[-1] >= _CLOSED_COVER > covers[0]:
        yield from raise_once(memory, VIEW, "canopy_closed", f"leaves cover {covers[-1]:.0%} of the view")
    plants = {
        index: history
        for index, history in plants_of(memory).items()
        if history[-1][1] >= smallest_share(memory, index)
    }
    rates = {index: rate for index in plants if (rate := relative_rate(plants[index])) is not None}
    yield from _stalls(memory, plants, rates, has_room=bool(covers) and covers[-1] < _CLOSED_COVER)
    yield from _lags(memory, plants, rates)


def plants_of(memory: Memory) -> dict[int, History]:
    """The series that are known to hold a plant, and whose area is known today."""
    return {
        index: memory.history(index)
        for index, (series, px) in enumerate(zip(memory.series, memory.days[-1].px, strict=True))
        if series.holds == "plant" and px is not None
    }


def _stalls(
    memory: Memory, plants: dict[int, History], rates: dict[int, float], *, has_room: bool
) -> Iterator[DetectedEvent]:
    """Yield the plants that have stopped growing though they should grow, and those that are withering."""
    pot_rates = [rate for index, rate in rates.items() if index != VIEW]
    has_peers = len(pot_rates) >= _FEWEST_PEERS
    peers_grow = has_peers and statistics.median(pot_rates) > GROWING_PER_DAY
    for index, rate in rates.items():
        history = plants[index]
        if len(history) < WINDOW_DAYS or _was_cut(memory, index, since_d=history[-WINDOW_DAYS][0]):
            continue
        if rate > GROWING_PER_DAY:
            mark_passed(memory, index, "stalled")
            continue
        # A step in any pot's area is a step in the view's too.
        histories = plants.values() if index == VIEW else [history]
        if rate >= _STILL_PER_DAY or any(map(_has_one_step, histories)):
            continue

        highest_rate = rate + rate_margin(history)
        is_judged_alone = index == VIEW or not has_peers
        should_grow = (peers_grow or (has_room and is_judged_alone)) and _was_growing(history)
        is_cut_off = index in memory.days[-1].cut_off
        has_stopped = should_grow and highest_rate < GROWING_PER_DAY and not is_cut_off
        is_withering = rate < _WITHERING_PER_DAY and highest_rate < 0
        if has_stopped or is_withering:
            yield from raise_once(memory, index, "stalled", f"growing {rate:z.1%} a day")


def _was_cut(memory: Memory, index: int, since_d: float) -> bool:
    """Whether the series has been cut since then. The view counts as cut when any of its pots is."""
    every = memory.series if index == VIEW else [memory.series[index]]
    return any(series.cut_d > since_d for series in every)


def _has_one_step(history: History) -> bool:
    """Whether the recent days have exactly one sharp fall, which is a cut or an odd day.

    A stall has no such fall, and withering has several.
    """
    areas = [area for _, area in history[-WINDOW_DAYS:]]
    return sum(late < (1 - LEAST_STEP) * early for early, late in itertools.pairwise(areas)) == 1


def _was_growing(history: History) -> bool:
    """Whether the series grew at some earlier time.

    A label or a patch of algae never did, and so cannot stall.
    """
    return any((relative_rate(history[:end]) or 0) > GROWING_PER_DAY for end in range(2, len(history)))


def _lags(memory: Memory, plants: dict[int, History], rates: dict[int, float]) -> Iterator[DetectedEvent]:
    """Yield the pots that have been far smaller than their peers on each of the last few days."""
    days = memory.days[-_LAG_DAYS:]
    if len(days) < _LAG_DAYS:
        return
    cut_off = {index for day in days for index in day.cut_off}

    def is_comparable(index: int) -> bool:
        was_picked = _was_cut(memory, index, since_d=memory.series[index].came_up_d or 0)
        return index not in cut_off and not was_picked and all(day.px[index] for day in days)

    pots = [index for index in plants if index != VIEW and is_comparable(index)]
    for index, shares, spread in _shares_of_usual(memory, pots):
        is_stalled = "stalled" in memory.series[index].raised or rates.get(index, 0) < _STILL_PER_DAY
        lags_below = min(_LAGS_BELOW, math.exp(-_LAG_OVER_SPREAD * spread))
        if max(shares) < lags_below and not is_stalled:
            yield from raise_once(memory, index, "lagging", f"{shares[-1]:.0%} of the median pot's area")
        elif shares[-1] > CAUGHT_UP:
            mark_passed(memory, index, "lagging")


def _shares_of_usual(memory: Memory, pots: list[int]) -> Iterator[tuple[int, list[float], float]]:
    """Compare each pot with its peers, which are the pots that came up at about the same time.

    Yield its index, its last few daily areas as shares of its peers' median, and the spread of its peers'
    areas in logarithms.
    """
    days = [[px or 0 for px in day.px] for day in memory.days[-_LAG_DAYS:]]
    came_up_d = {index: memory.series[index].came_up_d or 0 for index in pots}
    for sowing_d in dict.fromkeys(came_up_d.values()):
        peers = [index for index in pots if abs(came_up_d[index] - sowing_d) < _SAME_SOWING_D]
        if len(peers) < _FEWEST_PEERS:
            continue
        usual_px = [statistics.median(day[index] for index in peers) for day in days]
        spread = statistics.median(abs(math.log(days[-1][index] / usual_px[-1])) for index in peers)
        for index in peers:
            if came_up_d[index] == sowing_d:
                yield index, [day[index] / usual for day, usual in zip(days, usual_px, strict=True)], spread


def raise_once(
    memory: Memory, index: int, kind: EventKind, detail: str, time_d: float | None = None
) -> Iterator[DetectedEvent]:
    """Yield the event, unless it has been raised and has not yet passed.

    Without a time, it dates from the last finished day.
    """
    if kind not in memory.series[index].raised:
        memory.series[index].raised.append(kind)
        yield DetectedEvent(index, kind, detail, time_d or memory.days[-1].time_d)


def mark_passed(memory: Memory, index: int, kind: EventKind) -> None:
    """Note that an event has passed, so that it can be raised again."""
    if kind in memory.series[index].raised:
        memory.series[index].raised.remove(kind)
