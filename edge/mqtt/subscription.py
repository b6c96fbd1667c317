"""Listening to some topics on a connection of their own, which is made again whenever it is lost."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator

from edge.config.broker import Mqtt
from edge.model.errors import LeafedgeError
from edge.mqtt.link import Received, connect, unique_id
from edge.retry import Backoff, Outage

log = logging.getLogger(__name__)

_POLL_S = 0.5


def listen(settings: Mqtt, topics: Collection[str], is_done: Callable[[], bool]) -> Iterator[Received]:
    """Yield messages over one connection. It has no kept session, so only a retained message can be old."""
    with connect(settings, unique_id("listen")) as link:
        for topic in topics:
            link.subscribe(topic)
        while not is_done():
            for incoming in link.poll(_POLL_S):
                if isinstance(incoming, Received):
                    yield incoming
                elif incoming.refusal:
                    log.warning("The broker refused a subscription (%s); check its ACL.", incoming.refusal)


def first_message(settings: Mqtt, topic: str, timeout_s: float) -> Received | None:
    deadline_s = time.monotonic() + timeout_s
    return next(listen(settings, [topic], lambda: time.monotonic() > deadline_s), None)


class Subscription:
    def __init__(
        self, settings: Mqtt, topics: Collection[str], on_message: Callable[[Received], None]
    ) -> None:
        self._settings, self._topics, self._on_message = settings, topics, on_message
        self._stopping = threading.Event()

    def run(self) -> None:
        outage, backoff = Outage(log), Backoff(first_s=0.5, longest_s=15)
        while not self._stopping.is_set():
            try:
                for message in listen(self._settings, self._topics, self._stopping.is_set):
                    outage.end("Pushed pictures are heard again.")
                    backoff.reset()
                    self._on_message(message)
            except LeafedgeError as error:
                outage.begin("Pushed pictures cannot be heard: %s.", error)
                self._stopping.wait(backoff.next_s())

    def stop(self) -> None:
        self._stopping.set()
