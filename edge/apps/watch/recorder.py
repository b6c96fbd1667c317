"""Writes what a fleet sends into a results folder, each message once."""

from typing import cast

from edge.apps.columns import write_columns
from edge.model.constants import MASKS
from edge.model.rows import Daily, Event, PotReading, Reading
from edge.mqtt.inbox import FleetMessage
from edge.mqtt.link import unique_id
from edge.store.results import Results


class FleetRecorder:
    def __init__(self, results: Results) -> None:
        self._results = results
        # The broker keeps messages under this id while the recorder is away, so it belongs to the folder.
        self.client_id = (results.note("client_id") or b"").decode() or unique_id("watch")
        results.commit(client_id=self.client_id.encode())
        write_columns(results.folder)
        self.message_count = 0

    def record(self, batch: list[FleetMessage]) -> None:
        """When this returns the batch is on disk, and may be acknowledged."""
        for message in batch:
            name = f"{message.device}/{message.camera}/{message.kind}/{message.id}"
            if message.camera and self._results.mark_seen(name):
                self._add(message)
                self.message_count += 1
        self._results.commit()

    def _add(self, message: FleetMessage) -> None:
        mask_file = f"{MASKS}/{message.device}/{message.camera}/{message.id[:2]}/{message.id}.png"
        match message.kind, message.rows:
            case "mask", _:
                self._results.add_picture(mask_file, message.payload, durable=True)
            case "stats", [Reading() as reading]:
                self._results.add_reading(reading, mask_file if reading.status == "ok" else None)
            case "pots", rows:
                self._results.add_pots(cast(tuple[PotReading, ...], rows))
            case "daily", rows:
                self._results.add_history(days=cast(tuple[Daily, ...], rows))
            case "events", rows:
                self._results.add_history(events=cast(tuple[Event, ...], rows))
