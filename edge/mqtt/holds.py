"""Which messages the broker will not take for now, so that they do not block the rest."""

import logging
import time
from collections import Counter
from dataclasses import dataclass

from edge.model.messages import Message

log = logging.getLogger(__name__)

_FIRST_WAIT_S, _LONGEST_WAIT_S = 10.0, 3600.0
# Some brokers refuse a message by hanging up. A restart looks the same, but not three times on one message.
_HANG_UPS_AS_REFUSAL = 3


@dataclass
class _Hold:
    size_bytes: int
    wait_s: float
    until_s: float | None = None
    """When the wait ends. It is None while the held messages are being tried again."""


class Holds:
    """After a refusal, that topic's messages of the same size or more wait, for twice as long each time.

    Smaller ones are still tried, since the cause may be a size limit rather than an ACL.
    """

    def __init__(self) -> None:
        self.refusals = 0
        self.last_refusal: str | None = None
        self._holds: dict[str, _Hold] = {}
        self._hang_ups: Counter[tuple[str, int]] = Counter()

    def blocks_any(self) -> bool:
        return any(hold.until_s is not None for hold in self._holds.values())

    def blocks(self, topic: str, size_bytes: int) -> bool:
        hold = self._holds.get(topic)
        return hold is not None and size_bytes >= hold.size_bytes and hold.until_s is not None

    def release_due(self) -> bool:
        """Let the holds that have waited long enough be tried again. Return whether there were any."""
        due = [hold for hold in self._holds.values() if hold.until_s and hold.until_s <= time.monotonic()]
        for hold in due:
            hold.until_s = None
        return bool(due)

    def taken(self, message: Message) -> None:
        hold = self._holds.get(message.topic)
        self._hang_ups.pop((message.topic, len(message.payload)), None)
        if hold and hold.until_s is None and len(message.payload) >= hold.size_bytes:
            log.info("The broker takes messages on %s again.", message.topic)
            del self._holds[message.topic]

    def refused(self, message: Message, reason: str) -> None:
        size_bytes = len(message.payload)
        self.refusals += 1
        self.last_refusal = f"the broker refused {size_bytes} bytes on {message.topic}: {reason}"
        if message.topic not in self._holds:
            log.warning("Holding messages back, since %s. Check its ACL and size limits.", self.last_refusal)
        hold = self._holds.setdefault(message.topic, _Hold(size_bytes, _FIRST_WAIT_S / 2))
        hold.size_bytes = min(hold.size_bytes, size_bytes)
        if hold.until_s is None:
            hold.wait_s = min(2 * hold.wait_s, _LONGEST_WAIT_S)
            hold.until_s = time.monotonic() + hold.wait_s

    def hung_up_on(self, message: Message) -> bool:
        """The connection broke with this message alone in flight. Return whether it is now held."""
        key = message.topic, len(message.payload)
        self._hang_ups[key] += 1
        if is_refusal := self._hang_ups[key] >= _HANG_UPS_AS_REFUSAL or message.topic in self._holds:
            del self._hang_ups[key]
            self.refused(message, "it hangs up whenever this is sent")
        return is_refusal
