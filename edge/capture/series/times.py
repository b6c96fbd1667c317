"""The best time for each picture of a series, whose names and EXIF may disagree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import NamedTuple

from edge.capture.times import FULL_TIME, Stamp, in_utc

# A file may be named as a capture starts or when it is saved, and a name may leave out the seconds.
_SLACK = timedelta(minutes=2)
# The frames of a burst can share a name's second while their EXIF ticks over.
_BURST = timedelta(seconds=2)
_FEWEST_TO_SHOW_A_STOP = 3
_SHORTEST_PACE = 10 * _SLACK
_DAY = timedelta(days=1)


class Stamps(NamedTuple):
    """What one file says of its time."""

    in_name: Stamp | None
    in_exif: Stamp | None


class ChosenStamp(NamedTuple):
    stamp: Stamp | None
    is_doubtful: bool = False
    """The name and EXIF disagree, and the series does not show which is right."""


def choose_times(series: Sequence[Stamps], zone: tzinfo | None) -> Iterator[ChosenStamp]:
    """Choose a time for each of one camera's files, which may be in any order.

    `zone` applies to times that have no zone, and None is the system's.
    """
    pairs = [(name.moment, exif.moment) for name, exif in series if name and exif]
    stopped_names = _stopped(pairs, len(pairs))
    stopped_exif = _stopped(((exif, name) for name, exif in pairs), len(pairs))
    keep_pace = _keep_pace(pairs)
    are_utc = 2 * sum(_zone_of_name(name, exif, zone) is UTC for name, exif in pairs) > len(pairs)
    for name, exif in series:
        if name is None or name.moment in stopped_names:
            yield ChosenStamp(None if exif and exif.moment in stopped_exif else exif)
        elif exif is None or exif.moment in stopped_exif:
            yield ChosenStamp(_in_zone(name, UTC if are_utc else None))
        else:
            yield _choose(name, exif, zone, keep_pace)


def _choose(name: Stamp, exif: Stamp, zone: tzinfo | None, keep_pace: bool) -> ChosenStamp:
    """Choose between a name's time and EXIF's, where neither clock has stopped."""
    if name.parts < FULL_TIME:  # the name may hold a counter, or the day on which the series began
        lead = _wall(name.moment) - _wall(exif.moment)
        if keep_pace and abs(lead) > _DAY:
            return ChosenStamp(name, is_doubtful=True)
        return ChosenStamp(exif, is_doubtful=lead > _DAY)
    if name_zone := _zone_of_name(name.moment, exif.moment, zone):
        return ChosenStamp(_in_zone(name, name_zone))
    if abs(_wall(name.moment) - _wall(exif.moment)) <= _SLACK or _agree(name.moment, exif.moment, zone):
        return ChosenStamp(name)
    return ChosenStamp(name, is_doubtful=not _agree(name.moment, _in_zone(exif, UTC).moment, zone))


def _zone_of_name(name: datetime, exif: datetime, zone: tzinfo | None) -> tzinfo | None:
    """Return the zone in which the name's time agrees with EXIF. Return None if it agrees in `zone`, or in no
    likely zone.
    """
    if name.tzinfo or (not exif.tzinfo and abs(name - exif) <= _SLACK):
        return None
    if exif.tzinfo and abs(in_utc(name, zone, None) - exif) <= _SLACK:
        return None
    offset = exif.utcoffset()
    others = [UTC, timezone(offset)] if offset else [UTC]
    return next((other for other in others if _agree(name.replace(tzinfo=other), exif, zone)), None)


def _agree(one: datetime, other: datetime, zone: tzinfo | None) -> bool:
    """Whether two times are nearly the same moment.

    A time in the hour that autumn repeats has two meanings, and either may match.
    """

    def meanings(moment: datetime) -> set[datetime]:
        return {moment.replace(tzinfo=moment.tzinfo or zone, fold=fold).astimezone(UTC) for fold in (0, 1)}

    return any(abs(this - that) <= _SLACK for this in meanings(one) for that in meanings(other))


def _stopped(pairs: Iterable[tuple[datetime, datetime]], count: int) -> set[datetime]:
    """The times at which the first clock of each pair stood still while the second went on."""
    meanwhile = defaultdict(list)
    for time, other in pairs:
        meanwhile[time].append(other)
    fewest = min(_FEWEST_TO_SHOW_A_STOP, count)
    return {
        time
        for time, others in meanwhile.items()
        if len(set(others)) >= fewest and _spread([_wall(other) for other in others]) > _BURST
    }


def _keep_pace(pairs: list[tuple[datetime, datetime]]) -> bool:
    """Whether the times in the names advance in step with EXIF, as a clock would and a counter would not."""
    if not pairs or _spread([_wall(name) for name, _ in pairs]) < _SHORTEST_PACE:
        return False
    leads = [_wall(name) - _wall(exif) for name, exif in pairs]
    return max(leads) - min(leads) <= _SLACK


def _spread(times: list[datetime]) -> timedelta:
    return max(times) - min(times)


def _wall(moment: datetime) -> datetime:
    """Return the time as a clock on the wall shows it, without its zone."""
    return moment.replace(tzinfo=None) if moment.tzinfo else moment


def _in_zone(stamp: Stamp, zone: tzinfo | None) -> Stamp:
    """Give the stamp this zone, unless it already has one."""
    return stamp._replace(moment=stamp.moment.replace(tzinfo=stamp.moment.tzinfo or zone))
