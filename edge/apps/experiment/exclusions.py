"""Reading the file of `--exclude`: the pots and frames that are left out of the groups."""

import contextlib
import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from edge.apps.experiment.pot_names import PotNames
from edge.apps.replay.plan import Entry
from edge.capture.finder import file_name, printable
from edge.config.analysis import Analysis
from edge.config.sheet import SheetRow, read_sheet, read_text, tidy
from edge.experiments.design import PlantId
from edge.model.errors import LeafedgeError

_NAMING = "pot", "frame", "file"
_COLUMNS = *_NAMING, "camera", "from", "to", "reason"


class ExcludedPot(NamedTuple):
    plant: PlantId
    first: str | None
    last: str | None
    reason: str | None

    def covers(self, date: str) -> bool:
        return (self.first or date) <= date <= (self.last or date)


class ExcludedFrame(NamedTuple):
    camera: str
    file: str
    video_frame: int | None
    """None for a picture, or for a whole video."""
    reason: str | None


type Exclusion = ExcludedPot | ExcludedFrame


def read_exclusions(path: Path, cameras: Mapping[str, Analysis], entries: Iterable[Entry]) -> list[Exclusion]:
    """The file is a table, or else a list with a pot's or a frame's name on each line."""
    text, finder = read_text(path), _Finder(cameras, entries)
    rows = read_sheet(text, path, _NAMING)
    if rows is None:
        lines = enumerate(map(tidy, text.splitlines()), 1)
        rows = [
            SheetRow(f"{path}, line {number}", {"pot": name, "frame": name})
            for number, name in lines
            if name and not name.startswith("#")
        ]
    else:
        for row in rows:
            _check_columns(row)
    return list(dict.fromkeys(map(finder.exclusion_of, rows)))


class _Finder:
    """Finds the pot or the frame that a row of the file names."""

    def __init__(self, cameras: Mapping[str, Analysis], entries: Iterable[Entry]) -> None:
        self._pots = {name: PotNames(pot.name for pot in each.pots()) for name, each in cameras.items()}
        self._by_path: defaultdict[str, list[Entry]] = defaultdict(list)
        self._by_name: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            path = tidy(printable(entry.name))
            self._by_path[path].append(entry)
            self._by_name[file_name(path)].append(entry)

    def exclusion_of(self, row: SheetRow) -> Exclusion:
        name = next(row.cells[column] for column in _NAMING if column in row.cells)
        camera = row.cells.get("camera")
        if camera and camera not in self._pots:
            raise LeafedgeError(f'{row.place}: there is no camera "{camera}", only {", ".join(self._pots)}')
        found: list[Exclusion] = []
        if "pot" in row.cells:
            found += self._pots_named(name, camera, row)
        if row.cells.keys() & {"frame", "file"}:
            found += self._frames_named(name, camera, row)
        if not found:
            raise LeafedgeError(
                f'{row.place}: "{name}" matches nothing; name a pot as in pots.csv, or a frame by its file '
                "as in frames.csv"
            )
        if len(found) > 1:
            raise LeafedgeError(
                f'{row.place}: "{name}" matches {len(found)} pots or frames; give a frame with its folder, '
                'and a pot in a table with the columns "camera" and "pot"'
            )
        return found[0]

    def _pots_named(self, name: str, only: str | None, row: SheetRow) -> list[ExcludedPot]:
        first, last = _date(row, "from"), _date(row, "to")
        if first and last and first > last:
            raise LeafedgeError(f'{row.place}: "from" is later than "to"; swap them')
        return [
            ExcludedPot(PlantId(camera, pot), first, last, row.cells.get("reason"))
            for camera in ([only] if only else self._pots)
            if (pot := self._pots[camera].find(name))
        ]

    def _frames_named(self, name: str, only: str | None, row: SheetRow) -> list[ExcludedFrame]:
        entries, number = self._files_named(name), None
        if not entries and (in_video := re.fullmatch(r"(.+)#(\d{1,9})", name)):
            number = int(in_video[2])
            entries = [
                each for each in self._files_named(in_video[1]) if each.is_video and number < each.frames
            ]
        return [
            ExcludedFrame(entry.camera, printable(entry.name), number, row.cells.get("reason"))
            for entry in entries
            if only in (None, entry.camera)
        ]

    def _files_named(self, name: str) -> list[Entry]:
        return self._by_path.get(name) or self._by_name.get(name, [])


def _check_columns(row: SheetRow) -> None:
    """Refuse unknown or clashing columns.

    If a misspelt "from" passed, the pot would be left out of every day.
    """
    if unknown := [column for column in row.cells if column not in _COLUMNS]:
        raise LeafedgeError(f'{row.place}: there can be no column "{unknown[0]}", only {", ".join(_COLUMNS)}')
    if len(row.cells.keys() & _NAMING) != 1:
        raise LeafedgeError(f"{row.place}: name either a pot or a frame")
    if "pot" not in row.cells and row.cells.keys() & {"from", "to"}:
        raise LeafedgeError(f'{row.place}: "from" and "to" are for pots; leave them blank for a frame')


def _date(row: SheetRow, column: str) -> str | None:
    if (typed := row.cells.get(column)) is None:
        return None
    if parts := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T]0?0:00(?::00)?)?", typed):
        with contextlib.suppress(ValueError):
            return str(datetime.date(*map(int, parts.groups())))
    raise LeafedgeError(
        f'{row.place}: cannot read "{typed}" as a date; give the year first, as in 2027-03-01'
    )
