"""The files from which the page gets its data.

A page on a file:// path may not fetch a file, but may run it. So each is a script of one statement, which
holds the data deflated and in base64. `static/data.js` reads them.
"""

import base64
import os
import zlib
from pathlib import Path

from zlib_ng import zlib_ng

_OPENING, _CLOSING = b'document.currentScript.packed="', b'";\n'
_LEVEL = 2  # on pots.csv, the default level takes over twice as long to save a tenth


class DamagedFileError(Exception):
    """A data file of the report is missing or damaged. They can all be made again from the tables."""


def pack(data: bytes) -> bytes:
    return base64.b64encode(zlib_ng.compress(data, _LEVEL))


class DataFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.written_bytes = 0

    def write(self, name: str, data: bytes) -> int:
        """Write a file and return its size.

        It is not synced to disk, since there may be thousands and each can be made again.
        """
        path, script = self._path(name), _OPENING + pack(data) + _CLOSING
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        draft.write_bytes(script)
        draft.replace(path)
        self.written_bytes += len(script)
        return len(script)

    def read(self, name: str) -> bytes:
        try:
            return zlib.decompress(base64.b64decode(self.packed(name)))
        except (ValueError, zlib.error) as error:
            raise DamagedFileError(name) from error

    def packed(self, name: str) -> bytes:
        try:
            script = self._path(name).read_bytes()
        except FileNotFoundError as error:
            raise DamagedFileError(name) from error
        return script.removeprefix(_OPENING).removesuffix(_CLOSING)

    def size(self, name: str) -> int | None:
        """Return the file's size, or None if it is absent or has lost its end, as after a power cut."""
        try:
            with self._path(name).open("rb") as file:
                file.seek(-len(_CLOSING), os.SEEK_END)
                return file.tell() if file.read() == _CLOSING else None
        except OSError:
            return None

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.js"
