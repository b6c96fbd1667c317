"""Reading a file that should be small, whatever its name really leads to."""

import errno
import stat
from pathlib import Path

from edge.model import MB


def read_small_file(path: Path, max_bytes: int) -> bytes:
    """Raises OSError, with the cause in `strerror`. A pipe or device is not opened, as that can block."""
    found = path.stat()
    if not stat.S_ISREG(found.st_mode):
        raise OSError(errno.EINVAL, "this is a folder, pipe or device, not a file", str(path))
    if found.st_size > max_bytes:
        raise OSError(errno.EFBIG, f"such a file may be up to {max_bytes / MB:g} MB", str(path))
    with path.open("rb") as file:
        return file.read(found.st_size)
