import pickle
import re
import tomllib
from pathlib import Path

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from edge.config.analysis import Analysis
from edge.config.camera import PiCamera
from edge.config.colours import BINS, ColourTable
from edge.config.edit import with_camera_keys
from edge.config.load import load_config, parse_config
from edge.model.errors import ConfigError
from tests.support.commands import leafedge

CAMERA = '[[camera]]\nid = "top"\nsource = "picamera2"\n'
EXAMPLE = (Path(__file__).parents[2] / "configs/greenhouse.toml").read_text()
FAULTS = {
    CAMERA + 'method = "otsu"': r'method: "otsu" .* "kaco", "qga-fcm"',
    CAMERA + "intervall_s = 5": "did you mean interval_s",
    CAMERA + "interval_s = nan": "interval_s: .* at least 0.001",
    CAMERA + 'mm_per_px = "0,3"': "mm_per_px: .* without quotes",
    CAMERA + "mm_per_px = 0,3": "not valid TOML.* line 4",
    CAMERA + "grid = { rows = 2, columns = 2, box = [0, 0, 640, 480] }": "grid.box #3: .* fraction",
    CAMERA + 'colour_table = "gone"': "colour_table: cannot read",
    CAMERA + 'network = "gone"': "network: cannot read",
    CAMERA + "rotation =\u00a090": "line 4.* no-break space",
    CAMERA + "method = \u201ckaco\u201d": "left double quotation mark",
    CAMERA + '" - at `$.x" = 1': "camera #1: unknown key",
    '"a` - at `$.x" = 1': "unknown key",
    CAMERA + CAMERA: 'two cameras have the id "top"',
    CAMERA.replace("top", "a/+"): "id: .* letters, digits",
    CAMERA.replace("[[camera]]", "[camera]"): "double brackets",
    '[[camera]]\nid = "top"': 'source is missing.* "v4l2"',
    '[device]\ntimezone = "CEST+2"': "device.timezone: .*Europe/Amsterdam",
    '[mqtt]\nurl = "mqtt://a..b"': "mqtt: url must look like",
    '[mqtt]\nurl = "mqtt://me:hunter2@host"': "must not hold a login",
    '[mqtt]\npassword = "hunter2"': "did you mean password_file",
}


@pytest.mark.parametrize("text", FAULTS)
def test_a_fault_is_named_with_its_file_its_key_and_what_is_allowed(text):
    with pytest.raises(ConfigError, match=f"^bad.toml: .*{FAULTS[text]}") as raised:
        parse_config(text, Path("bad.toml"))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "text", ["", CAMERA + "x = 1", '[mqtt]\nurl = "mqtts://127.0.0.1"\nca_file = "gone"\n' + CAMERA]
)
def test_a_bad_config_exits_78(tmp_path, text):
    (tmp_path / "bad.toml").write_text(text)
    assert "bad.toml" in leafedge("run", "--config", tmp_path / "bad.toml", expect=78).stderr


def test_a_fault_within_a_lens_file_is_named(tmp_path):
    (tmp_path / "top.lens").write_text('{"leafedge_lens": 1, "size": [0, 0]}')
    with pytest.raises(ConfigError, match=r"camera #1, lens: .*top.lens is not a lens file .*size"):
        parse_config(CAMERA + 'lens = "top.lens"', tmp_path / "a.toml")


def test_a_config_saved_on_windows_reads_the_same(tmp_path):
    (path := tmp_path / "a.toml").write_text(EXAMPLE, encoding="utf-8-sig", newline="\r\n")
    assert load_config(path) == parse_config(EXAMPLE, path)
    path.write_text(EXAMPLE, encoding="utf-16")
    with pytest.raises(ConfigError, match="UTF-8"):
        load_config(path)


leaves = st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "kaco", "~x"]) | st.dates()
keys = st.sampled_from(["box", "rows", "name", "circle", "points", "alpha"])
values = st.recursive(
    leaves, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner), max_leaves=6
)


@pytest.mark.parametrize("key", PiCamera.__struct_fields__)
@given(values)
def test_any_value_is_taken_or_refused_by_its_key(key, value):
    needed = {"weighings": "weighings.csv"} if key.endswith("target_g") else {}
    text = tomlkit.dumps({"camera": [{"id": "top", "source": "picamera2", key: value} | needed]})
    try:
        outcome = parse_config(text, Path("a.toml")).camera[0].fingerprint()
    except ConfigError as error:
        outcome = str(error)
    assert re.match(rf"[0-9a-f]{{12}}$|a.toml: camera #1, {key}", outcome)


def test_the_settings_hash_follows_what_changes_a_measurement_and_nothing_else():
    def fingerprint(keys):
        camera = parse_config(CAMERA + keys, Path("a.toml")).camera[0]
        return pickle.loads(pickle.dumps(camera)).fingerprint()

    assert (
        fingerprint("interval_s = 1\nclusters = 2")
        == fingerprint('model_folder = "m"')
        == Analysis().fingerprint()
    )
    assert Analysis().typed_fingerprint() == "68e9e86b6926"  # results folders keep it
    spelt_out = "grid = {columns=2, rows=1, box=[0, 0, 1, 1]}"
    assert fingerprint("grid = {rows=1, columns=2}") == fingerprint(spelt_out)
    taught = [Analysis(colour_table=ColourTable(1, bytes([byte]) * BINS**3)).fingerprint() for byte in (1, 2)]
    typed = map(fingerprint, ["", "mm_per_px = 1", "kaco = {rho = 0.2}"])
    assert len({*typed, *taught}) == 5


@pytest.mark.parametrize("camera", ["top", "bench"])
@pytest.mark.parametrize(
    "changes",
    [
        {"grid": {"rows": 2, "columns": 9}, "method": "qga-fcm"},
        {"grid": None, "pot": None, "ignore": None, "scale": None, "scale_size": None},
        {"pot": [{"name": 'a "b"', "circle": [0.5, 0.5, 0.1]}], "area": {"box": [0, 0, 1, 0.5]}},
    ],
)
def test_an_edit_changes_only_its_keys_and_keeps_every_comment(camera, changes):
    edited, expected = with_camera_keys(EXAMPLE, camera, changes), tomllib.loads(EXAMPLE)
    table = next(table for table in expected["camera"] if table["id"] == camera)
    table |= changes
    for key in [key for key, value in changes.items() if value is None]:
        del table[key]
    assert tomllib.loads(edited) == expected
    assert sorted(re.findall("#.*", edited)) == sorted(re.findall("#.*", EXAMPLE))


@pytest.mark.parametrize(
    "keys",
    [
        "grid.rows = 3  # deep\ngrid.columns = 2\n"
        'pot = [\n  { name = "#1", box = [0, 0, 1, 1] },  # basil\n]\n',
        "[mqtt]\n[camera.grid]  # late\nrows = 3\ncolumns = 2\n",
    ],
)
def test_an_odd_layout_is_edited_rightly_or_not_at_all(keys):
    try:
        edited = with_camera_keys(CAMERA + keys, "top", {"grid": None, "pot": None})
    except ConfigError:
        assert "[mqtt]" in keys
    else:
        assert parse_config(edited, Path("a")).camera[0].pots() == ()
        assert re.findall("# .*", edited) == re.findall("# .*", keys)
