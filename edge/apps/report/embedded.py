"""Chooses the files of which report.html holds a copy, so that it is useful when it is sent on alone."""

import base64
from collections.abc import Iterator, Sequence
from pathlib import Path

from edge.apps.report.cameras import counts_of_camera, listing_file
from edge.apps.report.data_files import DataFiles
from edge.apps.report.parts import CameraIndex
from edge.apps.report.previews import preview_files

_TAG_BYTES = 100  # the length of the HTML round each copy


def embedded(
    cameras: Sequence[CameraIndex], files: DataFiles, folder: Path, room_bytes: int
) -> dict[str, bytes]:
    """Return as many files as fit in `room_bytes`, in base64 and by name.

    The charts' data comes first, then sample pictures, and then each frame's values.
    """
    chosen: dict[str, bytes] = {}
    for wanted in _charts(cameras, files), _samples(cameras, folder, room_bytes), _values(cameras, files):
        for name, text in wanted:
            if len(text) + _TAG_BYTES > room_bytes:
                break
            chosen[name] = text
            room_bytes -= len(text) + _TAG_BYTES
    return chosen


def _charts(cameras: Sequence[CameraIndex], files: DataFiles) -> Iterator[tuple[str, bytes]]:
    for camera in cameras:
        names = [listing_file(camera)]
        names += [camera.file("points", number) for number in range(len(camera.parts["frames"]))]
        for table in "daily", "events":
            names += [camera.file(table, number) for number in range(len(camera.parts[table]))]
        yield from ((name, files.packed(name)) for name in names)


def _samples(cameras: Sequence[CameraIndex], folder: Path, most_bytes: int) -> Iterator[tuple[str, bytes]]:
    """Yield sample pictures: every camera's latest, then every camera's one before that, and so on."""
    samples = [
        (age, frame) for camera in cameras for age, frame in enumerate(counts_of_camera(camera).samples[::-1])
    ]
    for _, frame in sorted(samples, key=lambda sample: sample[0]):
        names: Sequence[str] = preview_files(frame.id)
        if not (folder / names[0]).exists():
            names = [frame.mask_file] if frame.mask_file else []
        for name in names:
            if (path := folder / name).is_file() and path.stat().st_size < most_bytes:
                yield name, base64.b64encode(path.read_bytes())


def _values(cameras: Sequence[CameraIndex], files: DataFiles) -> Iterator[tuple[str, bytes]]:
    """Yield the parts of frames.csv and pots.csv, newest first."""
    parts = [
        (len(camera.parts[table]) - number, camera.file(table, number))
        for camera in cameras
        for table in ("frames", "pots")
        for number in range(len(camera.parts[table]))
    ]
    return ((name, files.packed(name)) for _, name in sorted(parts))
