"""Which of a folder's pictures to read next."""

import bisect
import math
import time
from collections import deque
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

from edge.capture.finder import file_name, printable
from edge.capture.folder import seen
from edge.capture.folder.listing import (
    DatedFile,
    File,
    dated_frames,
    first_of_each_series,
    list_files,
    modified_at,
    name_order,
    without_copies,
)
from edge.capture.pictures import PictureFile, load_picture
from edge.capture.quiet import BULK_GAP_S, GAPS_JUDGED, quiet_s
from edge.capture.source import Arrival, Checkpoint, FrameRequest, Shot
from edge.config.camera import FolderCamera
from edge.model.frames import Capture, Missing

# Times and cameras are judged among this many new files, with a few from before and after them.
_NEW_AT_ONCE, _OTHERS_BESIDE = 500, 20
_CLOCK_SLACK_S = 60.0


class FolderSource:
    """Gives each picture once, oldest first. A file that is written again is a new picture."""

    def __init__(self, settings: FolderCamera) -> None:
        self._settings = settings
        self._seen: seen.SeenFiles | None = None
        self._waiting: deque[DatedFile] = deque()
        self._is_more_unlisted = False
        self._found_at_start: set[bytes] = set()
        self._quiet_s: float | None = None
        self._written_s: list[float] = []
        self._opened_s = time.monotonic()
        self._loop: list[DatedFile] = []

    def read(self, request: FrameRequest) -> Shot:
        zone = ZoneInfo(request.zone) if request.zone else None
        if request.peek:
            return self._newest(zone)
        if self._settings.loop:
            return self._next_in_loop(request.checkpoint, zone)
        if self._seen is None:
            self._seen = self._open_record(request)
        self._seen.add(seen.split_keys(bytes.fromhex(request.checkpoint.receipt or "")))
        if not self._waiting:
            self._list_new(self._seen, zone)
        deadline_s = time.monotonic() + self._settings.timeout_s / 3
        while self._waiting and time.monotonic() < deadline_s:
            if shot := self._read_if_new(self._waiting.popleft(), self._seen):
                return shot
        return Shot(None, arrival=Arrival(more_waiting=self._is_more_waiting(), quiet_s=self._quiet_s))

    def close(self) -> None:
        self._waiting.clear()

    def _open_record(self, request: FrameRequest) -> seen.SeenFiles:
        checkpoint, state_dir = request.checkpoint, request.state_dir
        record = seen.SeenFiles(Path(state_dir, seen.FOLDER, self._settings.id) if state_dir else None)
        if not (record or checkpoint.receipt):
            files = list_files(self._settings)
            record.add(file.key for file in _read_in_name_order(files, checkpoint.last_file or ""))
            self._found_at_start = {file.key for file in files}
        return record

    def _list(self) -> list[File]:
        files, now_s = list_files(self._settings), datetime.now(UTC).timestamp()
        # Times are remembered, since a file that is overwritten shows only its last.
        past_s = {file.modified_s for file in files if file.modified_s < now_s + _CLOCK_SLACK_S}
        self._written_s = sorted(past_s.union(self._written_s))[-GAPS_JUDGED:]
        opened_s = now_s - (time.monotonic() - self._opened_s)
        self._quiet_s = quiet_s(self._written_s or [opened_s], now_s, self._settings.interval_s)
        if self._settings.loop and len(files) > 1:  # a series that is played is not meant to grow
            self._quiet_s = None
        return files

    def _list_frames(self) -> list[File]:
        return without_copies(self._list(), self._settings.path)

    def _list_new(self, record: seen.SeenFiles, zone: tzinfo | None) -> None:
        files = self._list()
        record.forget_all_but([file.key for file in files])
        unread = {file for file in files if file.key not in record and file.inode_key not in record}
        frames = without_copies(files, self._settings.path) if unread else []
        # A copy is noted as read only once it is a little old. Until then it may still turn out to be a
        # frame.
        settled_s = datetime.now(UTC).timestamp() - BULK_GAP_S
        record.add(file.key for file in unread.difference(frames) if file.modified_s < settled_s)
        new = [file for file in frames if file in unread]
        batch, later = new[:_NEW_AT_ONCE], new[_NEW_AT_ONCE:]
        before = [file for file in frames if file not in unread][-_OTHERS_BESIDE:] if new else []
        judged, wanted = [*before, *batch, *first_of_each_series(later, _OTHERS_BESIDE)], set(batch)
        dated = dated_frames(judged, self._settings, zone)
        self._waiting.extend(frame for frame in dated if frame.file in wanted)
        self._is_more_unlisted = bool(later)

    def _read_if_new(self, frame: DatedFile, record: seen.SeenFiles) -> Shot | None:
        file = frame.file
        if not (picture := self._load_if_finished(file)):
            if not self._waiting:  # listing again at once would only bring the same unfinished files
                self._is_more_unlisted = False
            return None
        # This stays the same if the file is only touched, copied in again or moved to another folder.
        stated = "" if frame.time_source == "modified" else str(frame.captured_at)
        identity = seen.key_of(file_name(file.name), stated, picture.data or file.key)
        if identity in record:
            record.add([file.key])
            return None
        receipt = [file.key, file.inode_key, identity]
        if frame.time_source == "exif" and picture.data:
            receipt.append(name_and_time := seen.key_of(file.name, stated))
            if name_and_time in record:  # the file is overwritten by a camera whose clock stands still
                frame = DatedFile(file, modified_at(file), "modified")
        return self._shot(frame, picture, identity.hex(), b"".join(receipt).hex())

    def _load_if_finished(self, file: File) -> PictureFile | None:
        """Load the picture, or return None if it may still be being written.

        An upload may pause, so a file counts as unreadable only once it has not changed for `timeout_s`.
        """
        path = self._settings.path / file.name
        picture = load_picture(path)
        if File.of(self._settings.path, file.name) != file:
            return None
        is_unreadable = isinstance(picture.pixels, Missing) and picture.pixels.status == "unreadable"
        is_fresh = abs(datetime.now(UTC).timestamp() - file.modified_s) < self._settings.timeout_s
        return None if is_unreadable and is_fresh else picture

    def _is_more_waiting(self) -> bool:
        """Whether the next picture should be read at once, without waiting for the next slot.

        Undated pictures that were there at the start do wait. They stand in for a camera, one for each
        interval.
        """
        if not self._waiting:
            return self._is_more_unlisted
        upcoming = self._waiting[0]
        return upcoming.time_source != "modified" or upcoming.file.key not in self._found_at_start

    def _newest(self, zone: tzinfo | None) -> Shot:
        for frame in reversed(dated_frames(self._list_frames()[-_OTHERS_BESIDE:], self._settings, zone)):
            if picture := self._load_if_finished(frame.file):
                return self._shot(frame, picture)
        return Shot(None)

    def _next_in_loop(self, checkpoint: Checkpoint, zone: tzinfo | None) -> Shot:
        """Give the next picture in name order, and the first again after the last.

        Each keeps its own time, so an old picture never passes for a new one.
        """
        index = self._index_after(checkpoint)
        if index == len(self._loop) or not (picture := self._load_if_finished(self._loop[index].file)):
            self._loop = sorted(dated_frames(self._list_frames(), self._settings, zone), key=_name_order)
            if not self._loop:
                return Shot(None, arrival=Arrival(quiet_s=self._quiet_s))
            index = self._index_after(checkpoint) % len(self._loop)
            picture = self._load_if_finished(self._loop[index].file)
        return self._shot(self._loop[index], picture) if picture else Shot(None)

    def _index_after(self, checkpoint: Checkpoint) -> int:
        return bisect.bisect_right(self._loop, name_order(checkpoint.last_file or ""), key=_name_order)

    def _shot(
        self, frame: DatedFile, picture: PictureFile, identity: str | None = None, receipt: str | None = None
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


def _name_order(frame: DatedFile) -> str:
    return name_order(frame.file.name)


def _read_in_name_order(files: list[File], last_file: str) -> list[File]:
    """Return the files that were read up to `last_file`, by a release that read in name order and kept no
    receipts.

    Files that came later, though their names come earlier, were not read.
    """
    last_s = next((file.modified_s for file in files if printable(file.name) == last_file), math.inf)
    earlier = (file for file in files if name_order(file.name) <= name_order(last_file))
    return [file for file in earlier if file.modified_s <= last_s + BULK_GAP_S]
