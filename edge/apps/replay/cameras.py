"""Which camera took each of replay's files, and the settings that it is measured with."""

import itertools
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from edge.apps.analyse import log_scale_size
from edge.apps.replay.plan import Entry
from edge.capture.finder import printable
from edge.capture.series.camera_names import cameras_of
from edge.config.analysis import Analysis
from edge.config.convert import override
from edge.config.device import Config
from edge.config.table import as_id, is_id
from edge.model.errors import LeafedgeError
from edge.model.ids import digest
from edge.model.pictures import Size
from edge.store.scale_size import usual_size

log = logging.getLogger(__name__)

_UNNAMED = "replay"
_MOST_NAMED = 20


def with_cameras(entries: list[Entry], config: Config, wanted: str | None) -> list[Entry]:
    """Give each entry a camera.

    `wanted` is the value of --camera: it picks one camera from an archive of several, and is the camera of
    every file that is not from an archive.
    """
    archived = {entry.camera for entry in entries if entry.camera}
    if wanted is None:
        _name_by_path([entry for entry in entries if not entry.camera])
    elif wanted in archived:
        entries = [entry for entry in entries if entry.camera in ("", wanted)]
    elif len(archived) > 1:
        raise LeafedgeError(f"the frames are of other cameras than {wanted}; leave out --camera")
    if nameless := [entry for entry in entries if not entry.camera]:
        name = wanted or getattr(config.choose(None), "id", _UNNAMED)
        for entry in nameless:
            entry.camera = name
    if len(cameras := sorted({entry.camera for entry in entries} - archived)) > 1:
        listed = ", ".join(cameras[:_MOST_NAMED])
        log.info("By their names and times, the frames are of cameras %s. --camera makes them one.", listed)
    _warn_of_equal_times(entries)
    return entries


def settings_of(
    cameras: Iterable[str], config: Config, wanted: str | None, changes: Mapping[str, object]
) -> dict[str, Analysis]:
    """Return each camera's settings.

    They are those of the config's camera that --camera names, or else of the one with the same id, or else of
    the config's only camera.
    """
    namesakes = {} if wanted else {camera.id: camera for camera in config.camera}
    return {
        name: override(namesakes.get(name) or config.choose(wanted) or Analysis(), changes)
        for name in dict.fromkeys(cameras)
    }


def scale_sizes_of(entries: list[Entry], settings: Mapping[str, Analysis]) -> dict[str, Size]:
    """Return the most common frame size of each camera whose scale has no `scale_size`.

    The scale is taken to be for that size.
    """
    counts: defaultdict[str, Counter[Size]] = defaultdict(Counter)
    for entry in entries:
        if entry.size and settings[entry.camera].follows_resolution:
            counts[entry.camera][entry.size] += entry.frames
    usual = {camera: usual_size(sizes) for camera, sizes in counts.items()}
    for camera, size in usual.items():
        log_scale_size(camera, size, len(counts[camera]))
    return usual


def _name_by_path(entries: list[Entry]) -> None:
    paths = cameras_of([entry.name for entry in entries], [entry.captured_at for entry in entries])
    ids = {path: _camera_id(path) for path in set(paths)}
    for entry, path in zip(entries, paths, strict=True):
        entry.camera = ids[path]


def _camera_id(path: str) -> str:
    name = printable(path).strip("/").replace("/", "-")
    return name if not name or is_id(name) else f"{as_id(name)[:57]}-{digest(path)[:6]}"


def _warn_of_equal_times(entries: list[Entry]) -> None:
    for early, late in itertools.pairwise(entries):
        is_repeat = (early.camera, early.captured_at) == (late.camera, late.captured_at)
        if is_repeat and late.time_source in ("file_name", "exif"):
            log.warning(
                "Files such as %s and %s get the same time. If their names hold more, give --time-format; if "
                "they are from several cameras, replay each with a glob.",
                printable(early.name),
                printable(late.name),
            )
            return
