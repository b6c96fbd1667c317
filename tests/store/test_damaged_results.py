"""Damage to the ledger of a results folder is named, can be overwritten, and never costs a recording."""

import contextlib
import shutil
import sqlite3
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.apps.replay.progress import Progress, save_progress, saved_progress
from edge.model.constants import RESULTS_MARKER
from edge.model.errors import LeafedgeError
from edge.model.ids import digest
from edge.store.results import RECORDING, Results
from edge.store.table_file import TableFile
from tests.support.commands import rows_of
from tests.support.samples import sample_outcome

RELEASED = Path(__file__).parents[1] / "stored/format1/recording"
PAGE, JOB = 4096, digest("a replay")
PROGRESS = Progress(entry=3, frames=1, begun="abc", seqs={"top": 4})


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    folder, outcome = tmp_path_factory.mktemp("replayed"), sample_outcome()
    with Results(folder, JOB) as results:
        results.add_reading(outcome.reading, "masks/frame.jpg.png")
        results.add_pots(outcome.pots)
        for number in range(300):
            results.mark_seen(f"frame{number}.jpg 1000-1000")
        save_progress(PROGRESS, results)
    return folder


@contextlib.contextmanager
def damaged_copy(folder, data):
    """A page is zeroed, the end is cut off, or a bit that matters is flipped."""
    ledger = bytearray((folder / RESULTS_MARKER).read_bytes())
    page = PAGE * data.draw(st.integers(0, len(ledger) // PAGE - 1))
    match data.draw(st.sampled_from(["flip", "flip", "zero", "cut"])):
        case "zero":
            ledger[page : page + PAGE] = bytes(PAGE)
        case "cut":
            del ledger[page:]
        case "flip":
            used = [at for at in range(page, page + PAGE) if ledger[at] or at < 60]
            # Another version number is not damage, but a later release.
            ledger[data.draw(st.sampled_from(used).filter(lambda at: at != 63))] ^= 1 << data.draw(
                st.integers(0, 7)
            )
    with tempfile.TemporaryDirectory() as name:
        copy = shutil.copytree(folder, Path(name, "copy"))
        (copy / RESULTS_MARKER).write_bytes(ledger)
        yield copy


@settings(max_examples=150)
@given(st.data())
def test_a_damaged_replay_goes_on_rightly_or_not_at_all_and_can_be_overwritten(replayed, data):
    with damaged_copy(replayed, data) as folder:
        with contextlib.suppress(LeafedgeError), Results(folder, JOB) as results:
            assert saved_progress(results) == PROGRESS
            list(results.seen()), list(results.latest_pots())
        with Results(folder, JOB, overwrite=True) as results:
            assert (list(results.readings()), saved_progress(results)) == ([], Progress())


@settings(max_examples=150)
@given(st.data())
def test_a_damaged_recording_is_never_replaced(data):
    rows = (RELEASED / "frames.jsonl").read_bytes()
    with damaged_copy(RELEASED, data) as folder:
        with pytest.raises(LeafedgeError):
            Results(folder, JOB, overwrite=True)
        with contextlib.suppress(LeafedgeError), Results(folder, RECORDING) as results:
            list(results.days()), list(results.events())
        assert (folder / "frames.jsonl").read_bytes() == rows


def test_damage_that_shows_only_later_is_named_too(replayed, tmp_path):
    with pytest.raises(LeafedgeError, match=r"is damaged .*--overwrite"):  # noqa: SIM117
        with Results(shutil.copytree(replayed, tmp_path / "copy"), JOB):
            raise sqlite3.DatabaseError("database disk image is malformed")


def test_a_recording_is_known_by_its_rows_when_its_ledger_is_lost(tmp_path):
    reading = sample_outcome().reading
    with Results(tmp_path, RECORDING) as results:
        results.add_reading(reading, f"masks/house1/top/{reading.id[:2]}/{reading.id}.png")
        results.commit()
    (tmp_path / RESULTS_MARKER).write_bytes(bytes(PAGE))
    with pytest.raises(LeafedgeError, match="choose another folder"):
        Results(tmp_path, JOB, overwrite=True)
    assert [row["id"] for row in rows_of(tmp_path)] == [reading.id]


def test_a_length_past_the_end_of_a_table_is_not_held(tmp_path):
    with contextlib.closing(TableFile(tmp_path / "rows.csv", b"")) as table:
        table.append(b"a row\n")
        end = table.flush()
        assert (table.holds(end), table.holds(end._replace(length=end.length + 2))) == (True, False)


@pytest.mark.parametrize("digits", [19, 5000])
def test_an_impossible_length_is_damage(replayed, tmp_path, digits):
    folder = shutil.copytree(replayed, tmp_path / "copy")
    with contextlib.closing(sqlite3.connect(folder / RESULTS_MARKER)) as ledger, ledger:
        ledger.execute("UPDATE notes SET value = ? WHERE name = 'pots.csv'", [b"9" * digits + b" 1"])
    with pytest.raises(LeafedgeError, match="is damaged"):
        Results(folder, JOB)
