"""Follows one camera's readings in time order, live or in replay, and adds what their history says."""

import dataclasses
import itertools
import math
from datetime import UTC, date, datetime, tzinfo
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from edge.growth.clock import DAY_S, accepted_samples, is_leap, is_on_our_clock, release_held
from edge.growth.distress import wiltings, yellowings
from edge.growth.events import conditions, removals
from edge.growth.memory import DAYS_KEPT, VIEW, Areas, AreaSample, DetectedEvent, Memory, Series, Viewpoint
from edge.growth.moves import follow_camera
from edge.growth.picks import EVENING_SAMPLES, picks
from edge.growth.presence import correct_touching, emergences, germination, note_sightings
from edge.growth.rate import Forecast, forecast, relative_rate
from edge.growth.runs import end_runs, start_run
from edge.growth.samples import day_of, sample_of
from edge.growth.stored import memory_from
from edge.growth.weigher import Weigher
from edge.model.ids import digest, timestamp
from edge.model.rows import SCHEMA, Daily, Event, Growth, Outcome

_SAMPLES_A_DAY = 48
_FEWEST_SAMPLES = 3
_STALE_GAPS, _FIRST_GAP_D = 5, 3.0
_DATES_KEPT = 60


@dataclasses.dataclass
class Tracker:
    """Finished days and events collect in `days` and `events`, until the next reading or `collect` takes
    them.

    A `zone` of None is the system's.
    """

    device: str
    camera: str
    zone: tzinfo | None = None
    target_cm2: float | None = None
    pot_target_cm2: float | None = None
    weigher: Weigher | None = None
    memory: Memory = dataclasses.field(default_factory=Memory)
    changed: bool = False
    days: list[Daily] = dataclasses.field(default_factory=list)
    events: list[Event] = dataclasses.field(default_factory=list)
    _growth: list[dict[str, object]] | None = None

    def save(self) -> bytes:
        self.changed = False
        return msgspec.msgpack.encode(self.memory)

    def restore(self, saved: bytes) -> None:
        self.memory = memory_from(saved)

    def follow(self, outcome: Outcome) -> Outcome:
        """Take in a frame's outcome.

        Return it with growth, weights, and any finished days and events added.
        """
        outcome = self._with_history(outcome)
        return self.weigher.weigh_frame(outcome) if self.weigher else outcome

    def _with_history(self, outcome: Outcome) -> Outcome:
        reading, memory = outcome.reading, self.memory
        if reading.captured_at is None:
            return outcome
        time_d = datetime.fromisoformat(reading.captured_at).timestamp() / DAY_S
        if is_on_our_clock(memory, reading):
            if reading.leaf_area_px is not None:
                for sample in accepted_samples(memory, sample_of(outcome, time_d), self._close_day):
                    self._take(sample)
                self.changed |= memory.clock.held is not None
            elif time_d >= memory.clock.last_d and not is_leap(memory.clock, time_d):
                self._close_if_over(time_d)
        days, events = self.collect()
        return dataclasses.replace(
            self._with_growth(outcome, time_d), miniature=None, days=days, events=events
        )

    def collect(self) -> tuple[list[Daily], list[Event]]:
        days, events = self.days, self.events
        self.days, self.events = [], []
        return days, events

    def harvest(self, moment: datetime) -> None:
        time_d = moment.timestamp() / DAY_S
        self._start_run(DetectedEvent(VIEW, "harvested", "by request", time_d))
        self.memory.harvest_request_d = time_d

    def finish(self) -> None:
        """Finish the last day, since no more frames will come."""
        for sample in release_held(self.memory, self._close_day):
            self._take(sample)
        self._close_day()

    def _take(self, sample: AreaSample) -> None:
        """Add a sample to today's, keeping at most one in each half hour."""
        memory, areas = self.memory, sample.areas
        self._close_if_over(areas.time_d)
        if sample.setup != memory.setup:
            self._adopt_setup(sample)
        elif memory.today and _slot(areas.time_d) == _slot(memory.today[-1].time_d):
            return
        if moved := follow_camera(memory, sample):
            self._report(moved)
            self._mark_changed()
        note_sightings(memory, areas)
        correct_touching(memory, sample)
        memory.today.append(areas)
        for event in wiltings(memory):
            self._report(event)
        memory.places, memory.full_share = sample.places, sample.full_share or memory.full_share
        for series, frame_cm2 in zip(memory.series, sample.frame_cm2, strict=True):
            series.frame_cm2 = frame_cm2 or series.frame_cm2
        self.changed = True

    def _close_if_over(self, time_d: float) -> None:
        if self.memory.today and self._date(time_d) != self._date(self.memory.today[0].time_d):
            self._close_day()

    def _close_day(self) -> None:
        """Finish today, judge it, and report it.

        A day with very few samples is dropped if the day before it had over twice as many. After a gap it is
        kept and reported, but raises no event.
        """
        memory = self.memory
        if not memory.today:
            return
        day, last = day_of(memory.today), memory.days[-1] if memory.days else None
        has_few_samples = last is not None and day.frames < min(_FEWEST_SAMPLES, last.frames / 2)
        follows_last = last is not None and day.time_d - last.time_d < 2
        if not (has_few_samples and follows_last):
            memory.days = [*memory.days, day][-DAYS_KEPT:]
            if not has_few_samples:
                self._judge_day(day)
            self._report_day(day)
        memory.last_evening, memory.today = [*memory.last_evening, *memory.today][-EVENING_SAMPLES:], []
        self._mark_changed()

    def _judge_day(self, day: Areas) -> None:
        memory = self.memory
        for event in itertools.chain(emergences(memory, day), picks(memory)):
            self._report(event)
        if memory.viewpoint.suspect_d is not None:
            return  # the camera may have moved, which the next sample will show
        ripe_cm2 = self.pot_target_cm2 or (self.weigher.pot_target_cm2() if self.weigher else None)
        ended = end_runs(memory, list(removals(memory, ripe_cm2)))
        for event in itertools.chain(ended, conditions(memory), yellowings(memory)):
            self._report(event)

    def _report_day(self, day: Areas) -> None:
        """Add the day's rows to `days`.

        Each date is reported once, even if a new run or a wrong clock brings it again.
        """
        memory, at, today = self.memory, timestamp(_moment(day.time_d)), str(self._date(day.time_d))
        if today in memory.reported_dates:
            return
        memory.reported_dates = [*memory.reported_dates, today][-_DATES_KEPT:]
        names = self._shared_fields(digest(self.device, self.camera, at, memory.setup), at)
        rows = []
        for index, pot in enumerate([None, *memory.pots]):
            figures = asdict(self._growth_of(index)) | (asdict(germination(memory)) if index == VIEW else {})
            rows.append(Daily(**names, date=today, pot=pot, frames=day.frames, **figures))
        self.days += self.weigher.weigh_day(rows) if self.weigher else rows

    def _with_growth(self, outcome: Outcome, time_d: float) -> Outcome:
        memory = self.memory
        if not memory.series or [pot.pot for pot in outcome.pots] != memory.pots:
            return outcome
        if self._is_stale(time_d):
            self._growth = None
            of_view, *of_pots = (asdict(Growth(run=series.run)) for series in memory.series)
        else:
            self._growth = self._growth or [
                asdict(self._growth_of(index)) for index in range(len(memory.series))
            ]
            of_view, *of_pots = self._growth
        reading = replace(outcome.reading, **asdict(germination(memory)), **of_view)
        pots = [replace(pot, **growth) for pot, growth in zip(outcome.pots, of_pots, strict=True)]
        return dataclasses.replace(outcome, reading=reading, pots=pots)

    def _is_stale(self, time_d: float) -> bool:
        """Whether several of this camera's usual gaps have passed with no day measured."""
        times_d = [day.time_d for day in self.memory.days[-2:]]
        gap_d = times_d[1] - times_d[0] if len(times_d) > 1 else _FIRST_GAP_D
        return not times_d or time_d - times_d[-1] > _STALE_GAPS * max(1, gap_d)

    def _adopt_setup(self, sample: AreaSample) -> None:
        """Start a new run with the settings and the pots of this sample."""
        detail = "the measure changed with the settings or with an upgrade"
        self._start_run(DetectedEvent(VIEW, "settings_changed", detail, sample.areas.time_d))
        memory = self.memory
        run = max((series.run for series in memory.series), default=1)
        memory.setup, memory.pots = sample.setup, sample.pots
        memory.series = [Series(run) for _ in sample.areas.px]
        memory.full_share, memory.viewpoint = None, Viewpoint()

    def _start_run(self, cause: DetectedEvent) -> None:
        memory = self.memory
        self._close_day()
        if memory.series:
            self._report(cause)
        start_run(memory)
        self._mark_changed()

    def _growth_of(self, index: int) -> Growth:
        series, days = self.memory.series[index], self.memory.days
        planted = None if series.holds == "unknown" else series.holds == "plant"
        if not days or (area_px := days[-1].px[index]) is None:
            return Growth(run=series.run, planted=planted)
        share = area_px / math.prod(days[-1].size)
        history = [] if series.holds == "nothing" else self.memory.history(index)
        rate, left = relative_rate(history), Forecast()
        target_cm2 = self.target_cm2 if index == VIEW else self.pot_target_cm2
        if history and target_cm2 and series.frame_cm2:
            left = forecast(history, target_cm2 / series.frame_cm2)
        elif history and self.weigher:
            left = self.weigher.forecast(self.memory, index, history)
        return Growth(
            run=series.run,
            daily_area_px=area_px,
            daily_area_cm2=series.frame_cm2 and round(share * series.frame_cm2, 4),
            growth_rate_per_day=None if rate is None else round(rate, 5),
            days_to_target=left.likely,
            days_to_target_low=left.low,
            days_to_target_high=left.high,
            planted=planted,
        )

    def _report(self, event: DetectedEvent) -> None:
        index, kind, detail, time_d = event
        at, pot = timestamp(_moment(time_d)), None if index == VIEW else self.memory.pots[index - 1]
        names = self._shared_fields(digest(self.device, self.camera, at, kind, pot or ""), at)
        tray = asdict(germination(self.memory)) if kind == "emerged" else {}
        self.events.append(Event(**names, event=kind, pot=pot, detail=detail, **tray))

    def _shared_fields(self, row_id: str, at: str) -> dict[str, Any]:
        return {
            "schema": SCHEMA,
            "id": row_id,
            "device": self.device,
            "camera": self.camera,
            "captured_at": at,
        }

    def _mark_changed(self) -> None:
        self.changed, self._growth = True, None

    def _date(self, time_d: float) -> date:
        return _moment(time_d).astimezone(self.zone).date()


def _slot(time_d: float) -> int:
    return int(time_d * _SAMPLES_A_DAY)


def _moment(time_d: float) -> datetime:
    return datetime.fromtimestamp(round(time_d * DAY_S, 3), UTC)
