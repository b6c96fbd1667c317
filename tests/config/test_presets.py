"""Settings that cameras share."""

from pathlib import Path

import pytest

from edge.config.edit import with_camera_keys
from edge.config.load import parse_config
from edge.model.constants import MAX_CAMERAS
from edge.model.errors import ConfigError
from tests.support.samples import other_network

PRESET = """
[preset.bench]
source = "simulated"
interval_s = 60
mm_per_px = 0.5
grid = { rows = 2, columns = 3 }
"""


def cameras(*keys, preset=PRESET, path=Path("a")):
    tables = (f'[[camera]]\nid = "c{n}"\npreset = "bench"\n{each}\n' for n, each in enumerate(keys))
    return parse_config(preset + "".join(tables), path).camera


def test_a_camera_takes_its_presets_keys_unless_it_replaces_or_removes_them():
    plain, other = cameras(
        "", "interval_s = 5\nmasks = false\nmm_per_px = false\ngrid = { rows = 1, columns = 1 }"
    )
    assert (plain.interval_s, plain.mm_per_px, len(plain.pots()), plain.masks) == (60, 0.5, 6, True)
    assert (other.interval_s, other.mm_per_px, len(other.pots()), other.masks) == (5, None, 1, False)


def test_false_turns_off_a_switch_that_the_preset_turns_on():
    preset = '[preset.bench]\nsource = "http"\nurl = "http://a/"\nfetch_twice = true\n'
    assert [camera.fetch_twice for camera in cameras("", "fetch_twice = false", preset=preset)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("preset", "advice"),
    [
        (PRESET.replace("bench", "shelf"), r"camera #1, preset: .*\(shelf\)"),
        (PRESET.replace(".bench", ""), "a table with a name"),
        (PRESET + "intervals = 3\n", "did you mean interval_s"),
    ],
)
def test_a_mistake_is_named(preset, advice):
    with pytest.raises(ConfigError, match=advice):
        cameras("", preset=preset)


def test_a_full_hub_shares_one_copy_of_a_network_and_one_more_camera_is_refused(tmp_path):
    (tmp_path / "all.network").write_bytes(other_network().encode())
    hub = cameras(*['network = "all.network"'] * MAX_CAMERAS, path=tmp_path / "hub.toml")
    assert len({id(camera.network) for camera in hub}) == 1
    with pytest.raises(ConfigError, match=f"up to {MAX_CAMERAS}"):
        cameras(*[""] * (MAX_CAMERAS + 1))


def test_editing_one_camera_leaves_the_others_of_its_preset():
    text = PRESET + '[[camera]]\nid = "a"\npreset = "bench"\n[[camera]]\nid = "b"\npreset = "bench"\n'
    edited = with_camera_keys(text, "b", {"grid": None, "mm_per_px": None, "scale": {"marker_mm": 50}})
    first, second = parse_config(edited, Path("a")).camera
    assert (len(first.pots()), first.mm_per_px) == (6, 0.5)
    assert (second.pots(), second.mm_per_px, second.scale.marker_mm) == ((), None, 50)
