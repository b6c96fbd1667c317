"""The outbox's bookkeeping, and its reading of SQLite's pages, each checked directly."""

import contextlib
import random
import sqlite3

import pytest

from edge.model.constants import MB
from edge.model.errors import LeafedgeError
from edge.model.messages import Message, Priority
from edge.store.outbox import Outbox
from edge.store.outbox.rows import MessageRow
from edge.store.outbox.salvage import Salvage
from edge.store.outbox.sqlite_pages import PAGE_BYTES, rows_in
from edge.store.outbox.tables import Tables
from tests.support.disks import everything
from tests.support.steps import StoppedClock

STATS, MASK = Message("stats", bytes(3000)), Message("mask", b"m" * 9000, Priority.MASKS)


def opened(folder):
    return contextlib.closing(Outbox(folder, 100 * MB, 0))


def ids(outbox):
    return [each.id for each in everything(outbox)]


def tamper(folder, script):
    sqlite3.connect(folder / "outbox.sqlite").executescript(script).connection.close()


def test_the_backlog_is_counted_exactly_and_no_id_is_used_twice(tmp_path):
    with opened(tmp_path) as outbox:
        outbox.put([STATS, MASK, STATS], {})
        outbox.remove([2, 3])
        assert (outbox.counts()["backlog"], ids(outbox)) == (1, [1])
    with opened(tmp_path) as outbox:
        outbox.put([STATS], {})
        assert (outbox.counts()["backlog"], ids(outbox)) == (2, [1, 4])


@pytest.mark.parametrize("damage", ["UPDATE messages SET payload = x'00'", "DELETE FROM messages"])
def test_a_message_that_was_altered_or_has_vanished_is_counted_once_with_no_salvage(tmp_path, damage):
    with opened(tmp_path) as outbox:
        outbox.put([STATS, MASK, STATS], {})
    tamper(tmp_path, f"{damage} WHERE id = 2")
    for _ in range(2):
        with opened(tmp_path) as outbox:
            counts = outbox.counts()
            assert [counts[name] for name in ("backlog", "dropped_masks", "outbox_resets")] == [2, 1, 0]
            assert ids(outbox) == [1, 3]


def test_ids_go_on_from_the_last_message_if_the_tally_is_lost(tmp_path):
    with opened(tmp_path) as outbox:
        outbox.put([STATS, STATS], {})
    tamper(tmp_path, "DELETE FROM notes; DELETE FROM spare_notes")
    with opened(tmp_path) as outbox:
        outbox.put([MASK], {})
        assert ids(outbox) == [1, 2, 3]


def test_a_change_that_fails_leaves_the_tally_as_it_was():
    def rows():
        yield MessageRow.of(1, STATS)
        raise OSError

    tables = Tables.in_memory()
    with contextlib.closing(tables.database):
        with pytest.raises(OSError):  # noqa: PT011
            tables.save(rows(), {"note": b"1"}, MB)
        assert (tables.counts()["backlog"], tables.waiting(0), tables.note("note")) == (0, [], None)


def test_space_is_claimed_at_the_start_for_when_something_else_fills_the_disk(disk):
    with opened(disk.folder) as outbox:
        disk.fill()
        for _ in range(15):
            outbox.put([STATS] * 20, {})
        assert (outbox.is_in_memory, len(ids(outbox))) == (False, 300)
        outbox.remove(ids(outbox))
    with opened(disk.folder) as outbox:
        assert ids(outbox) == []


def test_a_disk_that_failed_at_the_start_is_tried_again_after_a_wait(disk, monkeypatch):
    clock = StoppedClock(monkeypatch)
    disk.set_writable(False)
    with opened(disk.folder) as outbox:
        outbox.put([STATS], {})
        disk.set_writable(True)
        outbox.put([STATS], {})
        assert outbox.is_in_memory
        clock.now_s += 1
        outbox.put([STATS], {})
        assert (outbox.is_in_memory, ids(outbox)) == (False, [1, 2, 3])


def test_ids_go_on_from_an_emptied_outbox_that_cannot_be_written(disk):
    with opened(disk.folder) as outbox:
        outbox.put([STATS, STATS], {})
        outbox.remove([1, 2])
    disk.set_writable(False)
    with opened(disk.folder) as outbox:
        outbox.put([STATS], {})
        assert ids(outbox) == [3]


def test_the_next_format_is_not_taken_for_a_flipped_bit(tmp_path):
    with opened(tmp_path) as outbox:
        outbox._disk.tally.format = 3
        outbox.put([STATS], {})
    tamper(tmp_path, "PRAGMA user_version = 3")
    with pytest.raises(LeafedgeError, match="newer leafedge"):
        Outbox(tmp_path, MB, 0)


@pytest.mark.parametrize(
    ("values", "is_believed"),
    [
        ([10**9, 2, b"leafedge/a/top/stats", b'{"seq": 1}'], True),
        ([2**50, 2, b"leafedge/a/top/stats", b'{"seq": 1}'], False),
        ([1, 3, b"leafedge/a/top/stats", b'{"seq": 1}'], False),
        ([1, 2, b"leafedge/a/top/stat\0", b'{"seq": 1}'], False),
        ([1, 2, b"leafedge/a/top/stats", b'{"seq": 1'], False),
        ([1, 0, b"leafedge/a/top/mask", b"\x89PNG cut short"], False),
    ],
)
def test_a_row_with_no_checksum_is_believed_only_in_the_shape_of_a_message(values, is_believed):
    assert bool(MessageRow.of_first_format(values)) == is_believed


def test_pages_are_read_as_sqlite_reads_them(tmp_path):
    """With integers of every width, and records either side of each length at which they spill over."""
    rng = random.Random(0)
    numbers = [None, 0, 1, *(sign * 2**bits for bits in range(1, 63, 4) for sign in (1, -1))]
    sizes = [*range(40), *range(4040, 4070), *range(4560, 4590), *range(8130, 8160), 50_000]
    rows = {n**5: [numbers[n % len(numbers)], rng.randbytes(size)] for n, size in enumerate(sizes)}
    with contextlib.closing(sqlite3.connect(tmp_path / "file")) as database, database:
        database.execute("CREATE TABLE t (number, data)")
        database.executemany(
            "INSERT INTO t (rowid, number, data) VALUES (?, ?, ?)", [[key, *row] for key, row in rows.items()]
        )
    assert {row.rowid: row.values for row in rows_in(tmp_path / "file")} == rows


@pytest.mark.parametrize("next_page", [0, 3], ids=["cut", "in a circle"])
def test_a_record_whose_chain_of_pages_is_broken_is_left_out(tmp_path, next_page):
    script = "CREATE TABLE t (data); INSERT INTO t VALUES (zeroblob(20000)), (x'01')"
    tamper(tmp_path, script)
    with (path := tmp_path / "outbox.sqlite").open("r+b") as file:
        file.seek(2 * PAGE_BYTES)  # page 3, the first of the chain
        file.write(next_page.to_bytes(4))
    assert [row.values for row in rows_in(path)] == [[b"\x01"]]


def test_a_salvage_frees_the_space_of_what_it_has_read_and_of_nothing_else(disk):
    with opened(disk.folder) as outbox:
        outbox.put([MASK] * 300, {})
    path = disk.folder / "outbox.sqlite"
    salvage, before_bytes = Salvage(path), 512 * path.stat().st_blocks
    found = []
    for row in salvage.messages():
        found.append(row.id)
        if len(found) == 150:
            salvage.give_up_read_pages()
    assert sorted(found) == [*range(1, 301)]
    assert 512 * path.stat().st_blocks == pytest.approx(before_bytes / 2, rel=0.2)
