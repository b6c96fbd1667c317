"""Sends the outbox to the broker, oldest first, and connects again whenever the connection is lost."""

import contextlib
import logging
import socket
import threading
import time
from collections import deque

from msgspec.structs import replace

from edge.config.broker import Mqtt
from edge.model.errors import BrokerError, LeafedgeError
from edge.model.messages import Message
from edge.mqtt.holds import Holds
from edge.mqtt.in_flight import Delivery, InFlight
from edge.mqtt.link import Link, Received, connect
from edge.mqtt.send_queue import Backlog, SendQueue
from edge.retry import Backoff, Outage

log = logging.getLogger(__name__)

_POLL_S = 1.0
_FINAL_FLUSH_S = 3.0
_STABLE_CONNECTION_S = 40.0


class Presence:
    """A sender's last will, subscriptions, first messages and replies. This base class has none."""

    will: Message | None = None
    subscriptions: tuple[str, ...] = ()

    def greeting(self) -> list[Message]:
        """The messages that go first on each connection."""
        return []

    def receive(self, message: Received) -> list[Message]:
        """Return the replies. This runs on the sender's thread, so it must not wait."""
        return []


class Sender:
    def __init__(self, settings: Mqtt, client_id: str, backlog: Backlog, presence: Presence) -> None:
        self.holds = Holds()
        self.connection_error: str | None = None
        self.caught_up = threading.Event()
        """Set while everything that the broker will take has been delivered."""
        self.due_s = time.monotonic() + 10 * settings.timeout_s
        """If this time passes, the sender is stuck."""
        self._settings, self._client_id = settings, client_id
        self._backlog, self._presence = backlog, presence
        self._queue = SendQueue(backlog, self.holds, settings.backlog_per_s)
        self._live_counts: deque[int] = deque(maxlen=1000)
        self._stopping = threading.Event()
        self._wakeup_writer, self._wakeup_reader = socket.socketpair()
        self._wakeup_writer.setblocking(False)
        self._wakeup_reader.setblocking(False)
        self._backoff = Backoff(first_s=0.5, longest_s=30)
        self._greeting_length = 0
        self._to_send_singly = 0  # how many more messages go one at a time
        self._outage = Outage(log)
        self._connected_s = 0.0

    def wake(self, live_messages: int = 0) -> None:
        """Call after adding to the backlog. Live messages do not count against `backlog_per_s`."""
        self._live_counts.append(live_messages)
        with contextlib.suppress(OSError):  # it is awake already, or the sender has stopped
            self._wakeup_writer.send(b"!")

    def send_notice(self, message: Message) -> None:
        """Send a message ahead of the backlog. It is not stored, so it is dropped if the broker is away."""
        if self.connection_error is None:
            self._queue.notices.append(message)
            self.wake()

    def stop(self) -> None:
        self._stopping.set()
        self.wake()

    def run(self) -> None:
        with self._wakeup_writer, self._wakeup_reader:
            while not self._stopping.is_set():
                self._extend_deadline()
                try:
                    with connect(self._settings, self._client_id, will=self._presence.will) as link:
                        self._use_connection(link)
                except LeafedgeError as error:
                    self._outage.begin("No broker: %s. Readings wait in the outbox.", error)
                    self.connection_error = str(error)
                    self._queue.notices.clear()
                    self._stopping.wait(self._backoff.next_s())

    def _use_connection(self, link: Link) -> None:
        """Send until the sender is stopped. Raises BrokerError if the connection is lost first."""
        in_flight = self.begin(link)
        try:
            while not self._stopping.is_set():
                self.step(link, in_flight)
            deadline_s = time.monotonic() + _FINAL_FLUSH_S
            self.caught_up.clear()
            while not self.caught_up.is_set() and time.monotonic() < deadline_s:
                self.step(link, in_flight)
        except BrokerError:
            self.connection_lost(in_flight.deliveries())
            raise
        if self._presence.will:  # a clean disconnect cancels the will, so it is sent as a message
            in_flight.send(Delivery(self._presence.will))
            while in_flight.deliveries() and time.monotonic() < deadline_s + 1:
                self._receive(link, in_flight, 0.1)

    def begin(self, link: Link) -> InFlight:
        """Subscribe and queue the greeting on a new connection. Return what `step` needs besides the link."""
        if link.reports_refusals:  # so that a slow or restarting broker is never taken for an old one
            self._settings = replace(self._settings, protocol="5")
        self._connected_s = time.monotonic()
        self.connection_error = None
        for topic in self._presence.subscriptions:
            link.subscribe(topic)
        greeting = self._presence.greeting()
        self._greeting_length = len(greeting)
        self._queue.begin(greeting)
        return InFlight(link, self._settings)

    def step(self, link: Link, in_flight: InFlight) -> None:
        """Send what there is room for, wait up to a second for the broker, and remove what it has taken."""
        self._extend_deadline()
        self.caught_up.clear()
        # Two devices with one id throw each other off within seconds, and that is one outage, not many.
        if time.monotonic() - self._connected_s > _STABLE_CONNECTION_S:
            self._outage.end("The broker is back.")
            self._backoff.reset()
        with contextlib.suppress(BlockingIOError):
            self._wakeup_reader.recv(4096)
        if not in_flight.deliveries() and self.holds.release_due():
            self._queue.rewind()
        while self._live_counts:
            self._queue.pace.grant(self._live_counts.popleft())
        self._send_more(in_flight)
        done = self._stopping.is_set() and self.caught_up.is_set()
        self._receive(link, in_flight, 0 if done else min(_POLL_S, self._queue.pace.wait_s() or _POLL_S))

    def _send_more(self, in_flight: InFlight) -> None:
        while in_flight.has_room() and not (self._to_send_singly and in_flight.deliveries()):
            if not (delivery := self._queue.take()):
                if not in_flight.deliveries() and self._queue.is_empty():
                    self._to_send_singly = 0
                    # Start again from the oldest, in case the outbox finds more on a disk that was away.
                    if not self.holds.blocks_any():
                        self._queue.rewind()
                    self.caught_up.set()
                return
            in_flight.send(delivery)
            self._handle_finished(in_flight)

    def _receive(self, link: Link, in_flight: InFlight, timeout_s: float) -> None:
        for incoming in link.poll(timeout_s, self._wakeup_reader):
            if message := in_flight.receive(incoming):
                self._queue.notices.extend(self._presence.receive(message))
        self._handle_finished(in_flight)

    def _handle_finished(self, in_flight: InFlight) -> None:
        delivered = []
        for delivery in in_flight.finished():
            self._to_send_singly = max(0, self._to_send_singly - 1)
            if delivery.refusal:
                self._queue.postpone(delivery.message)
                self.holds.refused(delivery.message, delivery.refusal)
            else:
                self.holds.taken(delivery.message)
                if delivery.row:
                    delivered.append(delivery.row)
        if delivered:
            self._backoff.reset()
            self._backlog.remove(delivered)

    def connection_lost(self, unanswered: list[Delivery]) -> None:
        """The broker may have hung up over one of these, so they are next sent singly, to learn which."""
        if len(unanswered) == 1 and self.holds.hung_up_on(unanswered[0].message):
            self._backoff.reset()  # the rest must go before the hold runs out
        if unanswered:
            self._to_send_singly = len(unanswered) + self._greeting_length

    def _extend_deadline(self) -> None:
        # Connecting may wait on a name server, two protocol versions and the backoff.
        self.due_s = time.monotonic() + 10 * self._settings.timeout_s + 60
