"""The record of which pictures a folder camera has read: a file of 8-byte keys, in the order of reading.

A picture has several keys, so that one still matches after a change such as a new name. Together they are its
receipt. At worst a damaged key causes one picture to be read again, with the `id` that it had before.
"""

import contextlib
import itertools
import os
from collections.abc import Collection, Iterable
from pathlib import Path

from edge.model.ids import digest

FOLDER = "seen-1"
"""Within state_dir. The number is the format's version."""

_KEY_BYTES = 8
_RECENT_KEYS = 10_000


def key_of(*parts: str | bytes) -> bytes:
    return bytes.fromhex(digest(*parts))[:_KEY_BYTES]


class SeenFiles:
    """While the disk cannot be written, keys wait in memory."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._keys: dict[bytes, None] = {}
        self._unsaved: list[bytes] = []
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            self._keys = dict.fromkeys(split_keys(path.read_bytes() if path else b""))

    def __contains__(self, key: bytes) -> bool:
        return key in self._keys

    def __len__(self) -> int:
        return len(self._keys)

    def add(self, keys: Iterable[bytes]) -> None:
        self._unsaved += [key for key in keys if key not in self._keys]
        self._keys.update(dict.fromkeys(self._unsaved))
        if self._path and self._unsaved:
            with contextlib.suppress(OSError):
                _write(self._path, self._unsaved)
                self._unsaved.clear()

    def forget_all_but(self, present: Collection[bytes]) -> None:
        """Drop the older keys of files that are no longer present, once those make up most of the record.

        Nothing is dropped if the folder is empty, since it may only be unmounted.
        """
        if not (self._path and present and len(self._keys) > 8 * len(present) + 2 * _RECENT_KEYS):
            return
        recent = [*itertools.islice(reversed(self._keys), _RECENT_KEYS)][::-1]
        self._keys = dict.fromkeys([*filter(self.__contains__, present), *recent])
        draft = self._path.with_name(f"{self._path.name}.draft")
        with contextlib.suppress(OSError):
            draft.unlink(missing_ok=True)
            _write(draft, self._keys)
            draft.replace(self._path)


def split_keys(data: bytes) -> list[bytes]:
    return [data[start : start + _KEY_BYTES] for start in range(0, len(data) - _KEY_BYTES + 1, _KEY_BYTES)]


def _write(path: Path, keys: Iterable[bytes]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as file:
        # The padding restores the alignment after a write that was cut short.
        file.write(bytes(-file.tell() % _KEY_BYTES) + b"".join(keys))
        file.flush()
        os.fsync(file.fileno())
