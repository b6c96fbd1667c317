"""Which camera took each of replay's files, and the settings that it is measured with."""

import itertools
import logging
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping

from edge.apps.analyse import say_scale_size
from edge.apps.replay.plan import Entry
from edge.capture.finder import printable
from edge.config.analysis import Analysis
from edge.config.convert import override
from edge.config.device import Config
from edge.config.table import as_id, is_id
from edge.model import LeafedgeError, Size, digest
from edge.store.scale_size import usual_size

log = logging.getLogger(__name__)

_UNNAMED = "replay"
_DATE_FOLDERS = re.compile(r"(?<![^/])(?:19|20)\d\d(?:[-_./]?\d\d){0,4}/")
_MOST_NAMED = 20


def with_cameras(entries: list[Entry], config: Config, wanted: str | None) -> list[Entry]:
    """Give each entry a camera. `wanted` picks one from an archive of several, and names all other files."""
    archived = {entry.camera for entry in entries if entry.camera}
    if wanted is None:
        _name_by_folder(entries)
    elif wanted in archived:
        entries = [entry for entry in entries if entry.camera in ("", wanted)]
    elif len(archived) > 1:
        raise LeafedgeError(f"the frames are of other cameras than {wanted}; leave out --camera")
    if nameless := [entry for entry in entries if not entry.camera]:
        name = wanted or getattr(config.choose(None), "id", _UNNAMED)
        for entry in nameless:
            entry.camera = name
    return entries


def settings_of(
    entries: list[Entry], config: Config, wanted: str | None, changes: Mapping[str, object]
) -> dict[str, Analysis]:
    """A camera takes the settings of --camera, or else of its namesake in the config, or of the only one."""
    namesakes = {} if wanted else {camera.id: camera for camera in config.camera}
    return {
        name: override(namesakes.get(name) or config.choose(wanted) or Analysis(), changes)
        for name in dict.fromkeys(entry.camera for entry in entries)
    }


def scale_sizes_of(entries: list[Entry], settings: Mapping[str, Analysis]) -> dict[str, Size]:
    """A scale that names no frame size is taken to be for its camera's most common one."""
    counts: defaultdict[str, Counter[Size]] = defaultdict(Counter)
    for entry in entries:
        if entry.size and settings[entry.camera].follows_resolution:
            counts[entry.camera][entry.size] += entry.frames
    usual = {camera: usual_size(sizes) for camera, sizes in counts.items()}
    for camera, size in usual.items():
        say_scale_size(camera, size, len(counts[camera]))
    return usual


def _name_by_folder(entries: list[Entry]) -> None:
    """Folders whose times overlap cannot be one camera's, so each becomes a camera of its own."""
    dated = [entry for entry in entries if entry.captured_at and not entry.camera]
    folders = [sys.intern(_DATE_FOLDERS.sub("", entry.folder)) for entry in dated]
    stretches = sum(1 for _ in itertools.groupby(folders))
    if stretches == len(set(folders)):
        return
    ids = {folder: _camera_id(folder) for folder in set(folders)}
    for entry, folder in zip(dated, folders, strict=True):
        entry.camera = ids[folder]
    cameras = ", ".join(sorted(filter(None, ids.values()))[:_MOST_NAMED])
    log.info("Folders overlap in time, so these are taken as cameras: %s. --camera makes them one.", cameras)


def _camera_id(folder: str) -> str:
    name = printable(folder).strip("/").replace("/", "-")
    return name if not name or is_id(name) else f"{as_id(name)[:57]}-{digest(folder)[:6]}"
