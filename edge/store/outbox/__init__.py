"""Messages that wait for the broker's acknowledgement, and the notes that are saved with them.

A note is a named value that outlasts a restart, such as a camera's checkpoint or growth history.
Both wait on disk. While it cannot be written they wait in memory, and move back once it can.
"""

import contextlib
import errno
import itertools
import logging
import math
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from edge.model.constants import MB
from edge.model.errors import LeafedgeError
from edge.model.messages import Message, Waiting
from edge.retry import Backoff, Outage
from edge.store.files import locked
from edge.store.outbox.file import OutboxFile
from edge.store.outbox.rows import TALLY, MessageRow, OutboxCounts
from edge.store.outbox.salvage import Salvage
from edge.store.outbox.tables import Tables

log = logging.getLogger(__name__)

_MEMORY_BYTES = 8 * MB  # about a month of one camera's stats
_LEAST_ROOM_BYTES = 200_000  # with less than this on disk, more is kept in memory
_ROWS_AT_ONCE = 32  # so that a transaction fits in the journal
# Python reports a damaged name as a ValueError, and a damaged length as a MemoryError.
_STORAGE_ERRORS = OSError, sqlite3.Error, ValueError, MemoryError


class Outbox:
    """Safe to share between threads. Trouble with the disk is logged and counted, and never raised."""

    def __init__(self, folder: Path, quota_bytes: float, floor_bytes: float) -> None:
        self._file, self._quota_bytes = OutboxFile(folder, quota_bytes, floor_bytes), quota_bytes
        self._disk: Tables | None = None
        self._memory = Tables.in_memory()
        self._lock, self._folder_lock = threading.Lock(), contextlib.ExitStack()
        self._last_id = 0
        self._last_read_only_id = 0  # the last id in a file that could not be opened for writing
        self._to_delete: set[int] = set()  # delivered, but still on a disk that cannot be written
        self._failing, self._reopening, self._reopen_s = Outage(log), Backoff(first_s=1, longest_s=300), 0.0
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._folder_lock.enter_context(locked(folder))
            self._open()
        except BaseException as error:
            if isinstance(error, _STORAGE_ERRORS) and self._file.is_disk_fault(error):
                self._begin_without_disk(error)
                return
            self._folder_lock.close()
            if isinstance(error, _STORAGE_ERRORS):
                raise LeafedgeError(f"cannot keep the outbox in {folder}: {error}") from error
            raise

    @property
    def is_in_memory(self) -> bool:
        """Whether new messages would be lost with the process."""
        return self._failing.active

    def put(self, messages: Sequence[Message], notes: Mapping[str, bytes]) -> None:
        """Save the messages and notes together, making room for them if need be."""
        with self._lock:
            self._reopen()
            rows = [MessageRow.of(self._last_id + n, message) for n, message in enumerate(messages, 1)]
            self._last_id += len(rows)
            if self._on_disk(lambda disk: self._save(disk, rows, notes)):
                self._failing.end("The outbox is on disk again.")
            else:
                room_bytes = min(_MEMORY_BYTES, self._quota_bytes) + self._memory.notes_bytes()
                self._memory.save(rows, notes, room_bytes)

    def waiting(self, after_id: int) -> list[Waiting]:
        """The next few messages, oldest first, without their payloads."""
        with self._lock:
            on_disk = self._on_disk(lambda disk: self._undelivered(disk, after_id))
            return on_disk or self._memory.waiting(after_id)

    def payload(self, message_id: int) -> bytes | None:
        """None if the message has been dropped since it was listed."""
        with self._lock:
            return self._on_disk(lambda disk: disk.payload(message_id)) or self._memory.payload(message_id)

    def remove(self, message_ids: Iterable[int]) -> None:
        with self._lock:
            delivered = set(message_ids)
            from_memory = self._memory.remove(delivered)
            self._to_delete |= {
                each for each in delivered if each not in from_memory or each <= self._last_read_only_id
            }
            self._on_disk(self._delete_delivered)

    def note(self, name: str) -> bytes | None:
        with self._lock:
            return self._memory.note(name) or self._on_disk(lambda disk: disk.note(name))

    def counts(self) -> Counter[str]:
        """`backlog`, `backlog_bytes`, `outbox_resets`, and `dropped_` stats, pots and masks."""
        with self._lock:
            on_disk = self._on_disk(Tables.counts) or Counter()
            return on_disk - Counter(backlog=len(self._to_delete)) + self._memory.counts()

    def close(self) -> None:
        self._reopen_s = 0.0
        self.put([], {})  # a last try for what is in memory
        with self._lock:
            self._close_disk()
            self._reopen_s = float("inf")
            self._folder_lock.close()

    def _on_disk[T](self, work: Callable[[Tables], T]) -> T | None:
        """Return what `work` gives, or None if the disk fails. After damage is repaired it is tried again."""
        try:
            try:
                return work(self._disk) if self._disk else None
            except _STORAGE_ERRORS as error:
                if not self._file.is_damage(error):
                    raise
                self._open()
                return work(self._disk) if self._disk else None
        except _STORAGE_ERRORS as error:
            self._report_failure(error)
            return None

    def _save(self, disk: Tables, rows: list[MessageRow], notes: Mapping[str, bytes]) -> bool:
        self._delete_delivered(disk)
        room_bytes = self._room_bytes(disk)
        if self._memory.tally.generation:
            self._move_to(disk, room_bytes)
        if rows or notes:
            disk.save(rows, notes, room_bytes)
        return True

    def _move_to(self, disk: Tables, room_bytes: float) -> None:
        """Move all that is in memory to the disk. Each message stays in memory until it is on disk."""
        memory = self._memory
        notes = {name: value for name, value in memory.notes().items() if name != TALLY}
        disk.save([], notes, room_bytes)
        while rows := list(memory.rows(after_id=0)):
            disk.save(rows, {}, room_bytes)
            memory.remove(row.id for row in rows)
        disk.save([], {}, room_bytes, Counter(memory.tally.counts))
        memory.database.close()
        self._memory = Tables.in_memory()

    def _undelivered(self, disk: Tables, after_id: int) -> list[Waiting]:
        while listed := disk.waiting(after_id):
            if left := [each for each in listed if each.id not in self._to_delete]:
                return left
            after_id = listed[-1].id
        return []

    def _delete_delivered(self, disk: Tables) -> None:
        for some in itertools.batched(sorted(self._to_delete), _ROWS_AT_ONCE, strict=False):
            disk.remove(some)
            self._to_delete.difference_update(some)

    def _open(self) -> None:
        """Open the file afresh and check all of it. A damaged one is mended, or salvaged into a new one."""
        last_tally = self._disk.tally if self._disk else None
        self._close_disk()
        try:
            if losses := self._opened_disk().remove_damaged_rows():
                log.error("%d waiting message(s) were damaged on disk, and are dropped.", losses.total())
        except _STORAGE_ERRORS as error:
            self._close_disk()
            if not self._file.is_damage(error):
                raise
            log.error("The outbox is damaged (%s), so what is whole is moved to a new one.", error)
            self._file.set_aside()
        for damaged in self._file.unsalvaged():
            self._salvage(damaged, last_tally)
        self._save(self._opened_disk(), [], {})

    def _opened_disk(self) -> Tables:
        self._disk = self._disk or self._file.open()
        self._last_id = max(self._last_id, self._disk.tally.last_id, self._memory.tally.last_id)
        return self._disk

    def _salvage(self, damaged: Path, last_tally: OutboxCounts | None) -> None:
        """Messages go through memory, a few MB at a time. On a full disk the old file shrinks first."""
        salvage, has_room = Salvage(damaged, last_tally), self._file.has_room_for_a_copy(damaged)
        self._copy_notes(salvage)
        for rows in itertools.batched(salvage.messages(), _ROWS_AT_ONCE, strict=False):
            self._memory.save(rows, {}, math.inf)
            if self._memory.used_bytes() > _MEMORY_BYTES / 2:
                if not has_room:
                    salvage.give_up_read_pages()
                self._move_to_disk_ignoring_floor()
        losses = salvage.losses()
        self._memory.save([], {}, math.inf, Counter(salvage.tally.counts) + losses + Counter(outbox_resets=1))
        log.warning("The outbox is salvaged; %d waiting message(s) are known to be lost.", losses.total())
        if has_room:
            self._move_to_disk_ignoring_floor()
        self._file.retire(damaged)
        self._move_to_disk_ignoring_floor()

    def _copy_notes(self, salvage: Salvage) -> None:
        """Copy salvaged notes to memory, except those that are there already, which are newer."""
        notes = {name: value for name, value in salvage.notes.items() if not self._memory.note(name)}
        self._memory.save([], notes, math.inf)

    def _move_to_disk_ignoring_floor(self) -> None:
        disk = self._opened_disk()
        self._move_to(disk, self._room_bytes(disk, keep_floor=False))

    def _room_bytes(self, disk: Tables, *, keep_floor: bool = True) -> float:
        """How large the tables on disk may grow. Raises OSError if that is too little to be of use."""
        room_bytes = self._file.room_bytes(disk, keep_floor=keep_floor)
        if room_bytes - disk.notes_bytes() < min(_LEAST_ROOM_BYTES, self._quota_bytes / 2):
            raise OSError(errno.ENOSPC, "the disk is full")
        return room_bytes

    def _reopen(self) -> None:
        if not self._disk and time.monotonic() >= self._reopen_s:
            self._reopen_s = time.monotonic() + self._reopening.next_s()
            with contextlib.suppress(*_STORAGE_ERRORS):
                self._open()

    def _begin_without_disk(self, error: BaseException) -> None:
        """A file that cannot be written can still be read: each camera's history, and the first messages."""
        self._report_failure(error)
        if not self._disk:
            with contextlib.suppress(OSError):
                salvage = Salvage(self._file.path)
                self._copy_notes(salvage)
                self._last_read_only_id = salvage.tally.last_id
                for row in salvage.messages():
                    self._last_read_only_id = max(self._last_read_only_id, row.id)
                    if self._memory.used_bytes() < _MEMORY_BYTES / 2:
                        self._memory.save([row], {}, math.inf)
        self._last_id = max(self._last_id, self._last_read_only_id, self._memory.tally.last_id)

    def _report_failure(self, error: BaseException) -> None:
        reason = getattr(error, "strerror", None) or error
        self._failing.begin("Readings wait in memory until %s can be written (%s).", self._file.path, reason)

    def _close_disk(self) -> None:
        if self._disk:
            self._disk.database.close()
        self._disk = None
