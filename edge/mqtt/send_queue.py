"""What goes to the broker next: notices first, then the backlog in order. Held messages are passed over."""

from collections import deque
from collections.abc import Iterable
from typing import Protocol

from edge.model.constants import MAX_CAMERAS
from edge.model.messages import Message, Waiting
from edge.mqtt.holds import Holds
from edge.mqtt.in_flight import Delivery
from edge.retry import RateLimit

_MOST_NOTICES = 8 * MAX_CAMERAS
# A stock mosquitto queues 1000 messages for a subscriber that lags, and silently drops any more.
_BURST = 300


class Backlog(Protocol):
    def waiting(self, after_id: int) -> list[Waiting]: ...
    def payload(self, message_id: int) -> bytes | None: ...
    def remove(self, message_ids: Iterable[int]) -> None: ...


class SendQueue:
    def __init__(self, backlog: Backlog, holds: Holds, backlog_per_s: float) -> None:
        self.notices: deque[Message] = deque(maxlen=_MOST_NOTICES)
        """Messages that are not kept through an outage, such as health. Any thread may add one."""
        self.pace = RateLimit(_BURST, backlog_per_s)
        self._backlog, self._holds = backlog, holds
        self._listed: deque[Waiting] = deque()
        self._last_listed_id = 0
        # Both are by topic and then by part, and hold only notices of a state, such as the status.
        self._newest: dict[str, dict[int, Message]] = {}
        self._postponed: dict[str, dict[int, Message]] = {}

    def begin(self, greeting: list[Message]) -> None:
        """On a new connection, send the greeting first and then the backlog from its oldest message."""
        self._postponed.clear()
        self.rewind()
        self.notices.extendleft(reversed(greeting))

    def rewind(self) -> None:
        """Offer the postponed notices and the whole backlog again. Call this with nothing in flight."""
        postponed = [parts[index] for parts in self._postponed.values() for index in sorted(parts)]
        self.notices.extendleft(reversed(postponed))
        self._postponed.clear()
        self._listed.clear()
        self._last_listed_id = 0

    def postpone(self, message: Message) -> None:
        """Keep a refused or held notice for the next `rewind`, if it is part of its topic's newest state.

        A state is a retained notice, with any further parts. Other notices are not worth sending late.
        """
        if self._newest.get(message.topic, {}).get(message.part) is message:
            self._postponed.setdefault(message.topic, {})[message.part] = message

    def take(self) -> Delivery | None:
        return self._next_notice() or self._next_of_backlog()

    def _next_notice(self) -> Delivery | None:
        while self.notices:
            message = self.notices.popleft()
            if message.retain:  # a new state replaces every part of the one before
                self._newest[message.topic] = {}
                self._postponed.pop(message.topic, None)
            if message.retain or message.part:
                self._newest.setdefault(message.topic, {})[message.part] = message
            if not self._holds.blocks(message.topic, len(message.payload)):
                return Delivery(message)
            self.postpone(message)
        return None

    def is_empty(self) -> bool:
        """Whether no message of the backlog is waiting.

        After `take` gave None, false means that the pace held it back.
        """
        return not self._listed

    def _next_of_backlog(self) -> Delivery | None:
        while self._listed or self._list_more():
            row, topic, size_bytes = self._listed[0]
            is_held = self._holds.blocks(topic, size_bytes)
            if not (is_held or self.pace.take()):
                return None
            self._listed.popleft()
            if not is_held and (payload := self._backlog.payload(row)):
                return Delivery(Message(topic, payload), row)
        return None

    def _list_more(self) -> bool:
        self._listed.extend(self._backlog.waiting(self._last_listed_id))
        if self._listed:
            self._last_listed_id = self._listed[-1].id
        return bool(self._listed)
