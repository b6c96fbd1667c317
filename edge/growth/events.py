"""What a finished day shows to have happened. docs/growth.md states the rules for users."""

import statistics
from collections.abc import Iterator
from typing import NamedTuple

from edge.growth.memory import Memory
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
_VIEW = 0


class Finding(NamedTuple):
    series: int
    kind: EventKind
    detail: str


def removals(memory: Memory, ripe_px: float | None) -> list[Finding]:
    """The view and the pots that have lost most of their leaf since the day before."""
    before = {
        index: max((px for _, px in memory.history(index)[-3:-1]), default=0)
        for index in range(len(memory.series))
    }
    planted = [index for index, px in before.items() if px >= _smallest_px(memory, index)]
    gone = [index for index in planted if memory.days[-1].px[index] < _GONE_BELOW * before[index]]
    many = _VIEW in gone or len(gone) >= max(2, _MANY_GONE * len(planted))
    return [
        Finding(
            index,
            "harvested" if many or (ripe_px and before[index] >= ripe_px) else "missing",
            f"leaf area fell by {1 - memory.days[-1].px[index] / before[index]:.0%}",
        )
        for index in gone
    ]


def conditions(memory: Memory) -> Iterator[Finding]:
    """Stalls, lags and canopy closure, each once until it has passed."""
    covers = [px / (memory.full_px or float("inf")) for _, px in memory.history(_VIEW)]
    if covers and covers[-1] >= _CLOSED_COVER > covers[0]:
        yield from _once(
            memory, Finding(_VIEW, "canopy_closed", f"leaves cover {covers[-1]:.0%} of the view")
        )
    histories = {
        index: history
        for index in range(len(memory.series))
        if (history := memory.history(index)) and history[-1][1] >= _smallest_px(memory, index)
    }
    rates = {
        index: rate for index, history in histories.items() if (rate := relative_rate(history)) is not None
    }
    peers = [rate for index, rate in rates.items() if index != _VIEW]
    peers_grow = len(peers) >= _FEWEST_PEERS and statistics.median(peers) > _GROWING_PER_DAY
    last_removal_d = max(series.since_d for series in memory.series)
    has_room = bool(covers) and covers[-1] < _CLOSED_COVER
    for index, rate in rates.items():
        history = histories[index]
        alone = index == _VIEW or len(peers) < _FEWEST_PEERS
        should_grow = peers_grow or (has_room and alone and _was_growing(history))
        if len(history) < WINDOW_DAYS or (index == _VIEW and last_removal_d > history[-WINDOW_DAYS][0]):
            continue
        if rate < (_STILL_PER_DAY if should_grow else _WITHERING_PER_DAY):
            yield from _once(memory, Finding(index, "stalled", f"growing {rate:.1%} a day"))
        elif rate > _GROWING_PER_DAY:
            _forget(memory, index, "stalled")
    yield from _lags(memory, histories, rates)


def _was_growing(history: list[tuple[float, int]]) -> bool:
    return any((relative_rate(history[:end]) or 0) > _GROWING_PER_DAY for end in range(2, len(history)))


def _lags(
    memory: Memory, histories: dict[int, list[tuple[float, int]]], rates: dict[int, float]
) -> Iterator[Finding]:
    """A pot is set against those that came up at about the same time, since a later sowing is smaller."""
    sowings: dict[float, list[int]] = {}
    for index, history in histories.items():
        if index != _VIEW and len(history) >= _LAG_DAYS:
            sowings.setdefault(memory.series[index].emerged_d or 0, []).append(index)
    for emerged_d, cohort in sowings.items():
        peers = [
            index
            for at_d, pots in sowings.items()
            if abs(at_d - emerged_d) < _SAME_SOWING_D
            for index in pots
        ]
        if len(peers) < _FEWEST_PEERS:
            continue
        days = [
            (day, statistics.median(day.px[index] for index in peers)) for day in memory.days[-_LAG_DAYS:]
        ]
        for index in cohort:
            shares = [day.px[index] / max(usual_px, 1) for day, usual_px in days]
            stalled = "stalled" in memory.series[index].raised or rates.get(index, 0) < _STILL_PER_DAY
            if max(shares) < _LAGS_BELOW and not stalled:
                yield from _once(
                    memory, Finding(index, "lagging", f"{shares[-1]:.0%} of the median pot's area")
                )
            elif shares[-1] > _CAUGHT_UP:
                _forget(memory, index, "lagging")


def _smallest_px(memory: Memory, index: int) -> float:
    return _SEEDLING_SHARE * (memory.full_px or float("inf")) / (1 if index == _VIEW else len(memory.pots))


def _once(memory: Memory, finding: Finding) -> Iterator[Finding]:
    raised = memory.series[finding.series].raised
    if finding.kind not in raised:
        raised.append(finding.kind)
        yield finding


def _forget(memory: Memory, index: int, kind: EventKind) -> None:
    memory.series[index].raised[:] = [raised for raised in memory.series[index].raised if raised != kind]
