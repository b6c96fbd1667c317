"""Writes what a fleet sends into a results folder, each message once."""

import logging
import math
import time
from datetime import tzinfo
from typing import cast

from edge.apps.columns import write_columns
from edge.apps.report.page import write_report
from edge.model.constants import MASKS
from edge.model.rows import Daily, Event, PotReading, Reading
from edge.mqtt.inbox import News
from edge.mqtt.link import unique_id
from edge.store.results import Results

log = logging.getLogger(__name__)

_REPORT_EVERY_S = 5.0
_REPORT_SHARE = 0.05  # of the time, however large the folder grows


class Recorder:
    def __init__(self, results: Results, zone: tzinfo | None) -> None:
        self._results, self._zone = results, zone
        # The broker keeps messages under this id while the recorder is away, so it belongs to the folder.
        self.client_id = (results.note("client_id") or b"").decode() or unique_id("watch")
        results.commit(client_id=self.client_id.encode())
        write_columns(results.folder)
        self._report_due_s = time.monotonic()
        self._report_is_stale = True

    def record(self, batch: list[News]) -> None:
        """When this returns the batch is on disk, and may be acknowledged."""
        for news in batch:
            if news.camera and self._results.mark_seen(f"{news.device}/{news.camera}/{news.kind}/{news.id}"):
                self._add(news)
                self._report_is_stale = True
        self._results.commit()

    def renew_report(self) -> None:
        """Call this often, whether or not messages come."""
        if self._report_is_stale and time.monotonic() > self._report_due_s:
            try:
                self.report()
            except Exception:  # the recording matters more than its report
                log.exception("The report could not be written.")
                self._report_due_s = math.inf

    def report(self) -> None:
        started_s = time.monotonic()
        write_report(self._results, self._zone)
        self._report_is_stale = False
        taken_s = time.monotonic() - started_s
        self._report_due_s = time.monotonic() + max(_REPORT_EVERY_S, taken_s / _REPORT_SHARE)

    def _add(self, news: News) -> None:
        mask_file = f"{MASKS}/{news.device}/{news.camera}/{news.id[:2]}/{news.id}.png"
        match news.kind, news.rows:
            case "mask", _:
                self._results.add_picture(mask_file, news.payload, durable=True)
            case "stats", [Reading() as reading]:
                self._results.add_reading(reading, mask_file if reading.status == "ok" else None)
            case "pots", rows:
                self._results.add_pots(cast(tuple[PotReading, ...], rows))
            case "daily", rows:
                self._results.add_history(days=cast(tuple[Daily, ...], rows))
            case "events", rows:
                self._results.add_history(events=cast(tuple[Event, ...], rows))
