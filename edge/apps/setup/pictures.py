"""The pictures that the page can show. Each one's key is a digest of its pixels."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge.apps.setup.strokes import MOST_PAINTED, PaintedPicture
from edge.capture.finder import find_files, natural_order, printable
from edge.capture.folder.listing import list_files, without_copies
from edge.capture.pictures import SUFFIXES, read_picture
from edge.config.camera import Camera, FolderCamera
from edge.config.device import Device
from edge.model.errors import LeafedgeError, PictureError
from edge.model.ids import digest
from edge.model.pictures import Picture

_FRAMES_HELD = 2  # a frame of 12 megapixels takes 36 MB
_PAINTED_HELD = 3 * MOST_PAINTED  # with room for other cameras, and for strokes that undo may bring back


class NamedFrame(NamedTuple):
    key: str
    name: str
    bgr: Picture


def pictures_in(path: Path) -> list[Path]:
    """A picture, or those of a folder."""
    if not path.is_dir():
        return [path]
    return [path / name for name in sorted(find_files(path, SUFFIXES), key=natural_order)]


def series_of(camera: Camera, device: Device) -> list[Path]:
    """The camera's pictures on disk, oldest first: those of its folder, or else of its archive."""
    if isinstance(camera, FolderCamera):
        return [camera.path / file.name for file in without_copies(list_files(camera), camera.path)]
    archive = device.state_dir / "archive" / camera.id
    return pictures_in(archive) if archive.is_dir() else []


class Pictures:
    """Holds the latest frames whole, and a reduced copy of each one that has been painted."""

    def __init__(self) -> None:
        self._frames: dict[str, NamedFrame] = {}
        self._files: dict[str, Path] = {}
        self._painted: dict[str, PaintedPicture] = {}

    def add(self, name: str, bgr: Picture) -> NamedFrame:
        frame = NamedFrame(digest(str(bgr.shape), bgr.tobytes()), name, bgr)
        return _kept(self._frames, frame.key, frame, _FRAMES_HELD)

    def read(self, path: Path) -> NamedFrame:
        frame = self.add(printable(path.name), read_picture(path))
        self._files[frame.key] = path
        return frame

    def get(self, key: str) -> NamedFrame:
        if frame := self._frames.get(key) or self._read_again(key):
            return _kept(self._frames, key, frame, _FRAMES_HELD)
        if painted := self._painted.get(key):
            return NamedFrame(key, painted.name, np.asarray(cv2.resize(painted.reduced(), painted.size)))
        raise PictureError("this picture is no longer held; take or choose another")

    def painted(self, keys: Iterable[str]) -> tuple[tuple[str, PaintedPicture], ...]:
        """Return reduced copies of these pictures, and keep them even after the whole frames are dropped."""
        keys = dict.fromkeys(keys)
        if len(keys) > MOST_PAINTED:
            raise LeafedgeError(f"up to {MOST_PAINTED} pictures can be painted; remove the strokes from one")
        copies = tuple((key, self._painted.get(key) or PaintedPicture.of(*self.get(key)[1:])) for key in keys)
        self.hold(copies)
        return copies

    def hold(self, copies: Iterable[tuple[str, PaintedPicture]]) -> None:
        for key, copy in copies:
            _kept(self._painted, key, copy, _PAINTED_HELD)

    def _read_again(self, key: str) -> NamedFrame | None:
        """Read a picture from its file again. Return None if the file has since been replaced or removed."""
        try:
            frame = self.read(self._files[key])
        except KeyError, PictureError:
            return None
        return frame if frame.key == key else None


def _kept[T](held: dict[str, T], key: str, value: T, most: int) -> T:
    """Store the value and return it.

    While over `most` are held, the one that was used least recently is dropped.
    """
    held.pop(key, None)
    held[key] = value
    while len(held) > most:
        del held[next(iter(held))]
    return value
