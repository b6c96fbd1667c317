import os
import sqlite3
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.model import MB, LeafedgeError, Message, Worth
from edge.store.outbox import Outbox


def reading(number, mask_bytes=20_000):
    return [
        Message("stats", b"%d" % number + bytes(3000)),
        Message("mask", os.urandom(mask_bytes), Worth.MASKS),
    ]


def everything(outbox):
    listed = []
    while batch := outbox.waiting(listed[-1].id if listed else 0):
        listed += batch
    return listed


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
def test_on_a_full_disk_the_newest_stats_are_kept_and_still_flow(tmp_path, bound):
    outbox = Outbox(tmp_path, 100 * MB, 1e18 if bound == "floor" else 0)
    size = (tmp_path / "outbox.sqlite").stat().st_size
    if bound == "disk":  # SQLite's own stand-in for a disk with no room left
        outbox._database.execute(f"PRAGMA max_page_count = {size // 4096}")
    for number in range(0, 700, 10):
        outbox.put([message for each in range(10) for message in reading(number + each, 2000)], {})
    assert assert_accounted_for(outbox, 700, 700)["stats"] > 300
    assert (tmp_path / "outbox.sqlite").stat().st_size == size
    newest = [each for each in everything(outbox) if each.topic == "stats"][-1]
    assert outbox.payload(newest.id).startswith(b"699")
    outbox.remove(each.id for each in everything(outbox))
    assert outbox.counts()["backlog"] == 0


def test_damage_found_later_is_set_aside_and_ids_go_on(tmp_path):
    outbox = Outbox(tmp_path, 100 * MB, 0)
    outbox.put([message for number in range(300) for message in reading(number)], {})
    last_id = everything(outbox)[-1].id
    with (tmp_path / "outbox.sqlite").open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 4 * MB)
    outbox.remove(range(last_id))
    outbox.put(reading(1), {"note": b"kept"})
    assert [each.id for each in everything(outbox)] == [last_id + 1, last_id + 2]
    assert (outbox.note("note"), outbox.counts()["outbox_resets"]) == (b"kept", 1)
    assert max(path.stat().st_size for path in tmp_path.glob("*.corrupt-*")) > 6 * MB


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    sqlite3.connect(tmp_path / "outbox.sqlite").executescript("PRAGMA user_version = 99").connection.close()
    with pytest.raises(LeafedgeError, match="newer leafedge"):
        Outbox(tmp_path, MB, 0)
    assert not list(tmp_path.glob("*corrupt*"))
