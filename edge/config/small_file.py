"""Reads a file that should be small, safely even if its path leads to a huge file, a device or a pipe."""

import errno
import os
import stat
from pathlib import Path

from edge.model.constants import MB


def read_small_file(path: Path, max_bytes: int) -> bytes:
    """Raises OSError, with the cause in `strerror`. A pipe is read only if something is writing to it."""
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
        os.set_blocking(file.fileno(), True)
        found = os.fstat(file.fileno())
        data = b"" if found.st_size > max_bytes else file.read(max_bytes + 1)
    if max(found.st_size, len(data)) > max_bytes:
        raise OSError(
            errno.EFBIG, f"such a file may be up to {max_bytes / MB:g} MB; is it the right one?", str(path)
        )
    if stat.S_ISFIFO(found.st_mode) and not data:
        raise OSError(errno.EINVAL, "this is a pipe that nothing writes to", str(path))
    return data
