"""Opening the SQLite files: one writer, durable commits, and a format version."""

import sqlite3
from pathlib import Path

from edge.store.files import in_use, too_new

# The lock is never released, so the journal keeps its disk space, and rows can be deleted on a full disk.
_PRAGMAS = "locking_mode = EXCLUSIVE", "journal_mode = PERSIST", "synchronous = FULL", "secure_delete = OFF"
_CACHE_KIB = 512
_LOCK_WAIT_S = 2.0


def open_database(path: Path, schema: str, version: int, upgrade: str = "") -> sqlite3.Connection:
    """Open or create a database, and lock it until it is closed. `upgrade` is run on an earlier version."""
    database = sqlite3.connect(path, timeout=_LOCK_WAIT_S, check_same_thread=False)
    try:
        for pragma in (*_PRAGMAS, f"cache_size = -{_CACHE_KIB}"):
            database.execute(f"PRAGMA {pragma}")
        database.executescript("BEGIN EXCLUSIVE; COMMIT")
        [found] = database.execute("PRAGMA user_version").fetchone()
        if found > version:
            raise too_new(path)
        if found < version:
            script = upgrade if found else schema
            database.executescript(f"BEGIN; {script}; PRAGMA user_version = {version}; COMMIT")
    except BaseException as error:
        database.close()
        if has_code(error, sqlite3.SQLITE_BUSY):
            raise in_use(path.parent) from None
        raise
    return database


def has_code(error: BaseException, *codes: int) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in codes
