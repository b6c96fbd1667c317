"""Each camera's `seq`, which must never be used twice, even if the outbox is lost."""

import contextlib
import threading
from pathlib import Path

import msgspec

from edge.store.files import write_whole
from edge.store.records import Count, Record, read_record

FORMAT = 1
_BLOCK = 1000


class _Stored(Record):
    ceilings: dict[str, Count]


class SeqCeilings:
    """A bound above every `seq` used so far, in a file of its own that is written once in 1000 readings."""

    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / "seq-ceilings.json"
        self._stored = read_record(self._path, _Stored, FORMAT) or _Stored(FORMAT, {})
        self._lock = threading.Lock()

    def of(self, camera: str) -> int:
        return self._stored.ceilings.get(camera, 0)

    def cover(self, camera: str, seq: int) -> None:
        """Raise the camera's bound, if need be, so that it is at least `seq`."""
        if seq > self.of(camera):
            with self._lock, contextlib.suppress(OSError):  # on a full disk, the next reading tries again
                raised = _Stored(FORMAT, self._stored.ceilings | {camera: seq + _BLOCK - 1})
                write_whole(self._path, msgspec.json.encode(raised))
                self._stored = raised
