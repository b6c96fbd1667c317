"""Weights as users meet them: in replay, `segment`, `check` and the daemon."""

import json

import pytest

from edge.config.load import load_config
from edge.model.errors import ConfigError
from tests.support import wait_for
from tests.support.commands import leafedge, rows_of, save, scene, table_of, write_config
from tests.support.weighings import exact, true_g, write_sheet

UNWEIGHED = {"grid": {"rows": 2, "columns": 3}, "mm_per_px": 3, "scale_size": [160, 120]}
CAMERA = UNWEIGHED | {"weighings": "weighings.csv"}
SOUND = exact(5, 400, scatter=0.1)
HEAVIER = [each._replace(fresh_g=2 * each.fresh_g) for each in SOUND]
USELESS = [each._replace(fresh_g=50 + place % 2) for place, each in enumerate(SOUND)]


@pytest.fixture
def sheet(tmp_path):
    return write_sheet(tmp_path / "weighings.csv", SOUND)


@pytest.fixture
def replay(tmp_path):
    for day in range(12, 16):
        save(tmp_path / f"frames/2027-03-{day}_1200.png", scene(day + 0.5).bgr)

    def run(camera=CAMERA, *, out="out", expect=0):
        config = write_config(tmp_path, 1, camera)
        return leafedge("replay", "frames", "--config", config, "--out", out, expect=expect, cwd=tmp_path)

    return run


def shares_of_law(path, area="leaf_area_cm2"):
    rows = [row for row in table_of(path) if row["pot"]]
    return {round(float(row["fresh_g"]) / true_g(float(row[area])), 2) for row in rows}


def test_a_replay_has_the_weights_of_one_sheet_throughout(tmp_path, sheet, replay):
    out = tmp_path / "out"
    replay(UNWEIGHED)
    ids = [(row["id"], row["settings_hash"], row["run"]) for row in rows_of(out)]
    assert {row["fresh_g"] + row["fresh_g_reason"] for row in table_of(out / "pots.csv")} == {""}
    assert "Fresh weight" not in (out / "methods.md").read_text()

    assert "0.02 x cm²^1.50 from 16 plants" in replay().stderr
    assert [(row["id"], row["settings_hash"], row["run"]) for row in rows_of(out)] == ids
    assert shares_of_law(out / "pots.csv") == shares_of_law(out / "daily.csv", "daily_area_cm2") == {1}
    assert "0.02 \N{MULTIPLICATION SIGN} area^1.500" in (out / "methods.md").read_text()

    sheet.write_text("A title\n" + sheet.read_text())
    assert "measured again" not in replay().stderr
    write_sheet(sheet, HEAVIER)
    save(tmp_path / "frames/2027-03-16_1200.png", scene(16.5).bgr)
    assert "The weighings have changed" in replay().stderr
    assert shares_of_law(out / "pots.csv") == shares_of_law(out / "daily.csv", "daily_area_cm2") == {2}

    sheet.unlink()
    assert "weighings.csv: No such file" in replay(expect=78).stderr
    assert shares_of_law(out / "pots.csv") == {2}


def test_a_replay_forecasts_a_target_and_is_not_resumed_with_another(tmp_path, sheet, replay):
    replay(CAMERA | {"pot_target_g": 60, "target_g": 360})
    assert all(float(row["days_to_target"]) > 0 for row in table_of(tmp_path / "out/daily.csv")[-7:])
    refusal = replay(CAMERA | {"pot_target_g": 900}, expect=1).stderr
    assert "other settings" in refusal
    assert "pot_target_g gives no days_to_target" in refusal


def test_a_replay_with_useless_weighings_says_so_and_measures_areas(tmp_path, sheet, replay):
    write_sheet(sheet, USELESS)
    assert "explains only 0%" in replay().stderr
    assert "explains only 0%" in (tmp_path / "out/methods.md").read_text()
    for row in table_of(tmp_path / "out/pots.csv"):
        assert (row["fresh_g"], "explains only" in row["fresh_g_reason"]) == ("", True)
        assert float(row["leaf_area_cm2"]) > 0


def test_one_picture_is_weighed(tmp_path, sheet):
    config = write_config(tmp_path, 1, CAMERA)
    printed = leafedge(
        "segment", "frames/frame2.png", "--config", config, "--out", "out", cwd=tmp_path
    ).stdout
    pots = [float(row["fresh_g"]) for row in table_of(tmp_path / "out/pots.csv")]
    assert json.loads(printed)["fresh_g"] == pytest.approx(sum(pots), rel=0.001)
    assert shares_of_law(tmp_path / "out/pots.csv") == {1}


def test_check_shows_the_fit_or_why_there_is_none(tmp_path, port, sheet):
    write_sheet(tmp_path / "useless.csv", USELESS)
    write_sheet(tmp_path / "typo.csv", [*SOUND, (100, 200)])
    changes = {
        "sound": {},
        "useless": {"weighings": "useless.csv"},
        "typo": {"weighings": "typo.csv"},
        "gone": {"weighings": "gone.csv"},
        "unscaled": {"mm_per_px": None},
        "potless": {"grid": None},
    }
    usual = CAMERA | {"source": "folder", "path": "frames"}
    cameras = [
        {key: value for key, value in (usual | {"id": name} | keys).items() if value}
        for name, keys in changes.items()
    ]
    printed = leafedge("check", "--config", write_config(tmp_path, port, cameras=cameras), expect=1).stdout
    lines = [line for line in printed.splitlines() if "weighings of" in line]
    wanted = (
        "median error is 11%",
        "explains only",
        "line 18: 200 g",
        "No such file",
        "no scale",
        "draw a pot",
    )
    assert [fact for fact, line in zip(wanted, lines, strict=True) if fact not in line] == []
    assert [line.split()[0] for line in lines] == ["ok", *["FIX"] * 5]


def test_the_daemon_measures_without_its_sheet_and_takes_one_up_in_the_same_run(
    tmp_path, port, subscribe, daemon
):
    heard, running = subscribe(port), daemon(port, CAMERA)
    [before, *_] = wait_for(lambda: [each for each in heard.readings() if each["leaf_area_cm2"]])
    assert "weighings.csv: No such file" in running.log
    assert "cannot be read" in before["fresh_g_reason"]

    write_sheet(tmp_path / "weighings.csv", SOUND)
    running.reload()
    [after, *_] = wait_for(lambda: [each for each in heard.readings() if each["fresh_g"]])
    assert (after["settings_hash"], after["run"]) == (before["settings_hash"], before["run"])
    assert "from 16 plants" in running.log


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ({"pot_target_g": 200}, "pot_target_g needs"),
        (CAMERA | {"target_g": 200, "target_cm2": 900}, "either target_cm2 or target_g"),
    ],
)
def test_a_target_in_grams_needs_weighings_and_has_no_rival(tmp_path, keys, why):
    with pytest.raises(ConfigError, match=why):
        load_config(write_config(tmp_path, 1, keys))
