"""Publishing replayed frames, to fill a gap in what subscribers hold."""

import dataclasses
import shutil
import threading
import time
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from edge.config.analysis import Analysis
from edge.config.camera import Camera
from edge.config.device import Config
from edge.model.errors import BrokerError
from edge.model.messages import Message
from edge.model.rows import Daily, Event, Outcome
from edge.mqtt.link import unique_id
from edge.mqtt.sender import Presence, Sender
from edge.mqtt.topics import history_of, messages_of
from edge.store.outbox import Outbox

_MOST_WAITING = 2000


class Backfill:
    """Messages wait in an outbox among the results, so an interrupted run loses none."""

    def __init__(self, config: Config, out: Path) -> None:
        self._folder, self._patience_s = out / ".outbox", 2 * config.mqtt.timeout_s
        self._outbox = Outbox(self._folder, quota_bytes=float("inf"), floor_bytes=0)
        self._sender = Sender(config.mqtt, unique_id("replay"), self._outbox, Presence())
        self._thread = threading.Thread(target=self._sender.run, daemon=True)
        self._messages: list[Message] = []

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if not error_type:
                self._wait_until(0)
        finally:
            self._sender.stop()
            self._thread.join(self._patience_s)
            self._outbox.close()
        if not error_type:
            shutil.rmtree(self._folder)

    def add(self, outcome: Outcome, settings: Analysis) -> None:
        # An archived frame that cannot be read has lost its `seq` too, since that is stored in its file.
        if outcome.reading.time_source != "archive" or outcome.reading.status == "unreadable":
            outcome = _without_seq(outcome)
        self._messages += messages_of(outcome, mask=not isinstance(settings, Camera) or settings.masks)

    def add_history(self, device: str, camera: str, days: list[Daily], events: list[Event]) -> None:
        self._messages += history_of(device, camera, days, events)

    def commit(self) -> None:
        self._outbox.put(self._messages, {})
        self._messages = []
        self._sender.wake()
        self._wait_until(_MOST_WAITING)

    def _wait_until(self, most_waiting: int) -> None:
        """Wait until at most this many messages are unsent.

        Raises BrokerError if sending stalls or is refused.
        """
        fewest, moved_s = float("inf"), time.monotonic()
        while (counts := self._outbox.counts())["backlog"] > most_waiting:
            if counts["backlog"] < fewest:
                fewest, moved_s = counts["backlog"], time.monotonic()
            refusal = self._sender.holds.last_refusal if self._sender.caught_up.is_set() else None
            if refusal or time.monotonic() - moved_s > self._patience_s:
                cause = refusal or self._sender.connection_error or "the broker does not answer"
                raise BrokerError(f"{fewest} messages are not yet published: {cause}. Run again to go on")
            time.sleep(0.05)
        if any(count for name, count in counts.items() if name.startswith("dropped")):
            raise BrokerError(f"some messages were not published, since {self._folder} could not hold them")


def _without_seq(outcome: Outcome) -> Outcome:
    """Set `seq` to 0. The numbers from 1 belong to the live camera, and subscribers use them to find gaps."""
    pots = [replace(pot, seq=0) for pot in outcome.pots]
    return dataclasses.replace(outcome, reading=replace(outcome.reading, seq=0), pots=pots)
