"""The wall clock, and whether it can be believed."""

import contextlib
import ctypes
from datetime import UTC, datetime
from pathlib import Path

_TIMESYNCD_MARKER = Path("/run/systemd/timesync/synchronized")
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_TIME_ERROR = 5
# This is more than the size of struct timex. Filled with zeros, it only asks for the clock's state.
_TIMEX_BYTES = 512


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
        """Whether the clock has been synchronised at any time since this process started.

        Once set, a clock drifts by only seconds a day, so it stays good through an outage of the network.
        """
        self._synced = (
            self._synced
            or _TIMESYNCD_MARKER.exists()
            or 0 <= self._adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES)) < _TIME_ERROR
        )
        return self._synced
