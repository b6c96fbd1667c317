"""A folder that other software fills with pictures, as a camera."""

import bisect
import time
from collections import deque
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

from edge.capture import seen
from edge.capture.finder import file_name, printable
from edge.capture.listing import File, Frame, frames_among, list_files, name_order
from edge.capture.pictures import PictureFile, load_picture
from edge.capture.quiet import quiet_s
from edge.capture.source import Arrival, FrameRequest, Place, Shot
from edge.config.camera import FolderCamera
from edge.model import Capture, Missing, digest

# Times and copies are judged among this many new files, and this many of the latest old ones.
_NEW_AT_ONCE, _OLD_BESIDE = 500, 20


class FolderSource:
    """Gives each picture once, oldest first. A file that is written again is a new picture."""

    def __init__(self, settings: FolderCamera) -> None:
        self._settings = settings
        self._seen: seen.Seen | None = None
        self._waiting: deque[Frame] = deque()
        self._is_more_unlisted = False
        self._found_at_start: set[bytes] = set()
        self._quiet_s: float | None = None
        self._opened_s = time.monotonic()
        self._loop: list[Frame] = []

    def read(self, request: FrameRequest) -> Shot:
        zone = ZoneInfo(request.zone) if request.zone else None
        if request.peek:
            return self._newest(zone)
        if self._settings.loop:
            return self._next_in_loop(request.place, zone)
        if self._seen is None:
            self._seen = self._open_record(request)
        self._seen.add(seen.split_keys(bytes.fromhex(request.place.receipt or "")))
        if not self._waiting:
            self._list_new(self._seen, zone)
        deadline_s = time.monotonic() + self._settings.timeout_s / 3
        while self._waiting and time.monotonic() < deadline_s:
            if shot := self._read_if_new(self._waiting.popleft(), self._seen):
                return shot
        return Shot(None, arrival=Arrival(more_waiting=self._is_more_waiting(), quiet_s=self._quiet_s))

    def close(self) -> None:
        self._waiting.clear()

    def _open_record(self, request: FrameRequest) -> seen.Seen:
        name = f"{self._settings.id}-{digest(str(self._settings.path))[:8]}"
        record = seen.Seen(Path(request.state_dir, seen.FOLDER, name) if request.state_dir else None)
        if not (record or request.place.receipt):
            files = list_files(self._settings)
            # A place that has no receipt was stored when files were read in the order of their names.
            read_to = name_order(request.place.last_file or "")
            record.add(file.key for file in files if name_order(file.name) <= read_to)
            self._found_at_start = {file.key for file in files}
        return record

    def _list(self) -> list[File]:
        files = list_files(self._settings)
        if self._settings.loop and len(files) > 1:  # a series that is played is not meant to grow
            self._quiet_s = None
        else:
            now_s = datetime.now(UTC).timestamp()
            written_s = [file.modified_s for file in files] or [now_s - (time.monotonic() - self._opened_s)]
            self._quiet_s = quiet_s(written_s, now_s, self._settings.interval_s)
        return files

    def _list_new(self, record: seen.Seen, zone: tzinfo | None) -> None:
        files = self._list()
        record.forget_all_but([file.key for file in files])
        new = [file for file in files if file.key not in record]
        batch = set(new[:_NEW_AT_ONCE])
        old = [file for file in files if file.key in record][-_OLD_BESIDE:]
        # The files just after the batch may be the frames that its last ones are copies of.
        judged = [*old, *new[: _NEW_AT_ONCE + _OLD_BESIDE]] if new else []
        self._waiting.extend(
            each for each in frames_among(judged, self._settings, zone) if each.file in batch
        )
        copies = batch.difference(frame.file for frame in self._waiting)
        record.add(file.key for file in copies)
        self._is_more_unlisted = len(new) > _NEW_AT_ONCE

    def _read_if_new(self, frame: Frame, record: seen.Seen) -> Shot | None:
        if not (picture := self._load_if_finished(frame.file)):
            self._is_more_unlisted &= bool(self._waiting)
            return None
        # This stays the same if the file is only touched, copied in again or moved to another folder.
        stated = "" if frame.time_source == "modified" else str(frame.captured_at)
        identity = seen.key_of(file_name(frame.file.name), stated, picture.data or frame.file.key)
        if identity in record:
            record.add([frame.file.key])
            return None
        return self._shot(frame, picture, identity.hex(), (frame.file.key + identity).hex())

    def _load_if_finished(self, file: File) -> PictureFile | None:
        """An upload may pause, so a file is called unreadable only once it has lain still for timeout_s."""
        path = self._settings.path / file.name
        picture = load_picture(path)
        if File.of(self._settings.path, file.name) != file:
            return None
        is_unreadable = isinstance(picture.pixels, Missing) and picture.pixels.status == "unreadable"
        is_fresh = abs(datetime.now(UTC).timestamp() - file.modified_s) < self._settings.timeout_s
        return None if is_unreadable and is_fresh else picture

    def _is_more_waiting(self) -> bool:
        """Undated pictures that lay there from the start stand in for a camera, one for each interval."""
        if not self._waiting:
            return self._is_more_unlisted
        return (
            self._waiting[0].time_source != "modified"
            or self._waiting[0].file.key not in self._found_at_start
        )

    def _newest(self, zone: tzinfo | None) -> Shot:
        for frame in reversed(frames_among(self._list()[-_OLD_BESIDE:], self._settings, zone)):
            if picture := self._load_if_finished(frame.file):
                return self._shot(frame, picture)
        return Shot(None)

    def _next_in_loop(self, place: Place, zone: tzinfo | None) -> Shot:
        """In name order, round and round. Each keeps its own time, so an old one never passes for new."""
        index = self._index_after(place)
        if index == len(self._loop) or not (picture := self._load_if_finished(self._loop[index].file)):
            self._loop = sorted(frames_among(self._list(), self._settings, zone), key=_name_order)
            if not self._loop:
                return Shot(None, arrival=Arrival(quiet_s=self._quiet_s))
            index = self._index_after(place) % len(self._loop)
            picture = self._load_if_finished(self._loop[index].file)
        return self._shot(self._loop[index], picture) if picture else Shot(None)

    def _index_after(self, place: Place) -> int:
        return bisect.bisect_right(self._loop, name_order(place.last_file or ""), key=_name_order)

    def _shot(
        self, frame: Frame, picture: PictureFile, identity: str | None = None, receipt: str | None = None
    ) -> Shot:
        arrival = Arrival(
            captured_at=frame.captured_at,
            time_source=frame.time_source,
            identity=identity,
            receipt=receipt,
            more_waiting=self._is_more_waiting(),
            quiet_s=None if receipt else self._quiet_s,
        )
        return Shot(picture.pixels, Capture(file=printable(frame.file.name)), arrival)


def _name_order(frame: Frame) -> str:
    return name_order(frame.file.name)
