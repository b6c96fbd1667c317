"""The outbox's tables in one SQLite database, on disk or in memory. Each change is one transaction."""

import contextlib
import copy
import logging
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Self

import msgspec

from edge.model.messages import Priority, Waiting
from edge.retry import Outage
from edge.store.outbox.rows import TALLY, MessageRow, NoteRow, OutboxCounts, checksum, dropped
from edge.store.outbox.sqlite_pages import PAGE_BYTES

log = logging.getLogger(__name__)

# Notes hold a crop's whole history, so each is kept twice, on different pages.
_NOTE_TABLES = "notes", "spare_notes"
_NOTE_COLUMNS = "(name TEXT PRIMARY KEY, value BLOB, generation INTEGER, checksum INTEGER)"
SCHEMA = f"""
CREATE TABLE messages (id INTEGER PRIMARY KEY, priority INTEGER, topic TEXT, payload BLOB, checksum INTEGER);
CREATE INDEX by_priority ON messages (priority, id);
CREATE TABLE notes {_NOTE_COLUMNS};
CREATE TABLE spare_notes {_NOTE_COLUMNS}
"""
_SLACK_BYTES = 4 * PAGE_BYTES  # for the pages that a new row may split
_BATCH = 64
_QUICKLY_COUNTED = 1000


class DamageError(sqlite3.DatabaseError):
    """Damage that SQLite has not noticed."""


class Tables:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        database.text_factory = bytes  # damaged text may not be UTF-8
        saved = self.note(TALLY)
        self.tally = msgspec.json.decode(saved, type=OutboxCounts) if saved else OutboxCounts()
        self._dropping = Outage(log)

    @classmethod
    def in_memory(cls) -> Self:
        return cls(sqlite3.connect(":memory:", check_same_thread=False).executescript(SCHEMA).connection)

    def save(
        self,
        rows: Iterable[MessageRow],
        notes: Mapping[str, bytes],
        room_bytes: float,
        counts: Counter[str] | None = None,
    ) -> None:
        """To stay within `room_bytes`, the oldest messages of the lowest priority are dropped and counted."""
        with self.transaction():
            self.tally.count(counts or Counter())
            for name, value in notes.items():
                # SQLite writes a copy's new pages before it frees the old ones.
                growth_bytes = max(0, len(value) - len(self.note(name) or b""))
                self._make_room(len(value) + growth_bytes, room_bytes, Priority.STATS)
                self.write_note(name, value)
            for row in rows:
                self._insert(row, room_bytes)

    def remove(self, message_ids: Iterable[int]) -> set[int]:
        """Return those that were here."""
        if present := set(filter(self._contains, message_ids)):
            with self.transaction():
                for message_id in sorted(present):
                    self._delete(message_id)
        return present

    def rows(self, after_id: int) -> Iterator[MessageRow]:
        """The next few messages, oldest first."""
        return self._checked(f"WHERE id > ? ORDER BY id LIMIT {_BATCH}", after_id)

    def waiting(self, after_id: int) -> list[Waiting]:
        return [Waiting(row.id, row.topic.decode(), len(row.payload)) for row in self.rows(after_id)]

    def payload(self, message_id: int) -> bytes | None:
        return next((row.payload for row in self._checked("WHERE id = ?", message_id)), None)

    def note(self, name: str) -> bytes | None:
        return self.notes("WHERE name = ?", name).get(name)

    def notes(self, condition: str = "", *values: object) -> dict[str, bytes]:
        """A note is read from whichever of its copies is whole."""
        copies = (
            self.database.execute(f"SELECT * FROM {table} {condition}", values) for table in _NOTE_TABLES
        )
        whole = [note for rows in copies for row in rows if (note := NoteRow.checked(row))]
        return {note.name.decode(): note.value for note in sorted(whole, key=lambda note: note.generation)}

    def counts(self) -> Counter[str]:
        """Return the backlog and the counts of losses.

        Raises DamageError if rows have vanished without an error, which shows once the backlog is short.
        """
        expected = sum(self.tally.waiting)
        query = f"SELECT count(*) FROM (SELECT 1 FROM messages NOT INDEXED LIMIT {_QUICKLY_COUNTED})"
        if self._value(query) != min(expected, _QUICKLY_COUNTED):
            raise DamageError("messages have vanished")
        backlog = Counter(backlog=expected, backlog_bytes=self.used_bytes() if expected else 0)
        return backlog + Counter(self.tally.counts)

    def check_structure(self) -> None:
        """Read the whole file, and raise unless its tables are sound. Their rows may still be damaged."""
        [verdict] = self.database.execute("PRAGMA integrity_check(1)").fetchone()
        with contextlib.closing(Tables.in_memory().database) as new:
            if verdict != b"ok" or _columns(self.database) != _columns(new):
                raise DamageError("its tables are broken")

    def remove_damaged_rows(self) -> Counter[str]:
        """Return the counts of what was lost."""
        found, damaged = [0] * len(Priority), []
        for values in self.database.execute("SELECT * FROM messages"):
            if row := MessageRow.checked(values):
                found[row.priority] += 1
            else:
                damaged.append(values[:1])
        losses = self.tally.losses(found)
        if damaged or found != self.tally.waiting:
            with self.transaction():
                self.database.executemany("DELETE FROM messages WHERE id = ?", damaged)
                self.tally.waiting = found
                self.tally.last_id = max(self.tally.last_id, self._value("SELECT max(id) FROM messages"))
                self.tally.count(losses)
        return losses

    def size_bytes(self) -> int:
        return self._value("PRAGMA page_count") * PAGE_BYTES

    def notes_bytes(self) -> int:
        """Return the space that the notes take, including the unused parts of their pages."""
        return len(_NOTE_TABLES) * self._value(f"SELECT sum(length(value) + {PAGE_BYTES // 2}) FROM notes")

    def used_bytes(self) -> int:
        return self.size_bytes() - self._value("PRAGMA freelist_count") * PAGE_BYTES

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Save the tally with the block's changes. If they fail, the tally in memory is restored too."""
        before = copy.deepcopy(self.tally)
        self.tally.generation += 1
        try:
            with self.database:
                yield
                self.write_note(TALLY, msgspec.json.encode(self.tally))
        except BaseException:
            self.tally = before
            raise

    def write_note(self, name: str, value: bytes) -> None:
        """Call this within a transaction."""
        note = NoteRow(name.encode(), value, self.tally.generation)
        update = "UPDATE SET value = ?2, generation = ?3, checksum = ?4"
        for table in _NOTE_TABLES:
            query = f"INSERT INTO {table} VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO {update}"
            self.database.execute(query, [name, value, note.generation, checksum(note)])

    def _checked(self, condition: str, *values: object) -> Iterator[MessageRow]:
        for stored in self.database.execute(f"SELECT * FROM messages {condition}", values):
            if not (row := MessageRow.checked(stored)):
                raise DamageError("a message does not match its checksum")
            yield row

    def _contains(self, message_id: int) -> bool:
        return bool(self._value("SELECT 1 FROM messages WHERE id = ?", message_id))

    def _insert(self, row: MessageRow, room_bytes: float) -> None:
        if self._contains(row.id):  # it was being moved here when that was cut short
            return
        self.tally.last_id = max(self.tally.last_id, row.id)
        if not self._make_room(len(row.payload), room_bytes, row.priority):
            self._count_drop(row.priority)
            return
        if self.used_bytes() < room_bytes / 2:
            self._dropping.end("The outbox has room again.")
        query = "INSERT INTO messages VALUES (?, ?, CAST(? AS TEXT), ?, ?)"
        self.database.execute(query, [*row, checksum(row)])
        self.tally.waiting[row.priority] += 1
        self.tally.gone_up_to_id = min(self.tally.gone_up_to_id, row.id - 1)

    def _make_room(self, size_bytes: int, room_bytes: float, priority: int) -> bool:
        """Drop messages of this priority or a lower one until there is room. Return whether there is."""
        needed_bytes = size_bytes + _SLACK_BYTES
        query = "SELECT id FROM messages WHERE priority <= ? ORDER BY priority, id LIMIT 1"
        while self.used_bytes() + needed_bytes > room_bytes:
            if needed_bytes > room_bytes or not (oldest := self._value(query, int(priority))):
                return False
            self._count_drop(self._delete(oldest))
        return True

    def _delete(self, message_id: int) -> int:
        """Return its priority."""
        query = "DELETE FROM messages WHERE id = ? RETURNING priority"
        match self.database.execute(query, [message_id]).fetchall():
            case [[int(priority)]] if priority in Priority:
                self.tally.waiting[priority] -= 1
            case _:
                raise DamageError("a message is not where its index says")
        if not self._value("SELECT 1 FROM messages WHERE id < ? LIMIT 1", message_id):
            self.tally.gone_up_to_id = max(self.tally.gone_up_to_id, message_id)
        return priority

    def _count_drop(self, priority: int) -> None:
        self._dropping.begin("The outbox is full: the oldest masks go first, and `health` counts them.")
        self.tally.count(Counter([dropped(priority)]))

    def _value(self, query: str, *values: object) -> int:
        """Return the integer that the query gives, or 0 if it gives none."""
        match self.database.execute(query, values).fetchone():
            case [int(value)]:
                return value
        return 0


def _columns(database: sqlite3.Connection) -> Sequence[object]:
    return [
        database.execute(f"PRAGMA table_info({table})").fetchall() for table in ("messages", *_NOTE_TABLES)
    ]
