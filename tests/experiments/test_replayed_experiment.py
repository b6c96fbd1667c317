"""A small experiment, from pictures to `groups.csv` and `methods.md`."""

import numpy as np
import pandas as pd
import pytest

from edge import __version__
from edge.capture.greenhouse import Greenhouse
from tests.support.commands import leafedge, rows_of, save, table_of, write_config

CONTROL, TREATED, EMPTY = range(1, 12, 2), range(2, 13, 2), 11
NAME = "=N|<b>*"


@pytest.fixture(scope="module")
def scenes():
    """The treated plants are drawn as if a day older, which makes them about a quarter larger."""
    crop = Greenhouse(320, 240, pace=dict.fromkeys(TREATED, 1.09), missing={EMPTY: 0}, clouds=0.05)
    times = [(day, hour) for day in (12, 13) for hour in (9, 11, 13, 15, 23)]
    return {f"2027-03-{day}/{hour:02}0000.png": crop.render(day + hour / 24) for day, hour in times}


@pytest.fixture
def replay(tmp_path, scenes):
    for name, scene in scenes.items():
        save(tmp_path / "frames" / name, scene.bgr)
    rows = [f"{pot};{NAME if pot in TREATED else 'control'};tag{pot}" for pot in range(12, 0, -1)]
    (tmp_path / "layout.csv").write_text("\n".join(["pot;feed;tag", *rows]))

    def run(*options, out="out", layout="layout.csv", expect=0):
        camera = {"grid": {"rows": 3, "columns": 4}, "mm_per_px": 3} | ({"layout": layout} if layout else {})
        config = write_config(tmp_path, 1, camera, device={"timezone": "UTC"})
        return leafedge(
            "replay", "frames", "--config", config, "--out", out, *options, expect=expect, cwd=tmp_path
        )

    return run


def test_a_layout_added_later_finds_the_effect_without_measuring_again(tmp_path, replay, scenes):
    out = tmp_path / "out"
    replay(layout=None)
    assert "no groups were compared" in (out / "methods.md").read_text()
    measured = {name: (out / name).read_bytes() for name in ("frames.jsonl", "pots.csv", "daily.csv")}
    replay()
    assert {name: (out / name).read_bytes() for name in measured} == measured

    table = pd.read_csv(out / "groups.csv", parse_dates=["date"])
    assert "".join(kind.kind for kind in table.dtypes) == "iMOOOOii" + "f" * 10
    treated = table.iloc[2]
    assert list(treated["group":"plants"]) == [f"'{NAME}", "control", "cm2", 6]
    assert list(table.iloc[3]["plants":"pots_without_area"]) == [5, 1]
    true_cm2 = 0.09 * np.bincount(scenes["2027-03-13/130000.png"].labels.ravel())
    true_control = true_cm2[[pot for pot in CONTROL if pot != EMPTY]].mean()
    assert treated.mean_area == pytest.approx(true_cm2[TREATED].mean(), rel=0.05)
    assert 0 < treated.difference_low < true_cm2[TREATED].mean() - true_control < treated.difference_high

    methods = (out / "methods.md").read_text()
    facts = __version__, rows_of(out)[0]["settings_hash"], "qga-fcm", "auto", "3.0 mm per pixel", "2 dark"
    assert [
        fact
        for fact in (*facts, "Measured | 8", r"=N\|\<b\>\* (6); control (6)", '"tag"')
        if fact not in methods
    ] == []

    replay(layout=None)
    assert not (out / "groups.csv").exists()


def test_an_excluded_frame_counts_no_more_than_one_never_taken(tmp_path, replay, scenes):
    out, spoilt = tmp_path / "out", ["2027-03-12/090000.png", "2027-03-12/110000.png"]
    for name in spoilt:
        save(tmp_path / "frames" / name, scenes["2027-03-13/150000.png"].bgr)
    replay()
    before, measured = table_of(out / "groups.csv"), (out / "pots.csv").read_bytes()
    (tmp_path / "frames.txt").write_text("\n".join(spoilt))
    replay("--exclude", "frames.txt")
    assert (out / "pots.csv").read_bytes() == measured
    assert f"File {spoilt[0]}" in (out / "methods.md").read_text()

    for name in spoilt:
        (tmp_path / "frames" / name).unlink()
    replay(out="without")
    assert before != table_of(out / "groups.csv") == table_of(tmp_path / "without/groups.csv")


def test_a_pot_is_excluded_from_a_date(tmp_path, replay):
    (tmp_path / "exclude.csv").write_text("pot,from,reason\n2,2027-03-13,mould\n4,2072-03-13,")
    assert "pot 4 of camera top covers no measured day" in replay("--exclude", "exclude.csv").stderr
    assert [row["plants"] for row in table_of(tmp_path / "out/groups.csv")] == ["6", "5", "5", "5"]
    assert "| top | Pot 2 from 2027-03-13 | mould |" in (tmp_path / "out/methods.md").read_text()
    assert "give the camera a layout" in replay("--exclude", "exclude.csv", layout=None, expect=1).stderr


def test_a_replay_says_when_it_puts_back_what_the_last_one_excluded(tmp_path, replay):
    (tmp_path / "exclude.txt").write_text("2")
    runs = [replay(*options) for options in (["--exclude", "exclude.txt"],) * 2 + ([],) * 2]
    assert ["puts them back" in run.stderr for run in runs] == [False, False, True, False]


def test_a_users_own_files_are_kept_and_their_folder_still_resumes(tmp_path, replay):
    replay(layout=None)
    own = [tmp_path / "out/methods.md", tmp_path / "out/groups.csv"]
    for path in own:
        path.write_text("mine")
    assert "methods.md is not leafedge's" in replay("--overwrite", layout=None).stderr
    assert "already holds a groups.csv" in replay(expect=1).stderr
    assert [path.read_text() for path in own] == ["mine", "mine"]
