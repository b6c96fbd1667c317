"""From plain values, as TOML or a command line gives them, to checked tables."""

import os
from collections.abc import Mapping
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec

from edge.config.colours import ColourTable
from edge.config.explain import explain
from edge.config.lens import Lens
from edge.config.network import Network
from edge.config.table import NOT_A_URL, Table
from edge.config.weighings import Weighings
from edge.model.errors import ConfigError


def convert[T: Table](values: Mapping[str, object], table: type[T], folder: Path) -> T:
    """Check plain values, and return them as a table of settings. Relative paths count from `folder`."""

    files: dict[tuple[type, Path], object] = {}  # cameras that name one file share one copy of it

    def build(kind: type, value: object) -> object:
        if isinstance(value, kind):
            return value
        if not isinstance(value, str | os.PathLike) or not value or "\0" in str(value):
            raise ValueError("must be text in quotes")
        if kind is ZoneInfo:
            return zone_named(str(value))
        if "://" in str(value):
            raise ValueError(NOT_A_URL)
        path = folder / os.path.expanduser(value)  # noqa: PTH111 - Path's raises on an unknown ~user
        if not issubclass(kind, ColourTable | Lens | Network | Weighings):
            return path
        if (kind, path) not in files:
            files[kind, path] = kind.read(path)
        return files[kind, path]

    try:
        return msgspec.convert(values, table, dec_hook=build)
    except msgspec.ValidationError as error:
        raise ConfigError(explain(error, values, table)) from None


def override[T: Table](settings: T, changes: Mapping[str, object]) -> T:
    """Return the table with some values changed, as by command-line options.

    A value of None changes nothing.
    """
    given = {key: value for key, value in changes.items() if value is not None}
    values = zip(settings.__struct_encode_fields__, msgspec.structs.astuple(settings), strict=True)
    kept = {key: value for key, value in values if value is not None}
    return convert(kept | given, type(settings), Path.cwd())


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise ValueError(f'there is no time zone "{name}"; use a name such as "Europe/Amsterdam"') from None
