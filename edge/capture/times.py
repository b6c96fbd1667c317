"""When a picture was taken, from its name or its EXIF."""

import contextlib
import re
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from edge.model.frames import TimeSource

FULL_TIME = 3

_DATE = r"(?<!\d)((?:19[89]|20\d)\d)(?P<gap>[-_./]?)(\d\d)(?P=gap)(\d\d)"
_BETWEEN = r"(?:[T_ ./-]| at |--|__|, )?"
# Each has groups for the hour, minute, second and milliseconds. The fullest are tried first.
_TIMES = (
    r"(?:/[^\d/]*|[_ ])(\d\d?)[-:.](\d\d)[-:.](\d\d)(?:[.,](\d{3})\d{0,3})?(?!\d)",  # /img_8-30-05
    _BETWEEN + r"(\d\d)[-_:.h]?(\d\d)(?:[-_:.m]?(\d\d)(?:[.,]?(\d{3})\d{0,3})?)?(?!x?\d)",  # _0830, T08:30:05
    r"[T_ -](\d\d)h?()()()(?!\d)",  # _08h
    r"()()()()(?!\d)",
)
# An offset with a minus and no colon could as well be a frame number, unless the time is in ISO form.
_OFFSET = r"(Z(?![a-z])|[+-][01]\d:[034][05]|\+[01]\d[034][05](?!\d))?"
_STAMPS = [re.compile(_DATE + time + _OFFSET) for time in _TIMES]
_ISO_OFFSET = re.compile(r"(T[\d:.]{6,})(-[01]\d)([034][05])(?!\d)")
_TWELVE_HOUR = re.compile(r"(?<=[ _T])(\d\d?)((?:[-_:.]\d\d){1,2})[ _\u202f]?([AaPp])[Mm](?![A-Za-z])")
_AMBIGUOUS = re.compile(r"(?<!\d)[0-3]\d([-._])[0-3]\d\1(?:(?:19|20)\d\d(?!\d)|\d\d[_ T]\d\d[:.h-]?\d\d)")
_DIRECTIVES = {"Y": r"\d{4}", "j": r"\d{3}", "f": r"\d{1,6}", "s": r"\d{9,10}", "z": r"(?:Z|[+-][\d:]{4,5})"}
_DIRECTIVES |= dict.fromkeys("ymdHIMS", r"\d\d?") | dict.fromkeys("bBp", "[A-Za-z]+")


class Stamp(NamedTuple):
    """`moment` has no zone unless the file gave one."""

    moment: datetime
    source: TimeSource
    parts: int = FULL_TIME
    """How many of the hour, minute and second were given.

    With fewer than three, the digits may have been a counter.
    """


def stamp_in_name(name: str) -> Stamp | None:
    """Find a year-first date. The file's own name is tried before the folders that it is in."""
    name = _TWELVE_HOUR.sub(_in_24_hours, _ISO_OFFSET.sub(r"\1\2:\3", name))
    for pattern in _STAMPS:
        for found in reversed(list(pattern.finditer(name))):
            if not (stamp := _stamp_of(found)):
                continue
            before, after = name[: found.start()], name[found.end() :]
            if "/" not in after:
                return stamp
            # A folder dates its files only if the date is its whole name. trial_2021-05-01 only began on that
            # day.
            is_day = after.startswith("/") and before[-1:] in ("", "/")
            return stamp_in_name(after) or (stamp._replace(parts=0) if is_day else None)
    return None


def stamp_in_path(root: Path, name: str, time_format: TimeFormat | None = None) -> Stamp | None:
    """The time in the name of a file under `root`, unless it could be read in more than one way."""
    # The folder that the user named may be the one that holds the date, as in 2020-03-28/0400.jpg.
    with_folder = f"{root.absolute().name}/{name}"
    if time_format:
        return time_format.stamp_in(with_folder)
    if stamp := stamp_in_name(name):
        return stamp if stamp.parts or not looks_ambiguous(name) else None
    stamp = None if looks_ambiguous(name) else stamp_in_name(with_folder)
    return stamp if stamp and stamp.parts else None


def _stamp_of(found: re.Match[str]) -> Stamp | None:
    year, _, month, day, hour, minute, second, ms, offset = found.groups()
    time = f"{hour.zfill(2)}:{minute or '00'}:{second or '00'}.{ms or 0}{offset or ''}"
    try:
        moment = datetime.fromisoformat(f"{year}-{month}-{day}T{time}")
    except ValueError:
        return None
    return Stamp(moment, "file_name", parts=sum(map(bool, (hour, minute, second))))


def _in_24_hours(time: re.Match[str]) -> str:
    return f"{int(time[1]) % 12 + 12 * (time[3] in 'Pp'):02}{time[2]}"


def looks_ambiguous(name: str) -> bool:
    """Whether the name has a date whose day, month and year could be read in more than one order."""
    return bool(_AMBIGUOUS.search(name))


class TimeFormat:
    """A strptime format, looked for anywhere in a name. %s is Unix time."""

    def __init__(self, spelling: str) -> None:
        parts = re.split("%(.)", spelling)
        directives = parts[1::2]
        used = set(directives)
        has_year = bool(used & {"Y", "y"}) or spelling == "%s"
        if not (has_year and used <= _DIRECTIVES.keys() and len(used) == len(directives)):
            raise ValueError(f"give a year and use each of %{' %'.join(_DIRECTIVES)} once at most")
        pattern = "".join(_DIRECTIVES[part] if odd % 2 else re.escape(part) for odd, part in enumerate(parts))
        self._spelling, self._pattern = spelling, re.compile(rf"(?<!\d)(?=({pattern})(?!\d))")

    def stamp_in(self, name: str) -> Stamp | None:
        for text in reversed(self._pattern.findall(name)):
            with contextlib.suppress(ValueError):
                if self._spelling == "%s":
                    return Stamp(datetime.fromtimestamp(int(text), UTC), "file_name")
                return Stamp(datetime.strptime(text, self._spelling), "file_name")  # noqa: DTZ007
        return None


def stamp_in_exif(taken: str | None, offset: str | None) -> Stamp | None:
    for suffix in ((offset or "").strip("\0 "), ""):
        with contextlib.suppress(ValueError):
            moment = datetime.fromisoformat((taken or "").strip("\0 ").replace(":", "-", 2) + suffix)
            return Stamp(moment, "exif") if 1980 <= moment.year < 2100 else None
    return None


def in_utc(moment: datetime, zone: tzinfo | None, previous: datetime | None) -> datetime:
    """Convert a time to UTC. If it has no zone it is in `zone`, or in the system's if that is None.

    In the hour that autumn repeats, the time of the `previous` frame decides which of the two is meant.
    """
    if moment.tzinfo:
        return moment.astimezone(UTC)
    first, second = (moment.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    if second < first:  # spring's missing hour: the camera's clock had not yet been put forward
        return first
    return second if previous and first <= previous < second + timedelta(hours=1) else first
