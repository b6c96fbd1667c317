"""What can still be read from an outbox that SQLite will not open or cannot walk."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from edge.model import Priority
from edge.store.outbox_rows import TALLY, MessageRow, NoteRow, Tally
from edge.store.sqlite_pages import rows_in


class Salvage:
    def __init__(self, path: Path, known: Tally | None = None) -> None:
        """`known` is the file's tally, if it was open when the damage showed."""
        self._path = path
        self._found: list[set[int]] = [set() for _ in Priority]
        newest: dict[str, NoteRow] = {}
        for _, values in rows_in(path):
            if note := NoteRow.checked(values) or NoteRow.of_first_format(values):
                name = note.name.decode()
                newest[name] = max(note, newest.get(name, note), key=lambda copy: copy.generation)
        saved = newest.pop(TALLY, None)
        self.tally = known or (msgspec.json.decode(saved.value, type=Tally) if saved else Tally(format=1))
        self.notes = {name: note.value for name, note in newest.items()}

    def messages(self) -> Iterator[MessageRow]:
        """In no order. Freed pages still hold messages that were delivered, and those are left out."""
        for rowid, [_, *values] in filter(lambda row: row[1], rows_in(self._path)):
            row = MessageRow.checked([rowid, *values])
            if not row and self.tally.format == 1:
                row = MessageRow.of_first_format([rowid, *values])
            if row and row.id > self.tally.gone_up_to_id and row.id not in self._found[row.priority]:
                self._found[row.priority].add(row.id)
                yield row

    def losses(self) -> Counter[str]:
        """Once `messages` has been gone through, the counts of those that it did not find."""
        return self.tally.losses([len(ids) for ids in self._found])
