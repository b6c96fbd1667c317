"""The device's status, discovery and health on the broker, and its replies to requests and Home Assistant."""

from collections.abc import Callable, Mapping

import msgspec

from edge.apps.daemon.worker import CameraWorker
from edge.config.device import Config
from edge.model.messages import Message
from edge.model.rows import Health
from edge.mqtt import discovery, topics
from edge.mqtt.discovery_parts import in_parts
from edge.mqtt.link import Received
from edge.mqtt.requests import Request, RequestReader
from edge.mqtt.sender import Presence
from edge.store.outbox import Outbox

_NOTE = "home-assistant"
_MOST_REMEMBERED = 50_000


class DevicePresence(Presence):
    def __init__(
        self,
        config: Config,
        outbox: Outbox,
        workers: Mapping[str, CameraWorker],
        health: Callable[[], Health],
    ) -> None:
        self._device, self._outbox, self._workers, self._health = config.device.id, outbox, workers, health
        self._requests = RequestReader(self._device, [camera.id for camera in config.camera])
        self._birth_topic = discovery.birth_topic(config)
        self._greeted = False
        self.will = topics.status(self._device, topics.OFFLINE)
        self.subscriptions = (topics.topic(self._device, "request", "+"),)
        if config.home_assistant.discovery:
            self.subscriptions += (self._birth_topic,)
        self.describe(config)

    def describe(self, config: Config) -> list[Message]:
        """Build and return Home Assistant's discovery messages for this config.

        Every entity that was ever announced is noted in the outbox, so that it can be removed once it has
        left the config.
        """
        self._for_home_assistant = config.home_assistant.discovery
        known = self._known_entities()
        present = discovery.platforms_of(config) if self._for_home_assistant else {}
        if present.keys() - known.keys():
            known = dict(list((known | present).items())[-_MOST_REMEMBERED:])
            self._outbox.put([], {_NOTE: msgspec.json.encode(known)})
        self._announcement = in_parts(discovery.announcement(config, known)) if known else []
        return self._announcement

    def greeting(self) -> list[Message]:
        # Home Assistant may have restarted with the broker, and been back before this device. A backlog
        # will bring it up to date in order; otherwise the latest messages are sent again.
        health = self._health()
        latest = self._latest() if self._greeted and not health.backlog else []
        self._greeted = True
        return [*self._device_messages(health), *latest]

    def receive(self, message: Received) -> list[Message]:
        if message.topic == self._birth_topic:
            has_restarted = (
                message.payload == topics.ONLINE and not message.retained and self._requests.rate_limit.take()
            )
            return [*self._device_messages(self._health()), *self._latest()] if has_restarted else []
        request = self._requests.read(message)
        if not isinstance(request, Request):
            return [request] if request else []
        worker = self._workers[request.camera or ""]
        return [] if worker.submit(request) else [request.answer("the camera is busy; try again")]

    def _device_messages(self, health: Health) -> list[Message]:
        return [topics.status(self._device, topics.ONLINE), *self._announcement, topics.health(health)]

    def _known_entities(self) -> dict[str, str]:
        try:
            return msgspec.json.decode(self._outbox.note(_NOTE) or b"", type=dict[str, str])
        except msgspec.DecodeError:
            return {}

    def _latest(self) -> list[Message]:
        workers = self._workers.values() if self._for_home_assistant else ()
        return [message for worker in workers for message in topics.without_events(worker.recorder.latest)]
