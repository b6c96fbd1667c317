"""Changing one camera's keys in the text of a config, with its comments and layout kept."""

from collections.abc import Iterator, Mapping
from typing import Any

import tomlkit
from tomlkit.items import AoT, Comment, Item, Table

from edge.model import ConfigError


def with_camera_keys(text: str, camera: str, values: Mapping[str, object]) -> str:
    """A value of None removes its key. A camera that the text lacks is added, as a Pi camera."""
    document = tomlkit.parse(text)
    if "camera" not in document:
        document = tomlkit.parse(f'{text}\n[[camera]]\nid = "{camera}"\nsource = "picamera2"\n'.lstrip())
    cameras: Any = document["camera"]
    table = next((table for table in cameras if table.get("id") == camera), None)
    if table is None:
        raise ConfigError(f'the config no longer has a camera "{camera}"')
    _update(table, values)
    return tomlkit.dumps(document)


def _update(table: Any, values: Mapping[str, Any]) -> None:
    for key, value in values.items():
        old = table.item(key) if isinstance(table, Table) and key in table else table.get(key)
        if (old.unwrap() if isinstance(old, Item) else old) == value:
            continue
        if isinstance(old, Table) and isinstance(value, dict):
            _update(old, dict.fromkeys(old) | value)
            continue
        # A table owns the comments up to the next header, which are often about what follows it.
        orphans = list(_comments(old)) if isinstance(old, Table | AoT) or value is None else []
        if value is None or isinstance(old, Table | AoT):
            del table[key]
        if value is not None:
            table[key] = _inline(value)
        for comment in orphans if isinstance(table, Table) else []:
            table.add(tomlkit.comment(comment.removeprefix("#").removeprefix(" ")))


def _inline(value: object) -> object:
    """Inline values stay beside the camera's other keys, whatever tables follow."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table
    if isinstance(value, list) and value and isinstance(value[0], dict):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array.multiline(True)
    return value


def _comments(item: object) -> Iterator[str]:
    if isinstance(item, AoT):
        for table in item.body:
            yield from _comments(table)
    elif isinstance(item, Table):
        yield from filter(None, [item.trivia.comment])
        for _, part in item.value.body:
            yield from _comments(part)
    elif isinstance(item, Comment | Item) and not item.as_string().isspace():
        yield from filter(None, [item.trivia.comment])
