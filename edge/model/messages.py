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


class Waiting(NamedTuple):
    """A message in the outbox."""

    id: int
    topic: str
    size_bytes: int
