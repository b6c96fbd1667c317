"""What a folder of results keeps, cuts off, refuses and clears."""

import os
from pathlib import Path

import pytest

from edge.model.constants import MASKS, RESULTS_MARKER
from edge.model.errors import LeafedgeError
from edge.store.results import REPORT, Results
from tests.support.commands import table_of
from tests.support.samples import sample_event, sample_outcome

JOB, OTHER_JOB = "a" * 24, "b" * 24


def add_frame(results, name):
    results.mark_seen(name)
    results.add_reading(sample_outcome().reading, f"{MASKS}/{name}.png")
    results.add_picture(f"{MASKS}/{name}.png", b"mask")
    results.add_pots(sample_outcome().pots)
    results.add_history(events=[sample_event(id=name)])


def row_counts(folder):
    return [len(table_of(folder / f"{name}.csv")) for name in ("frames", "pots", "events")]


@pytest.fixture
def folder(tmp_path):
    """One frame was committed, and the run was cut short in the next."""
    with Results(tmp_path, JOB) as results:
        add_frame(results, "first")
        results.commit()
        add_frame(results, "second")
    return tmp_path


def test_only_what_was_committed_is_kept(folder):
    with Results(folder, JOB) as results:
        assert (list(results.seen()), [event.id for event in results.events()]) == (["first"], ["first"])
        assert [results.mark_seen(name) for name in ("first", "second")] == [False, True]
        assert len(list(results.latest_pots())) == 6
    assert row_counts(folder) == [1, 6, 1]


def test_the_unfinished_end_of_a_long_table_is_cut_off_too(tmp_path):
    with Results(tmp_path, JOB) as results:
        for number in range(20):
            results.commit()
            add_frame(results, str(number))
    with Results(tmp_path, JOB):
        assert row_counts(tmp_path) == [19, 6 * 19, 19]


def test_another_jobs_results_are_refused_unless_it_is_the_same_work(folder):
    with pytest.raises(LeafedgeError, match="other settings"):
        Results(folder, OTHER_JOB)
    with Results(folder, OTHER_JOB, job_before=lambda _: JOB):
        assert row_counts(folder) == [1, 6, 1]


@pytest.mark.parametrize("job", [JOB, OTHER_JOB])
def test_overwriting_leaves_nothing_of_the_old_results(folder, job):
    (folder / REPORT).write_text("of the old results")
    with Results(folder, job, overwrite=True) as results:
        assert [*results.seen(), *results.events(), *results.readings(), *results.latest_pots()] == []
    assert row_counts(folder) == [0, 0, 0]
    assert not any((folder / name).exists() for name in (MASKS, REPORT))


def test_an_emptied_ledger_is_named_and_the_tables_are_left_alone(folder):
    (folder / RESULTS_MARKER).write_bytes(b"")
    with pytest.raises(LeafedgeError, match=r"is damaged \(it is empty\)"):
        Results(folder, JOB)
    assert row_counts(folder) == [2, 12, 2]


def test_a_full_disk_is_not_taken_for_damage(disk):
    disk.fill()
    with pytest.raises(LeafedgeError, match="check the disk"):
        Results(disk.folder, JOB)


def test_rows_reach_the_disk_before_the_ledger_counts_them(tmp_path, monkeypatch):
    synced = {}

    def note_sync(descriptor):
        synced[Path(f"/proc/self/fd/{descriptor}").readlink().name] = results.note("frames.csv")

    with Results(tmp_path, JOB) as results:
        before = results.note("frames.csv")
        monkeypatch.setattr(os, "fsync", note_sync)
        add_frame(results, "first")
        results.add_picture("durable.png", b"mask", durable=True)
        results.commit()
    assert synced == dict.fromkeys(
        ["durable.png", "frames.jsonl", "frames.csv", "pots.csv", "events.csv"], before
    )
