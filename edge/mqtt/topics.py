"""The topics under leafedge/<device>/, and what goes on each."""

import msgspec

from edge.model.messages import Message, Priority
from edge.model.rows import Daily, Event, Health, Outcome, PotReading, Reading

ROOT = "leafedge"
ONLINE, OFFLINE = b"online", b"offline"

PAYLOADS: dict[str, object] = {
    "stats": Reading,
    "pots": list[PotReading],
    "daily": list[Daily],
    "events": list[Event],
    "health": Health,
}
"""The type of the JSON on each topic, by the topic's last level."""


def topic(device: str, *levels: str) -> str:
    return "/".join((ROOT, device, *levels))


def status(device: str, payload: bytes) -> Message:
    return Message(topic(device, "status"), payload, retain=True)


def health(state: Health) -> Message:
    return Message(topic(state.device, "health"), msgspec.json.encode(state), retain=True)


def messages_of(outcome: Outcome, *, mask: bool = True) -> list[Message]:
    """A frame's messages, small before large."""
    device, camera = outcome.reading.device, outcome.reading.camera
    messages = [_message(device, camera, "stats", outcome.reading)]
    messages += history_of(device, camera, outcome.days, outcome.events)
    if outcome.pots:
        messages.append(_message(device, camera, "pots", outcome.pots, Priority.POTS))
    if mask and outcome.mask_png:
        messages.append(Message(topic(device, camera, "mask"), outcome.mask_png, Priority.MASKS))
    return messages


def history_of(device: str, camera: str, days: list[Daily], events: list[Event]) -> list[Message]:
    parts = {"daily": days, "events": events}
    return [_message(device, camera, name, rows) for name, rows in parts.items() if rows]


def without_events(messages: list[Message]) -> list[Message]:
    """Return the messages that may be sent twice. A repeated event would seem to have happened again."""
    return [message for message in messages if not message.topic.endswith("/events")]


def _message(
    device: str, camera: str, name: str, rows: object, priority: Priority = Priority.STATS
) -> Message:
    return Message(topic(device, camera, name), msgspec.json.encode(rows), priority)
