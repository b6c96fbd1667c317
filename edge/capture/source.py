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
    """That of the last picture that was recorded."""


class FrameRequest(msgspec.Struct, frozen=True):
    checkpoint: Checkpoint = msgspec.field(default_factory=Checkpoint)
    peek: bool = False
    """Show the present view without moving on."""
    state_dir: str | None = None
    zone: str | None = None
    """For times without one. None is the system's."""


def frame_request(device: Device, checkpoint: Checkpoint, *, peek: bool) -> FrameRequest:
    zone = device.timezone.key if device.timezone else None
    return FrameRequest(checkpoint, peek, str(device.state_dir), zone)


class Arrival(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a source knows when its pictures come by themselves, and are not taken on request."""

    captured_at: datetime | None = None
    time_source: TimeSource = "clock"
    identity: str | None = None
    """The same whenever this picture is read."""
    receipt: str | None = None
    """The source gets this back once the picture is recorded."""
    more_waiting: bool = False
    quiet_s: float | None = None
    """How long there has been no new picture, if that is far longer than usual."""


@dataclass(frozen=True)
class Shot:
    pixels: Picture | Missing | None
    """None if there is no new picture yet."""
    capture: Capture = field(default_factory=Capture)
    arrival: Arrival = field(default_factory=Arrival)


class Source(Protocol):
    def read(self, request: FrameRequest) -> Shot:
        """Raises CameraError."""

    def close(self) -> None: ...
