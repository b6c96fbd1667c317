"""The report's time zone as a list of offsets, so that the page's days are those of daily.csv anywhere."""

import bisect
from datetime import UTC, datetime, tzinfo

_WEEK_S = 7 * 86_400  # no zone changes its clocks and changes them back within a week


def offsets_of(zone: tzinfo | None, first_s: float, last_s: float) -> list[tuple[int, int]]:
    """Return pairs of a Unix time and the zone's offset from UTC from that time on, both in seconds.

    A `zone` of None is the system's.
    """

    def offset_s(time_s: int) -> int:
        offset = datetime.fromtimestamp(time_s, UTC).astimezone(zone).utcoffset()
        return int(offset.total_seconds()) if offset else 0

    start_s = int(first_s) - _WEEK_S
    offsets = [(start_s, offset_s(start_s))]
    for week_s in range(start_s, int(last_s) + _WEEK_S, _WEEK_S):
        if (after_s := offset_s(week_s + _WEEK_S)) != offsets[-1][1]:
            week = range(week_s, week_s + _WEEK_S + 1)
            first_changed = bisect.bisect(week, False, key=lambda time_s: offset_s(time_s) == after_s)
            offsets.append((week[first_changed], after_s))
    return offsets


def name_of(zone: tzinfo | None) -> str:
    return str(zone) if zone else "the local time of the computer that made this page"
