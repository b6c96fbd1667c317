"""Messages on their way to the broker."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple


class Priority(IntEnum):
    """When space runs out, messages of the lowest priority are dropped first."""

    MASKS = 0
    POTS = 1
    STATS = 2


@dataclass(frozen=True)
class Message:
    topic: str
    payload: bytes
    priority: Priority = Priority.STATS
    retain: bool = False
    part: int = 0
    """Its index among messages that are sent together on one topic. Only part 0 can be retained."""


class Waiting(NamedTuple):
    """A message in the outbox."""

    id: int
    topic: str
    size_bytes: int
