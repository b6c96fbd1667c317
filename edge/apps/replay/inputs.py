"""Which files a path on the command line stands for."""

import glob
import itertools
import re
from pathlib import Path

from edge.capture import pictures, video
from edge.capture.finder import find_files, natural_order
from edge.model.constants import RESULTS_MARKER
from edge.model.errors import LeafedgeError

_SUFFIXES = pictures.SUFFIXES | video.SUFFIXES


def find_inputs(path: str) -> tuple[Path, list[str]]:
    """Return the folder that names count from, and the names under it that a file, folder or glob gives."""
    given = Path(path)
    if given.is_dir():
        root, names = given, list(find_files(given, _SUFFIXES))
    elif given.exists():
        root, names = given.parent, [given.name]
    elif glob.has_magic(path):
        root, names = _matches(given)
    else:
        raise LeafedgeError(f"there is no file or folder {given}")
    if not names and (given / RESULTS_MARKER).exists():
        raise LeafedgeError(f"{given} holds leafedge's results, which are never read as input")
    if not names:
        raise LeafedgeError(f"{given} holds no pictures or videos ({', '.join(sorted(_SUFFIXES))})")
    return root, sorted(names, key=natural_order)


def _matches(pattern: Path) -> tuple[Path, list[str]]:
    """Return the pattern's root folder, and the files under it that match or lie in a folder that matches.

    The pattern is compared with the names that `find_files` gives, since `glob` can loop for ever on links.
    """
    root = Path(*itertools.takewhile(lambda part: not glob.has_magic(part), pattern.parts))
    rest = pattern.relative_to(root)
    if not any(root.glob(rest.parts[0])):
        return root, []
    spellings = (
        glob.translate(str(each), recursive=True, include_hidden=True) for each in (rest, rest / "**")
    )
    return root, list(filter(re.compile("|".join(spellings)).match, find_files(root, _SUFFIXES)))
