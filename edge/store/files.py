"""Writing files so that a power cut leaves the old one or the new one."""

import contextlib
import fcntl
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from edge.model.errors import LeafedgeError


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file in one step, keeping its owner and permissions."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            with contextlib.suppress(FileNotFoundError, PermissionError):
                before = path.stat()
                os.fchmod(file.fileno(), before.st_mode)
                os.fchown(file.fileno(), before.st_uid, before.st_gid)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes from a folder. This writes nothing, so it works on a full or read-only disk."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise in_use(folder) from None
        yield
    finally:
        os.close(descriptor)


def in_use(folder: Path) -> LeafedgeError:
    return LeafedgeError(f"another leafedge is using {folder}; stop it first")


def too_new(path: Path) -> LeafedgeError:
    return LeafedgeError(f"{path} was written by a newer leafedge; upgrade this one")


def free_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free
