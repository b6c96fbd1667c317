"""Small JSON files of state, each of which names the version of its format."""

from pathlib import Path
from typing import Annotated

import msgspec

from edge.config.small_file import read_small_file
from edge.model.constants import MB
from edge.store.files import too_new

_MAX_BYTES = MB


type Count = Annotated[int, msgspec.Meta(ge=0, le=2**52)]
"""The upper bound leaves room to go on counting before JSON's numbers lose whole units."""


class Record(msgspec.Struct):
    format: int


def read_record[R: Record](path: Path, kind: type[R], version: int) -> R | None:
    """None if the file is missing or damaged. One from a later release is refused, not replaced."""
    try:
        data = read_small_file(path, _MAX_BYTES)
        if msgspec.json.decode(data, type=Record).format > version:
            raise too_new(path)
        return msgspec.json.decode(data, type=kind)
    except OSError, msgspec.DecodeError, UnicodeError, RecursionError:
        return None
