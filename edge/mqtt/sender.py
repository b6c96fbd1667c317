"""Drains the outbox to the broker, oldest first, for as long as it takes."""

import contextlib
import logging
import socket
import threading
import time

from msgspec.structs import replace

from edge.config.broker import Mqtt
from edge.model import BrokerError, LeafedgeError, Message
from edge.mqtt.flight import Flight, Parcel
from edge.mqtt.holds import Holds
from edge.mqtt.lineup import Backlog, Lineup
from edge.mqtt.link import Link, Received, connect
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
        self._lineup = Lineup(backlog, self.holds)
        self._stopping = threading.Event()
        self._bell, self._ear = socket.socketpair()
        self._bell.setblocking(False)
        self._ear.setblocking(False)
        self._backoff = Backoff(first_s=0.5, longest_s=30)
        self._greeting_length = 0
        self._one_by_one = 0  # how many more messages go singly, to learn which one breaks the connection
        self._outage = Outage(log)
        self._connected_s = 0.0

    def wake(self) -> None:
        """Call after adding to the backlog."""
        with contextlib.suppress(OSError):  # the bell is ringing already, or the sender has stopped
            self._bell.send(b"!")

    def tell(self, message: Message) -> None:
        """Send a message that is of use only now. It is dropped if the broker is away."""
        if self.trouble is None:
            self._lineup.notices.append(message)
            self.wake()

    def stop(self) -> None:
        self._stopping.set()
        self.wake()

    def run(self) -> None:
        with self._bell, self._ear:
            while not self._stopping.is_set():
                self._extend_deadline()
                try:
                    with connect(self._settings, self._client_id, will=self._presence.will) as link:
                        self._converse(link)
                except LeafedgeError as error:
                    self._outage.begin("No broker: %s. Readings wait in the outbox.", error)
                    self.trouble = str(error)
                    self._lineup.notices.clear()
                    self._stopping.wait(self._backoff.next_s())

    def _converse(self, link: Link) -> None:
        if link.reports_refusals:  # so that a slow or restarting broker is never taken for an old one
            self._settings = replace(self._settings, protocol="5")
        flight = Flight(link, self._settings)
        self._connected_s = time.monotonic()
        self.trouble = None
        for topic in self._presence.subscriptions:
            link.subscribe(topic)
        greeting = self._presence.greeting()
        self._greeting_length = len(greeting)
        self._lineup.begin(greeting)
        try:
            while not self._stopping.is_set():
                self._step(link, flight)
            deadline_s = time.monotonic() + _FAREWELL_S
            self.caught_up.clear()
            while not self.caught_up.is_set() and time.monotonic() < deadline_s:
                self._step(link, flight)
        except BrokerError:
            self._blame(flight.parcels())
            raise
        if self._presence.will:  # a clean disconnect cancels the will
            flight.send(Parcel(self._presence.will))
            while flight.parcels() and time.monotonic() < deadline_s + 1:
                self._listen(link, flight, 0.1)

    def _step(self, link: Link, flight: Flight) -> None:
        self._extend_deadline()
        self.caught_up.clear()
        # Two devices with one id throw each other off within seconds, and that is one outage, not many.
        if time.monotonic() - self._connected_s > _STEADY_S:
            self._outage.end("The broker is back.")
            self._backoff.reset()
        with contextlib.suppress(BlockingIOError):
            self._ear.recv(4096)
        if not flight.parcels() and self.holds.release_due():
            self._lineup.rewind()
        self._fill(flight)
        done = self._stopping.is_set() and self.caught_up.is_set()
        self._listen(link, flight, 0 if done else _POLL_S)

    def _fill(self, flight: Flight) -> None:
        while flight.has_room() and not (self._one_by_one and flight.parcels()):
            if not (parcel := self._lineup.take()):
                if not flight.parcels():
                    self._one_by_one = 0
                    self.caught_up.set()
                return
            flight.send(parcel)
            self._settle(flight)

    def _listen(self, link: Link, flight: Flight, timeout_s: float) -> None:
        for incoming in link.poll(timeout_s, self._ear):
            if message := flight.hear(incoming):
                self._lineup.notices.extend(self._presence.hear(message))
        self._settle(flight)

    def _settle(self, flight: Flight) -> None:
        delivered = []
        for parcel in flight.landed():
            self._one_by_one = max(0, self._one_by_one - 1)
            if parcel.refusal:
                self._lineup.postpone(parcel.message)
                self.holds.refused(parcel.message, parcel.refusal)
            else:
                self.holds.taken(parcel.message)
                if parcel.row:
                    delivered.append(parcel.row)
        if delivered:
            self._backoff.reset()
            self._backlog.remove(delivered)

    def _blame(self, unanswered: list[Parcel]) -> None:
        """One of these may have broken the connection."""
        if len(unanswered) == 1 and self.holds.hung_up_on(unanswered[0].message):
            self._backoff.reset()  # the rest must go before the hold runs out
        if unanswered:
            self._one_by_one = len(unanswered) + self._greeting_length

    def _extend_deadline(self) -> None:
        # Connecting may wait on a name server, two protocol versions and the backoff.
        self.due_s = time.monotonic() + 10 * self._settings.timeout_s + 60
