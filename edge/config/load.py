"""Reading the config file."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from edge.config.analysis import Analysis
from edge.config.broker import CREDENTIAL
from edge.config.convert import convert, override
from edge.config.device import Config
from edge.config.presets import with_presets_applied
from edge.config.small_file import read_small_file
from edge.model.constants import MB
from edge.model.errors import ConfigError

_MAX_BYTES = 2 * MB
_HEADING_OR_KEY = re.compile(r"^[ \t]*+(\[[^,\]\n]*+(?=\])|[^=#\[{\n]*+(?==))", re.MULTILINE)
_MAX_VALUES = 150_000  # tomllib reads about half a million a second; 2,500 pots of 20 corners fit
_MAX_KEY_COST = 10_000  # every key that there is comes to about 300, and each preset to about 30


def load_config(path: Path | None) -> Config:
    """Read a config file. Without one, every setting has its default."""
    if path is None:
        return Config()
    return with_usual_password(parse_config(read_config_text(path), path), path)


def with_usual_password(config: Config, path: Path) -> Config:
    if config.mqtt.username and not config.mqtt.password_file:
        return replace(config, mqtt=replace(config.mqtt, password_file=_usual_password_file(path)))
    return config


def _usual_password_file(config: Path) -> Path | None:
    """Return the password file that is used if the config names none, or None if it does not exist.

    The service gets it from systemd as a credential. Commands such as `check` find it beside the config.
    """
    path = Path(os.environ.get("CREDENTIALS_DIRECTORY") or config.absolute().parent, CREDENTIAL)
    return path if path.exists() else None


def read_config_text(path: Path) -> str:
    """Return the config's text exactly as it was saved."""
    try:
        return read_small_file(path, _MAX_BYTES).decode()
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise ConfigError(f"{path}: this is not UTF-8 text; save it again as UTF-8") from None


def as_plain_text(text: str) -> str:
    """Return the text without a byte order mark, and with \\n for every line ending."""
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def parse_config(text: str, path: Path) -> Config:
    """Paths in `text` count from the folder of `path`."""
    text = as_plain_text(text)
    if text.count(",") + text.count("=") > _MAX_VALUES:
        raise ConfigError(
            f"{path}: a config may hold up to {_MAX_VALUES:,} values; cameras can share a preset"
        )
    if _key_cost(text) > _MAX_KEY_COST:
        raise ConfigError(f"{path}: this has far more keys than leafedge knows; is it the right file?")
    try:
        return convert(with_presets_applied(tomllib.loads(text)), Config, path.absolute().parent)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path}: this is not valid TOML: {error}{_look_alike(text, error)}") from None
    except ConfigError as error:
        raise ConfigError(f"{path}: {error}") from None


def _key_cost(text: str) -> int:
    """Estimate the work of parsing the text's keys. tomllib keeps a kilobyte for each different table, and
    its work on a key such as a.b.c grows with the square of the number of parts.
    """
    return sum((key.count(".") + 1) ** 2 for key in set(_HEADING_OR_KEY.findall(text)))


def _look_alike(text: str, error: Exception) -> str:
    """Return advice if the error is at a character that is not ASCII. Word processors and web pages put in
    spaces and quotes that look like plain ones.
    """
    place = re.search(r"line (\d+), column (\d+)", str(error))
    if not place:
        return ""
    line, column = map(int, place.groups())
    found = text.split("\n")[line - 1][column - 1 : column]
    return "" if found.isascii() else f"; retype the {unicodedata.name(found, 'odd character').lower()} there"


def chosen_settings(
    path: Path | None, camera: str | None, changes: Mapping[str, object]
) -> tuple[Config, Analysis]:
    """Return the config, and one camera's measuring settings with the command line's changes applied."""
    config = load_config(path)
    return config, override(config.choose(camera) or Analysis(), changes)
