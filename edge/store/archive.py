"""The lossless archive of a camera's frames, from which replay repeats its readings."""

import contextlib
import json
import logging
from collections import deque
from datetime import UTC
from pathlib import Path

import msgspec

from edge.model.frames import Origin
from edge.model.pictures import Picture
from edge.png import encode_picture
from edge.retry import Outage
from edge.store.files import free_bytes, write_whole

log = logging.getLogger(__name__)

_ROOMY_FRAMES = 10


class Archive:
    """Frames lie in <folder>/<UTC date>/<seq>_<UTC time>.png. The oldest go first."""

    def __init__(self, folder: Path, quota_bytes: float, floor_bytes: float) -> None:
        self.skips = 0
        self.drops = 0
        """Frames deleted for lack of disk space, before the quota was reached."""
        self._folder, self._quota_bytes, self._floor_bytes = folder, quota_bytes, floor_bytes
        self._used_bytes = sum(map(_size, folder.glob("*/*.png")))
        self._oldest: deque[Path] = deque()
        self._outage, self._short = Outage(log), Outage(log)
        for draft in folder.glob("*/.*.draft"):
            with contextlib.suppress(OSError):
                draft.unlink()

    def keep(self, pixels: Picture, origin: Origin) -> None:
        assert origin.captured_at
        moment = origin.captured_at.astimezone(UTC)
        path = self._folder / f"{moment:%Y-%m-%d}" / f"{origin.seq:09d}_{moment:%Y%m%dT%H%M%S}Z.png"
        png = encode_picture(pixels, json.dumps(msgspec.to_builtins(origin)))
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._make_room(len(png))
            path.parent.mkdir(exist_ok=True)
            write_whole(path, png)
        except OSError as error:
            self._outage.begin("Frames are not archived in %s: %s.", self._folder, error.strerror or error)
            self.skips += 1
        else:
            self._outage.end("Frames are archived again.")
            self._used_bytes += len(png)

    def _make_room(self, needed_bytes: int) -> None:
        """Delete the oldest frames until a new one fits within the quota.

        If something else has filled the disk, perhaps only for a moment, the archive stops growing but does
        not shrink.
        """
        above_floor_bytes = free_bytes(self._folder) - self._floor_bytes
        room_bytes = min(self._quota_bytes, self._used_bytes + max(0, above_floor_bytes))
        if needed_bytes > room_bytes:
            raise OSError("a frame does not fit within archive_mb and min_free_mb")
        is_disk_short = room_bytes < min(self._quota_bytes, self._used_bytes + needed_bytes)
        if is_disk_short:
            self._short.begin(
                "The disk is at min_free_mb, so new frames in %s replace old ones.", self._folder
            )
        elif above_floor_bytes > _ROOMY_FRAMES * needed_bytes:
            self._short.end("The disk has room for %s again.", self._folder)
        while self._used_bytes + needed_bytes > room_bytes:
            self._oldest = self._oldest or deque(self._oldest_day())
            if not self._oldest:  # someone else has deleted frames
                self._used_bytes = 0
                return
            frame = self._oldest.popleft()
            self._used_bytes -= _size(frame)
            frame.unlink(missing_ok=True)
            self.drops += is_disk_short
            with contextlib.suppress(OSError):
                frame.parent.rmdir()

    def _oldest_day(self) -> list[Path]:
        days = (sorted(day.glob("*.png")) for day in sorted(self._folder.iterdir()))
        return next(filter(None, days), [])


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
