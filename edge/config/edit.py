"""Changing one camera's keys in the text of a config, with its comments and layout kept."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Table

from edge.config.presets import preset_of
from edge.model.errors import ConfigError

_STRING_OR_COMMENT = re.compile(r'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|"(?:\\.|[^"\\])*"|'[^']*'|(#.*)''')


def with_camera_keys(text: str, camera: str, values: Mapping[str, object]) -> str:
    """A value of None removes its key. A text with no camera gains this one, as a Pi camera."""
    if "camera" not in tomllib.loads(text):
        text = f'{text}\n[[camera]]\nid = "{camera}"\nsource = "picamera2"\n'.lstrip()
    wanted = tomllib.loads(text)
    ids = [table.get("id") for table in wanted["camera"]]
    if camera not in ids:
        raise ConfigError(f'the config no longer has a camera "{camera}"')
    place = ids.index(camera)
    shared = preset_of(wanted["camera"][place], wanted)
    values = {key: False if value is None and key in shared else value for key, value in values.items()}
    merged = wanted["camera"][place] | dict(values)
    wanted["camera"][place] = {key: value for key, value in merged.items() if value is not None}
    try:
        document: Any = tomlkit.parse(text)
        _update(document["camera"][place], values)
        # What is removed takes its comments with it, and a table's often speak of whatever follows.
        for comment in (_comments(text) - _comments(tomlkit.dumps(document))).elements():
            document.add(tomlkit.comment(comment))
        if tomllib.loads(edited := tomlkit.dumps(document)) == wanted:
            return edited
    except TOMLKitError, LookupError, ValueError:
        pass
    raise ConfigError("this config's layout cannot be edited safely; put each camera's tables right below it")


def _update(table: Any, values: Mapping[str, Any]) -> None:
    for key, value in values.items():
        old = table.get(key)
        if isinstance(old, Table) and isinstance(value, dict):
            _update(old, dict.fromkeys(old) | value)
        elif old != value:
            if old is not None and (value is None or isinstance(old, dict) or _holds_tables(old)):
                del table[key]
            if value is not None:
                table[key] = _inline(value)


def _holds_tables(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _inline(value: Any) -> object:
    """Inline values stay beside the camera's other keys, whatever tables follow."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table
    if _holds_tables(value):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array.multiline(True)
    return value


def _comments(text: str) -> Counter[str]:
    return Counter(found[1:].strip() for found in _STRING_OR_COMMENT.findall(text) if found)
