"""Messages on their way over one connection, until the broker is known to have taken or refused each."""

import time
from dataclasses import dataclass

from edge.config.broker import Mqtt
from edge.model import BrokerError, Message
from edge.mqtt.link import Answer, Incoming, Link, Received

_WINDOW_BYTES = 256_000
_PACKET_OVERHEAD_BYTES = 10
_SLOWEST_BYTES_PER_S = 4000
_ECHO_WAIT_S = 5.0
_NO_ECHO = (
    "it was acknowledged but not passed on, which over MQTT 3.1.1 is the only sign of a refusal; if this "
    "device may write but not read its topics, set confirm_by_echo = false"
)


@dataclass
class Parcel:
    """A message with its outbox id, if it has one. When it has landed, `refusal` says how that went."""

    message: Message
    row: int | None = None
    refusal: str | None = None
    acknowledged_s: float | None = None
    echoed: bool = False


class Flight:
    """MQTT 3.1.1 acknowledges a message that it then drops, so there a message counts once it comes back."""

    def __init__(self, link: Link, settings: Mqtt) -> None:
        self._link, self._timeout_s = link, settings.timeout_s
        self._needs_echo = settings.confirm_by_echo and not link.reports_refusals
        self._echo_wait_s = min(_ECHO_WAIT_S, settings.timeout_s)
        self._echoing: set[str] = set()
        self._parcels: dict[int, Parcel] = {}
        self._landed: list[Parcel] = []
        self._heard_s = time.monotonic()

    def parcels(self) -> list[Parcel]:
        return list(self._parcels.values())

    def has_room(self) -> bool:
        return len(self._parcels) < self._link.window and self._bytes() < _WINDOW_BYTES

    def send(self, parcel: Parcel) -> None:
        message, largest_bytes = parcel.message, self._link.largest_packet_bytes
        if len(message.payload) + len(message.topic) + _PACKET_OVERHEAD_BYTES > largest_bytes:
            parcel.refusal = f"it takes packets of up to {largest_bytes} bytes"
            self._landed.append(parcel)
            return
        # A message that is not in the outbox has nothing to lose by a silent refusal.
        parcel.echoed = not self._needs_echo or parcel.row is None
        if not parcel.echoed and message.topic not in self._echoing:
            self._echoing.add(message.topic)
            self._link.subscribe(message.topic)
        if not self._parcels:
            self._heard_s = time.monotonic()
        self._parcels[self._link.publish(message)] = parcel

    def hear(self, incoming: Incoming) -> Received | None:
        """Note an acknowledgement or an echo. Return a message that is neither."""
        if isinstance(incoming, Answer):
            if parcel := self._parcels.get(incoming.mid):
                parcel.refusal = incoming.refusal
                parcel.acknowledged_s = self._heard_s = time.monotonic()
            return None
        if incoming.topic not in self._echoing:
            return incoming
        self._heard_s = time.monotonic()
        for parcel in self._parcels.values():
            if parcel.message.topic == incoming.topic and parcel.message.payload == incoming.payload:
                parcel.echoed = True
        return None

    def landed(self) -> list[Parcel]:
        """Hand over the parcels whose fate is known. Raises BrokerError if the broker has fallen silent."""
        overdue_s = time.monotonic() - self._bytes() / _SLOWEST_BYTES_PER_S
        for mid, parcel in list(self._parcels.items()):
            if parcel.acknowledged_s is None:
                if overdue_s - self._heard_s > self._timeout_s:
                    raise BrokerError("the broker has stopped acknowledging messages")
            elif parcel.echoed or parcel.refusal or overdue_s - parcel.acknowledged_s > self._echo_wait_s:
                parcel.refusal = parcel.refusal or (None if parcel.echoed else _NO_ECHO)
                self._landed.append(self._parcels.pop(mid))
        landed, self._landed = self._landed, []
        return landed

    def _bytes(self) -> int:
        return sum(len(parcel.message.payload) for parcel in self._parcels.values())
