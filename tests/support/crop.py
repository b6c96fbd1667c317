"""A simulated 30-day crop with changing light, touching plants and planted events, set against its truth."""

import dataclasses
import itertools
import math
import statistics
from datetime import UTC, datetime, timedelta

import numpy as np

from edge.apps.analyse import analyse
from edge.capture.greenhouse import Greenhouse
from edge.config.analysis import Analysis
from edge.config.layout import Grid
from edge.growth.tracker import Tracker
from tests.support.samples import origin

SOWN = datetime(2027, 3, 1, tzinfo=UTC)
STALLED, LATE, PICKED, SLOW, TAKEN = 2, 4, 5, 7, 12
PLANTED = [
    ("camera_moved", None),
    ("emerged", "4"),
    ("harvested", None),
    ("lagging", "7"),
    ("missing", "12"),
    ("picked", "5"),
    ("stalled", "2"),
]
MOVED_DAY, HARVEST_DAY = 6, 30
HOURS = 1, 9, 12, 15
TARGET_CM2 = 250


def follow_crop(seed, size=(480, 360)):
    missing = dict.fromkeys(range(1, 13), HARVEST_DAY) | {TAKEN: 17}
    crop = Greenhouse(*size, seed=seed, clouds=0.1, pace={SLOW: 0.65}, stalled={STALLED: 13}, missing=missing)
    crop = dataclasses.replace(crop, emerges={LATE: 8.4}, picked={PICKED: 19.45})
    settings, tracker = (
        Analysis(grid=Grid(rows=3, columns=4), mm_per_px=960 / size[0]),
        Tracker("house1", "top", UTC),
    )
    tracker.pot_target_cm2 = TARGET_CM2
    errors, touching_errors, days, events = [], [], [], []
    true_px = {}
    for day, hour in itertools.product(range(4, HARVEST_DAY + 2), HOURS):
        scene = crop.render(day + hour / 24)
        bgr = np.roll(scene.bgr, size[0] // 25, axis=1) if day < MOVED_DAY else scene.bgr
        moment = SOWN + timedelta(days=day, hours=hour)
        outcome = tracker.follow(analyse(bgr, origin(frame_id=str(moment), captured_at=moment), settings)[0])
        days += outcome.days
        events += outcome.events
        truth = np.bincount(scene.labels.ravel(), minlength=13)[1:]
        if hour == 12:
            true_px[day] = {None: truth.sum()} | {str(pot): px for pot, px in enumerate(truth, 1)}
        for pot, px in zip(outcome.pots, truth, strict=True):
            if px and pot.leaf_area_px is not None:
                errors.append(abs(pot.leaf_area_px / px - 1))
                touching_errors += errors[-1:] if pot.touching else []
    return {
        "area_error": statistics.median(errors),
        "touching_area_error": statistics.median(touching_errors),
        "rate_error": statistics.median(_rate_errors(days, true_px)),
        "target_in_range": statistics.mean(_within_range(days)),
        "runs_before_harvest": sorted({day.run for day in days if day.pot is None and day.daily_area_px}),
        "events": sorted(((event.event, event.pot) for event in events), key=str),
    }


def _rate_errors(days, true_px):
    for daily in days:
        day = (datetime.fromisoformat(daily.captured_at) - SOWN).days
        if MOVED_DAY + 3 <= day < HARVEST_DAY and daily.pot not in map(str, (STALLED, LATE, PICKED, TAKEN)):
            true_rate = math.log(true_px[day][daily.pot] / true_px[day - 3][daily.pot]) / 3
            yield abs(daily.growth_rate_per_day / true_rate - 1)


def _within_range(days):
    """For each forecast of a pot that went on to its target: whether it got there within the range."""
    for pot in map(str, set(range(1, 13)) - {STALLED, PICKED, TAKEN}):
        rows = [day for day in days if day.pot == pot and day.daily_area_cm2]
        areas = [day.daily_area_cm2 for day in rows]
        if max(areas) >= TARGET_CM2:
            reached = np.interp(TARGET_CM2, np.maximum.accumulate(areas), range(len(rows)))
            for index, day in enumerate(rows):
                if day.days_to_target:
                    low, high = day.days_to_target_low, day.days_to_target_high or math.inf
                    yield bool(low - 0.1 <= reached - index <= high + 0.1)
