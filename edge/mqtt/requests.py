"""Requests from the broker, which are untrusted, and their responses."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Literal, cast, get_args

import msgspec
from msgspec import Meta

from edge.model.messages import Message
from edge.model.rows import SCHEMA
from edge.mqtt.link import Received
from edge.mqtt.topics import topic
from edge.retry import RateLimit

type RequestName = Literal["capture", "preview", "pause", "resume", "harvest"]
_NAMES = get_args(RequestName.__value__)
type _ResponseStatus = Literal["ok", "error"]

_MAX_BYTES = 4096
# Room for a person at a dashboard or a script over all cameras, and too little to wear out a card.
_BURST, _PER_S = 40.0, 0.5


class _Envelope(msgspec.Struct):
    transaction: Annotated[str, Meta(max_length=256)] | int | None = None


class RequestBody(_Envelope, forbid_unknown_fields=True):
    """`camera` may be left out on a device with one camera."""

    camera: str | None = None


class Response(msgspec.Struct):
    schema: int
    status: _ResponseStatus
    transaction: str | int | None
    camera: str | None
    error: str | None
    id: str | None


@dataclass(frozen=True)
class Request:
    device: str
    name: RequestName
    camera: str | None = None
    transaction: str | int | None = None

    def answer(self, error: str | None = None, reading_id: str | None = None) -> Message:
        status: _ResponseStatus = "error" if error else "ok"
        response = Response(SCHEMA, status, self.transaction, self.camera, error, reading_id)
        return Message(topic(self.device, "response", self.name), msgspec.json.encode(response))


class RequestReader:
    def __init__(self, device: str, cameras: Collection[str]) -> None:
        self._device, self._cameras = device, cameras
        self.rate_limit = RateLimit(_BURST + 2 * (len(cameras) - 1), _PER_S * max(1, len(cameras) / 10))

    def read(self, message: Received) -> Request | Message | None:
        """Return a valid request, an error to send back, or None for a message that is ignored."""
        name = message.topic.rpartition("/")[2]
        if message.retained or not message.payload or name not in _NAMES or not self.rate_limit.take():
            return None
        kind, transaction = cast(RequestName, name), None
        try:
            if len(message.payload) > _MAX_BYTES:
                raise ValueError(f"a request may be up to {_MAX_BYTES} bytes")
            transaction = msgspec.json.decode(message.payload, type=_Envelope).transaction
            camera = self._choose(msgspec.json.decode(message.payload, type=RequestBody).camera)
        except (ValueError, RecursionError) as error:
            return Request(self._device, kind, None, transaction).answer(str(error)[:300])
        return Request(self._device, kind, camera, transaction)

    def _choose(self, camera: str | None) -> str:
        if camera is None and len(self._cameras) == 1:
            return next(iter(self._cameras))
        if camera is None or camera not in self._cameras:
            raise ValueError(f"camera must be one of {', '.join(self._cameras)}")
        return camera
