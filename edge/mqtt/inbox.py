"""What a subscriber gets from a fleet, checked: anyone who can reach the broker may have written it."""

import re
from dataclasses import dataclass
from datetime import datetime

import msgspec

from edge.config.layout import MAX_POTS
from edge.config.table import ID_PATTERN, is_id
from edge.model.constants import MAX_MESSAGE_BYTES
from edge.model.rows import SCHEMA, Daily, Event, Health, PotReading, Reading
from edge.mqtt.link import Received
from edge.mqtt.topics import OFFLINE, ONLINE, PAYLOADS, ROOT
from edge.png import id_of_mask

_MOST_ROWS = 5 * (MAX_POTS + 1)  # a day may end with a few events for each pot
_OF_DEVICE = "(status|health)"
_OF_CAMERA = f"({ID_PATTERN})/(stats|pots|daily|events|mask)"
_TOPIC = re.compile(f"{ROOT}/({ID_PATTERN})/(?:{_OF_DEVICE}|{_OF_CAMERA})")
_DECODERS = {name: msgspec.json.Decoder(kind) for name, kind in PAYLOADS.items()}

type AnyRow = Reading | PotReading | Daily | Event | Health


@dataclass(frozen=True)
class FleetMessage:
    """`device`, `camera` and `id` are safe as file names. `rows` is empty for a status or a mask."""

    kind: str
    device: str
    camera: str = ""
    id: str = ""
    rows: tuple[AnyRow, ...] = ()
    payload: bytes = b""


def subscriptions(*, everything: bool) -> list[str]:
    endings = ["status", "health", "+/stats"]
    if everything:
        endings += ["+/pots", "+/daily", "+/events", "+/mask"]
    return [f"{ROOT}/+/{ending}" for ending in endings]


def read_fleet_message(message: Received) -> FleetMessage:
    """Raises ValueError for anything that leafedge would not have sent."""
    if not (parts := _TOPIC.fullmatch(message.topic)) or len(message.payload) > MAX_MESSAGE_BYTES:
        raise ValueError("this is not a leafedge topic, or the message is too large")
    device, camera, kind = parts[1], parts[3] or "", parts[2] or parts[4]
    if kind == "status":
        if message.payload not in (ONLINE, OFFLINE):
            raise ValueError("the status is unknown")
        return FleetMessage(kind, device, payload=message.payload)
    if kind == "mask":
        return FleetMessage(kind, device, camera, _safe(id_of_mask(message.payload)), payload=message.payload)
    try:
        decoded = _DECODERS[kind].decode(message.payload)
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    rows = tuple(decoded) if isinstance(decoded, list) else (decoded,)
    if len(rows) > _MOST_ROWS:
        raise ValueError(f"a message may have up to {_MOST_ROWS} rows")
    for row in rows:
        _check(row, device, camera)
    return FleetMessage(kind, device, camera, _safe(getattr(rows[0], "id", kind) if rows else None), rows)


def _check(row: AnyRow, device: str, camera: str) -> None:
    if row.schema != SCHEMA:
        raise ValueError(f"schema {row.schema} needs another version of leafedge")
    if (row.device, getattr(row, "camera", "")) != (device, camera):
        raise ValueError("the payload names another device or camera than its topic")
    if (at := getattr(row, "captured_at", None)) is not None:
        moment = datetime.fromisoformat(at)
        if not (moment.tzinfo and 1970 <= moment.year < 3000):
            raise ValueError("captured_at is not a time with a zone")


def _safe(reading_id: str | None) -> str:
    if not (reading_id and is_id(reading_id)):
        raise ValueError("it has no usable id")
    return reading_id
