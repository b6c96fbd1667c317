"""What every table of the config file shares."""

import functools
import re
from collections import Counter
from collections.abc import Iterable
from typing import Annotated

import msgspec
from msgspec import Meta

# An id is a level of a topic, a folder and a Home Assistant id, so it keeps to what all three allow.
_ID_CHARACTERS = "A-Za-z0-9_-"
ID_PATTERN = f"[{_ID_CHARACTERS}]{{1,64}}"
type Id = Annotated[
    str, Meta(pattern=rf"\A{ID_PATTERN}\Z", description="text of up to 64 letters, digits, - and _")
]

NOT_A_URL = 'this cannot be a url; a network camera has source = "http" or "rtsp", and the key url'

type _Side = Annotated[int, Meta(ge=1, le=20_000)]
type FrameSize = Annotated[tuple[_Side, _Side], Meta(description="[width, height] in pixels")]


class Table(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of the config file."""


def as_typed(value: object) -> object:
    """Return a setting as plain values, without the keys that are at their defaults.

    This is what a user would have to type.
    """
    if isinstance(value, Table):
        keys, defaults = msgspec.structs.asdict(value), _defaults(type(value))
        return {name: as_typed(given) for name, given in keys.items() if given != defaults[name]}
    return [as_typed(item) for item in value] if isinstance(value, tuple) else value


@functools.cache
def _defaults(table: type[Table]) -> dict[str, object]:
    return {field.name: field.default for field in msgspec.structs.fields(table)}


def is_id(name: str) -> bool:
    return bool(re.fullmatch(ID_PATTERN, name))


def as_id(name: str) -> str:
    return re.sub(f"[^{_ID_CHARACTERS}]", "-", name)[:64]


def first_repeat(names: Iterable[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)
