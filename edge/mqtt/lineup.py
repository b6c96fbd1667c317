"""What goes to the broker next: notices, then the backlog from its oldest, less whatever is held back."""

from collections import deque
from collections.abc import Iterable
from typing import Protocol

from edge.model import Message, Waiting
from edge.mqtt.flight import Parcel
from edge.mqtt.holds import Holds

_MOST_NOTICES = 200


class Backlog(Protocol):
    def waiting(self, after_id: int) -> list[Waiting]: ...
    def payload(self, message_id: int) -> bytes | None: ...
    def remove(self, message_ids: Iterable[int]) -> None: ...


class Lineup:
    def __init__(self, backlog: Backlog, holds: Holds) -> None:
        self.notices: deque[Message] = deque(maxlen=_MOST_NOTICES)
        """Messages that are of use only now, and so are not in the backlog. Any thread may add one."""
        self._backlog, self._holds = backlog, holds
        self._listed: deque[Waiting] = deque()
        self._listed_to = 0
        self._postponed: dict[str, Message] = {}

    def begin(self, greeting: list[Message]) -> None:
        """Start from the top, for a new connection."""
        self._postponed.clear()
        self.rewind()
        self.notices.extendleft(reversed(greeting))

    def rewind(self) -> None:
        """Go back for what was passed over."""
        self.notices.extendleft(self._postponed.values())
        self._listed.clear()
        self._listed_to = 0

    def postpone(self, message: Message) -> None:
        """A retained notice, such as the status, must be said in the end."""
        if message.retain:
            self._postponed[message.topic] = message

    def take(self) -> Parcel | None:
        return self._next_notice() or self._next_of_backlog()

    def _next_notice(self) -> Parcel | None:
        while self.notices:
            message = self.notices.popleft()
            if not self._holds.blocks(message.topic, len(message.payload)):
                self._postponed.pop(message.topic, None)
                return Parcel(message)
            self.postpone(message)
        return None

    def _next_of_backlog(self) -> Parcel | None:
        while self._listed or self._list_more():
            row, topic, size_bytes = self._listed.popleft()
            if not self._holds.blocks(topic, size_bytes) and (payload := self._backlog.payload(row)):
                return Parcel(Message(topic, payload), row)
        return None

    def _list_more(self) -> bool:
        self._listed.extend(self._backlog.waiting(self._listed_to))
        if self._listed:
            self._listed_to = self._listed[-1].id
        return bool(self._listed)
