"""Keeps numba's cache of compiled kernels from ever stopping a start.

numba does not sync its cache files, and crashes on one that a power cut has damaged. It also misses a change
to a kernel's callee in another file. So each version of the sources has its own folder, with checksums.
"""

import contextlib
import json
import os
import re
import shutil
import zlib
from datetime import UTC, datetime, timedelta
from pathlib import Path

from edge.model.constants import MB, NO_KERNEL_CACHE
from edge.model.ids import digest
from edge.store.files import free_bytes

_SOURCES = Path(__file__).parents[1] / "vision"
_NEEDED_BYTES = 20 * MB
_KEPT_UNUSED = timedelta(days=30)
_FOLDER = "NUMBA_CACHE_DIR"


def prepare() -> None:
    """Call before numba is imported. Removes every cache file that `seal` has not vouched for."""
    try:
        folder = _root() / f"kernels-{_version_of_sources()}"
        folder.mkdir(parents=True, exist_ok=True)
        folder.touch()
        _remove_unsealed(folder)
        _prune(folder.parent)
        usable = os.access(folder, os.W_OK) and free_bytes(folder) > _NEEDED_BYTES
    except OSError, RuntimeError:  # RuntimeError: the user has no home folder
        usable = False
    os.environ.update({_FOLDER: str(folder)} if usable else {NO_KERNEL_CACHE: "1"})


def seal() -> None:
    """Vouch for newly compiled kernels, and for the indexes that now list them.

    Any other file that has changed since it was sealed stays suspect.
    """
    if NO_KERNEL_CACHE not in os.environ and _FOLDER in os.environ:
        folder = Path(os.environ[_FOLDER])
        with contextlib.suppress(OSError):
            found, sealed = _checksums(folder), _read_seal(folder)
            for name in found.keys() - sealed.keys():
                sealed.pop(re.sub(r"\.\d+\.nbc$", ".nbi", name), None)
            _write_seal(folder, found | sealed)


def warm_marker(name: str) -> Path | None:
    """Where to note that a set of kernels is in the cache. `prepare` removes it if any has been lost."""
    return None if NO_KERNEL_CACHE in os.environ else Path(os.environ[_FOLDER], f"warm-{name}")


def _version_of_sources() -> str:
    """numba also goes by each file's path and time. So a reinstall is cold, though no byte has changed."""
    paths = sorted(_SOURCES.rglob("*.py"))
    return digest(
        *(b"%b %d %b" % (bytes(path), path.stat().st_mtime_ns, path.read_bytes()) for path in paths)
    )


def _remove_unsealed(folder: Path) -> None:
    sealed, found = _read_seal(folder), _checksums(folder)
    sound = dict(found.items() & sealed.items())
    for name in found.keys() - sound.keys():
        (folder / name).unlink(missing_ok=True)
    if not sound or sound != sealed:
        for marker in folder.glob("warm-*"):
            marker.unlink(missing_ok=True)
    _write_seal(folder, sound)


def _write_seal(folder: Path, checksums: dict[str, int]) -> None:
    if checksums != _read_seal(folder):
        draft = folder / f"seal-{os.getpid()}"
        draft.write_text(json.dumps(checksums))
        draft.replace(folder / "seal.json")


def _root() -> Path:
    if given := os.environ.get(_FOLDER) or os.environ.get("CACHE_DIRECTORY"):
        # A parent process may have chosen the folder already.
        return Path(given).parent if Path(given).name.startswith("kernels-") else Path(given)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "leafedge")


def _checksums(folder: Path) -> dict[str, int]:
    checksums = {}
    for path in folder.glob("*/*.nb[ic]"):
        with contextlib.suppress(FileNotFoundError):
            checksums[str(path.relative_to(folder))] = zlib.crc32(path.read_bytes())
    return checksums


def _read_seal(folder: Path) -> dict[str, int]:
    try:
        return dict(json.loads((folder / "seal.json").read_bytes()))
    except OSError, ValueError, TypeError:
        return {}


def _prune(root: Path) -> None:
    for folder in root.glob("kernels-*"):
        if datetime.now(UTC) - datetime.fromtimestamp(folder.stat().st_mtime, UTC) > _KEPT_UNUSED:
            shutil.rmtree(folder, ignore_errors=True)
