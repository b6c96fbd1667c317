"""Subscribes to a fleet, shows it and, given a folder, records it."""

import logging
import shutil
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from edge.apps.signals import Signals
from edge.apps.watch.fleet import Fleet
from edge.apps.watch.recorder import FleetRecorder
from edge.capture.schedule import Schedule
from edge.config.device import Config
from edge.mqtt.inbox import FleetMessage, read_fleet_message, subscriptions
from edge.mqtt.link import Received, unique_id
from edge.mqtt.subscription import Subscription
from edge.store.results import RECORDING, Results

if TYPE_CHECKING:
    from edge.apps.watch.renewal import ReportRenewal

log = logging.getLogger(__name__)

_REDRAW_S, _REPRINT_S = 1.0, 10.0
_CLEAR_SCREEN = "\x1b[H\x1b[J"
_MOST_NAMED_REJECTS = 5


def watch(config: Config, out: Path | None) -> None:
    with Signals() as signals:
        if not out:
            _Watcher(config, signals).run()
            return
        # The report's libraries take more time and memory to load than all the rest.
        from edge.apps.watch.renewal import ReportRenewal

        with Results(out, RECORDING) as results:
            _Watcher(
                config, signals, FleetRecorder(results), ReportRenewal(results, config.device.timezone)
            ).run()


class _Watcher:
    def __init__(
        self,
        config: Config,
        signals: Signals,
        recorder: FleetRecorder | None = None,
        renewal: ReportRenewal | None = None,
    ) -> None:
        self._mqtt, self._signals = config.mqtt, signals
        self._recorder, self._renewal = recorder, renewal
        self._fleet, self._rejects = Fleet(), 0
        interval_s = _REDRAW_S if sys.stdout.isatty() else _REPRINT_S
        self._drawing = Schedule(interval_s, time.monotonic() + _REDRAW_S)

    def run(self) -> None:
        subscription = Subscription(
            self._mqtt,
            subscriptions(everything=bool(self._recorder)),
            client_id=self._recorder.client_id if self._recorder else unique_id("view"),
            session=bool(self._recorder),
            wake=self._signals.wakeup_reader,
        )
        for received in subscription.keep_listening(
            lambda: self._signals.stop,
            self._signals.wait,
            lost="No broker: %s. Trying again.",
            restored="The broker is back.",
        ):
            self._signals.wait(0)  # which empties the socket that a signal wakes the subscription with
            batch = [message for message in map(self._read, received or []) if message]
            if self._recorder and batch:
                self._recorder.record(batch)
            self._refresh(has_broker=received is not None)
        self._draw()
        if self._renewal:
            self._renewal.finish(self._fleet.offline())

    def _refresh(self, *, has_broker: bool) -> None:
        if self._recorder and self._renewal and self._renewal.is_due():
            self._renewal.renew(self._recorder.message_count, self._fleet.offline(), has_broker=has_broker)
        if self._drawing.take(time.monotonic()):
            self._draw()

    def _read(self, received: Received) -> FleetMessage | None:
        try:
            message = read_fleet_message(received)
        except ValueError as error:
            self._rejects += 1
            if self._rejects <= _MOST_NAMED_REJECTS:
                log.warning("Ignored a message on %.200a: %.200a", received.topic, str(error))
            return None
        self._fleet.add(message)
        return message

    def _draw(self) -> None:
        lines = self._fleet.lines(datetime.now(UTC))
        if self._rejects:
            lines[0] += f", {self._rejects} message(s) ignored"
        if sys.stdout.isatty():
            columns, rows = shutil.get_terminal_size()
            print(_CLEAR_SCREEN + "\n".join(line[:columns] for line in lines[: rows - 1]), flush=True)
        else:
            print(*lines, "", sep="\n", flush=True)
