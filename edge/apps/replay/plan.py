"""When each of replay's files was taken, and so the order in which they are measured."""

import contextlib
import itertools
import logging
import sys
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

import msgspec

from edge.capture import pictures, video
from edge.capture.finder import is_frame, printable
from edge.capture.times import (
    FULL_TIME,
    Stamp,
    TimeFormat,
    in_utc,
    looks_ambiguous,
    stamp_in_exif,
    stamp_in_name,
)
from edge.model import PictureError, Size, TimeSource

log = logging.getLogger(__name__)

_UNDATED = datetime.max.replace(tzinfo=UTC)


class Timing(msgspec.Struct, frozen=True):
    """How to date frames that the daemon did not archive."""

    zone: tzinfo | None = None
    time_format: TimeFormat | None = None
    video_start: datetime | None = None
    video_step: timedelta | None = None


class Entry(msgspec.Struct, gc=False):
    """One picture or video. There may be millions, so it holds little."""

    name: str
    frames: int = 1
    size: Size | None = None
    captured_at: datetime | None = None
    time_source: TimeSource | None = None
    camera: str = ""

    @property
    def folder(self) -> str:
        """With its closing slash; empty at the top."""
        return self.name[: self.name.rfind("/") + 1]

    @property
    def is_video(self) -> bool:
        return is_frame(self.name.removeprefix(self.folder), video.SUFFIXES)


def make_plan(root: Path, names: list[str], timing: Timing) -> list[Entry]:
    """Undated frames come last, in name order."""
    entries: list[Entry] = []
    shared_sizes: dict[Size | None, Size | None] = {}
    for name in names:
        entry = Entry(name)
        previous = entries[-1].captured_at if entries and entries[-1].folder == entry.folder else None
        if stamp := _examine(entry, root, timing):
            entry.captured_at, entry.time_source = in_utc(stamp.moment, timing.zone, previous), stamp.source
        entry.size = shared_sizes.setdefault(entry.size, entry.size)
        entries.append(entry)
    _ask_for_times([entry for entry in entries if entry.captured_at is None], timing)
    _warn_of_equal_times(entries)
    return sorted(entries, key=lambda entry: entry.captured_at or _UNDATED)


def _examine(entry: Entry, root: Path, timing: Timing) -> Stamp | None:
    """Fill in what the file's header says, and return the best word on its time."""
    in_exif = None
    with contextlib.suppress(PictureError):  # reading the pixels will fail too, and give the file its row
        if entry.is_video:
            entry.frames, entry.size = video.probe(root / entry.name)
        else:
            header = pictures.read_header(root / entry.name)
            entry.size = header.size
            if header.origin and header.origin.captured_at:
                entry.camera = sys.intern(header.origin.camera)
                return Stamp(header.origin.captured_at, "archive")
            in_exif = stamp_in_exif(header.exif_time, header.exif_offset)
    in_name = _stamp_in_path(root, entry.name, timing.time_format)
    if entry.is_video:
        start = timing.video_start or (in_name and in_name.moment)
        return Stamp(start, "video") if start and timing.video_step else None
    return in_name if in_name and (in_name.parts == FULL_TIME or not in_exif) else in_exif


def _stamp_in_path(root: Path, name: str, time_format: TimeFormat | None) -> Stamp | None:
    # The folder that the user named may be the one that holds the date, as in 2020-03-28/0400.jpg.
    with_folder = f"{root.absolute().name}/{name}"
    if time_format:
        return time_format.stamp_in(with_folder)
    if stamp := stamp_in_name(name):
        return stamp if stamp.parts or not looks_ambiguous(name) else None
    stamp = None if looks_ambiguous(name) else stamp_in_name(with_folder)
    return stamp if stamp and stamp.parts else None


def _warn_of_equal_times(entries: list[Entry]) -> None:
    for early, late in itertools.pairwise(entries):
        if late.time_source == "file_name" and early.captured_at == late.captured_at:
            log.warning(
                "Files such as %s and %s get the same time. If their names hold more, give --time-format; if "
                "they are from several cameras, replay each with a glob.",
                printable(early.name),
                printable(late.name),
            )
            return


def _ask_for_times(undated: list[Entry], timing: Timing) -> None:
    if any(entry.is_video for entry in undated):
        log.warning("A video's frames have no times. For growth, give --video-start and --video-step.")
    unclear = [entry.name for entry in undated if timing.time_format or looks_ambiguous(entry.name)]
    if unclear:
        log.warning(
            "%d file(s) get no time, since the date in a name such as %s %s. Say how to read it, as in "
            "--time-format '%%d-%%m-%%Y'.",
            len(unclear),
            printable(unclear[0]),
            "does not match the format" if timing.time_format else "is ambiguous",
        )
