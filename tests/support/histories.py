"""Readings of six pots with chosen areas, for tests of growth that need no pictures."""

import math
from datetime import UTC, timedelta

from msgspec.structs import replace

from edge.growth.tracker import Tracker
from edge.model.ids import timestamp
from edge.model.rows import Outcome
from tests.support.samples import START, sample_outcome

FRAME_PX = 1_000_000


def frame(day, pots, *, touching=None, zoom=1, miniature=None, **changes):
    """Day 0 is a noon. Areas are in mm², and `touching` gives each such pot's neighbour."""
    sample, touching = sample_outcome(), touching or {}

    def areas(mm2):
        return {"leaf_area_px": mm2 and round(mm2 * zoom**2), "leaf_area_cm2": mm2 and round(mm2) / 100}

    total = sum(filter(None, pots))
    fields = {"captured_at": timestamp(START + timedelta(days=day)), "mm_per_px": 1 / zoom}
    size = {"width": round(1000 * zoom), "height": round(1000 * zoom)}
    reading = replace(sample.reading, cover=total / FRAME_PX, **areas(total) | size | fields | changes)
    rows = [
        replace(pot, touching=pot.pot in touching, neighbour=touching.get(pot.pot), **areas(mm2))
        for pot, mm2 in zip(sample.pots, pots, strict=True)
    ]
    return Outcome(reading, rows, None, miniature)


def growing(day, rate=0.2):
    return [2000 * math.exp(rate * day)] * 6


def hourly(days):
    """From 06:00 to 18:00."""
    return [day + hour / 24 for day in range(days) for hour in range(-6, 7)]


def follow(frames, tracker=None):
    """The last outcome, and every event with its pot."""
    tracker = tracker or Tracker("house1", "top", UTC)
    outcomes = [tracker.follow(each) for each in frames]
    return outcomes[-1], [(event.event, event.pot) for outcome in outcomes for event in outcome.events]


def tables(frames):
    """The daily rows and the events, as a replay gives them."""
    tracker = Tracker("house1", "top", UTC, pot_target_cm2=500)
    outcomes = [tracker.follow(each) for each in frames]
    tracker.finish()
    days, events = tracker.collect()
    return (
        [day for outcome in outcomes for day in outcome.days] + days,
        [event for outcome in outcomes for event in outcome.events] + events,
    )
