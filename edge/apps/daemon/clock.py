"""The wall clock, and whether it can be believed."""

import contextlib
import ctypes
from datetime import UTC, datetime
from pathlib import Path

_TIMESYNCD_MARKER = Path("/run/systemd/timesync/synchronized")
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_TIME_ERROR = 5
_TIMEX_BYTES = 512  # more than struct timex; all zero, it asks and changes nothing


class Clock:
    def __init__(self) -> None:
        self.boot_id: str | None = None
        with contextlib.suppress(OSError):
            self.boot_id = _BOOT_ID.read_text().strip()
        self._synced = False
        self._adjtimex = getattr(ctypes.CDLL(None), "adjtimex", lambda _: -1)

    def now(self) -> datetime:
        return datetime.now(UTC)

    def is_synced(self) -> bool:
        """Once set, a clock drifts by seconds a day, so it stays good through an outage of the network."""
        self._synced = (
            self._synced
            or _TIMESYNCD_MARKER.exists()
            or 0 <= self._adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES)) < _TIME_ERROR
        )
        return self._synced
