"""Which of a camera's events still need attention on its latest day."""

import statistics
from collections.abc import Iterable, Sequence

from edge.apps.report.row_groups import seconds_of
from edge.growth.clock import DAY_S
from edge.growth.events import CAUGHT_UP, GROWING_PER_DAY
from edge.model.rows import Daily, Event

_ROUTINE = "emerged", "picked", "harvested"
# After one of these, a pot's earlier events are about another plant, and the view's about another crop.
_ENDINGS = "harvested", "missing", "settings_changed"
# No row shows when one of these has passed, so each needs attention for a week, which outlasts a weekend.
_PASSING, _PASSES_IN_S = ("wilting", "camera_moved", "settings_changed"), 7 * DAY_S


def of_present_plants(events: Iterable[Event]) -> list[Event]:
    """Return the latest event of each kind, for each plant that is still there.

    Routine events are left out. Any other kind needs attention, even one that a later release has added.
    """
    standing: dict[str | None, dict[str, Event]] = {}
    # Among events of one moment an ending is taken first, so that the others count for the new crop.
    for event in sorted(events, key=lambda each: (seconds_of(each.captured_at), each.event not in _ENDINGS)):
        if event.pot is None and event.event in _ENDINGS:
            standing.clear()
        elif event.pot is not None and event.event in (*_ENDINGS, "emerged"):
            standing.pop(event.pot, None)
        if event.event not in _ROUTINE:
            standing.setdefault(event.pot, {})[event.event] = event
    return [event for kinds in standing.values() for event in kinds.values()]


def not_passed(events: Iterable[Event], day: Sequence[Daily]) -> list[Event]:
    """Return the events that this day does not show to be over. `day` has the view's row and each pot's."""
    rows = {row.pot: row for row in day}
    areas_px = [row.daily_area_px for row in day if row.pot and row.planted and row.daily_area_px]
    usual_px = statistics.median(areas_px or [0])
    return [
        each for each in events if each.pot not in rows or not _has_passed(each, rows[each.pot], usual_px)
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
