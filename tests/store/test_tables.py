"""Every table loads in pandas and R with the types that its rows declare."""

import csv
import functools
import io

import pytest

from edge.apps.columns import ROW_TYPES, write_columns
from edge.model.fields import fields_of
from edge.model.rows import Event
from edge.store.tables import csv_header, csv_rows, read_rows
from tests.support import wait_for
from tests.support.commands import leafedge, save, scene, table_of, write_config
from tests.support.data_frames import in_pandas, in_r

NAMES = "1", "NA", "1e3", "T", "007", "True"
TEXTS = *NAMES, "None", "nan", "123456789012", "12e345678901", " a ", 'é "1", it\'s #2\\\n葉'
VALUES = {"flag": [True, False], "integer": [0, 2**40], "number": [2.0, 1.5e-7]}
FROM_CELL = {"flag": {"TRUE": True, "FALSE": False}.__getitem__, "integer": int, "number": float}
LOADERS = {"pandas": in_pandas, "R": in_r, "R in the C locale": functools.partial(in_r, locale="C")}


def column(field, cells, *, has_integers):
    kind = {"choice": "text", "integer": "integer" if has_integers else "number"}.get(field.kind, field.kind)
    return kind, [cell and pytest.approx(cell, rel=1e-12) for cell in cells] if kind == "number" else cells


def written(path, *, has_integers=False):
    """The columns that a table should load as."""
    rows, columns = table_of(path), {}
    for field in fields_of(ROW_TYPES[path.name]):
        cells = [FROM_CELL.get(field.kind, str)(row[field.name]) if row[field.name] else None for row in rows]
        columns[field.name] = column(field, cells, has_integers=has_integers)
    return columns


def write_tables(folder, cells_of):
    """Return the paths. `cells_of` gives a field's cells."""
    folder.mkdir()
    write_columns(folder)
    for name, row_type in ROW_TYPES.items():
        columns = {field.name: cells_of(field) for field in fields_of(row_type)}
        columns["schema"] = [1] * len(columns["schema"])
        rows = [
            row_type(**dict(zip(columns, cells, strict=True)))
            for cells in zip(*columns.values(), strict=True)
        ]
        (folder / name).write_bytes(csv_header(row_type) + csv_rows(rows))
    return [folder / name for name in ROW_TYPES]


def cells_with(text):
    return lambda field: [*VALUES.get(field.kind, [text, text]), None]


def assert_loads(loaded, expected):
    assert list(loaded) == list(expected)
    for name in expected:
        assert (name, loaded[name]) == (name, expected[name])


@pytest.mark.parametrize("loader", LOADERS)
def test_the_docs_calls_keep_every_fields_type_and_value(tmp_path, loader):
    cases = [*map(cells_with, TEXTS), lambda _: [None]]
    tables = {path: case for n, case in enumerate(cases) for path in write_tables(tmp_path / str(n), case)}
    without_rows = write_tables(tmp_path / "results", lambda _: [])
    loaded = LOADERS[loader](tmp_path, [*tables, *without_rows])
    for path, cells_of in (tables | dict.fromkeys(without_rows, lambda _: [])).items():
        first, *fields = fields_of(ROW_TYPES[path.name])
        expected = {
            field.name: column(field, cells_of(field), has_integers=loader == "pandas") for field in fields
        }
        assert loaded[path].pop("schema")[1] == [1] * len(cells_of(first))
        assert_loads(loaded[path], expected)


@pytest.mark.parametrize("loader", ["pandas", "R"])
def test_a_plain_call_reads_numbers_booleans_and_ordinary_text(tmp_path, loader):
    def cells_of(field):
        return [*VALUES[field.kind], None] if field.kind in VALUES else ["a", "b", "é"]

    for path, loaded in LOADERS[loader](
        tmp_path, write_tables(tmp_path / "out", cells_of), plain=True
    ).items():
        expected = written(path)
        assert loaded.pop("schema")[1] == expected.pop("schema")[1]
        assert_loads(loaded, expected)


def test_all_that_replay_and_watch_write_loads(tmp_path, port, start):
    for day in range(12, 15):
        save(tmp_path / f"frames/2027-03-{day}_1200.png", scene(day + 0.5).bgr)
    save(tmp_path / "frames/2027-03-15_0100.png", scene(15.04).bgr)
    save(tmp_path / "frames/2027-03-15_1200.png", scene(0.5).bgr)
    boxes = [[x / 3, y / 2, (x + 1) / 3, (y + 1) / 2] for y in range(2) for x in range(3)]
    pots = [{"name": name, "box": box} for name, box in zip(NAMES, boxes, strict=True)]
    groups = [f"{name},{'NA' if place % 2 else '01'}" for place, name in enumerate(NAMES)]
    (tmp_path / "layout.csv").write_text("\n".join(["pot,line", *groups]))
    config = write_config(tmp_path, port, {"pot": pots, "mm_per_px": 3, "layout": "layout.csv"})
    watcher = start("watch", "--config", config, "--out", tmp_path / "recorded")
    wait_for(lambda: "device(s)" in watcher.log)
    leafedge("replay", "frames", "--config", config, "--out", "results", "--publish", cwd=tmp_path)
    wait_for(lambda: table_of(tmp_path / "recorded/events.csv"))
    assert watcher.stop() == 0

    paths = [path for path in tmp_path.glob("*/*.csv") if path.name != "columns.csv"]
    assert (len(paths), all(map(table_of, paths))) == (2 * len(ROW_TYPES) - 1, True)
    for loader in "pandas", "R":
        tables = LOADERS[loader](tmp_path, paths)
        assert tables[tmp_path / "recorded/pots.csv"]["pot"][1][:6] == list(NAMES)
        for path, loaded in tables.items():
            assert_loads(loaded, written(path, has_integers=loader == "pandas"))


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("-a", "'-a"),
        (" =1", "' =1"),
        ("'-a", "''-a"),
        ("'' @a", "''' @a"),
        ("'a", "'a"),
        ("'", "'"),
        (" '-a", " '-a"),
        ("a-b", "a-b"),
    ],
)
def test_the_guard_against_formulas_can_always_be_undone(text, cell):
    row = Event(
        schema=1, id="a", device="d", camera="c", captured_at="t", event="picked", pot=text, detail="d"
    )
    table = (csv_header(Event) + csv_rows([row])).decode("utf-8-sig")
    assert [each["pot"] for each in csv.DictReader(io.StringIO(table))] == [cell]
    assert list(read_rows(io.StringIO(table), Event)) == [row]
