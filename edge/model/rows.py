"""The rows of the payloads and tables. docs/mqtt.md, pots.md and growth.md define their fields.

A new field needs a default, as earlier releases did not write it.
"""

from dataclasses import dataclass, field
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from edge.model.fields import (
    Amount,
    Bytes,
    Celsius,
    Count,
    Days,
    Degrees,
    Grams,
    Megabytes,
    Millimetres,
    MillimetresPerPixel,
    Milliseconds,
    Number,
    PerDay,
    Pixels,
    Share,
    SquareCentimetres,
    WholeMegabytes,
    WholePixels,
    WholeSeconds,
)
from edge.model.frames import Capture, Status, TimeSource
from edge.model.joined import Joined
from edge.model.pictures import Picture

SCHEMA = 1
"""The version of the payloads and result rows. Adding a field does not change it."""

type EventKind = Literal[
    "emerged",
    "picked",
    "stalled",
    "lagging",
    "yellowing",
    "wilting",
    "missing",
    "harvested",
    "canopy_closed",
    "camera_moved",
    "settings_changed",
]

type CardStatus = Literal["corrected", "not_found", "hidden", "poor_light"]


class LeafArea(msgspec.Struct, frozen=True, kw_only=True):
    """Of the whole view or of one pot, in one frame."""

    leaf_area_px: WholePixels | None = None
    leaf_area_cm2: SquareCentimetres | None = None
    confidence: Share | None = None
    reason: str | None = None


class Traits(msgspec.Struct, frozen=True, kw_only=True):
    """A plant's size, shape, colour and leaves. An empty pot has only an area."""

    area: WholePixels | None = None
    convex_hull_area: Pixels | None = None
    solidity: Amount | None = None
    perimeter: Pixels | None = None
    width: WholePixels | None = None
    height: WholePixels | None = None
    center_of_mass_x: Pixels | None = None
    center_of_mass_y: Pixels | None = None
    ellipse_major_axis: Pixels | None = None
    ellipse_minor_axis: Pixels | None = None
    hue_circular_mean: Degrees | None = None
    hue_circular_std: Degrees | None = None
    hue_median: Degrees | None = None
    green_chromatic_coordinate: Share | None = None
    in_bounds: bool | None = None
    convex_hull_area_cm2: SquareCentimetres | None = None
    perimeter_mm: Millimetres | None = None
    width_mm: Millimetres | None = None
    height_mm: Millimetres | None = None
    ellipse_major_axis_mm: Millimetres | None = None
    ellipse_minor_axis_mm: Millimetres | None = None
    yellow_share: Share | None = None
    brown_share: Share | None = None
    colour_reason: str | None = None
    leaf_count: Count | None = None
    leaf_count_reason: str | None = None


class Growth(msgspec.Struct, frozen=True, kw_only=True):
    """What the finished days say of a camera's whole view or of one pot."""

    run: Count | None = None
    daily_area_px: WholePixels | None = None
    daily_area_cm2: SquareCentimetres | None = None
    growth_rate_per_day: PerDay | None = None
    days_to_target: Days | None = None
    days_to_target_low: Days | None = None
    days_to_target_high: Days | None = None
    planted: bool | None = None


class Weight(msgspec.Struct, frozen=True, kw_only=True):
    """What the user's weighings say of a plant of this area, or of all the pots together."""

    fresh_g: Grams | None = None
    fresh_g_low: Grams | None = None
    fresh_g_high: Grams | None = None
    fresh_g_reason: str | None = None


class Germination(msgspec.Struct, frozen=True, kw_only=True):
    """How many of a tray's pots have come up."""

    emerged_count: Count | None = None
    emerged_share: Share | None = None


class CameraRow(msgspec.Struct, metaclass=Joined, frozen=True, kw_only=True):
    schema: Count
    id: str
    device: str
    camera: str


class FrameRow(CameraRow, frozen=True, kw_only=True):
    seq: Count
    captured_at: str | None
    status: Status


class Reading(FrameRow, LeafArea, Growth, Weight, Germination, Capture, frozen=True, kw_only=True):
    """The flat result of one frame."""

    time_source: TimeSource | None
    clock_synced: bool | None
    method: str
    channel: str
    threshold: Number | None
    width: WholePixels | None
    height: WholePixels | None
    cover: Share | None
    mm_per_px: MillimetresPerPixel | None
    scale_reason: str | None = None
    colour_card: CardStatus | None = None
    process_ms: Milliseconds
    settings_hash: str
    version: str
    mask_file: str | msgspec.UnsetType | None = msgspec.UNSET


class PotReading(FrameRow, LeafArea, Growth, Weight, Traits, frozen=True, kw_only=True):
    """One pot in one frame. `id` is that of the frame's reading."""

    file: str | None
    pot: str
    pot_x: Amount
    pot_y: Amount
    touching: bool | None = None
    neighbour: str | None = None


class Daily(CameraRow, Growth, Weight, Germination, frozen=True, kw_only=True):
    """One day of the whole view, whose `pot` is null, or of one pot."""

    date: str
    captured_at: str
    pot: str | None
    frames: Count


class Event(CameraRow, Germination, frozen=True, kw_only=True):
    """Something that happened to the whole view, whose `pot` is null, or to one pot."""

    captured_at: str
    event: EventKind
    pot: str | None
    detail: str


class Health(msgspec.Struct, frozen=True, kw_only=True):
    """The state of a device."""

    # A field with a title is an entity in Home Assistant.
    schema: Count
    device: str
    version: str
    uptime_s: WholeSeconds
    clock_synced: bool
    backlog: Annotated[Count, Meta(title="Backlog")]
    backlog_bytes: Bytes
    dropped_stats: Annotated[Count, Meta(title="Dropped readings")]
    dropped_pots: Count
    dropped_masks: Annotated[Count, Meta(title="Dropped masks")]
    refusals: Count
    outbox_resets: Count
    archive_skips: Count
    camera_restarts: Annotated[Count, Meta(title="Camera restarts")]
    cameras_down: Annotated[Count, Meta(title="Cameras down")]
    cameras_paused: Count
    memory_mb: Annotated[Megabytes | None, Meta(title="Memory")]
    cpu_temperature_c: Annotated[Celsius | None, Meta(title="CPU temperature")]
    free_disk_mb: Annotated[WholeMegabytes, Meta(title="Free disk")]
    outbox_in_memory: Annotated[bool | None, Meta(title="Outbox in memory")] = None
    archive_drops: Count | None = None
    cameras_quiet: Annotated[Count | None, Meta(title="Cameras quiet")] = None
    missed_slots: Annotated[Count | None, Meta(title="Missed slots")] = None
    behind: Annotated[bool | None, Meta(title="Falling behind")] = None


@dataclass(frozen=True)
class Outcome:
    """All that comes of one frame. `miniature` is a tiny copy, which shows a moved camera or a new light."""

    reading: Reading
    pots: list[PotReading]
    mask_png: bytes | None
    miniature: Picture | None = None
    days: list[Daily] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
