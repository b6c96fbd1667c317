"""Reads a password or a token from its file. It is read at each use, so a change needs no restart."""

import os
from pathlib import Path

from edge.config.small_file import read_small_file
from edge.model.errors import LeafedgeError

_MAX_BYTES = 10_000


def read_secret(path: Path, key: str, error_type: type[LeafedgeError]) -> str:
    """Return the file's text without its last line break. Errors name the config's `key`.

    They name the path only if it exists, since the secret itself may have been typed in its place.
    """
    try:
        return read_small_file(path, _MAX_BYTES).decode("utf-8-sig").rstrip("\r\n")
    except UnicodeError:
        problem = f"{key}: save {path} as UTF-8 text"
    except OSError as error:
        if os.path.lexists(path):
            problem = f"{key}: cannot read {path}: {error.strerror}"
        else:
            problem = f"{key} names no file that can be read; check its path and permissions"
    # Raised outside the handlers, the error has no context, which would hold the path or the file's contents.
    raise error_type(problem)
