"""A recording that the first release wrote opens whole, and goes on under today's columns."""

import shutil
from pathlib import Path

import pytest

from edge.store.results import RECORDING, Results
from edge.store.table_file import TableFile
from tests.support.commands import table_of
from tests.support.samples import sample_outcome

RELEASED = Path(__file__).parents[1] / "stored/format1/recording"
TABLES = "frames.csv", "pots.csv", "daily.csv", "events.csv"


class PowerCutError(Exception):
    pass


@pytest.mark.parametrize("cut_in", [None, "write_upgrade", "adopt_upgrade"])
def test_old_rows_keep_their_values_under_the_new_header(tmp_path, monkeypatch, cut_in):
    folder = shutil.copytree(RELEASED, tmp_path / "recording")

    def fail(*_):
        raise PowerCutError

    if cut_in:
        write = TableFile.write_upgrade

        def write_and_fail(table, upgraded_row):
            end = write(table, upgraded_row)
            table.adopt_upgrade = fail
            return end if cut_in == "adopt_upgrade" else fail()

        with monkeypatch.context() as patch:
            patch.setattr(TableFile, "write_upgrade", write_and_fail)
            with pytest.raises(PowerCutError):
                Results(folder, RECORDING)

    with Results(folder, RECORDING) as results:
        results.add_reading(sample_outcome().reading, None)
        results.add_pots(sample_outcome().pots)
        results.commit()
        assert len(list(results.readings())) == 4
        assert [event.event for event in results.events()] == ["missing"]
        assert len(list(results.days())) == 4
    for name in TABLES:
        respelt = {"True": "TRUE", "False": "FALSE"}
        old = [
            {key: respelt.get(cell, cell) for key, cell in row.items()} for row in table_of(RELEASED / name)
        ]
        new = table_of(folder / name)
        assert old
        assert [{key: row[key] for key in old[0]} for row in new[: len(old)]] == old
        assert all(None not in row and None not in row.values() for row in new)
    assert table_of(folder / "pots.csv")[-1]["pot"] == "6"
