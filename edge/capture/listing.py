"""What a camera's folder holds at one moment: which files are its frames, and when each was taken."""

import contextlib
import heapq
import itertools
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Self

from edge.capture.camera_names import cameras_of, series_of
from edge.capture.copies import find_copies
from edge.capture.finder import find_files, natural_order, printable
from edge.capture.pictures import SUFFIXES, read_header
from edge.capture.quiet import BULK_GAP_S
from edge.capture.seen import key_of
from edge.capture.series_times import Stamps, choose_times
from edge.capture.times import Stamp, in_utc, stamp_in_exif, stamp_in_path
from edge.config.camera import FolderCamera
from edge.model import CameraError, PictureError, TimeSource

_FEWEST_TO_SHOW_A_STOP, _LONGEST_BURST_S = 3, 60.0


class File(NamedTuple):
    name: str
    size_bytes: int
    modified_s: float
    key: bytes
    """Changes whenever the file is written."""

    @classmethod
    def of(cls, root: Path, name: str) -> Self | None:
        try:
            found = (root / name).stat()
        except OSError:
            return None
        return cls(name, found.st_size, found.st_mtime, key_of(name, f"{found.st_size} {found.st_mtime_ns}"))


class Frame(NamedTuple):
    file: File
    captured_at: datetime
    time_source: TimeSource


def list_files(settings: FolderCamera) -> list[File]:
    """In the order that they were written, and by name among those that came at once."""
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


def name_order(name: str) -> str:
    return natural_order(printable(name))


def frames_among(files: Sequence[File], settings: FolderCamera, zone: tzinfo | None) -> list[Frame]:
    """Leave out thumbnails and copies, and date the rest by one another. Undated ones keep their order."""
    copies = find_copies(settings.path, [file.name for file in files])
    # latest.jpg may be the only live file, beside frames that are long dead.
    sizes = {file.size_bytes for file in files if file.name not in copies}
    lone = {file.name for file in files if copies.get(file.name) == "alias" and file.size_bytes not in sizes}
    series: defaultdict[object, list[File]] = defaultdict(list)
    for file in files:
        if file.name in lone or file.name not in copies:
            series[series_of(file.name)].append(file)
    dated = {frame.file: frame for each in series.values() for frame in _dated(each, settings.path, zone)}
    frames = [dated[file] for file in files if file in dated]
    stated = sorted((frame for frame in frames if frame.time_source != "modified"), key=_captured_at)
    undated = [frame for frame in frames if frame.time_source == "modified"]
    if not settings.pattern:
        _refuse_several_cameras(stated, undated)
    return list(heapq.merge(stated, undated, key=_captured_at))


def _dated(files: list[File], root: Path, zone: tzinfo | None) -> list[Frame]:
    stamps = [Stamps(stamp_in_path(root, file.name), _stamp_in_exif(root / file.name)) for file in files]
    chosen = [choice.stamp for choice in choose_times(stamps, zone)]
    written: defaultdict[Stamp | None, list[float]] = defaultdict(list)
    for file, stamp in zip(files, chosen, strict=True):
        written[stamp].append(file.modified_s)
    frames: list[Frame] = []
    for file, stamp in zip(files, chosen, strict=True):
        modified = datetime.fromtimestamp(max(0, min(file.modified_s, datetime.now(UTC).timestamp())), UTC)
        if stamp is None or _has_stopped(written[stamp]) or _is_only_the_day_of(modified, stamp, zone):
            frames.append(Frame(file, modified, "modified"))
        else:
            moment = in_utc(stamp.moment, zone, frames[-1].captured_at if frames else None)
            frames.append(Frame(file, moment, stamp.source))
    return frames


def _stamp_in_exif(path: Path) -> Stamp | None:
    with contextlib.suppress(PictureError):
        header = read_header(path)
        return stamp_in_exif(header.exif_time, header.exif_offset)
    return None


def _has_stopped(written_s: list[float]) -> bool:
    """Whether files with one stated time were written so far apart that the clock must have stopped."""
    return len(written_s) >= _FEWEST_TO_SHOW_A_STOP and max(written_s) - min(written_s) > _LONGEST_BURST_S


def _is_only_the_day_of(modified: datetime, stamp: Stamp, zone: tzinfo | None) -> bool:
    return stamp.parts == 0 and modified.astimezone(zone).date() == stamp.moment.date()


def _refuse_several_cameras(stated: list[Frame], undated: list[Frame]) -> None:
    times = [*map(_captured_at, stated), *(None for _ in undated)]
    cameras = sorted(set(cameras_of([frame.file.name for frame in (*stated, *undated)], times)) - {""})
    if len(cameras) > 1:
        raise CameraError(
            f"the folder holds the pictures of several cameras ({printable(', '.join(cameras[:5]))}); give "
            'each a [[camera]] with a pattern such as "cam1_*", or set pattern = "*" if they are one'
        )


def _modified_s(file: File) -> float:
    return file.modified_s


def _captured_at(frame: Frame) -> datetime:
    return frame.captured_at
