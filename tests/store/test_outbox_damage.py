"""Damage to the outbox costs only what was damaged, is counted, and never alters a message."""

import contextlib
import functools
import random
import shutil
import sqlite3
import tempfile
from pathlib import Path

import pytest

from edge.model.constants import MB
from edge.model.messages import Message, Priority
from edge.store.outbox import Outbox
from tests.support.disks import PAGE_BYTES, SmallDisk, everything, flip_bit, zero_page

FIRST_FORMAT = Path(__file__).parents[1] / "stored/format1/outbox.sqlite"
NOTES = {"top/place": b"the place", "top/growth": random.Random(0).randbytes(9000)}
READINGS, DELIVERED = 200, 60


def reading(number):
    rng = random.Random(number)
    messages = [Message("leafedge/a/top/stats", rng.randbytes(700))]
    if number % 10 == 0:
        messages.append(Message("leafedge/a/top/mask", rng.randbytes(9000), Priority.MASKS))
    return messages


def contents(outbox):
    return {each.id: (each.topic, outbox.payload(each.id)) for each in everything(outbox)}


@functools.cache
def sound():
    """The file and what waits in it. Its free pages hold messages that were delivered."""
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Outbox(Path(folder), MB, 0)) as outbox:
        for number in range(DELIVERED + READINGS):
            outbox.put(reading(number), NOTES)
        outbox.remove(range(DELIVERED + DELIVERED // 10 + 1))
        return Path(folder, "outbox.sqlite").read_bytes(), contents(outbox)


def losses_after(folder, damage, *, while_open=False):
    """Assert all that must hold after any damage, and return how many messages it cost."""
    data, before = sound()
    (path := folder / "outbox.sqlite").write_bytes(data)
    outbox = Outbox(folder, MB, 0) if while_open else None
    damage(path)
    if outbox:
        outbox._disk.database.execute(
            "PRAGMA shrink_memory"
        )  # as a long backlog pushes pages out of the cache
    with contextlib.closing(outbox or Outbox(folder, MB, 0)) as outbox:
        after = {}
        while (listed := contents(outbox)) or outbox.counts()["backlog"]:
            after |= {key: message for key, message in listed.items() if message[1]}
            outbox.remove(after)
        assert after.items() <= before.items()
        assert {name: outbox.note(name) for name in NOTES} == NOTES
        counts = outbox.counts()
        assert counts["dropped_stats"] + counts["dropped_masks"] == len(before) - len(after)
        outbox.put([Message("new", b"1")], {})
        assert ([*contents(outbox).values()], outbox.is_in_memory) == ([("new", b"1")], False)
    return len(before) - len(after)


@pytest.mark.parametrize("while_open", [False, True])
def test_any_one_zeroed_page_loses_under_five_in_a_hundred(disk, while_open):
    pages = range(len(sound()[0]) // PAGE_BYTES)
    lost = [
        losses_after(disk.folder, functools.partial(zero_page, number=n), while_open=while_open)
        for n in pages
    ]
    assert 0 < max(lost) < 0.05 * READINGS


@pytest.mark.parametrize("while_open", [False, True])
def test_a_flipped_bit_alters_no_message(tmp_path, while_open):
    data, rng = sound()[0], random.Random(while_open)
    headers = [page + rng.randrange(16) for page in range(0, len(data), 4 * PAGE_BYTES)]
    before_topics = [
        data.index(b"leafedge/a", rng.randrange(200_000)) + rng.randrange(-12, 9) for _ in range(30)
    ]
    for place in [*rng.sample(range(100), 25), *headers, *before_topics, *rng.sample(range(len(data)), 20)]:
        damage = functools.partial(flip_bit, place=place, bit=rng.randrange(8))
        assert losses_after(tmp_path, damage, while_open=while_open) < 0.05 * READINGS


@pytest.mark.parametrize("bit", range(3))
def test_a_flipped_bit_does_not_pass_for_a_later_format(tmp_path, bit):
    assert losses_after(tmp_path, functools.partial(flip_bit, place=63, bit=bit)) == 0


def test_a_damaged_header_on_a_full_disk_loses_nothing(disk):
    def damage(path):
        zero_page(path, 0)
        disk.fill()

    Outbox(disk.folder, MB, 0).close()  # which leaves its journal
    assert losses_after(disk.folder, damage) == 0


@pytest.mark.parametrize("free_mb", [0, 9])
def test_a_backlog_larger_than_memory_is_salvaged_on_a_full_disk(tmp_path, free_mb):
    with contextlib.closing(SmallDisk(tmp_path, size_mb=40)) as disk:
        with contextlib.closing(Outbox(tmp_path, 100 * MB, 0)) as outbox:
            outbox.put([message for number in range(12_000) for message in reading(number)], NOTES)
            before = contents(outbox)
        zero_page(tmp_path / "outbox.sqlite", 0)
        disk.fill(leaving_bytes=free_mb * MB)
        with contextlib.closing(Outbox(tmp_path, 100 * MB, 200 * MB)) as outbox:
            after, counts = contents(outbox), outbox.counts()
            assert (after.items() <= before.items(), outbox.note("top/place")) == (True, NOTES["top/place"])
    # With not a byte to spare, the new file may hold a few masks less than the old.
    assert len(before) - len(after) == counts["dropped_masks"] <= (0 if free_mb else 0.005 * len(before))


def test_a_salvage_that_was_cut_short_is_finished(tmp_path):
    assert losses_after(tmp_path, lambda path: path.rename(f"{path}.unsalvaged-1")) == 0


def test_a_wrecked_file_is_kept_and_ids_go_on(tmp_path):
    outbox = Outbox(tmp_path, 100 * MB, 0)
    outbox.put([message for number in range(1000) for message in reading(number)], {})
    wreck = b"\xff" * (tmp_path / "outbox.sqlite").stat().st_size
    (tmp_path / "outbox.sqlite").write_bytes(wreck)
    assert everything(outbox) == []
    outbox.put(reading(1), {})
    assert [each.id for each in everything(outbox)] == [1101]
    assert [outbox.counts()[name] for name in ("outbox_resets", "dropped_stats", "dropped_masks")] == [
        1,
        1000,
        100,
    ]
    assert [path.read_bytes() for path in tmp_path.glob("*.corrupt-*")] == [wreck]


@pytest.mark.parametrize("state", ["sound", "cut short", "damaged", "on a full disk"])
def test_the_first_format_opens_whole(request, tmp_path, monkeypatch, state):
    disk = request.getfixturevalue("disk") if state == "on a full disk" else None
    folder = disk.folder if disk else tmp_path
    path = shutil.copy(FIRST_FORMAT, folder / "outbox.sqlite")
    with contextlib.closing(sqlite3.connect(path)) as old:
        messages = {
            number: (topic, payload) for number, _, topic, payload in old.execute("SELECT * FROM messages")
        }
        notes, counts = (dict(old.execute(f"SELECT * FROM {table}")) for table in ("notes", "counts"))
    if state == "cut short":
        with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):  # noqa: PT012
            patched.setattr("edge.store.outbox.upgrade.NoteRow.of_first_format", interrupt)
            Outbox(folder, MB, 0)
    elif state == "damaged":
        zero_page(path, 0)
    elif disk:
        disk.fill()
        outbox = Outbox(folder, MB, 0)
        assert {name: outbox.note(name) for name in notes} == notes
        assert contents(outbox).items() >= messages.items()
        outbox.close()
        disk.free()
    with contextlib.closing(Outbox(folder, MB, 0)) as outbox:
        assert {name: outbox.note(name) for name in notes} == notes
        assert contents(outbox).items() >= messages.items()
        if state != "damaged":
            assert (contents(outbox), outbox.counts()["dropped_masks"]) == (messages, counts["dropped_masks"])


def interrupt(_):
    raise KeyboardInterrupt
