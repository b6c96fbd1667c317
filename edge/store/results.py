"""A folder of results, as replay and `watch` write it.

Rows are appended to the tables as they come. A ledger notes how far each table is whole, so that after an
interruption the unfinished ends are cut off and the work goes on without a gap or a repeat.
"""

import csv
import itertools
import os
import re
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

import msgspec

from edge.model.constants import LABELS, MASKS, OVERLAYS, REPORT_FILES, RESULTS_MARKER
from edge.model.errors import LeafedgeError
from edge.model.rows import Daily, Event, Outcome, PotReading, Reading
from edge.store.database import has_code, open_database
from edge.store.provenance import replayed_folders
from edge.store.table_file import TableFile, TablePosition
from edge.store.tables import csv_header, csv_rows, read_rows, respelt

FORMAT = 2
_SCHEMA = """
CREATE TABLE notes (name TEXT PRIMARY KEY, value);
CREATE TABLE seen (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE history (kind TEXT, rows BLOB);
CREATE TABLE trays (device TEXT, camera TEXT, captured_at TEXT, rows BLOB, PRIMARY KEY (device, camera))
"""
TABLES: dict[str, type[msgspec.Struct]] = {
    "frames.csv": Reading,
    "pots.csv": PotReading,
    "daily.csv": Daily,
    "events.csv": Event,
}
_HEADERS = {"frames.jsonl": b""} | {name: csv_header(row_type) for name, row_type in TABLES.items()}
REPORT = "report.html"
RECORDING = "watch"
_KEEP_NEWEST_TRAY = """
REPLACE INTO trays SELECT ?1, ?2, ?3, ?4
WHERE NOT EXISTS (SELECT 1 FROM trays WHERE device = ?1 AND camera = ?2 AND captured_at > ?3)
"""


class DamagedLedgerError(LeafedgeError):
    pass


class Results:
    def __init__(
        self,
        folder: Path,
        job: str,
        *,
        overwrite: bool = False,
        extras: Sequence[str] = (),
        job_before: Callable[[Self], str | None] = lambda _: None,
    ) -> None:
        """`job` is RECORDING or a digest of the work. Another job's results are refused, or overwritten.

        `job_before` may give another name under which the folder holds the same work.
        """
        self.folder, self._marker, self._job = folder, folder / RESULTS_MARKER, job
        self._trays: dict[tuple[str, str], Sequence[PotReading]] = {}
        try:
            self._open(overwrite, extras, job_before)
        except DamagedLedgerError:
            if not (overwrite and (folders := replayed_folders(folder))):
                raise
            self._replace_ledger(folders)
            self._open(overwrite, extras, job_before)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._open_files.close()
        if isinstance(error, sqlite3.Error):
            raise self._explained(error) from None

    def damaged(self, cause: object) -> DamagedLedgerError:
        if self._job != RECORDING and replayed_folders(self.folder):
            remedy = "start again with --overwrite"
        else:
            remedy = "the tables beside it can still be read, but choose another folder to go on"
        return DamagedLedgerError(f"{self._marker} is damaged ({cause!s:.80}); {remedy}")

    def conflict(self, what: str) -> LeafedgeError:
        return LeafedgeError(
            f"{self.folder} holds the results of {what}; choose another folder, or let replay replace them "
            "with --overwrite"
        )

    def edited(self, table: str) -> LeafedgeError:
        remedy = "" if self._job == RECORDING else ", or start again with --overwrite"
        return LeafedgeError(
            f"{self.folder / table} has been edited or removed; choose another folder{remedy}"
        )

    def clear(self) -> None:
        extras = self.extra_folders()
        with self._ledger:
            for kept in ("notes", "seen", "history", "trays"):
                self._ledger.execute(f"DELETE FROM {kept}")
        for name in MASKS, REPORT_FILES, *extras:
            shutil.rmtree(self.folder / name, ignore_errors=True)
        (self.folder / REPORT).unlink(missing_ok=True)
        for table in self._tables.values():
            table.clear()
        self.commit(job=self._job.encode())

    def extra_folders(self) -> list[str]:
        """The folders of pictures that these results hold besides the masks."""
        return [name for name in (LABELS, OVERLAYS) if name.encode() in (self.note("extras") or b"")]

    def _refuse_taken(self, names: Sequence[str]) -> None:
        """Raise if a folder with one of these names exists and leafedge did not make it.

        It is then never written in or cleared.
        """
        for name in set(names) - set(self.extra_folders()):
            if (self.folder / name).exists():
                raise LeafedgeError(
                    f"{self.folder} already holds {name}; choose another folder for the results"
                )

    def set_extra_folders(self, names: Sequence[str]) -> None:
        self.commit(extras=" ".join(sorted(set(names))).encode())

    def add_reading(self, reading: Reading, mask_file: str | None) -> None:
        reading = msgspec.structs.replace(reading, mask_file=mask_file)
        self._tables["frames.jsonl"].append(msgspec.json.encode(reading) + b"\n")
        self._tables["frames.csv"].append(csv_rows([reading]))

    def add_pots(self, pots: Sequence[PotReading]) -> None:
        self._tables["pots.csv"].append(csv_rows(pots))
        if pots and pots[0].status == "ok":
            self._trays[pots[0].device, pots[0].camera] = pots

    def add_history(self, days: Sequence[Daily] = (), events: Sequence[Event] = ()) -> None:
        for kind, rows in ("daily", days), ("events", events):
            if rows:
                self._tables[f"{kind}.csv"].append(csv_rows(rows))
                self._ledger.execute("INSERT INTO history VALUES (?, ?)", [kind, msgspec.json.encode(rows)])

    def add_picture(self, name: str, encoded: bytes, *, durable: bool = False) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.write(encoded)
            if durable:
                file.flush()
                os.fsync(file.fileno())

    def mark_seen(self, name: str) -> bool:
        """Return whether the name is new."""
        return self._ledger.execute("INSERT OR IGNORE INTO seen VALUES (?)", [name]).rowcount > 0

    def seen(self) -> Iterator[str]:
        return (
            name for [name] in self._ledger.execute("SELECT CAST(name AS TEXT) FROM seen WHERE name NOT NULL")
        )

    def note(self, name: str) -> bytes | None:
        row = self._ledger.execute("SELECT CAST(value AS BLOB) FROM notes WHERE name = ?", [name]).fetchone()
        return row[0] if row else None

    def commit(self, **notes: bytes) -> None:
        """Make all that was added so far safe, together with the notes."""
        for name, table in self._tables.items():
            if (end := table.flush()) != self._mark_of(name):
                table.sync()
                notes[name] = b"%d %d" % end
        trays = [(*key, pots[0].captured_at, msgspec.json.encode(pots)) for key, pots in self._trays.items()]
        with self._ledger:
            self._ledger.executemany("REPLACE INTO notes VALUES (?, ?)", notes.items())
            self._ledger.executemany(_KEEP_NEWEST_TRAY, trays)
        self._trays.clear()

    def table(self, name: str) -> TableFile:
        """Return a table's file. Callers must only read it."""
        return self._tables[name]

    def readings(self) -> Iterator[Reading]:
        self._tables["frames.jsonl"].flush()
        with (self.folder / "frames.jsonl").open("rb") as lines:
            try:
                yield from map(msgspec.json.Decoder(Reading).decode, lines)
            except ValueError:
                raise self.edited("frames.jsonl") from None

    def outcomes(self, pot_counts: Mapping[str, int]) -> Iterator[Outcome]:
        """A replay's readings with their pots, given how many pots each camera has."""
        self._tables["pots.csv"].flush()
        with (self.folder / "pots.csv").open(encoding="utf-8-sig", newline="") as lines:
            rows = read_rows(lines, PotReading)
            for reading in self.readings():
                count = pot_counts.get(reading.camera, 0)
                try:
                    pots = list(itertools.islice(rows, count))
                except ValueError, csv.Error:
                    raise self.edited("pots.csv") from None
                if [pot.id for pot in pots] != [reading.id] * count:
                    raise self.edited("pots.csv")
                yield Outcome(reading, pots, mask_png=None)

    def days(self) -> Iterator[Daily]:
        return self._rows("SELECT rows FROM history WHERE kind = 'daily'", list[Daily])

    def events(self) -> Iterator[Event]:
        return self._rows("SELECT rows FROM history WHERE kind = 'events'", list[Event])

    def latest_pots(self) -> Iterator[PotReading]:
        """Each camera's pots in its last measured frame, as of the last commit."""
        return self._rows("SELECT rows FROM trays", list[PotReading])

    def _rows[T](self, query: str, kind: type[list[T]]) -> Iterator[T]:
        try:
            for [rows] in self._ledger.execute(query):
                yield from msgspec.json.decode(rows, type=kind)
        except (ValueError, TypeError) as error:
            raise self.damaged(error) from None

    def _open(self, overwrite: bool, extras: Sequence[str], job_before: Callable[[Self], str | None]) -> None:
        self._refuse_others_files()
        self.folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as files:
            try:
                self._ledger = files.enter_context(closing(open_database(self._marker, _SCHEMA, FORMAT)))
                self._check_ledger()
                self._tables = {
                    name: files.enter_context(closing(TableFile(self.folder / name, header)))
                    for name, header in _HEADERS.items()
                }
                self._refuse_taken(extras)
                self._claim(overwrite, job_before)
                self._resume_tables()
            except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite's words may quote the damage
                raise self._explained(error) from None
            self._open_files = files.pop_all()

    def _refuse_others_files(self) -> None:
        """Raise if there are files with the results' names but no ledger, since they are someone else's."""
        has_marker = self._marker.exists()
        if has_marker and self._marker.stat().st_size > 0:
            return
        names = *_HEADERS, MASKS, REPORT, REPORT_FILES
        if taken := [name for name in names if (self.folder / name).exists()]:
            if has_marker:
                raise self.damaged("it is empty")
            raise LeafedgeError(
                f"{self.folder} already holds {taken[0]}; choose another folder for the results"
            )

    def _check_ledger(self) -> None:
        if self._ledger.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise self.damaged("its pages do not add up")
        tables = {sql for [sql] in self._ledger.execute("SELECT sql FROM sqlite_schema")}
        if not tables.issuperset(map(str.strip, _SCHEMA.split(";"))):
            raise self.damaged("its tables are not the right ones")
        job, is_begun = self.note("job") or b"", self._mark_of("frames.csv").length > 0
        if is_begun and job != RECORDING.encode() and not re.fullmatch(b"[0-9a-f]{24}", job):
            raise self.damaged("it no longer says what the results are of")

    def _explained(self, error: Exception) -> LeafedgeError:
        # A flipped bit in its header can make the ledger seem read-only, though the file is not.
        is_locked = has_code(error, sqlite3.SQLITE_READONLY) and not os.access(self._marker, os.W_OK)
        if is_locked or has_code(error, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
            return LeafedgeError(
                f"cannot use {self._marker} ({error}); check the disk or choose another folder"
            )
        return self.damaged(error)

    def _replace_ledger(self, folders: Sequence[str]) -> None:
        """Replace a damaged ledger with a new one, which records only the folders of pictures that are to be
        cleared.
        """
        for suffix in ("-journal", ""):
            Path(f"{self._marker}{suffix}").unlink(missing_ok=True)
        with closing(open_database(self._marker, _SCHEMA, FORMAT)) as ledger, ledger:
            ledger.execute("INSERT INTO notes VALUES ('extras', ?)", [" ".join(folders).encode()])

    def _claim(self, overwrite: bool, job_before: Callable[[Self], str | None]) -> None:
        """Clear another job's results, or refuse to."""
        before = (self.note("job") or b"").decode()
        if before == self._job and not overwrite:
            return
        if before == RECORDING:
            raise LeafedgeError(f"{self.folder} holds a recording, which is never replaced; choose another")
        if overwrite or self._mark_of("frames.jsonl").length == 0:
            self.clear()
        elif before != job_before(self):
            raise self.conflict("other settings")

    def _resume_tables(self) -> None:
        """Cut each table back to its last committed row, and upgrade any that an earlier release wrote."""
        for name, table in self._tables.items():
            table.adopt_upgrade(self._mark_of(name))  # if an upgrade was cut short
            if not table.holds(self._mark_of(name)):
                raise self.edited(name)
        for name, table in self._tables.items():
            table.cut_to(self._mark_of(name))
            if not table.has_header():
                self._upgrade(name, table)
        self.commit(job=self._job.encode())

    def _upgrade(self, name: str, table: TableFile) -> None:
        """Rewrite a table that has an earlier release's columns.

        The ledger changes before the file is replaced, so a power cut loses nothing.
        """
        end = table.write_upgrade(lambda row: respelt(row, TABLES[name]))
        with self._ledger:
            self._ledger.execute("REPLACE INTO notes VALUES (?, ?)", [name, b"%d %d" % end])
        table.adopt_upgrade(end)

    def _mark_of(self, table: str) -> TablePosition:
        if (mark := self.note(table)) and not re.fullmatch(rb"\d{1,18} \d{1,10}", mark):
            raise self.damaged(f"it has lost the length of {table}")
        return TablePosition(*map(int, (mark or b"").split()))
