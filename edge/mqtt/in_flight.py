"""Messages on their way over one connection, until the broker is known to have taken or refused each."""

import time
from dataclasses import dataclass

from edge.config.broker import Mqtt
from edge.model.errors import BrokerError
from edge.model.messages import Message
from edge.mqtt.link import Acknowledgement, Incoming, Link, Received

_WINDOW_BYTES = 256_000
# Acknowledged messages that wait for their echo. Refused ones wait here too, and must not stop the rest.
_MOST_UNECHOED, _MOST_UNECHOED_BYTES = 200, 4_000_000
_PACKET_OVERHEAD_BYTES = 10
_SLOWEST_BYTES_PER_S = 4000
_ECHO_WAIT_S = 5.0
_OVERTAKEN_WAIT_S = 1.0  # a cluster of brokers may not keep different topics in order
_NO_ECHO = (
    "it was acknowledged but not passed on, which over MQTT 3.1.1 is the only sign of a refusal; if this "
    "device may write but not read its topics, set confirm_by_echo = false"
)


@dataclass
class Delivery:
    """A message, with its id in the outbox as `row` if it is stored there.

    Once it has finished, `refusal` is None if it was delivered.
    """

    message: Message
    row: int | None = None
    refusal: str | None = None
    acknowledged_s: float | None = None
    echoed: bool = False
    overtaken: bool = False
    """Whether a later message has come back before it."""


class InFlight:
    """Over MQTT 5, a message is delivered once it is acknowledged.

    Over MQTT 3.1.1 a broker also acknowledges what it refuses. So there the device subscribes to its own
    topics, and a message is delivered only once it has come back. That copy is called its echo.
    """

    def __init__(self, link: Link, settings: Mqtt) -> None:
        self._link, self._timeout_s = link, settings.timeout_s
        self._needs_echo = settings.confirm_by_echo and not link.reports_refusals
        self._echo_wait_s = min(_ECHO_WAIT_S, settings.timeout_s)
        self._echoed_topics: set[str] = set()
        self._deliveries: dict[int, Delivery] = {}
        self._finished: list[Delivery] = []
        self._last_reply_s = time.monotonic()

    def deliveries(self) -> list[Delivery]:
        return list(self._deliveries.values())

    def has_room(self) -> bool:
        unacknowledged = self._unacknowledged()
        return (
            len(unacknowledged) < self._link.window
            and _bytes_of(unacknowledged) < _WINDOW_BYTES
            and len(self._deliveries) < _MOST_UNECHOED
            and _bytes_of(self.deliveries()) < _MOST_UNECHOED_BYTES
        )

    def send(self, delivery: Delivery) -> None:
        message, largest_bytes = delivery.message, self._link.largest_packet_bytes
        if len(message.payload) + len(message.topic) + _PACKET_OVERHEAD_BYTES > largest_bytes:
            delivery.refusal = f"it takes packets of up to {largest_bytes} bytes"
            self._finished.append(delivery)
            return
        # A message that is not in the outbox has nothing to lose by a silent refusal.
        delivery.echoed = not self._needs_echo or delivery.row is None
        if not delivery.echoed and message.topic not in self._echoed_topics:
            self._echoed_topics.add(message.topic)
            self._link.subscribe(message.topic)
        if not self._unacknowledged():
            self._last_reply_s = time.monotonic()
        self._deliveries[self._link.publish(message)] = delivery

    def receive(self, incoming: Incoming) -> Received | None:
        """Note an acknowledgement or an echo. Return a message that is neither."""
        if isinstance(incoming, Acknowledgement):
            if delivery := self._deliveries.get(incoming.mid):
                delivery.refusal = incoming.refusal
                delivery.acknowledged_s = self._last_reply_s = time.monotonic()
            return None
        if incoming.topic not in self._echoed_topics:
            return incoming
        self._last_reply_s = time.monotonic()
        earlier: list[Delivery] = []
        for delivery in self._deliveries.values():
            if delivery.message.topic == incoming.topic and delivery.message.payload == incoming.payload:
                delivery.echoed = True
                for overtaken in earlier:
                    overtaken.overtaken = True
            earlier.append(delivery)
        return None

    def finished(self) -> list[Delivery]:
        """Return each delivered or refused message once. Raises BrokerError if the broker is silent."""
        unacknowledged = self._unacknowledged()
        allowed_s = self._timeout_s + _bytes_of(unacknowledged) / _SLOWEST_BYTES_PER_S
        if unacknowledged and time.monotonic() - self._last_reply_s > allowed_s:
            raise BrokerError("the broker has stopped acknowledging messages")
        for mid, delivery in list(self._deliveries.items()):
            if delivery.acknowledged_s is None:
                continue
            if not (delivery.echoed or delivery.refusal) and self._is_echo_overdue(delivery):
                delivery.refusal = _NO_ECHO
            if delivery.echoed or delivery.refusal:
                self._finished.append(self._deliveries.pop(mid))
        finished, self._finished = self._finished, []
        return finished

    def _is_echo_overdue(self, delivery: Delivery) -> bool:
        """Whether the message should have come back by now.

        A large echo takes long on a slow line, so the wait goes on while any bytes keep coming.
        """
        waited_s = time.monotonic() - (delivery.acknowledged_s or 0)
        if delivery.overtaken:
            return waited_s > _OVERTAKEN_WAIT_S
        return min(waited_s, time.monotonic() - self._link.receiving_s) > self._echo_wait_s

    def _unacknowledged(self) -> list[Delivery]:
        return [delivery for delivery in self._deliveries.values() if delivery.acknowledged_s is None]


def _bytes_of(deliveries: list[Delivery]) -> int:
    return sum(len(delivery.message.payload) for delivery in deliveries)
