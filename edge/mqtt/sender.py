"""Drains the outbox to the broker, oldest first, for as long as it takes."""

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
_FAREWELL_S = 3.0
_STEADY_S = 40.0


class Presence:
    """What a sender says and hears besides its backlog. This one stays out of sight."""

    will: Message | None = None
    subscriptions: tuple[str, ...] = ()

    def greeting(self) -> list[Message]:
        return []

    def hear(self, message: Received) -> list[Message]:
        """Return the replies. This runs on the sender's thread, so it must not wait."""
        return []


class Sender:
    def __init__(self, settings: Mqtt, client_id: str, backlog: Backlog, presence: Presence) -> None:
        self.holds = Holds()
        self.trouble: str | None = None
        self.caught_up = threading.Event()
        """Set while everything that the broker will take has been delivered."""
        self.due_s = time.monotonic() + 10 * settings.timeout_s
        """If this time passes, the sender is stuck."""
        self._settings, self._client_id = settings, client_id
        self._backlog, self._presence = backlog, presence
        self._queue = SendQueue(backlog, self.holds, settings.backlog_per_s)
        self._live_counts: deque[int] = deque(maxlen=1000)
        self._stopping = threading.Event()
        self._waker, self._woken = socket.socketpair()
        self._waker.setblocking(False)
        self._woken.setblocking(False)
        self._backoff = Backoff(first_s=0.5, longest_s=30)
        self._greeting_length = 0
        self._one_by_one = 0  # how many more messages go singly, to learn which one breaks the connection
        self._outage = Outage(log)
        self._connected_s = 0.0

    def wake(self, live_messages: int = 0) -> None:
        """Call after adding to the backlog. Live messages go on top of its pace, so it always shrinks."""
        self._live_counts.append(live_messages)
        with contextlib.suppress(OSError):  # it is awake already, or the sender has stopped
            self._waker.send(b"!")

    def tell(self, message: Message) -> None:
        """Send a message that is of use only now. It is dropped if the broker is away."""
        if self.trouble is None:
            self._queue.notices.append(message)
            self.wake()

    def stop(self) -> None:
        self._stopping.set()
        self.wake()

    def run(self) -> None:
        with self._waker, self._woken:
            while not self._stopping.is_set():
                self._extend_deadline()
                try:
                    with connect(self._settings, self._client_id, will=self._presence.will) as link:
                        self._converse(link)
                except LeafedgeError as error:
                    self._outage.begin("No broker: %s. Readings wait in the outbox.", error)
                    self.trouble = str(error)
                    self._queue.notices.clear()
                    self._stopping.wait(self._backoff.next_s())

    def _converse(self, link: Link) -> None:
        if link.reports_refusals:  # so that a slow or restarting broker is never taken for an old one
            self._settings = replace(self._settings, protocol="5")
        in_flight = InFlight(link, self._settings)
        self._connected_s = time.monotonic()
        self.trouble = None
        for topic in self._presence.subscriptions:
            link.subscribe(topic)
        greeting = self._presence.greeting()
        self._greeting_length = len(greeting)
        self._queue.begin(greeting)
        try:
            while not self._stopping.is_set():
                self._step(link, in_flight)
            deadline_s = time.monotonic() + _FAREWELL_S
            self.caught_up.clear()
            while not self.caught_up.is_set() and time.monotonic() < deadline_s:
                self._step(link, in_flight)
        except BrokerError:
            self._blame(in_flight.deliveries())
            raise
        if self._presence.will:  # a clean disconnect cancels the will
            in_flight.send(Delivery(self._presence.will))
            while in_flight.deliveries() and time.monotonic() < deadline_s + 1:
                self._listen(link, in_flight, 0.1)

    def _step(self, link: Link, in_flight: InFlight) -> None:
        self._extend_deadline()
        self.caught_up.clear()
        # Two devices with one id throw each other off within seconds, and that is one outage, not many.
        if time.monotonic() - self._connected_s > _STEADY_S:
            self._outage.end("The broker is back.")
            self._backoff.reset()
        with contextlib.suppress(BlockingIOError):
            self._woken.recv(4096)
        if not in_flight.deliveries() and self.holds.release_due():
            self._queue.rewind()
        while self._live_counts:
            self._queue.pace.grant(self._live_counts.popleft())
        self._fill(in_flight)
        done = self._stopping.is_set() and self.caught_up.is_set()
        self._listen(link, in_flight, 0 if done else min(_POLL_S, self._queue.pace.wait_s() or _POLL_S))

    def _fill(self, in_flight: InFlight) -> None:
        while in_flight.has_room() and not (self._one_by_one and in_flight.deliveries()):
            if not (delivery := self._queue.take()):
                if not in_flight.deliveries() and self._queue.is_empty():
                    self._one_by_one = 0
                    if not self.holds.any():  # the outbox may yet find older messages on a disk that was away
                        self._queue.rewind()
                    self.caught_up.set()
                return
            in_flight.send(delivery)
            self._settle(in_flight)

    def _listen(self, link: Link, in_flight: InFlight, timeout_s: float) -> None:
        for incoming in link.poll(timeout_s, self._woken):
            if message := in_flight.hear(incoming):
                self._queue.notices.extend(self._presence.hear(message))
        self._settle(in_flight)

    def _settle(self, in_flight: InFlight) -> None:
        delivered = []
        for delivery in in_flight.finished():
            self._one_by_one = max(0, self._one_by_one - 1)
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

    def _blame(self, unanswered: list[Delivery]) -> None:
        """One of these may have broken the connection."""
        if len(unanswered) == 1 and self.holds.hung_up_on(unanswered[0].message):
            self._backoff.reset()  # the rest must go before the hold runs out
        if unanswered:
            self._one_by_one = len(unanswered) + self._greeting_length

    def _extend_deadline(self) -> None:
        # Connecting may wait on a name server, two protocol versions and the backoff.
        self.due_s = time.monotonic() + 10 * self._settings.timeout_s + 60
