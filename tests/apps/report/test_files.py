"""The files beside the page, which are renewed bit by bit, and how often `watch` renews them."""

import io
import shutil
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image
from playwright.sync_api import expect

from edge.apps.report import parts
from edge.apps.report.data_files import DataFiles
from edge.apps.report.main import write_report
from edge.apps.report.row_groups import row_groups_of
from edge.apps.report.zone import offsets_of
from edge.apps.watch import renewal
from edge.config.layout import Grid
from edge.model.errors import LeafedgeError
from edge.model.rows import PotReading
from edge.store.results import RECORDING, Results
from edge.store.tables import csv_header, csv_rows
from edge.vision.drawing import overlay, overlay_layer, pot_colours
from tests.support.commands import scene
from tests.support.reports import SUBJECT, hours, made_up, record, report_of

FRAMES = [(day, camera) for day in hours(range(8)) for camera in ("a", "A")]


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(parts, "_PART_BYTES", 1500)
    monkeypatch.setattr(parts, "_BATCH_BYTES", 4000)


def frames_of(chosen):
    return [made_up(day, [1000 + 100 * day, 500], camera=camera) for day, camera in chosen]


def data_of(folder):
    files = DataFiles(folder / "report-files/data")
    names = (str(path.relative_to(files.folder).with_suffix("")) for path in files.folder.glob("*/**/*.js"))
    return {name: files.read(name) for name in names}


def test_a_report_that_grew_equals_one_made_at_once_and_rewrites_no_full_part(tmp_path):
    with Results(tmp_path, RECORDING) as results:
        for start in range(0, len(FRAMES), 12):
            record(results, frames_of(FRAMES[start : start + 12]))
            write_report(results, UTC, SUBJECT)
            if start == 12:
                full = {
                    path: path.stat().st_mtime_ns for path in tmp_path.glob("report-files/data/pots/*/0.js")
                }
        assert len(full) == 2
        assert full == {path: path.stat().st_mtime_ns for path in full}
        grown = data_of(tmp_path)
        shutil.rmtree(tmp_path / "report-files")
        write_report(results, UTC, SUBJECT)
    assert grown == data_of(tmp_path)
    rows = [row for name, data in grown.items() if name.startswith("pots") for row in data.splitlines()[1:]]
    assert sorted(rows) == sorted((tmp_path / "pots.csv").read_bytes().splitlines()[1:])


@pytest.mark.parametrize("pattern", ["index.js", "cameras/*", "points/*/0.js", "pots/*/*", "daily/*/*"])
@pytest.mark.parametrize("harm", ["deleted", "emptied", "zeroed"])
def test_files_that_were_lost_or_damaged_are_made_again(tmp_path, pattern, harm):
    whole = data_of(report_of(tmp_path, frames_of(FRAMES)))
    for path in tmp_path.glob(f"report-files/data/{pattern}"):
        if harm == "deleted":
            path.unlink()
        else:
            path.write_bytes(bytes(path.stat().st_size * (harm == "zeroed")))
    assert data_of(report_of(tmp_path)) == whole


def test_an_edited_table_is_named(tmp_path):
    with Results(tmp_path, RECORDING) as results:
        record(results, frames_of(FRAMES))
        table = tmp_path / "pots.csv"
        table.write_bytes(table.read_bytes().replace(b"2027-03-02", b"yesterday!"))
        with pytest.raises(LeafedgeError, match=r"pots\.csv has been edited"):
            write_report(results, UTC, SUBJECT)


def test_points_and_values_are_found_across_parts(tmp_path, read):
    late, early = ([each for each in FRAMES if (each[0] > 4) == side] for side in (True, False))
    reader = read(report_of(tmp_path, frames_of(late), frames_of(early)))
    reader.press(reader[".map button"].first)
    reader[".slider input"].fill("7")
    expect(reader[".viewer .values"]).to_contain_text("Pot 1 in this frameLeaf area12.5 cm²")
    assert len(reader.points(".view .dots.plain")) == 24


@given(st.lists(st.lists(st.text('a,"\r\n=é', min_size=1), min_size=1, max_size=3), max_size=4))
def test_runs_are_whole_frames_whatever_their_text(frames):
    pot = made_up(0, [1]).pots[0]
    tables = [
        csv_rows([replace(pot, id=f"id{seq}", seq=seq, pot=name, file=name) for name in names])
        for seq, names in enumerate(frames)
    ]
    lines = [line + b"\n" for line in b"".join(tables).split(b"\n")[:-1]]
    assert [(run.seq, run.rows) for run in row_groups_of(csv_header(PotReading), lines)] == list(
        enumerate(tables)
    )


@given(st.sampled_from(["Europe/London", "Australia/Lord_Howe", "Africa/Casablanca"]), st.integers(0, 10**8))
def test_offsets_are_those_of_the_zone(name, since_s):
    zone, first_s = ZoneInfo(name), 1_700_000_000
    offsets = offsets_of(zone, first_s, first_s + since_s)
    for time_s in first_s + since_s, offsets[-1][0], max(offsets[-1][0] - 1, offsets[0][0]):
        found = next(offset for start_s, offset in reversed(offsets) if start_s <= time_s)
        assert found == datetime.fromtimestamp(time_s, zone).utcoffset().total_seconds()


@pytest.mark.parametrize(
    ("has_news", "size_bytes", "takes_s", "renewals"),
    [
        (False, 1000, 0, 96),
        (True, 1000, 0, 17_280),
        (True, 10**6, 0, 1759),
        (True, 1000, 10, 412),
        (True, 10**9, 0, 96),
    ],
)
def test_a_day_of_renewals_is_bounded_in_time_and_bytes(
    tmp_path, monkeypatch, has_news, size_bytes, takes_s, renewals
):
    class Clock:
        now_s = 0

        def monotonic(self):
            return self.now_s

    def write(*_):
        clock.now_s += takes_s
        written.append(clock.now_s)
        return size_bytes

    clock, written = Clock(), []
    monkeypatch.setattr(renewal, "time", clock)
    monkeypatch.setattr(renewal, "write_report", write)
    with Results(tmp_path, RECORDING) as results:
        report = renewal.ReportRenewal(results, UTC)
        while clock.now_s < 86_400:
            if report.is_due():
                report.renew(clock.now_s * has_news, set(), has_broker=True)
            clock.now_s += 1
    assert len(written) == pytest.approx(renewals, abs=2)


def test_the_layer_laid_over_a_frame_is_its_overlay():
    truth, pots = scene(20.5), Grid(rows=2, columns=3).pots()
    layer = Image.open(io.BytesIO(overlay_layer(truth.mask, (), (160, 120)))).convert("RGBA")
    laid = Image.alpha_composite(Image.fromarray(truth.bgr[..., ::-1]).convert("RGBA"), layer)
    assert np.abs(np.asarray(laid, int)[..., 2::-1] - overlay(truth.bgr, truth.mask)).max() <= 1

    layer = np.asarray(Image.open(io.BytesIO(overlay_layer(truth.labels, pots, (160, 120)))).convert("RGBA"))
    is_edge = layer[..., 3] == 255
    assert set(truth.labels[is_edge]) == set(range(1, 7))
    assert np.array_equal(layer[is_edge][:, 2::-1], pot_colours(pots)[truth.labels[is_edge]])
