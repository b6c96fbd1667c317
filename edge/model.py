"""What moves between the parts of leafedge: frames, readings, messages and the few errors."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Literal, TypeAlias

import msgspec

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Picture: TypeAlias = "NDArray[np.uint8]"
"""Height x width x 3 in OpenCV's blue, green, red order, or height x width for one channel."""

Mask: TypeAlias = "NDArray[np.bool_]"
"""Height x width; true where there is leaf."""

Status: TypeAlias = Literal["ok", "dark", "no_contrast", "unreadable", "camera_failed", "analysis_failed"]

SCHEMA = 1
"""The version of the `Reading` and `Health` payloads. Adding a field does not change it."""

MAX_PIXELS = 120_000_000
"""The largest picture accepted: nearly twice the 64 MP of the largest Raspberry Pi sensor."""


class LeafedgeError(Exception):
    """A failure that the user can act on. The message says what failed and what to do."""


class ConfigError(LeafedgeError):
    """The settings are wrong, so trying again cannot help."""


class CameraError(LeafedgeError):
    """A camera gave no usable frame."""


class Capture(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What is known of how a frame was taken. A field that its source does not give is left out."""

    file: str | None = None
    boot_id: str | None = None
    monotonic_s: float | None = None
    exposure_us: int | None = None
    analogue_gain: float | None = None
    digital_gain: float | None = None
    red_gain: float | None = None
    blue_gain: float | None = None
    colour_temperature_k: int | None = None
    lux: float | None = None
    lens_position: float | None = None
    sensor_crop: str | None = None
    settled: bool | None = None


class Origin(msgspec.Struct, frozen=True, kw_only=True):
    """Which frame this is. The archive keeps it with the pixels, so that replay can repeat the reading."""

    frame_id: str
    device: str
    camera: str
    seq: int
    captured_at: datetime | None
    clock_synced: bool | None
    capture: Capture


@dataclass(frozen=True)
class Missing:
    """Stands in for the pixels of a frame that could not be had."""

    status: Status
    reason: str


class Reading(Capture, frozen=True, kw_only=True, omit_defaults=True):
    """The flat result of one frame. docs/mqtt.md defines each field."""

    schema: int
    id: str
    device: str
    camera: str
    seq: int
    captured_at: str | None
    clock_synced: bool | None
    status: Status
    reason: str | None
    method: str
    channel: str
    threshold: float | None
    width: int | None
    height: int | None
    leaf_area_px: int | None
    cover: float | None
    leaf_area_cm2: float | None
    process_ms: float
    settings_hash: str
    version: str
    mask_file: str | msgspec.UnsetType | None = msgspec.UNSET


class Health(msgspec.Struct, frozen=True, kw_only=True):
    """The state of a device. docs/mqtt.md defines each field."""

    schema: int
    device: str
    version: str
    uptime_s: int
    clock_synced: bool
    backlog: int
    backlog_bytes: int
    dropped_stats: int
    dropped_masks: int
    refusals: int
    outbox_resets: int
    archive_skips: int
    camera_restarts: int
    cameras_down: int
    memory_mb: float
    cpu_temperature_c: float | None
    free_disk_mb: int


@dataclass(frozen=True)
class Message:
    """One MQTT message. A bulky one, such as a mask, is the first to go when space runs out."""

    topic: str
    payload: bytes
    bulky: bool = False
