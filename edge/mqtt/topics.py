"""The topics under leafedge/<device>/, and what goes on each."""

import msgspec

from edge.model import Daily, Event, Health, Message, Outcome, PotReading, Reading, Worth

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
    reading = outcome.reading
    parts: list[tuple[str, object, Worth]] = [
        ("stats", reading, Worth.STATS),
        ("events", outcome.events, Worth.STATS),
        ("daily", outcome.days, Worth.STATS),
        ("pots", outcome.pots, Worth.POTS),
    ]
    under = topic(reading.device, reading.camera)
    messages = [Message(f"{under}/{name}", msgspec.json.encode(part), worth) for name, part, worth in parts if part]
    if mask and outcome.mask_png:
        messages.append(Message(f"{under}/mask", outcome.mask_png, Worth.MASKS))
    return messages
