"""What every kind of camera offers."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

import msgspec

from edge.config.device import Device
from edge.model.frames import Capture, Missing, TimeSource
from edge.model.pictures import Picture


class Checkpoint(msgspec.Struct, kw_only=True):
    """How far a camera has come. It is saved with each reading, so a restarted source goes on from there."""

    seq: int = 0
    paused: bool = False
    folder: str | None = None
    last_file: str | None = None
    receipt: str | None = None
    """The `Arrival.receipt` of the last picture that was recorded."""


class FrameRequest(msgspec.Struct, frozen=True):
    checkpoint: Checkpoint = msgspec.field(default_factory=Checkpoint)
    peek: bool = False
    """If true, give the present view without counting any picture as read."""
    state_dir: str | None = None
    zone: str | None = None
    """The time zone for times that have none. None is the system's."""


def frame_request(device: Device, checkpoint: Checkpoint, *, peek: bool) -> FrameRequest:
    zone = device.timezone.key if device.timezone else None
    return FrameRequest(checkpoint, peek, str(device.state_dir), zone)


class Arrival(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a source knows when its pictures come by themselves, and are not taken on request."""

    captured_at: datetime | None = None
    time_source: TimeSource = "clock"
    identity: str | None = None
    """An id that is the same whenever this picture is read, from which its reading's id is made."""
    receipt: str | None = None
    """Text that the source gets back in `Checkpoint.receipt` once the picture has been recorded."""
    more_waiting: bool = False
    quiet_s: float | None = None
    """How long there has been no new picture, if that is far longer than usual."""


@dataclass(frozen=True)
class Shot:
    """What a camera gives for one request."""

    pixels: Picture | Missing | None
    """None if there is no new picture yet."""
    capture: Capture = field(default_factory=Capture)
    arrival: Arrival = field(default_factory=Arrival)


class Source(Protocol):
    """A camera that runs in a child process. That is killed and started again if a read fails or hangs."""

    def read(self, request: FrameRequest) -> Shot:
        """Return the next frame, in BGR. Raises CameraError, with a message that says what to do."""

    def close(self) -> None: ...
