"""The outbox's file: opening it, keeping disk space for it, and putting it aside when it is damaged."""

import contextlib
import errno
import os
import sqlite3
from datetime import UTC, datetime
from pathlib import Path

from edge.model.constants import MB
from edge.store.database import has_code, open_database
from edge.store.files import free_bytes
from edge.store.outbox.rows import FORMAT
from edge.store.outbox.salvage import Salvage
from edge.store.outbox.tables import SCHEMA, DamageError, Tables
from edge.store.outbox.upgrade import NEW_COLUMNS, add_checksums

# This space is claimed at the start, so that readings are still kept when something else has filled the disk.
# Nothing can be changed, or even deleted, without room in the journal.
_RESERVE_BYTES, _JOURNAL_BYTES = 2 * MB, MB // 2
_MARGIN_BYTES = 64_000  # a file system needs a few blocks of its own
_VERSION_IN_HEADER = slice(60, 64)
_DISK_ERRNOS = errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO
_DISK_CODES = sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY


class OutboxFile:
    def __init__(self, folder: Path, quota_bytes: float, floor_bytes: float) -> None:
        self.path = folder / "outbox.sqlite"
        self._quota_bytes, self._floor_bytes = quota_bytes, floor_bytes

    def open(self) -> Tables:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._check_version()
        database = open_database(self.path, SCHEMA, FORMAT, upgrade=NEW_COLUMNS)
        try:
            tables = Tables(database)
            tables.check_structure()
            self._claim_reserve(tables)
            add_checksums(tables)
        except BaseException:
            database.close()
            raise
        return tables

    def _claim_reserve(self, tables: Tables) -> None:
        """Grow the file by writing a large note and deleting it. SQLite keeps the pages for later rows."""
        with contextlib.suppress(OSError), self._journal().open("ab") as journal:
            os.posix_fallocate(journal.fileno(), 0, min(_JOURNAL_BYTES, free_bytes(self.path.parent) // 4))
        wanted_bytes = tables.notes_bytes() + min(_RESERVE_BYTES, self._quota_bytes / 2) - tables.size_bytes()
        if (missing_bytes := int(min(wanted_bytes, free_bytes(self.path.parent) * 0.75))) > 0:
            with tables.database as database:
                database.execute("REPLACE INTO notes (name, value) VALUES ('', zeroblob(?))", [missing_bytes])
        with tables.database as database:
            database.execute("DELETE FROM notes WHERE name = ''")

    def room_bytes(self, tables: Tables, *, keep_floor: bool = True) -> float:
        """How large the tables may grow, within the quota and the floor of free space (`min_free_mb`).

        Even below the floor they may use the file's present size, and room for the notes and the reserve.
        """
        free_now_bytes, size_bytes = free_bytes(self.path.parent) - _MARGIN_BYTES, tables.size_bytes()
        allowed_bytes = size_bytes + free_now_bytes - (self._floor_bytes if keep_floor else 0)
        assured_bytes = min(tables.notes_bytes() + _RESERVE_BYTES, size_bytes + free_now_bytes)
        return min(tables.notes_bytes() + self._quota_bytes, max(size_bytes, allowed_bytes, assured_bytes))

    def has_room_for_a_copy(self, damaged: Path) -> bool:
        return free_bytes(self.path.parent) > 1.5 * damaged.stat().st_size + _RESERVE_BYTES + _JOURNAL_BYTES

    def is_damage(self, error: BaseException) -> bool:
        """Whether the file is at fault, rather than a disk that is full, failing or read-only."""
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_IOERR_READ:
            return True
        if has_code(error, sqlite3.SQLITE_READONLY):  # which a bit in the file's header can say too
            return os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)
        return not isinstance(error, OSError) and not has_code(error, *_DISK_CODES)

    def is_disk_fault(self, error: BaseException) -> bool:
        """Whether the disk is at fault, rather than the choice of folder or its permissions."""
        if isinstance(error, OSError):
            return error.errno in _DISK_ERRNOS
        is_read_only = os.statvfs(self.path.parent).f_flag & os.ST_RDONLY
        return bool(is_read_only) or os.access(self.path if self.path.exists() else self.path.parent, os.W_OK)

    def set_aside(self) -> None:
        """Rename the damaged file, to make way for a new one.

        `unsalvaged` lists it until `retire` is called.
        """
        with contextlib.suppress(FileNotFoundError):
            self.path.rename(f"{self.path}.unsalvaged-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}")
        self._journal().unlink(missing_ok=True)

    def unsalvaged(self) -> list[Path]:
        return sorted(self.path.parent.glob(f"{self.path.name}.unsalvaged-*"))

    def retire(self, salvaged: Path) -> None:
        """Finish with a damaged file that has been salvaged.

        If there is room it is kept, so that its disk blocks, which may be bad, are not used again.
        """
        for earlier in self.path.parent.glob(f"{self.path.name}.corrupt-*"):
            earlier.unlink()
        if free_bytes(self.path.parent) > self._floor_bytes + salvaged.stat().st_size + _RESERVE_BYTES:
            salvaged.rename(salvaged.with_name(salvaged.name.replace("unsalvaged", "corrupt")))
        else:
            salvaged.unlink()

    def _journal(self) -> Path:
        return Path(f"{self.path}-journal")

    def _check_version(self) -> None:
        """Raise DamageError if the header names a later format only because of one flipped bit.

        The tally names the format too, and decides.
        """
        with contextlib.suppress(OSError), self.path.open("rb") as file:
            stated = int.from_bytes(file.read(_VERSION_IN_HEADER.stop)[_VERSION_IN_HEADER])
            is_one_bit_off = (stated ^ FORMAT).bit_count() == 1
            if stated > FORMAT and is_one_bit_off and Salvage(self.path).tally.format == FORMAT:
                raise DamageError("its header names the wrong format")
