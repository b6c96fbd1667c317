"""A folder of pictures standing in for a camera."""

import bisect
from datetime import UTC, datetime
from pathlib import Path

from edge.capture.finder import find_files, natural_order, printable
from edge.capture.pictures import SUFFIXES, load_picture
from edge.capture.source import Ask, Shot
from edge.config.camera import FolderCamera
from edge.model import CameraError, Capture, Missing

_STILL_WRITING_S = 5.0


class FolderSource:
    """Gives the pictures in name order. At the end it starts again, or waits for one with a later name."""

    def __init__(self, settings: FolderCamera) -> None:
        self._settings = settings
        self._names: list[str] = []

    def read(self, ask: Ask) -> Shot | None:
        name = self._after(ask)
        if name is None or not (self._settings.path / name).exists():
            self._list()
            name = self._after(ask)
        if name is None and self._names and (self._settings.loop or ask.peek):
            name = self._names[0 if self._settings.loop else -1]
        if name is None:
            return None
        path = self._settings.path / name
        pixels = load_picture(path).pixels
        if isinstance(pixels, Missing) and pixels.status == "unreadable" and _is_fresh(path):
            return None
        return Shot(pixels, Capture(file=printable(name)))

    def close(self) -> None:
        self._names.clear()

    def _after(self, ask: Ask) -> str | None:
        find = bisect.bisect_left if ask.peek else bisect.bisect_right
        place = find(self._names, _order(ask.last_file or ""), key=_order)
        return self._names[place] if place < len(self._names) else None

    def _list(self) -> None:
        try:
            self._names = sorted(find_files(self._settings.path, SUFFIXES), key=_order)
        except OSError as error:
            raise CameraError(f"cannot read the folder {error.filename}: {error.strerror}") from None


def _order(name: str) -> str:
    return natural_order(printable(name))


def _is_fresh(path: Path) -> bool:
    return path.exists() and abs(datetime.now(UTC).timestamp() - path.stat().st_mtime) < _STILL_WRITING_S
