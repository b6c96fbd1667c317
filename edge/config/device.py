"""The [device] table, and the whole config."""

import os
import socket
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from msgspec import Meta, field

from edge.config.broker import HomeAssistant, Mqtt
from edge.config.camera import AnyCamera
from edge.config.table import Id, Table, as_id, first_repeat
from edge.model.constants import MAX_CAMERAS
from edge.model.errors import ConfigError

_MOST_NAMED = 12
_TOPIC_NAMES = {"status", "health", "request", "response"}


def _host_name() -> str:
    return as_id(socket.gethostname().partition(".")[0]) or "leafedge"


def _usual_state_dir() -> Path:
    if given_by_systemd := os.environ.get("STATE_DIRECTORY"):
        return Path(given_by_systemd)
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "leafedge")


class Device(Table, frozen=True, kw_only=True):
    id: Id = field(default_factory=_host_name)
    timezone: ZoneInfo | None = None
    state_dir: Path = field(default_factory=_usual_state_dir)
    outbox_mb: Annotated[float, Meta(ge=0.1, le=1_000_000)] = 256.0
    min_free_mb: Annotated[float, Meta(ge=0, le=1e9)] = 200.0
    health_interval_s: Annotated[float, Meta(ge=0.1, le=86_400)] = 60.0


class Config(Table, frozen=True, kw_only=True):
    device: Device = field(default_factory=Device)
    mqtt: Mqtt = Mqtt()
    home_assistant: HomeAssistant = HomeAssistant()
    camera: Annotated[tuple[AnyCamera, ...], Meta(max_length=MAX_CAMERAS)] = ()

    def __post_init__(self) -> None:
        ids = [camera.id for camera in self.camera]
        if name := first_repeat(ids):
            raise ValueError(f'two cameras have the id "{name}"')
        if taken := _TOPIC_NAMES.intersection(ids):
            raise ValueError(f'a camera\'s id cannot be "{taken.pop()}", which is the name of a topic')

    def choose(self, name: str | None) -> AnyCamera | None:
        """Return the camera that --camera names.

        The name may be None if there is only one camera. With no cameras, this returns None.
        """
        ids = ", ".join(camera.id for camera in self.camera[:_MOST_NAMED])
        ids += " and more" if len(self.camera) > _MOST_NAMED else ""
        if name is None and len(self.camera) > 1:
            raise ConfigError(f"the config has several cameras: choose one of {ids} with --camera")
        for camera in self.camera:
            if name in (None, camera.id):
                return camera
        if self.camera:
            raise ConfigError(f'the config has no camera "{name}", only {ids}')
        return None
