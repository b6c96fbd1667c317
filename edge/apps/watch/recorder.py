"""Writes what a fleet sends into a results folder, each message once."""

import logging
import math
import time
from datetime import tzinfo
from typing import cast

from edge.apps.report import write_report
from edge.model import MASKS, Daily, Event, PotReading, Reading
from edge.mqtt.inbox import News
from edge.mqtt.link import unique_id
from edge.store.results import Results

log = logging.getLogger(__name__)

_REPORT_EVERY_S = 60.0
_REPORT_SHARE = 0.01  # of the time, however large the folder grows


class Recorder:
    def __init__(self, results: Results, zone: tzinfo | None) -> None:
        self._results, self._zone = results, zone
        # The broker keeps messages under this id while the recorder is away, so it belongs to the folder.
        self.client_id = (results.note("client_id") or b"").decode() or unique_id("watch")
        results.commit(client_id=self.client_id.encode())
        self._report_due_s = time.monotonic() + _REPORT_EVERY_S

    def record(self, batch: list[News]) -> None:
        """When this returns the batch is on disk, and may be acknowledged."""
        results = self._results
        for news in batch:
            if not news.camera or not results.is_new(f"{news.device}/{news.camera}/{news.kind}/{news.id}"):
                continue
            mask_file = f"{MASKS}/{news.device}/{news.camera}/{news.id[:2]}/{news.id}.png"
            if news.kind == "mask":
                results.add_mask(mask_file, news.payload, durable=True)
            elif news.kind == "stats":
                reading = cast(Reading, news.rows[0])
                results.add_reading(reading, mask_file if reading.status == "ok" else None)
            elif news.kind == "pots":
                results.add_pots(cast(tuple[PotReading, ...], news.rows))
            elif news.kind == "daily":
                results.add_history(days=cast(tuple[Daily, ...], news.rows))
            else:
                results.add_history(events=cast(tuple[Event, ...], news.rows))
        results.commit()
        if time.monotonic() > self._report_due_s:
            try:
                self.report()
            except Exception:  # the recording matters more than its report
                log.exception("The report could not be written.")
                self._report_due_s = math.inf

    def report(self) -> None:
        started_s = time.monotonic()
        write_report(self._results, self._zone)
        self._report_due_s = time.monotonic() + max(
            _REPORT_EVERY_S, (time.monotonic() - started_s) / _REPORT_SHARE
        )
