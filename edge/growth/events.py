"""What a finished day shows to have happened. docs/growth.md states the rules for users."""

import math
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from edge.growth.memory import VIEW, History, Memory
from edge.growth.rate import WINDOW_DAYS, relative_rate
from edge.model import EventKind

# Wilting and leaf movement take up to a third of the projected area; a cut takes more.
_GONE_BELOW = 0.4
_MANY_GONE = 0.3
# A plant smaller than this share of its place in the frame comes and goes with the light.
_SEEDLING_SHARE = 0.004
_CLOSED_COVER = 0.9
_WITHERING_PER_DAY, _STILL_PER_DAY, _GROWING_PER_DAY = -0.1, 0.015, 0.05
_LAGS_BELOW, _CAUGHT_UP = 0.6, 0.8
_LAG_DAYS = 3
_FEWEST_PEERS = 4
_SAME_SOWING_D = 4


class Finding(NamedTuple):
    series: int
    kind: EventKind
    detail: str


def removals(memory: Memory, ripe_px: float | None) -> Iterator[Finding]:
    """The view and the pots that have lost most of their leaf since the day before."""
    now_px = memory.days[-1].px
    before_px = [max((px for _, px in history[-3:-1]), default=0) for history in _histories(memory)]
    planted = [index for index, px in enumerate(before_px) if px >= _smallest_px(memory, index)]
    gone = [index for index in planted if now_px[index] < _GONE_BELOW * before_px[index]]
    many = VIEW in gone or len(gone) >= max(2, _MANY_GONE * len(planted))
    for index in gone:
        was_ripe = ripe_px and before_px[index] >= ripe_px
        detail = f"leaf area fell by {1 - now_px[index] / before_px[index]:.0%}"
        yield Finding(index, "harvested" if many or was_ripe else "missing", detail)


def conditions(memory: Memory) -> Iterator[Finding]:
    """Canopy closure, stalls and lags, each once until it has passed."""
    covers = [px / (memory.full_px or math.inf) for _, px in memory.history(VIEW)]
    if covers and covers[-1] >= _CLOSED_COVER > covers[0]:
        yield from _once(memory, VIEW, "canopy_closed", f"leaves cover {covers[-1]:.0%} of the view")
    plants = {
        index: history
        for index, history in enumerate(_histories(memory))
        if history and history[-1][1] >= _smallest_px(memory, index)
    }
    rates = {index: rate for index in plants if (rate := relative_rate(plants[index])) is not None}
    yield from _stalls(memory, plants, rates, has_room=bool(covers) and covers[-1] < _CLOSED_COVER)
    yield from _lags(memory, plants, rates)


def _stalls(
    memory: Memory, plants: dict[int, History], rates: dict[int, float], *, has_room: bool
) -> Iterator[Finding]:
    peers = [rate for index, rate in rates.items() if index != VIEW]
    peers_grow = len(peers) >= _FEWEST_PEERS and statistics.median(peers) > _GROWING_PER_DAY
    last_removal_d = max(series.since_d for series in memory.series)
    for index, rate in rates.items():
        history = plants[index]
        if len(history) < WINDOW_DAYS or (index == VIEW and last_removal_d > history[-WINDOW_DAYS][0]):
            continue
        alone = index == VIEW or len(peers) < _FEWEST_PEERS
        should_grow = peers_grow or (has_room and alone and _was_growing(history))
        if rate < (_STILL_PER_DAY if should_grow else _WITHERING_PER_DAY):
            yield from _once(memory, index, "stalled", f"growing {rate:.1%} a day")
        elif rate > _GROWING_PER_DAY:
            _forget(memory, index, "stalled")


def _was_growing(history: History) -> bool:
    return any((relative_rate(history[:end]) or 0) > _GROWING_PER_DAY for end in range(2, len(history)))


def _lags(memory: Memory, plants: dict[int, History], rates: dict[int, float]) -> Iterator[Finding]:
    pots = [index for index, history in plants.items() if index != VIEW and len(history) >= _LAG_DAYS]
    for index, shares in _shares_of_usual(memory, pots):
        stalled = "stalled" in memory.series[index].raised or rates.get(index, 0) < _STILL_PER_DAY
        if max(shares) < _LAGS_BELOW and not stalled:
            yield from _once(memory, index, "lagging", f"{shares[-1]:.0%} of the median pot's area")
        elif shares[-1] > _CAUGHT_UP:
            _forget(memory, index, "lagging")


def _shares_of_usual(memory: Memory, pots: list[int]) -> Iterator[tuple[int, list[float]]]:
    """Each pot's last areas over the median of those that came up with it, as a later sowing is smaller."""
    days = memory.days[-_LAG_DAYS:]
    emerged_d = {index: memory.series[index].emerged_d or 0 for index in pots}
    for sowing_d in dict.fromkeys(emerged_d.values()):
        peers = [index for index in pots if abs(emerged_d[index] - sowing_d) < _SAME_SOWING_D]
        if len(peers) < _FEWEST_PEERS:
            continue
        usual_px = [max(1, statistics.median(day.px[index] for index in peers)) for day in days]
        for index in peers:
            if emerged_d[index] == sowing_d:
                yield index, [day.px[index] / usual for day, usual in zip(days, usual_px, strict=True)]


def _histories(memory: Memory) -> list[History]:
    return [memory.history(index) for index in range(len(memory.series))]


def _smallest_px(memory: Memory, index: int) -> float:
    return _SEEDLING_SHARE * (memory.full_px or math.inf) / (1 if index == VIEW else len(memory.pots))


def _once(memory: Memory, index: int, kind: EventKind, detail: str) -> Iterator[Finding]:
    if kind not in memory.series[index].raised:
        memory.series[index].raised.append(kind)
        yield Finding(index, kind, detail)


def _forget(memory: Memory, index: int, kind: EventKind) -> None:
    if kind in memory.series[index].raised:
        memory.series[index].raised.remove(kind)
