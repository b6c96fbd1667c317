"""Bringing an outbox of format 1, which had no checksums, up to date in its own file."""

from collections import Counter

from edge.model.messages import Priority
from edge.store.outbox.rows import MessageRow, NoteRow, checksum, dropped
from edge.store.outbox.tables import Tables

NEW_COLUMNS = """
ALTER TABLE messages RENAME worth TO priority;
ALTER TABLE messages ADD checksum INTEGER;
ALTER TABLE notes ADD generation INTEGER;
ALTER TABLE notes ADD checksum INTEGER;
CREATE TABLE spare_notes (name TEXT PRIMARY KEY, value BLOB, generation INTEGER, checksum INTEGER)
"""
_BATCH = 32


def add_checksums(tables: Tables) -> None:
    """Do what is left after NEW_COLUMNS. The old table of counts goes last, so this can be cut short."""
    database = tables.database
    if not database.execute("SELECT 1 FROM sqlite_schema WHERE name = 'counts'").fetchone():
        return
    query = f"SELECT id, priority, topic, payload FROM messages WHERE id > ? ORDER BY id LIMIT {_BATCH}"
    while batch := database.execute(query, [tables.tally.last_id]).fetchall():
        with tables.transaction():  # a little at a time, so that the journal stays small
            for values in batch:
                _add_checksum(tables, values)
    with tables.transaction():
        for values in database.execute("SELECT name, value FROM notes WHERE checksum IS NULL").fetchall():
            if note := NoteRow.of_first_format(values):
                tables.write_note(note.name.decode(), note.value)
        for name, count in database.execute("DELETE FROM counts RETURNING name, value").fetchall():
            if isinstance(name, bytes) and isinstance(count, int):
                tables.tally.count(Counter({name.decode(errors="replace"): count}))
        database.execute("DROP TABLE counts")


def _add_checksum(tables: Tables, values: tuple[int, int, object, object]) -> None:
    message_id, priority, *_ = values
    if row := MessageRow.of_first_format(values):
        tables.database.execute("UPDATE messages SET checksum = ? WHERE id = ?", [checksum(row), message_id])
        tables.tally.waiting[priority] += 1
        tables.tally.last_id = message_id
    else:
        tables.database.execute("DELETE FROM messages WHERE id = ?", [message_id])
        tables.tally.count(Counter([dropped(priority if priority in Priority else Priority.STATS)]))
