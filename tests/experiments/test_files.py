"""Layouts and exclusions, as spreadsheets save them and people type them."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from edge.apps.experiment.exclusions import ExcludedFrame, ExcludedPot, read_exclusions
from edge.apps.experiment.layouts import read_layouts
from edge.apps.replay.plan import Entry
from edge.config.layout import Pot
from edge.config.sheet import read_sheet, tidy
from edge.experiments.design import PlantId
from edge.model.errors import ConfigError, LeafedgeError
from edge.model.rows import PotReading
from edge.store.tables import csv_header, csv_rows, read_rows
from tests.support.experiments import camera_with
from tests.support.samples import sample_outcome

ENTRIES = [Entry(name, camera="top") for name in ("mon/a.png", "tue/a.png", "tue/b, c.png")]
ENTRIES += [Entry("film.mp4", frames=5, camera="top")]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "sheet.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        'pot,water\n1,"sec, très"\n2,wet',
        "\ufeffPot;WATER;;\r\n1,0;sec, très;;\r\n;;;\r\n2,0;wet;;\r\n\r\n",
        " pot \twater\r01\t sec,\xa0 tre\u0300s \r2.0\twet\r",
        'Trial 3,,\n\n"","water","pot"\n"0","sec, très","1"\n"1", "wet", 2\n',
        'sep=;\n"pot";"water"\n"1";"sec,\ntrès"\n"2";"wet"\n',
    ],
)
def test_a_layout_reads_the_same_however_it_was_saved(saved, text):
    expected = {PlantId("top", "1"): {"water": "sec, très"}, PlantId("top", "2"): {"water": "wet"}}
    assert read_layouts({"top": camera_with(saved(text))}) == expected


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text().map(tidy).filter(bool), max_size=5), st.sampled_from(",;\t"))
def test_any_text_survives_a_sheet(cells, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("pot", "water"), *enumerate(cells)])
    assert [row.cells["water"] for row in read_sheet(text.getvalue(), "sheet.csv", ["pot"])] == cells


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("pot,water\n1,dry\n9,wet", 'line 3: camera top has no pot "9"; its pots are 1, 2'),
        ("pot,water\n1,dry\n1.0,wet", 'line 3: pot "1" of camera top already has a row'),
        ("pot,water\n,dry", "line 2: this row names no pot"),
        ("plant,water\n1,dry", 'no column is named "pot"'),
        ("pot\n1\n2", "no pot of camera top has a group"),
        ("pot,water,Water\n1,a,b", 'two columns are named "water"'),
        ("pot,dose\n1,0,5", "line 2: there are more cells than columns"),
        ('pot,water\n1,"dry\n2,wet', "line 2: this is not valid CSV"),
        ("camera,pot,water\ntpo,1,dry", 'there is no camera "tpo"'),
        ("pot,water\n1,très".encode("cp1252"), "not UTF-8"),
        ("pot,water\n1,dry".encode("utf-16"), "not UTF-8"),
        pytest.param("\n" * 2_000_001, "up to 2 MB", id="large"),
    ],
)
def test_a_bad_layout_is_refused_with_the_cause(saved, content, cause):
    with pytest.raises(ConfigError, match=cause):
        read_layouts({"top": camera_with(saved(content))})


def test_cameras_may_share_a_layout(saved):
    camera = camera_with(saved("camera,pot,water\nleft,1,dry\nright,1,wet\n,2,some\nabsent,99,dry"))
    layout = read_layouts({"left": camera, "right": camera}, ["absent"])
    assert [(*plant, cells["water"]) for plant, cells in layout.items()] == [
        ("left", "1", "dry"),
        ("right", "1", "wet"),
        ("left", "2", "some"),
        ("right", "2", "some"),
    ]


def test_pots_whose_names_are_alike_are_told_apart(saved):
    pots = tuple(Pot(name=name, box=(0, 0, 1, 1)) for name in ("a", "A", "1", "01", "Basil"))
    camera = camera_with(saved("pot,water\nA,x\n01,x\nbasil,x"), grid=None, pot=pots)
    assert [plant.pot for plant in read_layouts({"top": camera})] == ["A", "01", "Basil"]


def test_exclusions_are_a_list_or_a_table(saved):
    def read(text):
        return read_exclusions(saved(text), {"top": camera_with(None)}, ENTRIES)

    assert read("# spoilt\r\n3\r\n\r\nmon/a.png\r\nb, c.png\r\nfilm.mp4#4\r\n3") == [
        ExcludedPot(PlantId("top", "3"), None, None, None),
        ExcludedFrame("top", "mon/a.png", None, None),
        ExcludedFrame("top", "tue/b, c.png", None, None),
        ExcludedFrame("top", "film.mp4", 4, None),
    ]
    assert read("Pot;Frame;From;To;Reason\n2,0;;2027/3/1;2027-03-04 00:00:00;mould\n;film.mp4;;;") == [
        ExcludedPot(PlantId("top", "2"), "2027-03-01", "2027-03-04", "mould"),
        ExcludedFrame("top", "film.mp4", None, None),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("99", 'line 1: "99" matches nothing'),
        ("film.mp4#5", "matches nothing"),
        ("frame\n3", "matches nothing"),
        ("camera,frame\nside,mon/a.png", "matches nothing"),
        ("a.png", "matches 2"),
        ("3", "matches 2"),
        ("camera,pot\ntpo,3", 'no camera "tpo"'),
        ("pot,since\n3,2027-03-01", 'no column "since"'),
        ("pot,frame\n3,mon/a.png", "either a pot or a frame"),
        ("frame,to\nmon/a.png,2027-03-01", "are for pots"),
        ("pot,from\n3,01/02/2027", "give the year first"),
        ("pot,from,to\n3,2027-03-02,2027-03-01", "swap them"),
    ],
)
def test_a_bad_exclusion_is_refused_with_the_cause(saved, text, cause):
    with pytest.raises(LeafedgeError, match=cause):
        read_exclusions(saved(text), dict.fromkeys(["top", "side"], camera_with(None)), ENTRIES)


def test_pot_rows_read_back_as_they_were_written():
    names = "=1+1", "'quoted", "1", "null", "a,b", "-N"
    pots = [
        replace(pot, pot=name, neighbour=name) for pot, name in zip(sample_outcome().pots, names, strict=True)
    ]
    text = (csv_header(PotReading) + csv_rows(pots)).decode("utf-8-sig")
    assert list(read_rows(io.StringIO(text), PotReading)) == pots
