"""Finding the frames under a folder, in the order that a person would put them."""

import os
import re
from collections import deque
from collections.abc import Collection, Iterator
from pathlib import Path

from edge.model.constants import LABELS, MASKS, OVERLAYS, REPORT_FILES, RESULTS_MARKER, SEGMENT_PICTURES

_RESULTS = {MASKS, OVERLAYS, LABELS, REPORT_FILES, *SEGMENT_PICTURES}
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN"}


def natural_order(name: str) -> str:
    """A sort key that puts frame9 before frame10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name) + "\0" + name


def is_frame(name: str, suffixes: Collection[str]) -> bool:
    return not name.startswith(".") and name[name.rfind(".") :].lower() in suffixes


def folder_of(name: str) -> str:
    """Return the folder part of a name, with its closing slash. It is empty for a name with no folder."""
    return name[: name.rfind("/") + 1]


def file_name(name: str) -> str:
    return name[name.rfind("/") + 1 :]


def without_suffix(name: str) -> str:
    return name.rpartition(".")[0] or name


def find_files(root: Path, suffixes: Collection[str]) -> Iterator[str]:
    """Yield paths relative to `root`. Hidden files and leafedge's own results are passed over.

    Each folder is read once. Linked folders are read last, so that a frame is known by its real path and not
    by a link such as `today`.
    """
    visited, tops = set(), deque([root])
    while tops:
        for place, folders, files in tops.popleft().walk(follow_symlinks=True, on_error=_raise):
            if (real := place.resolve()) in visited:
                folders.clear()
                continue
            visited.add(real)
            skipped = _SYSTEM_FOLDERS | _RESULTS if RESULTS_MARKER in files else _SYSTEM_FOLDERS
            wanted = sorted(name for name in folders if name not in skipped and not name.startswith("."))
            tops.extend(place / name for name in wanted if (place / name).is_symlink())
            folders[:] = [name for name in wanted if not (place / name).is_symlink()]
            prefix = "".join(f"{part}/" for part in place.relative_to(root).parts)
            yield from (prefix + name for name in files if name not in skipped and is_frame(name, suffixes))


def printable(name: str) -> str:
    """Return a file name as valid text. Any bytes that are not UTF-8 are written as escapes."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _raise(error: OSError) -> None:
    if Path(error.filename).name != "lost+found":
        raise error
