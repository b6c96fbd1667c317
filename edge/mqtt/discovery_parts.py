"""Splits a hub's discovery message, which can run to megabytes, into parts that brokers take.

Home Assistant leaves in place the entities that a message omits, so parts on one topic add up. On other
topics they would need a wider ACL, and an entity that moved between them would clash with itself.
"""

import msgspec

from edge.model.messages import Message
from edge.mqtt.discovery import Component

_PART_BYTES = 120_000  # leaves room for the topic and the device under a broker's limit of 128 kB


def in_parts(announcement: Message) -> list[Message]:
    """Return the message in parts.

    Only the first is retained, since a broker retains only one message on a topic.
    """
    if len(announcement.payload) <= _PART_BYTES:
        return [announcement]
    whole = msgspec.json.decode(announcement.payload)
    payloads = (msgspec.json.encode(whole | {"components": each}) for each in _divide(whole["components"]))
    return [
        Message(announcement.topic, payload, retain=part == 0, part=part)
        for part, payload in enumerate(payloads)
    ]


def _divide(components: dict[str, Component]) -> list[dict[str, Component]]:
    parts: list[dict[str, Component]] = []
    room_bytes = 0
    for key, component in components.items():
        size_bytes = len(msgspec.json.encode({key: component}))
        if size_bytes > room_bytes:
            parts.append({})
            room_bytes = _PART_BYTES
        parts[-1][key] = component
        room_bytes -= size_bytes
    return parts
