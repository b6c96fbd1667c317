"""The rows of the outbox's tables. Each carries a checksum, since a card can alter data without an error."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import msgspec

from edge.model.messages import Message, Priority

FORMAT = 2
TALLY = "tally"
"""The name of the note that holds the `OutboxCounts`, which are called the tally."""

_FIRST_FORMAT_TOPIC = re.compile(rb"leafedge/[\w-]+/[\w-]+/(stats|pots|daily|events|mask)")
_MOST_MESSAGES_EVER = 2**40
_PNG_END = b"IEND\xaeB`\x82"


class MessageRow(NamedTuple):
    id: int
    priority: int
    topic: bytes
    payload: bytes

    @classmethod
    def of(cls, message_id: int, message: Message) -> Self:
        return cls(message_id, int(message.priority), message.topic.encode(), message.payload)

    @classmethod
    def checked(cls, values: Sequence[object]) -> Self | None:
        match values:
            case [int(number), int(priority), bytes(topic), bytes(payload), stated]:
                row = cls(number, priority, topic, payload)
                return row if checksum(row) == stated else None
        return None

    @classmethod
    def of_first_format(cls, values: Sequence[object]) -> Self | None:
        """Read a row of format 1.

        That had no checksums, so a row is accepted if it has the shape of a message.
        """
        match values:
            case [int(number), int(priority), bytes(topic), bytes(payload)] if priority in Priority:
                is_whole = payload.endswith(_PNG_END) or _is_json(payload)
                if is_whole and _FIRST_FORMAT_TOPIC.fullmatch(topic) and number < _MOST_MESSAGES_EVER:
                    return cls(number, priority, topic, payload)
        return None


class NoteRow(NamedTuple):
    """Of two copies, the one with the higher `generation` was written later."""

    name: bytes
    value: bytes
    generation: int

    @classmethod
    def checked(cls, values: Sequence[object]) -> Self | None:
        match values:
            case [bytes(name), bytes(value), int(generation), stated]:
                row = cls(name, value, generation)
                return row if checksum(row) == stated else None
        return None

    @classmethod
    def of_first_format(cls, values: Sequence[object]) -> Self | None:
        match values:
            case [bytes(name), bytes(value)] if name and name.isascii():
                return cls(name, value, 0)
        return None


class OutboxCounts(msgspec.Struct):
    """The tally: what the outbox should hold, so that messages lost to damage can be counted."""

    format: int = FORMAT
    generation: int = 0
    last_id: int = 0
    gone_up_to_id: int = 0
    """No message with this id or a lower one is still waiting."""
    waiting: list[int] = msgspec.field(default_factory=lambda: [0] * len(Priority))
    """How many messages there are of each priority."""
    counts: dict[str, int] = {}

    def count(self, amounts: Counter[str]) -> None:
        self.counts = dict(Counter(self.counts) + amounts)

    def losses(self, found: Sequence[int]) -> Counter[str]:
        """The counts to add, given how many messages of each priority are left."""
        return +Counter(
            {dropped(priority): self.waiting[priority] - found[priority] for priority in Priority}
        )


def dropped(priority: int) -> str:
    """The name of the count of lost messages."""
    return f"dropped_{Priority(priority).name.lower()}"


def checksum(row: MessageRow | NoteRow) -> int:
    return zlib.crc32(msgspec.msgpack.encode(row))


def _is_json(payload: bytes) -> bool:
    try:
        msgspec.json.decode(payload)
    except ValueError, RecursionError:
        return False
    return True
