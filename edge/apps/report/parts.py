"""Copies of the tables, cut by camera into parts that the page loads on need.

The tables only grow, so an index notes how far each has been copied, and only the rest is read. All of this
can be made again, and is whenever it no longer fits the tables.
"""

import csv
import shutil
from collections import defaultdict
from typing import Literal

import msgspec

from edge import __version__
from edge.apps.report.data_files import DamagedFileError, DataFiles
from edge.apps.report.frames import FrameCounts, FrameSummary, counts_of, points_of
from edge.apps.report.row_groups import RowGroup, parsed, row_groups_of
from edge.model.constants import MB, REPORT_FILES
from edge.model.ids import digest
from edge.model.rows import Daily, Event
from edge.store.results import Results
from edge.store.table_file import TablePosition

type TableName = Literal["frames", "pots", "daily", "events"]

TABLES: tuple[TableName, ...] = "frames", "pots", "daily", "events"
_FORMAT = f"1 {__version__}"
_PART_BYTES = MB // 2  # a browser parses this much in a few hundredths of a second
_BATCH_BYTES = 16 * MB


class Part(msgspec.Struct, omit_defaults=True):
    """Some consecutive rows of one table and one camera.

    `times_s` has their first and last time. `seqs` has the first and last `seq` of those that have no time.
    """

    row_bytes: int = 0
    file_bytes: dict[str, int] = {}
    times_s: list[float] = []
    seqs: list[int] = []
    tally: FrameCounts | None = None


class CameraIndex(msgspec.Struct):
    """What the report has of one camera.

    `changed` names the tables that have grown since `renew_cameras` last worked on it.
    """

    device: str
    name: str
    parts: dict[TableName, list[Part]] = msgspec.field(
        default_factory=lambda: {table: [] for table in TABLES}
    )
    changed: set[TableName] = set()
    latest_day: Daily | None = None
    open_events: list[Event] = []

    @property
    def key(self) -> str:
        """The camera's name in paths.

        It is a digest, so that it is unique on file systems that ignore case.
        """
        return digest(self.device, self.name)[:12]

    def file(self, kind: str, number: int) -> str:
        return f"{kind}/{self.key}/{number}"


class _Index(msgspec.Struct):
    format: str
    marks: dict[TableName, TablePosition] = {}
    cameras: dict[str, CameraIndex] = {}


class Parts:
    def __init__(self, results: Results) -> None:
        self._results = results
        self.files = DataFiles(results.folder / REPORT_FILES / "data")
        self._index = self._load()
        for table in TABLES:
            if not self._is_sound(table):
                self._forget(table)

    @property
    def cameras(self) -> list[CameraIndex]:
        return sorted(self._index.cameras.values(), key=lambda camera: (camera.device, camera.name))

    def copy_batch(self) -> bool:
        """Copy some of the new rows of each table, and return whether that was all of them."""
        ends = [self._copy_batch(table) for table in TABLES]
        return all(ends)

    def start_again(self) -> None:
        shutil.rmtree(self.files.folder, ignore_errors=True)
        self._index = _Index(_FORMAT)

    def save(self) -> None:
        self.files.write("index", msgspec.json.encode(self._index))

    def _load(self) -> _Index:
        try:
            self._index = msgspec.json.decode(self.files.read("index"), type=_Index)
            if self._index.format != _FORMAT:
                self.start_again()
        except DamagedFileError, ValueError:
            self.start_again()
        return self._index

    def _is_sound(self, table: TableName) -> bool:
        """Whether the copied parts still match the table.

        They may not, since a resumed replay cuts off its last day, an upgrade adds columns, and a user may
        delete files.
        """
        copied_to = self._index.marks.get(table, TablePosition())
        if not self._results.table(f"{table}.csv").holds(copied_to):
            return False
        parts = (part for camera in self._index.cameras.values() for part in camera.parts[table])
        return all(self.files.size(name) == size for part in parts for name, size in part.file_bytes.items())

    def _forget(self, table: TableName) -> None:
        shutil.rmtree(self.files.folder / table, ignore_errors=True)
        self._index.marks.pop(table, None)
        for camera in self._index.cameras.values():
            camera.parts[table] = []
            camera.changed.add(table)

    def _copy_batch(self, table: TableName) -> bool:
        source = self._results.table(f"{table}.csv")
        end = source.flush().length
        try:
            with source.path.open("rb") as lines:
                header = lines.readline()
                start = place = max(len(header), self._index.marks.get(table, TablePosition()).length)
                lines.seek(start)
                batch: defaultdict[tuple[str, str], list[RowGroup]] = defaultdict(list)
                for group in row_groups_of(header, lines):
                    batch[group.device, group.camera].append(group)
                    place += len(group.rows)
                    if place - start > _BATCH_BYTES:
                        break
                else:
                    if place != end:
                        raise ValueError("the file is not the one that is being written")
            for (device, name), groups in batch.items():
                camera = self._index.cameras.setdefault(f"{device}/{name}", CameraIndex(device, name))
                self._append(camera, table, header, groups)
        except ValueError, csv.Error, FileNotFoundError:
            raise self._results.edited(f"{table}.csv") from None
        self._index.marks[table] = source.mark_at(place)
        return place >= end

    def _append(self, camera: CameraIndex, table: TableName, header: bytes, groups: list[RowGroup]) -> None:
        """Add the rows to the camera's last part, and then to new parts. A group of rows is never split."""
        parts, waiting = camera.parts[table], groups[::-1]
        camera.changed.add(table)
        while waiting:
            if not parts or parts[-1].row_bytes >= _PART_BYTES:
                parts.append(Part())
            part, number = parts[-1], len(parts) - 1
            pieces = [self.files.read(camera.file(table, number)) if part.row_bytes else header]
            while waiting and part.row_bytes < _PART_BYTES:
                pieces.append(_add(waiting.pop(), part))
            contents: dict[str, bytes] = {table: b"".join(pieces)}
            if table == "frames":
                frames = list(parsed(contents[table], FrameSummary))
                part.tally, contents["points"] = counts_of(frames), points_of(frames)
            for kind, data in contents.items():
                part.file_bytes[camera.file(kind, number)] = self.files.write(camera.file(kind, number), data)


def _add(group: RowGroup, part: Part) -> bytes:
    part.row_bytes += len(group.rows)
    if group.time_s is None:
        part.seqs = [min([group.seq, *part.seqs]), max([group.seq, *part.seqs])]
    else:
        part.times_s = [min([group.time_s, *part.times_s]), max([group.time_s, *part.times_s])]
    return group.rows
