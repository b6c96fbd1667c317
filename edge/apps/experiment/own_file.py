"""A result that is written whole, under a name that a user may well have given to a file of their own."""

from pathlib import Path
from typing import NamedTuple

from edge.store.files import write_whole


class OwnFile(NamedTuple):
    path: Path
    opening: bytes
    """How the file begins if leafedge wrote it. Folders keep it, so it must not change between releases."""

    def is_taken(self) -> bool:
        """Whether something else has the name."""
        if not self.path.is_file(follow_symlinks=False):
            return self.path.exists(follow_symlinks=False)
        with self.path.open("rb") as file:
            return file.read(len(self.opening)) != self.opening

    def remove(self) -> None:
        if not self.is_taken():
            self.path.unlink(missing_ok=True)

    def write(self, data: bytes) -> bool:
        """Return whether the name was free."""
        if self.is_taken():
            return False
        write_whole(self.path, data)
        return True
