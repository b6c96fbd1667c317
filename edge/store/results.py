"""A folder of results, as replay and `watch` write it.

Rows are appended to the tables as they come. A ledger notes how far each table is whole, so that after an
interruption the unfinished ends are cut off and the work goes on without a gap or a repeat.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import msgspec

from edge.model import MASKS, RESULTS_MARKER, Daily, Event, LeafedgeError, PotReading, Reading
from edge.store.database import open_database
from edge.store.table_file import Mark, TableFile
from edge.store.tables import csv_header, csv_rows

FORMAT = 2
_SCHEMA = """
CREATE TABLE notes (name TEXT PRIMARY KEY, value);
CREATE TABLE seen (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE history (kind TEXT, rows BLOB);
CREATE TABLE trays (device TEXT, camera TEXT, captured_at TEXT, rows BLOB, PRIMARY KEY (device, camera))
"""
_HEADERS = {
    "frames.jsonl": b"",
    "frames.csv": csv_header(Reading),
    "pots.csv": csv_header(PotReading),
    "daily.csv": csv_header(Daily),
    "events.csv": csv_header(Event),
}
REPORT = "report.html"
RECORDING = "watch"
_KEEP_NEWEST_TRAY = """
REPLACE INTO trays SELECT ?1, ?2, ?3, ?4
WHERE NOT EXISTS (SELECT 1 FROM trays WHERE device = ?1 AND camera = ?2 AND captured_at > ?3)
"""


class Results:
    def __init__(
        self, folder: Path, job: str, *, overwrite: bool = False, extras: Sequence[str] = ()
    ) -> None:
        """`job` names the work: a folder that holds another job's results is refused, or overwritten."""
        self.folder, marker = folder, folder / RESULTS_MARKER
        ours = marker.exists() and marker.stat().st_size > 0
        if not ours and (taken := [name for name in (*_HEADERS, MASKS, REPORT) if (folder / name).exists()]):
            raise LeafedgeError(f"{folder} already holds {taken[0]}; choose another folder for the results")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            self._ledger = open_database(marker, _SCHEMA, FORMAT)
        except sqlite3.Error as error:
            raise LeafedgeError(f"cannot use {marker} ({error}); choose another folder") from None
        self._tables = {name: TableFile(folder / name, header) for name, header in _HEADERS.items()}
        self._trays: dict[tuple[str, str], Sequence[PotReading]] = {}
        try:
            self._refuse_taken(extras)
            self._take_up(job.encode(), overwrite)
        except BaseException:
            self.__exit__()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._ledger.close()
        for table in self._tables.values():
            table.close()

    def conflict(self, what: str) -> LeafedgeError:
        return LeafedgeError(
            f"{self.folder} holds the results of {what}; choose another folder, or let replay replace them "
            "with --overwrite"
        )

    def clear(self) -> None:
        job, extras = self.note("job") or b"", self.extra_folders()
        with self._ledger:
            for kept in ("notes", "seen", "history", "trays"):
                self._ledger.execute(f"DELETE FROM {kept}")
        for name in MASKS, *extras:
            shutil.rmtree(self.folder / name, ignore_errors=True)
        (self.folder / REPORT).unlink(missing_ok=True)
        for table in self._tables.values():
            table.clear()
        self.commit(job=job)

    def extra_folders(self) -> list[str]:
        """The folders of pictures that these results hold besides the masks."""
        return (self.note("extras") or b"").decode().split()

    def _refuse_taken(self, names: Sequence[str]) -> None:
        """A folder that leafedge did not make is never written in, or cleared."""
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
        return (name for [name] in self._ledger.execute("SELECT name FROM seen"))

    def note(self, name: str) -> bytes | None:
        row = self._ledger.execute("SELECT value FROM notes WHERE name = ?", [name]).fetchone()
        return bytes(row[0]) if row else None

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

    def readings(self) -> Iterator[Reading]:
        self._tables["frames.jsonl"].flush()
        with (self.folder / "frames.jsonl").open("rb") as lines:
            yield from map(msgspec.json.Decoder(Reading).decode, lines)

    def days(self) -> Iterator[Daily]:
        return self._rows("SELECT rows FROM history WHERE kind = 'daily'", list[Daily])

    def events(self) -> Iterator[Event]:
        return self._rows("SELECT rows FROM history WHERE kind = 'events'", list[Event])

    def latest_pots(self) -> Iterator[PotReading]:
        """Each camera's pots in its last measured frame, as of the last commit."""
        return self._rows("SELECT rows FROM trays", list[PotReading])

    def _rows[T](self, query: str, kind: type[list[T]]) -> Iterator[T]:
        for [rows] in self._ledger.execute(query):
            yield from msgspec.json.decode(rows, type=kind)

    def _take_up(self, job: bytes, overwrite: bool) -> None:
        before = self.note("job")
        if before != job and before == RECORDING.encode():
            raise LeafedgeError(f"{self.folder} holds a recording, which is never replaced; choose another")
        is_unused = before != job and self._mark_of("frames.jsonl").length == 0
        if overwrite or is_unused:
            self.clear()
        elif before != job:
            raise self.conflict("other settings")
        for name, table in self._tables.items():
            table.adopt_upgrade(self._mark_of(name))  # if an upgrade was cut short
            if not table.holds(self._mark_of(name)):
                remedy = "" if job == RECORDING.encode() else ", or start again with --overwrite"
                raise LeafedgeError(f"{table.path} has been edited or removed; choose another folder{remedy}")
        for name, table in self._tables.items():
            table.cut_to(self._mark_of(name))
            if not table.has_header():
                self._upgrade(name, table)
        self.commit(job=job)

    def _upgrade(self, name: str, table: TableFile) -> None:
        """An earlier release wrote fewer columns. The ledger changes first, so a power cut loses nothing."""
        end = table.write_upgrade()
        with self._ledger:
            self._ledger.execute("REPLACE INTO notes VALUES (?, ?)", [name, b"%d %d" % end])
        table.adopt_upgrade(end)

    def _mark_of(self, table: str) -> Mark:
        return Mark(*map(int, (self.note(table) or b"").split()))
