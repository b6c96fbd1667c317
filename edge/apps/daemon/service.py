"""The running parts under one config: the outbox, the sender, and a station for each camera."""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import Self

from msgspec.structs import replace

from edge.apps.daemon import control
from edge.apps.daemon.clock import Clock
from edge.apps.daemon.health import health_of
from edge.apps.daemon.logbook import Logbook
from edge.apps.daemon.presence import DevicePresence
from edge.apps.daemon.station import Retune, Station
from edge.capture.schedule import Schedule
from edge.config.analysis import Analysis
from edge.config.device import Config
from edge.model import MB, Health, LeafedgeError
from edge.mqtt import topics
from edge.mqtt.sender import Sender
from edge.store.outbox import Outbox
from edge.store.sequence import SeqCeilings

_STATIONS_STOP_S, _SENDER_STOP_S = 4.0, 5.0


class Service:
    def __init__(self, config: Config, clock: Clock) -> None:
        device = config.device
        self.config, self._clock = config, clock
        self._outbox = outbox = Outbox(device.state_dir, device.outbox_mb * MB, device.min_free_mb * MB)
        self._stations: dict[str, Station] = {}
        self._presence = DevicePresence(config, outbox, self._stations, self._health)
        self._sender = Sender(config.mqtt, f"leafedge-{device.id}", outbox, self._presence)
        ceilings = SeqCeilings(device.state_dir)
        for camera in config.camera:
            book = Logbook(device, camera, outbox, ceilings)
            self._stations[camera.id] = Station(device, camera, book, self._sender, clock)
        self._health_due = Schedule(device.health_interval_s, time.monotonic() + device.health_interval_s)
        self._held = contextlib.ExitStack()

    def __enter__(self) -> Self:
        self.listener = self._held.enter_context(control.listening(self.config.device.state_dir))
        self._sending = _start("the sender", self._sender.run)
        self._capturing = [_start(f"camera {name}", station.run) for name, station in self._stations.items()]
        return self

    def __exit__(self, *_: object) -> None:
        for station in self._stations.values():
            station.stop()
        deadline_s = time.monotonic() + _STATIONS_STOP_S
        for thread in self._capturing:
            thread.join(max(0, deadline_s - time.monotonic()))
        self._sender.stop()
        self._sending.join(_SENDER_STOP_S)
        self._held.close()
        self._outbox.close()

    def is_ready(self) -> bool:
        return all(station.ready.is_set() for station in self._stations.values())

    def is_progressing(self) -> bool:
        """Whether every thread is within its own deadline. Raises if one has died."""
        for thread in (self._sending, *self._capturing):
            if not thread.is_alive():
                raise LeafedgeError(f"{thread.name} has stopped after an internal error")
        parts: list[Sender | Station] = [self._sender, *self._stations.values()]
        return all(time.monotonic() < part.due_s for part in parts)

    def tick(self) -> float:
        """Send health if it is due, and return the seconds until the next."""
        if self._health_due.take(time.monotonic()):
            self._sender.tell(topics.health(self._health()))
        return max(0.0, self._health_due.due_s - time.monotonic())

    def lend_frame(self) -> None:
        assert self.listener
        caller, camera = control.accept(self.listener)
        if camera not in self._stations or not self._stations[camera].order(caller):
            caller.close()

    def retune(self, config: Config) -> bool:
        """Take a config that changes only how frames are measured. Return False if it changes more."""
        if _apart_from_analysis(config) != _apart_from_analysis(self.config):
            return False
        for before, after in zip(self.config.camera, config.camera, strict=True):
            if after != before:
                self._stations[after.id].order(Retune(after))
        self.config = config
        for message in self._presence.describe(config):
            self._sender.tell(message)
        return True

    def _health(self) -> Health:
        refusals = self._sender.holds.refusals
        return health_of(self.config.device, self._stations.values(), self._outbox, refusals, self._clock)


def _apart_from_analysis(config: Config) -> Config:
    usual = Analysis().measuring_keys()
    return replace(config, camera=tuple(replace(camera, **usual) for camera in config.camera))


def _start(name: str, work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, name=name, daemon=True)
    thread.start()
    return thread
