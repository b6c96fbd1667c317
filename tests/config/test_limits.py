"""Input that is too large, or no file at all, is refused with the cause before it is read."""

import os
from pathlib import Path

import pytest

from edge.config.broker import Mqtt
from edge.config.layout import MAX_POTS
from edge.config.load import load_config, parse_config
from edge.model.errors import ConfigError

CAMERA = '[[camera]]\nid = "top"\nsource = "picamera2"\n'
LIMITS_MB = {"config": 2, "lens": 0.01, "colour_table": 1, "network": 32}


def load_with(key, path):
    return load_config(path) if key == "config" else parse_config(f'{CAMERA}{key} = "{path}"', Path("a"))


@pytest.mark.parametrize("key", LIMITS_MB)
def test_a_file_past_its_limit_is_refused(tmp_path, key):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(round(LIMITS_MB[key] * 10**6) + 1)
    with pytest.raises(ConfigError, match=f"large: such a file may be up to {LIMITS_MB[key]} MB"):
        load_with(key, tmp_path / "large")


@pytest.mark.parametrize("key", LIMITS_MB)
def test_what_is_not_a_file_is_refused(tmp_path, key):
    os.mkfifo(tmp_path / "pipe")
    for path in tmp_path / "pipe", tmp_path, Path("/dev/zero"):
        with pytest.raises(ConfigError, match=r"nothing writes to|Is a directory|may be up to"):
            load_with(key, path)


def test_a_config_may_come_through_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, CAMERA.encode())
    os.close(writing)
    assert load_config(Path(f"/dev/fd/{reading}")).camera[0].id == "top"
    os.close(reading)


def test_an_endless_password_file_is_refused():
    with pytest.raises(ConfigError, match="may be up to"):
        Mqtt(username="a", password_file=Path("/dev/zero")).password()


@pytest.mark.parametrize("key", ["lens", "colour_table"])
def test_deep_nesting_is_refused(tmp_path, key):
    (tmp_path / "deep").write_text('{"a":' * round(LIMITS_MB[key] * 10**6 / 5))
    with pytest.raises(ConfigError, match="deep is not a"):
        load_with(key, tmp_path / "deep")


@pytest.mark.parametrize(
    "text", ["".join(f"[t{index}]\n" for index in range(11_000)), "a." * 500 + "a = 1"], ids=["many", "long"]
)
def test_keys_that_would_fill_the_memory_are_refused(text):
    with pytest.raises(ConfigError, match="far more keys"):
        parse_config(text, Path("a"))


def test_countless_values_are_refused_before_they_are_parsed():
    with pytest.raises(ConfigError, match="up to 150,000 values"):
        parse_config(CAMERA + "area.polygon = [" + "[0,1]," * 100_000, Path("a"))


def test_as_many_pots_as_are_allowed_are_not_taken_for_too_many_keys():
    pot = '[[camera.pot]]\nname = "{0}"\npolygon = [\n  [0.{0}, 0.1],\n  [1.0, 0.5],\n  [0.0, 1.0],\n]\n'
    text = CAMERA + "".join(map(pot.format, range(MAX_POTS)))
    assert len(parse_config(text, Path("a")).camera[0].pots()) == MAX_POTS


@pytest.mark.parametrize(
    "keys",
    ["mm_per_px = TINY", "target_cm2 = TINY", "scale = { points = [[0, 0], [1, 1]], distance_mm = TINY }"],
)
def test_a_size_too_small_to_reckon_with_is_refused(keys):
    with pytest.raises(ConfigError, match="at least"):
        parse_config(CAMERA + keys.replace("TINY", "5e-324"), Path("a"))
