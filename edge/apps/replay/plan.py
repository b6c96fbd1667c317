"""Which files replay reads, when each was taken and by which camera, in time order."""

import contextlib
import glob
import itertools
import logging
import re
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

import msgspec

from edge.capture import pictures, video
from edge.capture.finder import find_files, is_frame, natural_order, printable
from edge.capture.times import (
    FULL_TIME,
    Stamp,
    TimeFormat,
    in_utc,
    looks_ambiguous,
    stamp_in_exif,
    stamp_in_name,
)
from edge.config.device import as_id
from edge.config.table import is_id
from edge.model import RESULTS_MARKER, LeafedgeError, PictureError, Size, TimeSource, digest

log = logging.getLogger(__name__)

_SUFFIXES = pictures.SUFFIXES | video.SUFFIXES
_DATE_FOLDERS = re.compile(r"(?<![^/])(?:19|20)\d\d(?:[-_./]?\d\d){0,4}/")
_MOST_NAMED = 20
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
    camera: str | None = None

    @property
    def is_video(self) -> bool:
        return is_frame(self.name.rpartition("/")[2], video.SUFFIXES)


def find_inputs(path: str) -> tuple[Path, list[str]]:
    """Return the folder that names count from, and the names under it that a file, folder or glob gives."""
    given = Path(path)
    if given.is_dir():
        root, names = given, list(find_files(given, _SUFFIXES))
    elif given.exists():
        root, names = given.parent, [given.name]
    elif glob.has_magic(path):
        root = Path(*itertools.takewhile(lambda part: not glob.has_magic(part), given.parts))
        matched = set(glob.iglob(str(given), recursive=True))  # noqa: PTH207 - Path's cannot end in **
        names = [
            name
            for name in (find_files(root, _SUFFIXES) if matched else [])
            if not matched.isdisjoint(map(str, (root / name, *(root / name).parents)))
        ]
    else:
        raise LeafedgeError(f"there is no file or folder {given}")
    if not names and (given / RESULTS_MARKER).exists():
        raise LeafedgeError(f"{given} holds leafedge's results, which are never read as input")
    if not names:
        raise LeafedgeError(f"{given} holds no pictures or videos ({', '.join(sorted(_SUFFIXES))})")
    return root, sorted(names, key=natural_order)


def make_plan(root: Path, names: list[str], timing: Timing) -> list[Entry]:
    """Undated frames come last, in name order."""
    entries: list[Entry] = []
    sizes: dict[Size | None, Size | None] = {}
    for name in names:
        beside = entries and entries[-1].name.rpartition("/")[0] == name.rpartition("/")[0]
        entry = _examine(root, name, timing, entries[-1].captured_at if beside else None)
        entry.size = sizes.setdefault(entry.size, entry.size)
        entries.append(entry)
    _ask_for_times([entry for entry in entries if entry.captured_at is None], timing)
    for early, late in itertools.pairwise(entries):
        if late.time_source == "file_name" and early.captured_at == late.captured_at:
            log.warning(
                "Files such as %s and %s get the same time. If their names hold more, give --time-format; if "
                "they are from several cameras, replay each with a glob.",
                *(printable(early.name), printable(late.name)),
            )
            break
    return sorted(entries, key=lambda entry: entry.captured_at or _UNDATED)


def name_cameras(entries: list[Entry]) -> None:
    """Folders whose times overlap cannot be one camera's, so each becomes a camera of its own."""
    dated = [entry for entry in entries if entry.captured_at and not entry.camera]
    folders = [sys.intern(_DATE_FOLDERS.sub("", entry.name[: entry.name.rfind("/") + 1])) for entry in dated]
    if sum(1 for _ in itertools.groupby(folders)) > len(set(folders)):
        ids = {folder: _camera_id(folder) for folder in set(folders)}
        for entry, folder in zip(dated, folders, strict=True):
            entry.camera = ids[folder]
        cameras = ", ".join(sorted(filter(None, ids.values()))[:_MOST_NAMED])
        log.info(
            "Folders overlap in time, so these are taken as cameras: %s. --camera makes them one.", cameras
        )


def _camera_id(folder: str) -> str | None:
    name = printable(folder).strip("/").replace("/", "-")
    if not name:
        return None
    return name if is_id(name) else f"{as_id(name)[:57]}-{digest(folder)[:6]}"


def usual_sizes(entries: list[Entry]) -> dict[str | None, tuple[Size, int]]:
    """For each camera, its most common frame size and how many sizes it has."""
    counts: dict[str | None, Counter[Size]] = {}
    for entry in entries:
        if entry.size:
            counts.setdefault(entry.camera, Counter())[entry.size] += entry.frames
    return {camera: (sizes.most_common(1)[0][0], len(sizes)) for camera, sizes in counts.items()}


def _examine(root: Path, name: str, timing: Timing, previous: datetime | None) -> Entry:
    entry, in_exif = Entry(name), None
    with contextlib.suppress(PictureError):  # reading the pixels will fail too, and give the file its row
        if entry.is_video:
            entry.frames, entry.size = video.probe(root / name)
        else:
            header = pictures.read_header(root / name)
            entry.size, in_exif = header.size, stamp_in_exif(header.exif_time, header.exif_offset)
            if origin := header.origin:
                return Entry(name, 1, header.size, origin.captured_at, "archive", sys.intern(origin.camera))
    # The folder that the user named may be the one that holds the date, as in 2020-03-28/0400.jpg.
    named = f"{root.absolute().name}/{name}"
    in_name = timing.time_format.stamp_in(named) if timing.time_format else _stamp(name, named)
    stamp = in_name if in_name and (in_name.parts == FULL_TIME or not in_exif) else in_exif
    if entry.is_video:
        start = timing.video_start or (stamp and stamp.moment)
        stamp = Stamp(start, "video") if start and timing.video_step else None
    if stamp:
        entry.captured_at, entry.time_source = in_utc(stamp.moment, timing.zone, previous), stamp.source
    return entry


def _stamp(name: str, with_folder: str) -> Stamp | None:
    if stamp := stamp_in_name(name):
        return stamp if stamp.parts or not looks_ambiguous(name) else None
    stamp = None if looks_ambiguous(name) else stamp_in_name(with_folder)
    return stamp if stamp and stamp.parts else None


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
