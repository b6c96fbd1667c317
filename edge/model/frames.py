"""What is known of a frame besides its pixels: which one it is, how it was taken, and its status."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import msgspec

from edge.model.fields import Integer, Kelvin, Lux, Microseconds, Number, Seconds
from edge.model.pictures import Size

type Status = Literal[
    "ok",
    "dark",
    "overexposed",
    "fogged",
    "blurred",
    "no_colour",
    "no_contrast",
    "unsure",
    "unreadable",
    "camera_failed",
    "analysis_failed",
]

FAILURES: tuple[Status, ...] = ("unreadable", "camera_failed", "analysis_failed")
"""Unlike a declined frame, these mean that something is broken."""

type TimeSource = Literal["clock", "archive", "file_name", "exif", "video", "modified"]


class Capture(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What is known of how a frame was taken. A field that its source does not give is left out."""

    file: str | None = None
    video_frame: Integer | None = None
    boot_id: str | None = None
    monotonic_s: Seconds | None = None
    exposure_us: Microseconds | None = None
    analogue_gain: Number | None = None
    digital_gain: Number | None = None
    red_gain: Number | None = None
    blue_gain: Number | None = None
    colour_temperature_k: Kelvin | None = None
    lux: Lux | None = None
    lens_position: Number | None = None
    sensor_crop: str | None = None
    settled: bool | None = None


class Origin(msgspec.Struct, frozen=True, kw_only=True):
    """Which frame this is. The archive keeps it with the pixels, so that replay can repeat the reading."""

    frame_id: str
    device: str
    camera: str
    seq: int
    captured_at: datetime | None
    time_source: TimeSource | None
    clock_synced: bool | None = None
    scale_size: Size | None = None
    capture: Capture = Capture()


@dataclass(frozen=True)
class Missing:
    """Stands in for the pixels of a frame that could not be had."""

    status: Status
    reason: str
