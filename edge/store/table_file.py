"""A file that rows are appended to, and that can be cut back to where it was last known to be whole."""

import csv
import os
import zlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

_CHECKED_BYTES = 4096


class TablePosition(NamedTuple):
    """A position in a table's file: a length, with a checksum of the last bytes before it."""

    length: int = 0
    checksum: int = 0


class TableFile:
    def __init__(self, path: Path, header: bytes) -> None:
        self.path, self._header = path, header
        self._upgrade = path.with_name(f".{path.name}.upgrade")
        self._file = path.open("a+b")

    def append(self, rows: bytes) -> None:
        self._file.write(rows)

    def clear(self) -> None:
        self._file.truncate(0)
        self._file.write(self._header)

    def flush(self) -> TablePosition:
        """Hand all rows to the system, and return the mark of their end."""
        self._file.flush()
        return self.mark_at(os.fstat(self._file.fileno()).st_size)

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def holds(self, mark: TablePosition) -> bool:
        return mark.length <= self.flush().length and self.mark_at(mark.length) == mark

    def cut_to(self, mark: TablePosition) -> None:
        self._file.truncate(mark.length)

    def has_header(self) -> bool:
        """Whether the file begins with this release's header."""
        return os.pread(self._file.fileno(), len(self._header), 0) == self._header

    def write_upgrade(self, upgraded_row: Callable[[dict[str, str]], dict[str, str]]) -> TablePosition:
        """Copy the rows into a new file beside this one, under this release's header.

        New columns are empty.
        """
        names = self._header.decode("utf-8-sig").rstrip().split(",")
        with (
            self.path.open(encoding="utf-8-sig", newline="") as old,
            self._upgrade.open("w", encoding="utf-8-sig", newline="") as new,
        ):
            writer = csv.DictWriter(new, names)
            writer.writeheader()
            writer.writerows(map(upgraded_row, csv.DictReader(old)))
        with closing(TableFile(self._upgrade, self._header)) as upgraded:
            upgraded.sync()
            return upgraded.flush()

    def adopt_upgrade(self, mark: TablePosition) -> None:
        """Put the upgraded file in this one's place, if there is one and `mark` is its end."""
        if not self._upgrade.exists():
            return
        with closing(TableFile(self._upgrade, self._header)) as upgraded:
            is_current = upgraded.flush() == mark
        if is_current:
            self._file.close()
            self._file = self._upgrade.replace(self.path).open("a+b")

    def mark_at(self, length: int) -> TablePosition:
        start = max(0, length - _CHECKED_BYTES)
        return TablePosition(length, zlib.crc32(os.pread(self._file.fileno(), length - start, start)))

    def close(self) -> None:
        self._file.close()
