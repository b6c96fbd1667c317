"""Listening to some topics on a connection of their own, which is made again whenever it is lost."""

import logging
import socket
import threading
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from edge.config.broker import Mqtt
from edge.model.errors import BrokerError, LeafedgeError
from edge.mqtt.link import Received, connect, unique_id
from edge.retry import Backoff, Outage

log = logging.getLogger(__name__)

_POLL_S = 0.5
# A broker may accept a connection and hang up at once, as when it refuses a topic. That ends no outage.
_STABLE_CONNECTION_S = 5.0


@dataclass(frozen=True)
class Subscription:
    """With `session`, the broker keeps messages while this client is away, and until each has been handled.

    A wait for messages ends early when `wake` becomes readable.
    """

    settings: Mqtt
    topics: Collection[str]
    client_id: str = field(default_factory=lambda: unique_id("listen"))
    session: bool = False
    wake: socket.socket | None = None

    def listen(self, is_done: Callable[[], bool]) -> Iterator[list[Received]]:
        """Connect once, and yield the messages that have come, even if none, at least twice a second.

        They count as handled when the caller asks for more. Raises BrokerError if the connection fails.
        """
        with connect(self.settings, self.client_id, session=self.session) as link:
            for topic in self.topics:
                link.subscribe(topic)
            while not is_done():
                messages = []
                for incoming in link.poll(_POLL_S, self.wake):
                    if isinstance(incoming, Received):
                        messages.append(incoming)
                    elif incoming.refusal:
                        log.warning(
                            "The broker refused a subscription (%s); check its ACL.", incoming.refusal
                        )
                yield messages
                for message in messages:
                    link.confirm(message)

    def keep_listening(
        self,
        is_done: Callable[[], bool],
        wait: Callable[[float], object],
        *,
        lost: str,
        restored: str,
        retried: type[LeafedgeError] = BrokerError,
    ) -> Iterator[list[Received] | None]:
        """Do as `listen` does, but after an error of the type `retried`, wait, yield None and connect again.

        Each outage is logged once with `lost`, whose %s is the error, and its end with `restored`.
        """
        outage, backoff = Outage(log), Backoff(first_s=0.5, longest_s=15)
        while not is_done():
            stable_from_s = None
            try:
                for messages in self.listen(is_done):
                    stable_from_s = stable_from_s or time.monotonic() + _STABLE_CONNECTION_S
                    if messages or time.monotonic() >= stable_from_s:
                        outage.end(restored)
                        backoff.reset()
                    yield messages
            except retried as error:
                outage.begin(lost, error)
                wait(backoff.next_s())
                yield None


def first_message(settings: Mqtt, topic: str, timeout_s: float) -> Received | None:
    deadline_s = time.monotonic() + timeout_s
    for messages in Subscription(settings, [topic]).listen(lambda: time.monotonic() > deadline_s):
        if messages:
            return messages[0]
    return None


class PictureListener:
    """Hears the pictures that cameras push. It has no kept session, so only a retained picture can be old."""

    def __init__(
        self, settings: Mqtt, topics: Collection[str], on_picture: Callable[[Received], None]
    ) -> None:
        self._subscription, self._on_picture = Subscription(settings, topics), on_picture
        self._stopping = threading.Event()

    def run(self) -> None:
        for messages in self._subscription.keep_listening(
            self._stopping.is_set,
            self._stopping.wait,
            lost="Pushed pictures cannot be heard: %s.",
            restored="Pushed pictures are heard again.",
            retried=LeafedgeError,  # a password file that cannot be read for now must not stop the daemon
        ):
            for message in messages or []:
                self._on_picture(message)

    def stop(self) -> None:
        self._stopping.set()
