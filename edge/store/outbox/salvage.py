"""What can still be read from an outbox that SQLite will not open or cannot walk."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from edge.model.messages import Priority
from edge.store.outbox.rows import TALLY, MessageRow, NoteRow, OutboxCounts
from edge.store.outbox.sqlite_pages import give_up_pages, rows_in


class Salvage:
    def __init__(self, path: Path, known: OutboxCounts | None = None) -> None:
        """`known` is the file's tally, if it was open when the damage showed."""
        self._path = path
        self._found: list[set[int]] = [set() for _ in Priority]
        self._read_pages: set[int] = set()
        newest: dict[str, NoteRow] = {}
        for _, values, *_ in rows_in(path):
            if note := NoteRow.checked(values) or NoteRow.of_first_format(values):
                name = note.name.decode()
                newest[name] = max(note, newest.get(name, note), key=lambda copy: copy.generation)
        saved = newest.pop(TALLY, None)
        self.tally = known or (
            msgspec.json.decode(saved.value, type=OutboxCounts) if saved else OutboxCounts(format=1)
        )
        self.notes = {name: note.value for name, note in newest.items()}

    def messages(self) -> Iterator[MessageRow]:
        """Yield them in no order. Freed pages still hold delivered messages, which are left out."""
        last_page = 0
        for rowid, values, page, overflow_pages in rows_in(self._path):
            if last_page not in (0, page):
                self._read_pages.add(last_page)
            last_page = page
            row = MessageRow.checked([rowid, *values[1:]])  # SQLite stores the id as the rowid
            if not row and self.tally.format == 1:
                row = MessageRow.of_first_format([rowid, *values[1:]])
            if row and row.id > self.tally.gone_up_to_id and row.id not in self._found[row.priority]:
                self._found[row.priority].add(row.id)
                self._read_pages |= overflow_pages
                yield row

    def give_up_read_pages(self) -> None:
        """Free the disk space of the messages yielded so far, to make room for them in a new file."""
        give_up_pages(self._path, self._read_pages)
        self._read_pages.clear()

    def losses(self) -> Counter[str]:
        """Once `messages` has been gone through, the counts of those that it did not find."""
        return self.tally.losses([len(ids) for ids in self._found])
