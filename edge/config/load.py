"""From TOML text to settings."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace

from edge.config.analysis import Analysis
from edge.config.broker import CREDENTIAL
from edge.config.colours import ColourTable
from edge.config.device import Config
from edge.config.explain import explain
from edge.config.table import Table
from edge.model import MB, ConfigError

T = TypeVar("T", bound=Table)

_MAX_CHARACTERS = 2 * MB


def load_config(path: Path | None) -> Config:
    """Read a config file. Without one, every setting has its default."""
    if path is None:
        return Config()
    config = parse_config(read_config_text(path), path)
    # The service gets this file as a credential. Commands such as `check` find it beside the config.
    mqtt, beside = config.mqtt, path.absolute().with_name(CREDENTIAL)
    if (
        mqtt.username
        and not mqtt.password_file
        and "CREDENTIALS_DIRECTORY" not in os.environ
        and beside.exists()
    ):
        return replace(config, mqtt=replace(mqtt, password_file=beside))
    return config


def read_config_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MAX_CHARACTERS + 1)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise ConfigError(f"{path}: this is not UTF-8 text; save it again as UTF-8") from None
    if len(text) > _MAX_CHARACTERS:
        raise ConfigError(f"{path}: a config file may be up to {_MAX_CHARACTERS // MB} MB")
    return text


def parse_config(text: str, path: Path) -> Config:
    """Paths in `text` count from the folder of `path`."""
    try:
        return convert(tomllib.loads(text), Config, path.absolute().parent)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path}: this is not valid TOML: {error}{_look_alike(text, error)}") from None
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from None


def _look_alike(text: str, error: Exception) -> str:
    """Word processors and web pages put in spaces and quotes that cannot be told from plain ones by eye."""
    place = re.search(r"line (\d+), column (\d+)", str(error))
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    return "" if found.isascii() else f"; retype the {unicodedata.name(found, 'odd character').lower()} there"


def convert(values: Mapping[str, object], table: type[T], folder: Path) -> T:
    """Check plain values against a table, and build it."""

    def build(kind: type, value: object) -> object:
        if isinstance(value, kind):
            return value
        if not isinstance(value, str | os.PathLike) or not value or "\0" in str(value):
            raise ValueError("must be text in quotes")
        if kind is ZoneInfo:
            return zone_named(str(value))
        path = folder / os.path.expanduser(value)  # noqa: PTH111 - Path's raises on an unknown ~user
        return ColourTable.read(path) if kind is ColourTable else path

    try:
        return msgspec.convert(values, table, dec_hook=build)
    except msgspec.ValidationError as error:
        raise ConfigError(explain(error, values, table)) from None


def override(settings: T, changes: Mapping[str, object]) -> T:
    """The same table with some values changed, as by command-line options; None changes nothing."""
    given = {key: value for key, value in changes.items() if value is not None}
    kept = {key: value for key, value in msgspec.structs.asdict(settings).items() if value is not None}
    return convert(kept | given, type(settings), Path.cwd())


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f'there is no time zone "{name}"; use a name such as "Europe/Amsterdam"') from None


def chosen_settings(
    path: Path | None, camera: str | None, changes: Mapping[str, object]
) -> tuple[Config, Analysis]:
    """A config, and how one of its cameras measures once the command line has had its say."""
    config = load_config(path)
    return config, override(config.choose(camera) or Analysis(), changes)
