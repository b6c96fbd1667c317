"""A result file whose name a user may also have given to a file of their own, which is never replaced."""

import logging
from pathlib import Path
from typing import NamedTuple

from edge.store.files import write_whole

log = logging.getLogger(__name__)


class OwnFile(NamedTuple):
    path: Path
    opening: bytes
    """How the file begins if leafedge wrote it. Existing results begin so too, so this must never change."""

    def is_taken(self) -> bool:
        """Whether a file or folder that leafedge did not write has this name."""
        if not self.path.is_file(follow_symlinks=False):
            return self.path.exists(follow_symlinks=False)
        with self.path.open("rb") as file:
            return file.read(len(self.opening)) != self.opening

    def read(self) -> bytes:
        """Return what leafedge last wrote, which is nothing if the file is absent or a user's."""
        return self.path.read_bytes() if self.path.exists() and not self.is_taken() else b""

    def remove(self) -> None:
        if not self.is_taken():
            self.path.unlink(missing_ok=True)

    def write(self, data: bytes) -> None:
        if self.is_taken():
            log.warning(
                "%s is not leafedge's, so it is left as it is. Move it and run again to get ours.", self.path
            )
        else:
            write_whole(self.path, data)
