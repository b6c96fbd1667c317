"""The running parts under one config: the outbox, the sender, and a worker for each camera."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable
from typing import Self

from msgspec.structs import replace

from edge.apps import heap
from edge.apps.cores import Cores
from edge.apps.daemon import control
from edge.apps.daemon.clock import Clock
from edge.apps.daemon.feed import Feed
from edge.apps.daemon.health import health_of
from edge.apps.daemon.presence import DevicePresence
from edge.apps.daemon.recorder import Recorder
from edge.apps.daemon.state import CameraState
from edge.apps.daemon.worker import CameraWorker, NewSettings
from edge.apps.targets import log_target_problems
from edge.apps.weight import log_weighings
from edge.capture.schedule import Schedule
from edge.config.analysis import Analysis
from edge.config.camera import Camera, MqttCamera
from edge.config.device import Config
from edge.model.constants import MB
from edge.model.errors import LeafedgeError
from edge.model.rows import Health
from edge.mqtt import topics
from edge.mqtt.link import Received
from edge.mqtt.sender import Sender
from edge.mqtt.subscription import PictureListener
from edge.retry import Outage
from edge.store.outbox import Outbox
from edge.store.sequence import SeqCeilings

log = logging.getLogger(__name__)

_WORKERS_STOP_S, _SENDER_STOP_S = 4.0, 5.0
# Cameras start this far apart at most. One frame is measured in that time, and no camera waits long.
_LONGEST_STAGGER_S = 2.0


class Service:
    def __init__(self, config: Config, clock: Clock) -> None:
        device = config.device
        self.config, self._clock = config, clock
        self._outbox = outbox = Outbox(device.state_dir, device.outbox_mb * MB, device.min_free_mb * MB)
        self._workers: dict[str, CameraWorker] = {}
        self._presence = DevicePresence(config, outbox, self._workers, self._health)
        self._sender = Sender(config.mqtt, f"leafedge-{device.id}", outbox, self._presence)
        for camera in config.camera:
            _log_advice(camera)
        ceilings = SeqCeilings(device.state_dir)
        cores = Cores()
        for index, camera in enumerate(config.camera):
            state = CameraState(device, camera, outbox, ceilings)
            feed, recorder = Feed(camera, cores), Recorder(device, camera, state, self._sender, clock)
            delay_s = index * min(camera.interval_s / len(config.camera), _LONGEST_STAGGER_S)
            self._workers[camera.id] = CameraWorker(device, feed, recorder, self._sender, delay_s)
        self._pushed_to = {each.id: each.topic for each in config.camera if isinstance(each, MqttCamera)}
        self._pictures = PictureListener(config.mqtt, set(self._pushed_to.values()), self._route_picture)
        self._behind = Outage(log)
        self._health_due = Schedule(device.health_interval_s, time.monotonic() + device.health_interval_s)
        self._held = contextlib.ExitStack()

    def __enter__(self) -> Self:
        heap.share_heaps()
        self.listener = self._held.enter_context(control.listening(self.config.device.state_dir))
        self._sending = _start("the sender", self._sender.run)
        self._capturing = [_start(f"camera {name}", worker.run) for name, worker in self._workers.items()]
        if self._pushed_to:
            self._capturing.append(_start("the listener for pictures", self._pictures.run))
        return self

    def __exit__(self, *_: object) -> None:
        self._pictures.stop()
        for worker in self._workers.values():
            worker.stop()
        deadline_s = time.monotonic() + _WORKERS_STOP_S
        for thread in self._capturing:
            thread.join(max(0, deadline_s - time.monotonic()))
        self._sender.stop()
        self._sending.join(_SENDER_STOP_S)
        self._held.close()
        self._outbox.close()

    def is_ready(self) -> bool:
        return all(worker.ready.is_set() for worker in self._workers.values())

    def is_progressing(self) -> bool:
        """Whether every thread is within its own deadline. Raises if one has died."""
        for thread in (self._sending, *self._capturing):
            if not thread.is_alive():
                raise LeafedgeError(f"{thread.name} has stopped after an internal error")
        parts: list[Sender | CameraWorker] = [self._sender, *self._workers.values()]
        return all(time.monotonic() < part.due_s for part in parts)

    def tick(self) -> float:
        """Send health if it is due, and return the seconds until the next."""
        if len(self._workers) > 1:
            heap.return_free_memory()
        if self._health_due.take(time.monotonic()):
            self._sender.send_notice(topics.health(health := self._health()))
            if health.behind:
                self._behind.begin("Cameras are missing slots: lengthen interval_s, or use smaller frames.")
            else:
                self._behind.end("The cameras keep to their slots again.")
        return max(0.0, self._health_due.due_s - time.monotonic())

    def accept_frame_request(self) -> None:
        assert self.listener
        caller, camera = control.accept(self.listener)
        if camera not in self._workers or not self._workers[camera].submit(caller):
            caller.close()

    def apply_without_restart(self, config: Config) -> bool:
        """Take a config that changes only how frames are measured. Return False if it changes more."""
        if _apart_from_analysis(config) != _apart_from_analysis(self.config):
            return False
        for before, after in zip(self.config.camera, config.camera, strict=True):
            if after != before:
                self._workers[after.id].submit(NewSettings(after))
                _log_advice(after)
        self.config = config
        for message in self._presence.describe(config):
            self._sender.send_notice(message)
        return True

    def _route_picture(self, message: Received) -> None:
        """Give a pushed picture to every camera with its topic. Several may measure different parts of it."""
        for camera, topic in self._pushed_to.items():
            if topic == message.topic and message.payload:
                self._workers[camera].push(message.payload, is_old=message.retained)

    def _health(self) -> Health:
        refusals = self._sender.holds.refusals
        return health_of(self.config.device, self._workers.values(), self._outbox, refusals, self._clock)


def _log_advice(camera: Camera) -> None:
    log_weighings({camera.id: camera})
    log_target_problems({camera.id: camera})


def _apart_from_analysis(config: Config) -> Config:
    """Return the config with each camera's measuring keys at their defaults, so that the rest can be
    compared.
    """
    usual = Analysis().measuring_keys()
    return replace(config, camera=tuple(replace(camera, **usual) for camera in config.camera))


def _start(name: str, work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, name=name, daemon=True)
    thread.start()
    return thread
