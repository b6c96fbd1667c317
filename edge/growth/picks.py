"""Picking: a step down in area from one sample to the next, which lasts and is larger than any step up.

Growth makes no steps, and picking none upward. So the steps up measure a camera's own noise.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from edge.growth.events import GONE_BELOW, LEAST_STEP, smallest_share
from edge.growth.memory import DAYS_KEPT, VIEW, Areas, DetectedEvent, Memory, Pick

type _Shares = NDArray[np.float64]

# This many samples on each side of a step must all be clear of those on the other side.
_WINDOW = 3
EVENING_SAMPLES = 2 * _WINDOW - 1
"""This many of a day's last samples are kept, since a step among them is judged with the next day's first."""

# On a real lettuce crop these found every picking of several leaves, and nothing else.
_OVER_NOISE, _NOISE_LEFT_NEXT_DAY = 1.5, 0.8
SUDDEN = 0.6  # A step is sudden if the falls just before and after it are under this share of it.
_RATE_DAYS = 6
# A gap longer than the first is a night. A gap as long as the second means one picture a day, or fewer.
_LONGEST_CLOSE_GAP_D, _DAY_APART_D = 0.25, 0.9
NEW_LAMP = 0.25  # in the logarithm of the frame's blue or red over its green
_NEIGHBOURS, _USUAL_RATE_PER_DAY = 8, 0.1


def picks(memory: Memory) -> Iterator[DetectedEvent]:
    """Yield the pickings in the day that has just been added to `memory.days`."""
    yield from _deep_cuts(memory)
    samples = [*memory.last_evening, *memory.today]
    shares = np.array([sample.shares() for sample in samples])
    places = range(_WINDOW, len(samples) - _WINDOW + 1)
    steps = [_AreaChange(memory, samples, shares, place) for place in places]
    noise = _NOISE_LEFT_NEXT_DAY * np.array([series.rises for series in memory.series])
    for step in steps:
        noise[:, step.kind] = np.fmax(noise[:, step.kind], step.rises)
    for series, (close, overnight) in zip(memory.series, noise.round(3).tolist(), strict=True):
        series.rises = close, overnight
        series.picks = [pick for pick in series.picks if pick.time_d > memory.days[0].time_d]
    for step in steps if len(memory.days) > 1 else []:
        falls = np.flatnonzero(step.falls > np.maximum(LEAST_STEP, _OVER_NOISE * noise[:, step.kind]))
        yield from _picked(memory, step, falls.tolist())


class _AreaChange:
    """Each series' change from one sample to the next.

    `falls` and `rises` are shares of the area. They compare several samples on each side, and are the
    smallest change that all of those show.
    """

    def __init__(self, memory: Memory, samples: list[Areas], shares: _Shares, place: int) -> None:
        last, self.first = samples[place - 1], samples[place]
        self.touching = {*last.touching, *self.first.touching}
        self.has_new_light = math.dist(last.tint, self.first.tint) > NEW_LAMP
        self.gap_d = self.first.time_d - last.time_d
        self.kind = int(self.gap_d > _LONGEST_CLOSE_GAP_D)
        """The index in `Series.rises` that applies: 0 between close samples, and 1 across a night."""
        if self.gap_d >= _DAY_APART_D:  # growth would hide the step, so it is taken out
            since_d = np.array([[sample.time_d - last.time_d] for sample in samples])
            shares = shares * np.exp(-_usual_rates(memory) * since_d.clip(-DAYS_KEPT, DAYS_KEPT))
        early, late = _window(samples, place)
        before, after = shares[early], shares[late]
        if _LONGEST_CLOSE_GAP_D < self.gap_d < _DAY_APART_D:
            # Leaves fold and spread overnight, so whole days must show the step too.
            earlier = [day.shares() for day in memory.days if day.time_d <= last.time_d]
            later = [day.shares() for day in memory.days if day.time_d > last.time_d]
            before, after = np.vstack([before, *earlier[-1:]]), np.vstack([after, *later[:1]])
        self.before, self.after = shares[place - 1], shares[place]
        smallest = np.array([smallest_share(memory, index) for index in range(len(memory.series))])
        counts = (self.before >= smallest) & ~np.isnan(self.after)
        with np.errstate(all="ignore"):
            self.falls = np.where(counts, 1 - np.fmax.reduce(after) / np.fmin.reduce(before), 0)
            # A plant that withers falls as much just before and just after.
            beside = 1 - np.fmin(self.before / shares[place - 2], shares[place + 1] / self.after)
            self.falls[beside > self.falls * SUDDEN] = 0
            self.rises = np.where(counts, 1 - np.fmax.reduce(before) / np.fmin.reduce(after), 0)

    def pick(self, index: int) -> Pick:
        return Pick(self.first.time_d, float(self.before[index]), float(self.after[index]))


def _window(samples: list[Areas], place: int) -> tuple[list[int], list[int]]:
    """Return the indices of the samples within a day before a step, and of those within a day after it.

    There are always at least two after it.
    """
    last_d, first_d = samples[place - 1].time_d, samples[place].time_d
    early = [at for at in range(place - _WINDOW, place) if last_d - samples[at].time_d < _DAY_APART_D]
    late = [at for at in range(place + 2, place + _WINDOW) if samples[at].time_d - first_d < _DAY_APART_D]
    return early, [place, place + 1, *late]


def _usual_rates(memory: Memory) -> _Shares:
    """Each series' median growth a day over its last few days, which a single picking does not move."""
    days = memory.days[-_RATE_DAYS:]
    if len(days) < 2:
        return np.zeros(len(memory.series))
    gaps_d = np.diff([day.time_d for day in days])
    with np.errstate(all="ignore"):
        rates = np.diff(np.log([day.shares() for day in days]), axis=0) / gaps_d[:, None]
    return np.asarray(np.median(np.where(np.isfinite(rates), rates, 0), axis=0).clip(0, 1))


def _picked(memory: Memory, step: _AreaChange, falls: list[int]) -> Iterator[DetectedEvent]:
    plants = [index for index in falls if memory.series[index].holds == "plant" and not step.has_new_light]
    if memory.pots:
        plants = [index for index in plants if index != VIEW and not _went_to_neighbour(memory, step, index)]
    for index in plants:
        pick = step.pick(index)
        if pick.after < GONE_BELOW * pick.before:
            memory.series[index].deep_cut, memory.series[index].cut_d = pick, pick.time_d
        else:
            yield _record_pick(memory, index, pick)
    view = step.pick(VIEW)
    if memory.pots and plants and GONE_BELOW * view.before <= view.after < view.before:
        _record_pick(memory, VIEW, view)


def _went_to_neighbour(memory: Memory, step: _AreaChange, index: int) -> bool:
    """Whether the leaf that a pot lost was only counted to a neighbour that it touches."""
    if index not in step.touching:
        return False
    distances = np.linalg.norm(np.subtract(memory.places, memory.places[index - 1]), axis=1)
    nearest = [other for other in np.argsort(distances)[1 : _NEIGHBOURS + 1] + 1 if other in step.touching]
    changes = step.after - step.before
    if np.isnan(changes[nearest]).any():  # then only the whole view can tell
        return bool(changes[VIEW] > changes[index] / 2)
    grown = step.before[nearest] * _USUAL_RATE_PER_DAY * step.gap_d
    return bool((changes[nearest] - grown).clip(0).sum() > -changes[index] / 2)


def _deep_cuts(memory: Memory) -> Iterator[DetectedEvent]:
    """Settle earlier deep cuts. A plant that was nearly all cut, and is now growing back, was picked."""
    day = memory.days[-1]
    for index, (series, share) in enumerate(zip(memory.series, day.shares(), strict=True)):
        if (pick := series.deep_cut) and pick.time_d < day.time_d:
            series.deep_cut = None
            if GONE_BELOW <= share / pick.before < 1 - LEAST_STEP and pick.after:
                yield _record_pick(memory, index, pick)


def _record_pick(memory: Memory, index: int, pick: Pick) -> DetectedEvent:
    memory.series[index].picks.append(pick)
    memory.series[index].cut_d = pick.time_d
    detail = f"leaf area fell by {1 - pick.after / pick.before:.0%} at once"
    return DetectedEvent(index, "picked", detail, pick.time_d)
