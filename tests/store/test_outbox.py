import os
import sqlite3
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.model.constants import MB
from edge.model.errors import LeafedgeError
from edge.model.messages import Message, Priority
from edge.store.outbox import Outbox
from tests.support.disks import everything


def reading(number, mask_bytes=20_000):
    return [
        Message("stats", b"%d" % number + bytes(3000)),
        Message("mask", os.urandom(mask_bytes), Priority.MASKS),
    ]


def assert_accounted_for(outbox, stats, masks):
    kept, counts = Counter(each.topic for each in everything(outbox)), outbox.counts()
    assert (kept["stats"] + counts["dropped_stats"], kept["mask"] + counts["dropped_masks"]) == (stats, masks)
    assert counts["backlog"] == kept.total()
    return kept


@given(st.lists(st.integers(1, 150_000), min_size=1, max_size=15))
def test_within_the_quota_masks_go_before_stats_and_every_drop_is_counted(sizes):
    with tempfile.TemporaryDirectory() as folder:
        outbox = Outbox(Path(folder), 0.15 * MB, 0)
        for number, size in enumerate(sizes):
            outbox.put(reading(number, size), {})
        assert assert_accounted_for(outbox, len(sizes), len(sizes))["stats"] == len(sizes)
        assert Path(folder, "outbox.sqlite").stat().st_size <= 0.15 * MB
        outbox.close()


@pytest.mark.parametrize("bound", ["floor", "disk"])
def test_on_a_full_disk_the_newest_stats_outlive_pots_and_masks(disk, bound):
    outbox = Outbox(disk.folder, 100 * MB, 1e18 if bound == "floor" else 0)
    if bound == "disk":
        disk.fill()
    for number in range(700):
        pots = Message("pots", bytes(12_000), Priority.POTS)
        outbox.put([*reading(number), pots], {"history": os.urandom(30_000)})
    outbox.close()
    outbox = Outbox(disk.folder, 100 * MB, 0)
    kept = assert_accounted_for(outbox, 700, 700)
    assert (kept["stats"] > 400, kept["pots"] <= 1, kept["mask"] <= 1) == (True, True, True)
    numbers = [
        int(outbox.payload(each.id).rstrip(b"\0")) for each in everything(outbox) if each.topic == "stats"
    ]
    assert numbers == list(range(700 - kept["stats"], 700))
    outbox.remove(each.id for each in everything(outbox))
    assert (outbox.counts()["backlog"], outbox.is_in_memory) == (0, False)


@pytest.mark.parametrize("bound", ["floor", "disk"])
def test_the_histories_of_a_hub_never_crowd_out_its_readings(disk, bound):
    outbox = Outbox(disk.folder, 100 * MB, 1e18 if bound == "floor" else 0)
    if bound == "disk":
        disk.fill()
    for camera in range(64):
        outbox.put(reading(camera)[:1], {f"{camera}/growth": os.urandom(20_000)})
    assert assert_accounted_for(outbox, 64, 0)["stats"] == 64
    assert outbox.is_in_memory == (bound == "disk")


@pytest.mark.parametrize("free_bytes", [0, 20_000, 150_000])
def test_with_no_room_messages_wait_in_memory_and_then_move_to_the_disk(disk, free_bytes):
    disk.fill(leaving_bytes=free_bytes)
    outbox = Outbox(disk.folder, 100 * MB, 0)
    for number in range(30):
        outbox.put(reading(number), {"place": b"%d" % number})
    outbox.remove([1, 2])
    assert (outbox.is_in_memory, outbox.note("place"), len(everything(outbox))) == (True, b"29", 58)
    disk.free()
    outbox.close()
    outbox = Outbox(disk.folder, 100 * MB, 0)
    assert ([each.id for each in everything(outbox)], outbox.note("place")) == ([*range(3, 61)], b"29")


def test_a_read_only_disk_still_gives_its_notes_and_messages(disk):
    outbox = Outbox(disk.folder, 100 * MB, 0)
    outbox.put(reading(1), {"place": b"1"})
    outbox.close()
    disk.set_writable(False)
    outbox = Outbox(disk.folder, 100 * MB, 0)
    assert outbox.note("place") == b"1"
    outbox.put(reading(2), {"place": b"2"})
    assert [each.id for each in everything(outbox)] == [1, 2, 3, 4]
    outbox.remove([1, 3])
    disk.set_writable(True)
    outbox.close()
    outbox = Outbox(disk.folder, 100 * MB, 0)
    assert ([each.id for each in everything(outbox)], outbox.note("place")) == ([2, 4], b"2")


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    Outbox(tmp_path, MB, 0).close()
    sqlite3.connect(tmp_path / "outbox.sqlite").executescript("PRAGMA user_version = 99").connection.close()
    with pytest.raises(LeafedgeError, match="newer leafedge"):
        Outbox(tmp_path, MB, 0)
    assert not list(tmp_path.glob("*corrupt*"))
