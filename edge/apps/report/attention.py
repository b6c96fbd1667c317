"""Which of a camera's events still need attention on its latest day."""

import statistics
from collections.abc import Iterable, Sequence

from edge.apps.report.runs import seconds_of
from edge.growth.clock import DAY_S
from edge.growth.events import CAUGHT_UP, GROWING_PER_DAY
from edge.model.rows import Daily, Event

_ROUTINE = "emerged", "picked", "harvested"
# After one of these, earlier events are of another plant. Of the whole view, they are of another crop.
_ENDINGS = "harvested", "missing", "settings_changed"
# No row shows that one of these has passed, so each stands for a week: longer than a grower's weekend.
_PASSING, _PASSES_IN_S = ("wilting", "camera_moved", "settings_changed"), 7 * DAY_S


def open_events(events: Iterable[Event], latest_day: Sequence[Daily]) -> list[Event]:
    """`latest_day` has the view's row and each pot's. A kind that is new to this code needs attention."""
    standing: dict[str | None, dict[str, Event]] = {}
    # An ending comes first among events of one moment, which are then of the new crop.
    for event in sorted(events, key=lambda each: (seconds_of(each.captured_at), each.event not in _ENDINGS)):
        if event.pot is None and event.event in _ENDINGS:
            standing.clear()
        elif event.pot is not None and event.event in (*_ENDINGS, "emerged"):
            standing.pop(event.pot, None)
        if event.event not in _ROUTINE:
            standing.setdefault(event.pot, {})[event.event] = event
    days = {day.pot: day for day in latest_day}
    areas_px = [day.daily_area_px for day in latest_day if day.pot and day.planted and day.daily_area_px]
    usual_px = statistics.median(areas_px or [0])
    return [
        event
        for pot, kinds in standing.items()
        for event in kinds.values()
        if pot not in days or not _has_passed(event, days[pot], usual_px)
    ]


def _has_passed(event: Event, day: Daily, usual_px: float) -> bool:
    since_s = seconds_of(day.captured_at) - seconds_of(event.captured_at)
    if since_s <= 0:
        return False
    match event.event:
        case "stalled":
            return (day.growth_rate_per_day or 0) > GROWING_PER_DAY
        case "lagging":
            return (day.daily_area_px or 0) > CAUGHT_UP * usual_px
        case "missing":
            return day.planted is True
        case kind:
            return kind in _PASSING and since_s > _PASSES_IN_S
