"""Messages that wait for the broker's acknowledgement, and the notes that are saved with them.

They wait on disk. While the disk takes nothing they wait in memory, and move to the disk when it works again.
"""

import contextlib
import errno
import itertools
import logging
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from edge.model import MB, LeafedgeError, Message, Waiting
from edge.retry import Backoff, Outage
from edge.store.files import free_bytes, locked
from edge.store.outbox_file import OutboxFile
from edge.store.outbox_rows import TALLY, MessageRow, Tally
from edge.store.outbox_salvage import Salvage
from edge.store.outbox_tables import Tables

log = logging.getLogger(__name__)

_MEMORY_BYTES = 8 * MB  # about a month of one camera's stats
_LEAST_ROOM_BYTES = 200_000  # with less than this on disk, more is kept in memory
_ROWS_AT_ONCE = 32  # so that a transaction fits in the journal
# Python reports a damaged name as a ValueError, and a damaged length as a MemoryError.
_TROUBLE = OSError, sqlite3.Error, ValueError, MemoryError


class Outbox:
    """Safe to share between threads. Trouble with the disk is logged and counted, and never raised."""

    def __init__(self, folder: Path, quota_bytes: float, floor_bytes: float) -> None:
        self._file, self._quota_bytes = OutboxFile(folder, quota_bytes, floor_bytes), quota_bytes
        self._disk: Tables | None = None
        self._memory = Tables.in_memory()
        self._lock, self._held = threading.Lock(), contextlib.ExitStack()
        self._last_id = 0
        self._undeleted: set[int] = set()  # delivered, but still on a disk that cannot be written
        self._failing, self._reopening, self._reopen_s = Outage(log), Backoff(first_s=1, longest_s=300), 0.0
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._held.enter_context(locked(folder))
            self._open()
        except BaseException as error:
            if isinstance(error, _TROUBLE) and self._file.is_disk_fault(error):
                self._begin_without_disk(error)
                return
            self._held.close()
            if isinstance(error, _TROUBLE):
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
                self._memory.save(rows, notes, min(_MEMORY_BYTES, self._quota_bytes))

    def waiting(self, after_id: int) -> list[Waiting]:
        """The next few messages, oldest first, without their payloads."""
        with self._lock:
            return self._on_disk(lambda disk: self._undelivered(disk, after_id)) or self._memory.waiting(
                after_id
            )

    def payload(self, message_id: int) -> bytes | None:
        """None if the message has been dropped since it was listed."""
        with self._lock:
            return self._on_disk(lambda disk: disk.payload(message_id)) or self._memory.payload(message_id)

    def remove(self, message_ids: Iterable[int]) -> None:
        with self._lock:
            delivered = set(message_ids)
            self._undeleted |= delivered - self._memory.remove(delivered)
            self._on_disk(self._delete_delivered)

    def note(self, name: str) -> bytes | None:
        with self._lock:
            return self._memory.note(name) or self._on_disk(lambda disk: disk.note(name))

    def counts(self) -> Counter[str]:
        """`backlog`, `backlog_bytes`, `outbox_resets`, and `dropped_` stats, pots and masks."""
        with self._lock:
            on_disk = self._on_disk(Tables.counts) or Counter()
            return on_disk + self._memory.counts() - Counter(backlog=len(self._undeleted))

    def close(self) -> None:
        self._reopen_s = 0.0
        self.put([], {})  # a last try for what is in memory
        with self._lock:
            self._close_disk()
            self._reopen_s = float("inf")
            self._held.close()

    def _on_disk[T](self, work: Callable[[Tables], T]) -> T | None:
        """None if the disk does not serve. Damage is repaired, and the work is tried once more."""
        try:
            try:
                return work(self._disk) if self._disk else None
            except _TROUBLE as error:
                if not self._file.is_damage(error):
                    raise
                self._open()
                return work(self._disk) if self._disk else None
        except _TROUBLE as error:
            self._report_failure(error)
            return None

    def _save(self, disk: Tables, rows: list[MessageRow], notes: Mapping[str, bytes]) -> bool:
        self._delete_delivered(disk)
        if (room_bytes := self._file.room_bytes(disk)) < min(_LEAST_ROOM_BYTES, self._quota_bytes / 2):
            self._file.claim_reserve(disk)
            raise OSError(errno.ENOSPC, "the disk is full")
        if self._memory.tally.generation:
            self._move_to(disk, room_bytes)
        if rows or notes:
            disk.save(rows, notes, room_bytes)
        return True

    def _move_to(self, disk: Tables, room_bytes: float) -> None:
        """Each message stays in memory until it is on disk."""
        memory = self._memory
        while rows := list(memory.rows(after_id=0)):
            disk.save(rows, {}, room_bytes)
            memory.remove(row.id for row in rows)
        notes = {name: value for name, value in memory.notes().items() if name != TALLY}
        disk.save([], notes, room_bytes, Counter(memory.tally.counts))
        memory.database.close()
        self._memory = Tables.in_memory()

    def _undelivered(self, disk: Tables, after_id: int) -> list[Waiting]:
        while listed := disk.waiting(after_id):
            if left := [each for each in listed if each.id not in self._undeleted]:
                return left
            after_id = listed[-1].id
        return []

    def _delete_delivered(self, disk: Tables) -> None:
        for some in itertools.batched(sorted(self._undeleted), _ROWS_AT_ONCE, strict=False):
            disk.remove(some)
            self._undeleted.difference_update(some)

    def _open(self) -> None:
        """Open the file afresh and check all of it. A damaged one is mended, or salvaged into a new one."""
        known = self._close_disk()
        try:
            self._disk = self._file.open()
            if losses := self._disk.remove_damaged_rows():
                log.error("%d waiting message(s) were damaged on disk, and are dropped.", losses.total())
        except _TROUBLE as error:
            known = self._close_disk() or known
            if not self._file.is_damage(error):
                raise
            log.error("The outbox is damaged (%s), so what is whole is moved to a new one.", error)
            self._file.set_aside()
        else:
            known = None
        for damaged in self._file.unsalvaged():
            self._salvage(damaged, known)
            self._file.retire(damaged)
        self._disk = self._disk or self._file.open()
        self._last_id = max(self._last_id, self._disk.tally.last_id, self._memory.tally.last_id)
        self._save(self._disk, [], {})

    def _salvage(self, damaged: Path, known: Tally | None) -> None:
        """With no room for a second file, memory holds the messages until the damaged one has gone."""
        salvage = Salvage(damaged, known)
        target, room_bytes = self._memory, float(_MEMORY_BYTES)
        if free_bytes(damaged.parent) > min(_MEMORY_BYTES, 2 * damaged.stat().st_size + MB):
            target = self._disk = self._disk or self._file.open()
            room_bytes = self._file.room_bytes(target, keep_floor=False)
        for rows in itertools.batched(salvage.messages(), _ROWS_AT_ONCE, strict=False):
            target.save(rows, {}, room_bytes)
        losses = salvage.losses()
        target.save(
            [], salvage.notes, room_bytes, Counter(salvage.tally.counts) + losses + Counter(outbox_resets=1)
        )
        log.warning("The outbox is salvaged; %d waiting message(s) are known to be lost.", losses.total())

    def _reopen(self) -> None:
        if not self._disk and time.monotonic() >= self._reopen_s:
            self._reopen_s = time.monotonic() + self._reopening.next_s()
            with contextlib.suppress(*_TROUBLE):
                self._open()

    def _begin_without_disk(self, error: BaseException) -> None:
        """A card that has turned read-only still has each camera's history. Its messages stay on it."""
        self._report_failure(error)
        if not self._disk:
            with contextlib.suppress(OSError):
                salvage = Salvage(self._file.path)
                self._memory.save([], salvage.notes, _MEMORY_BYTES)
                self._last_id = max([salvage.tally.last_id, *(row.id for row in salvage.messages())])
        self._last_id = max(self._last_id, self._memory.tally.last_id)

    def _report_failure(self, error: BaseException) -> None:
        reason = getattr(error, "strerror", None) or error
        self._failing.begin("Readings wait in memory until %s can be written (%s).", self._file.path, reason)

    def _close_disk(self) -> Tally | None:
        disk, self._disk = self._disk, None
        if disk:
            disk.database.close()
        return disk.tally if disk else None
