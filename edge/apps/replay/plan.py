"""When each of replay's files was taken, and so the order in which they are measured."""

import contextlib
import functools
import logging
import sys
from collections import defaultdict
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

import msgspec

from edge.capture import pictures, video
from edge.capture.finder import file_name, folder_of, is_frame, printable
from edge.capture.series.camera_names import recording_of, series_of
from edge.capture.series.times import Stamps, choose_times
from edge.capture.times import TimeFormat, in_utc, looks_ambiguous, stamp_in_exif, stamp_in_path
from edge.model.errors import PictureError
from edge.model.frames import TimeSource
from edge.model.pictures import Size

log = logging.getLogger(__name__)

_UNDATED = datetime.max.replace(tzinfo=UTC)


class Timing(msgspec.Struct, frozen=True):
    """How to date frames that the daemon did not archive."""

    zone: tzinfo | None = None
    time_format: TimeFormat | None = None
    video_start: datetime | None = None
    video_step: timedelta | None = None
    only_source: str | None = None
    """`file_name` or `exif` to take times from that source alone, or None to use both."""


class Entry(msgspec.Struct, gc=False):
    """One picture or video. It holds little, since there may be millions.

    The saved progress has a digest of the entries, so adding a field here makes every existing results folder
    be measured again.
    """

    name: str
    frames: int = 1
    size: Size | None = None
    captured_at: datetime | None = None
    time_source: TimeSource | None = None
    camera: str = ""

    @property
    def folder(self) -> str:
        return folder_of(self.name)

    @property
    def is_video(self) -> bool:
        return is_frame(file_name(self.name), video.SUFFIXES)


def make_plan(root: Path, names: list[str], timing: Timing) -> list[Entry]:
    """Return an entry for each file, in time order. Undated frames come last, in name order."""
    entries = list(map(Entry, names))
    series, recordings = defaultdict(list), defaultdict(list)
    for entry in entries:
        if entry.is_video:
            recordings[recording_of(entry.name)].append(entry)
        else:
            series[series_of(entry.name)].append(entry)
    _warn_of_doubts([entry for each in series.values() for entry in _date_pictures(each, root, timing)])
    for parts in recordings.values():
        _date_videos(parts, root, timing)
    _ask_for_times([entry for entry in entries if entry.captured_at is None], timing)
    return sorted(entries, key=lambda entry: entry.captured_at or _UNDATED)


def _date_pictures(series: list[Entry], root: Path, timing: Timing) -> list[Entry]:
    """Give each picture of a series its time, and return the entries whose time is in doubt."""
    stamps = [_examine(entry, root, timing) for entry in series]
    doubtful, previous = [], None
    for entry, (stamp, is_doubtful) in zip(series, choose_times(stamps, timing.zone), strict=True):
        if stamp:
            entry.captured_at = previous = in_utc(stamp.moment, timing.zone, previous)
            entry.time_source = stamp.source
        if is_doubtful:
            doubtful.append(entry)
    return doubtful


def _examine(entry: Entry, root: Path, timing: Timing) -> Stamps:
    """Fill in the entry from the picture's header, and return the times in its name and its EXIF."""
    in_exif = None
    with contextlib.suppress(PictureError):  # reading the pixels will fail too, and give the file its row
        header = pictures.read_header(root / entry.name)
        entry.size = _shared(header.size)
        if header.origin and header.origin.captured_at:
            entry.camera = sys.intern(header.origin.camera)
            entry.captured_at, entry.time_source = header.origin.captured_at.astimezone(UTC), "archive"
            return Stamps(None, None)
        in_exif = stamp_in_exif(header.exif_time, header.exif_offset)
    return Stamps(
        None if timing.only_source == "exif" else stamp_in_path(root, entry.name, timing.time_format),
        None if timing.only_source == "file_name" else in_exif,
    )


@functools.lru_cache
def _shared(size: Size) -> Size:
    """Return the same tuple for every frame of this size, to save memory."""
    return size


def _date_videos(parts: list[Entry], root: Path, timing: Timing) -> None:
    """Date the files of one recording.

    Each starts where the one before ends, unless its name has a time of its own.
    """
    start = timing.video_start and in_utc(timing.video_start, timing.zone, None)
    shift, last_named, continued = timedelta(0), None, []
    for entry in parts:
        with contextlib.suppress(PictureError):
            entry.frames, entry.size = video.probe(root / entry.name)
        stamp = stamp_in_path(root, entry.name, timing.time_format)
        if stamp and stamp.moment != last_named:
            named = in_utc(stamp.moment, timing.zone, None)
            if start and entry is parts[0]:
                shift = start - named
            start, last_named = named + shift, stamp.moment
        elif start and entry is not parts[0]:
            continued.append(entry)
        if start and timing.video_step:
            entry.captured_at, entry.time_source = start, "video"
            # Nothing says how long an unreadable part lasted.
            start = start + entry.frames * timing.video_step if entry.size else None
    if continued and timing.video_step:
        log.info(
            "%d video(s) such as %s are taken to go on from the one before. If not, replay each by itself.",
            len(continued),
            printable(continued[0].name),
        )


def _warn_of_doubts(doubtful: list[Entry]) -> None:
    if doubtful:
        log.warning(
            "The name and EXIF of %d file(s) give different times. %s is taken as %s, from its %s. If that "
            "is wrong, give --time-source file_name or --time-source exif, and check --timezone.",
            len(doubtful),
            printable(doubtful[0].name),
            doubtful[0].captured_at,
            "EXIF" if doubtful[0].time_source == "exif" else "name",
        )


def _ask_for_times(undated: list[Entry], timing: Timing) -> None:
    if any(entry.is_video for entry in undated):
        log.warning(
            "A video's frames have no times. For growth, give --video-start and --video-step; videos that "
            "follow an unreadable one need a replay of their own."
        )
    unclear = [entry.name for entry in undated if timing.time_format or looks_ambiguous(entry.name)]
    if unclear:
        log.warning(
            "%d file(s) get no time, since the date in a name such as %s %s. Say how to read it, as in "
            "--time-format '%%d-%%m-%%Y'.",
            len(unclear),
            printable(unclear[0]),
            "does not match the format" if timing.time_format else "is ambiguous",
        )
