"""Rewrites a recording's report as messages come, with limits on the time and the disk writes that this
takes.
"""

import logging
import math
import time
from datetime import tzinfo

from edge.apps.report.main import catch_up, write_report
from edge.apps.report.subject import Recorded
from edge.capture.finder import printable
from edge.model.constants import MB
from edge.store.results import Results

log = logging.getLogger(__name__)

_SHORTEST_PAUSE_S = 5.0
_QUIET_PAUSE_S = 900.0  # with no new rows the page is still renewed, to show a camera that has gone silent
_SHARE_OF_TIME = 0.05
# This rate is under 2 GB a day, which an SD card bears for years. Bytes that are not used are saved up, to a
# limit, and may then be written at once.
_BYTES_PER_S, _MOST_SAVED_BYTES = 20_000, 30 * MB


class ReportRenewal:
    def __init__(self, results: Results, zone: tzinfo | None) -> None:
        self._results, self._zone = results, zone
        self._name = printable(results.folder.resolve().name)
        self._is_caught_up = False
        self._shown: tuple[int, Recorded] | None = None
        self._written_s = self._due_s = self._paid_s = -math.inf

    def is_due(self) -> bool:
        return time.monotonic() >= self._due_s

    def renew(self, message_count: int, offline: set[str], *, has_broker: bool) -> None:
        """Call this whenever it is due, whether or not messages come."""
        subject = Recorded(self._name, sorted(offline), has_broker, is_running=True)
        started_s = time.monotonic()
        if (message_count, subject) == self._shown and started_s < self._written_s + _QUIET_PAUSE_S:
            return
        try:
            # A long recording that has no report yet is read a little at a time, between messages.
            self._is_caught_up = self._is_caught_up or catch_up(self._results)
            if self._is_caught_up:
                self._pause(started_s, write_report(self._results, self._zone, subject))
                self._shown = message_count, subject
        except Exception:  # the recording matters more than its report
            log.exception("The report could not be written.")
            self._due_s = time.monotonic() + _QUIET_PAUSE_S

    def finish(self, offline: set[str]) -> None:
        """Write the final report, unless a long recording is still being read.

        The next start goes on with that.
        """
        if self._is_caught_up or catch_up(self._results):
            subject = Recorded(self._name, sorted(offline), has_broker=False, is_running=False)
            write_report(self._results, self._zone, subject)

    def _pause(self, started_s: float, written_bytes: int) -> None:
        """Set when the next report is due, so as to keep to the limits on time and on bytes written.

        `_paid_s` is the time at which the bytes written so far will be within `_BYTES_PER_S`.
        """
        now_s = self._written_s = time.monotonic()
        earned_from_s = max(self._paid_s, now_s - _MOST_SAVED_BYTES / _BYTES_PER_S)
        self._paid_s = min(earned_from_s + written_bytes / _BYTES_PER_S, now_s + _QUIET_PAUSE_S)
        rest_s = max(_SHORTEST_PAUSE_S, (now_s - started_s) / _SHARE_OF_TIME)
        self._due_s = max(now_s + rest_s, self._paid_s)
