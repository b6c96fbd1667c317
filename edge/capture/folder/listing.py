"""What a camera's folder holds at one moment: which files are its frames, and when each was taken."""

import contextlib
import heapq
import itertools
import math
import os
import stat
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Self

from edge.capture.finder import find_files, natural_order, printable
from edge.capture.folder.seen import key_of
from edge.capture.pictures import SUFFIXES, read_header
from edge.capture.quiet import BULK_GAP_S
from edge.capture.series.camera_names import cameras_of, series_of
from edge.capture.series.copies import find_copies
from edge.capture.series.times import Stamps, choose_times
from edge.capture.times import Stamp, in_utc, stamp_in_exif, stamp_in_path
from edge.config.camera import FolderCamera
from edge.model.errors import CameraError, PictureError
from edge.model.frames import TimeSource

# If a frame has come within this time, a new latest.jpg may soon be followed by a numbered copy of itself.
_LONGEST_WAIT_FOR_A_TWIN_S = 3600.0
_MOST_ALIASES = _MOST_SERIES = 10
_FEWEST_TO_SHOW_A_STOP, _LONGEST_BURST_S = 3, 60.0


class File(NamedTuple):
    name: str
    size_bytes: int
    modified_s: float
    key: bytes
    """This key changes whenever the file is written or renamed."""
    inode_key: bytes
    """This key changes only when the file is written."""

    @classmethod
    def of(cls, root: Path, name: str) -> Self | None:
        path = f"{root}/{name}"  # pathlib would take most of the time of listing a large folder
        try:
            found = os.lstat(path)
            if is_link := stat.S_ISLNK(found.st_mode):
                found = os.stat(path)  # noqa: PTH116
        except OSError:
            return None
        version = f"{found.st_size} {found.st_mtime_ns}"
        # Several links to one picture are several frames.
        inode = name if is_link or found.st_nlink > 1 else str(found.st_ino)
        keys = key_of(name, version), key_of("inode", inode, version)
        return cls(name, found.st_size, found.st_mtime, *keys)


class DatedFile(NamedTuple):
    file: File
    captured_at: datetime
    time_source: TimeSource


def list_files(settings: FolderCamera) -> list[File]:
    """Return the folder's pictures in the order in which they were written.

    Those that came at once are in name order.
    """
    try:
        names = list(find_files(settings.path, SUFFIXES))
    except OSError as error:
        raise CameraError(f"cannot read the folder {error.filename}: {error.strerror}") from None
    if settings.pattern:
        names = [name for name in names if PurePosixPath(name).match(settings.pattern)]
    files = sorted(filter(None, (File.of(settings.path, name) for name in names)), key=_modified_s)
    starts = (late.modified_s - early.modified_s > BULK_GAP_S for early, late in itertools.pairwise(files))
    bulks = dict(zip(files, itertools.accumulate(starts, initial=0), strict=False))
    return sorted(files, key=lambda file: (bulks[file], name_order(file.name)))


def modified_at(file: File) -> datetime:
    """Return when the file was written, but no later than now."""
    return datetime.fromtimestamp(max(0, min(file.modified_s, datetime.now(UTC).timestamp())), UTC)


def name_order(name: str) -> str:
    return natural_order(printable(name))


def without_copies(files: Sequence[File], root: Path) -> list[File]:
    """Leave out thumbnails, and second names for a frame.

    A file such as latest.jpg is kept if no frame has its size or was written near its time. It is then the
    camera's only copy of that picture.
    """
    copies = find_copies(root, [file.name for file in files])
    frames = [file for file in files if file.name not in copies]

    def is_by_itself(alias: File) -> bool:
        leads_s = [abs(alias.modified_s - frame.modified_s) for frame in frames]
        is_young = abs(datetime.now(UTC).timestamp() - alias.modified_s) < BULK_GAP_S
        if min(leads_s, default=math.inf) < (_LONGEST_WAIT_FOR_A_TWIN_S if is_young else BULK_GAP_S):
            return False
        return all(frame.size_bytes != alias.size_bytes for frame in frames)

    aliases = [
        file for file in files if copies.get(file.name) == "alias" and not (root / file.name).is_symlink()
    ]
    kept = {*frames, *filter(is_by_itself, aliases[-_MOST_ALIASES:])}
    return [file for file in files if file in kept]


def first_of_each_series(files: Sequence[File], count: int) -> list[File]:
    """Return the first few files of each series, which are enough to show whether several cameras share the
    folder.
    """
    return [file for each in list(_by_series(files).values())[:_MOST_SERIES] for file in each[:count]]


def dated_frames(files: Sequence[File], settings: FolderCamera, zone: tzinfo | None) -> list[DatedFile]:
    """Give each file its time, and return them oldest first. Files that state no time keep their order."""
    series = _by_series(files)
    dated = {frame.file: frame for each in series.values() for frame in _dated(each, settings.path, zone)}
    frames = [dated[file] for file in files if file in dated]
    stated = sorted((frame for frame in frames if frame.time_source != "modified"), key=_captured_at)
    undated = [frame for frame in frames if frame.time_source == "modified"]
    if not settings.pattern:
        _refuse_several_cameras(stated, undated)
    return list(heapq.merge(stated, undated, key=_captured_at))


def _by_series(files: Sequence[File]) -> dict[object, list[File]]:
    series: defaultdict[object, list[File]] = defaultdict(list)
    for file in files:
        series[series_of(file.name)].append(file)
    return series


def _dated(files: list[File], root: Path, zone: tzinfo | None) -> list[DatedFile]:
    """Date one series.

    A file gets the time at which it was written if it states no time, if its camera's clock has stopped, or
    if it states only the day on which it was written.
    """
    stamps = [Stamps(stamp_in_path(root, file.name), _stamp_in_exif(root / file.name)) for file in files]
    chosen = [choice.stamp for choice in choose_times(stamps, zone)]
    written: defaultdict[Stamp | None, list[float]] = defaultdict(list)
    for file, stamp in zip(files, chosen, strict=True):
        written[stamp].append(file.modified_s)
    frames: list[DatedFile] = []
    for file, stamp in zip(files, chosen, strict=True):
        modified = modified_at(file)
        has_stopped = stamp and stamp.parts and _has_stopped(written[stamp])
        states_only_the_day = stamp and not stamp.parts and _is_day_of(modified, stamp, zone)
        if stamp is None or has_stopped or states_only_the_day:
            frames.append(DatedFile(file, modified, "modified"))
        else:
            moment = in_utc(stamp.moment, zone, frames[-1].captured_at if frames else None)
            frames.append(DatedFile(file, moment, stamp.source))
    return frames


def _stamp_in_exif(path: Path) -> Stamp | None:
    with contextlib.suppress(PictureError):
        header = read_header(path)
        return stamp_in_exif(header.exif_time, header.exif_offset)
    return None


def _has_stopped(written_s: list[float]) -> bool:
    """Whether files with one stated time were written so far apart that the clock must have stopped."""
    return len(written_s) >= _FEWEST_TO_SHOW_A_STOP and max(written_s) - min(written_s) > _LONGEST_BURST_S


def _is_day_of(modified: datetime, stamp: Stamp, zone: tzinfo | None) -> bool:
    return modified.astimezone(zone).date() == stamp.moment.date()


def _refuse_several_cameras(stated: list[DatedFile], undated: list[DatedFile]) -> None:
    times = [*map(_captured_at, stated), *(None for _ in undated)]
    cameras = sorted(set(cameras_of([frame.file.name for frame in (*stated, *undated)], times)) - {""})
    if len(cameras) > 1:
        raise CameraError(
            f"the folder holds the pictures of several cameras ({printable(', '.join(cameras[:5]))}); give "
            'each a [[camera]] with a pattern such as "cam1_*", or set pattern = "*" if they are one'
        )


def _modified_s(file: File) -> float:
    return file.modified_s


def _captured_at(frame: DatedFile) -> datetime:
    return frame.captured_at
