"""What moves between the parts of leafedge: frames, readings, messages and the few errors."""

import hashlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import msgspec

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

type Picture = NDArray[np.uint8]
"""Height x width x 3 in OpenCV's blue, green, red order, or height x width for one channel."""

type Mask = NDArray[np.bool_]
"""Height x width; true where there is leaf."""

type Labels = NDArray[np.uint16]
"""Height x width; each pixel's pot, from 1, and 0 on background."""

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
type Size = tuple[int, int]
"""Width and height in pixels."""

MB = 1_000_000

RESULTS_MARKER = ".leafedge-results"
"""A folder with a file of this name holds output, which is never read as input."""

MASKS = "masks"
"""The folder of masks among the results of replay and `watch`."""

OVERLAYS, LABELS = "overlays", "labels"
"""The folders of the pictures that replay writes when asked."""

SEGMENT_PICTURES = "mask.png", "overlay.jpg", "clusters.png", "membership.png", "labels.png"
"""The pictures that `segment` writes."""

NO_KERNEL_CACHE = "LEAFEDGE_NO_KERNEL_CACHE"
"""Set in the environment when compiled kernels have nowhere to be kept."""

SCHEMA = 1
"""The version of the payloads and result rows. Adding a field does not change it."""

MAX_MESSAGE_BYTES = 16 * MB
"""The largest message accepted from a broker."""

MAX_CAMERAS = 256
"""On one device."""

MAX_PIXELS = 120_000_000
"""The largest picture accepted: nearly twice the 64 MP of the largest Raspberry Pi sensor."""


class LeafedgeError(Exception):
    """A failure that the user can act on. The message says what failed and what to do."""


class ConfigError(LeafedgeError):
    """The settings are wrong, so trying again cannot help."""


class CameraError(LeafedgeError):
    """A camera gave no usable frame."""


class PictureError(LeafedgeError):
    """A picture cannot be read, or is not one that can be measured."""


class BrokerError(LeafedgeError):
    """The broker could not be reached, refused the login, or went away."""


def missing_extra(user: str, extra: str) -> LeafedgeError:
    return LeafedgeError(f"{user} needs more packages: in leafedge's folder, run pip install '.[{extra}]'")


class Capture(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What is known of how a frame was taken. A field that its source does not give is left out."""

    file: str | None = None
    video_frame: int | None = None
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
    time_source: TimeSource | None
    clock_synced: bool | None = None
    scale_size: Size | None = None
    capture: Capture = Capture()


@dataclass(frozen=True)
class Missing:
    """Stands in for the pixels of a frame that could not be had."""

    status: Status
    reason: str


class Growth(msgspec.Struct, frozen=True, kw_only=True):
    """What the finished days say of a camera's whole view or of one pot."""

    run: int | None = None
    daily_area_px: int | None = None
    daily_area_cm2: float | None = None
    growth_rate_per_day: float | None = None
    days_to_target: float | None = None
    days_to_target_low: float | None = None
    days_to_target_high: float | None = None
    planted: bool | None = None


def _null_if_absent() -> Any:
    """For a field that earlier releases did not write. Unlike a plain default, it is never left out."""
    return msgspec.field(default_factory=lambda: None)


class Reading(Capture, frozen=True, omit_defaults=True):
    """The flat result of one frame. docs/mqtt.md defines the fields of this and the payloads below."""

    schema: int
    id: str
    device: str
    camera: str
    seq: int
    captured_at: str | None
    time_source: TimeSource | None
    clock_synced: bool | None
    status: Status
    reason: str | None
    confidence: float | None
    method: str
    channel: str
    threshold: float | None
    width: int | None
    height: int | None
    leaf_area_px: int | None
    cover: float | None
    leaf_area_cm2: float | None
    mm_per_px: float | None
    run: int | None
    daily_area_px: int | None
    daily_area_cm2: float | None
    growth_rate_per_day: float | None
    days_to_target: float | None
    process_ms: float
    settings_hash: str
    version: str
    mask_file: str | msgspec.UnsetType | None = msgspec.UNSET
    scale_reason: str | None = _null_if_absent()
    days_to_target_low: float | None = _null_if_absent()
    days_to_target_high: float | None = _null_if_absent()
    planted: bool | None = _null_if_absent()
    emerged_count: int | None = _null_if_absent()
    emerged_share: float | None = _null_if_absent()


class Traits(msgspec.Struct, frozen=True, kw_only=True):
    """A plant's size, shape and colour, mostly in pixels and degrees. An empty pot has only an area."""

    area: int | None = None
    convex_hull_area: float | None = None
    solidity: float | None = None
    perimeter: float | None = None
    width: int | None = None
    height: int | None = None
    center_of_mass_x: float | None = None
    center_of_mass_y: float | None = None
    ellipse_major_axis: float | None = None
    ellipse_minor_axis: float | None = None
    hue_circular_mean: float | None = None
    hue_circular_std: float | None = None
    hue_median: float | None = None
    green_chromatic_coordinate: float | None = None
    in_bounds: bool | None = None
    convex_hull_area_cm2: float | None = None
    perimeter_mm: float | None = None
    width_mm: float | None = None
    height_mm: float | None = None
    ellipse_major_axis_mm: float | None = None
    ellipse_minor_axis_mm: float | None = None


class PotReading(Traits, frozen=True):
    """One pot in one frame. `id` is that of the frame's reading."""

    schema: int
    id: str
    device: str
    camera: str
    seq: int
    captured_at: str | None
    file: str | None
    status: Status
    pot: str
    pot_x: float
    pot_y: float
    leaf_area_px: int | None
    leaf_area_cm2: float | None
    touching: bool | None
    run: int | None = None
    daily_area_px: int | None = None
    daily_area_cm2: float | None = None
    growth_rate_per_day: float | None = None
    days_to_target: float | None = None
    days_to_target_low: float | None = None
    days_to_target_high: float | None = None
    planted: bool | None = None
    neighbour: str | None = None
    reason: str | None = None


class Daily(Growth, frozen=True):
    """One day of the whole view, whose `pot` is null, or of one pot."""

    schema: int
    id: str
    device: str
    camera: str
    date: str
    captured_at: str
    pot: str | None
    frames: int
    emerged_count: int | None = None
    emerged_share: float | None = None


type EventKind = Literal[
    "emerged",
    "picked",
    "stalled",
    "lagging",
    "missing",
    "harvested",
    "canopy_closed",
    "camera_moved",
    "settings_changed",
]


class Event(msgspec.Struct, frozen=True):
    """Something that happened to the whole view, whose `pot` is null, or to one pot."""

    schema: int
    id: str
    device: str
    camera: str
    captured_at: str
    event: EventKind
    pot: str | None
    detail: str
    emerged_count: int | None = None
    emerged_share: float | None = None


@dataclass(frozen=True)
class Outcome:
    """All that comes of one frame. `miniature` is a tiny copy, which shows a moved camera or a new light."""

    reading: Reading
    pots: list[PotReading]
    mask_png: bytes | None
    miniature: Picture | None = None
    days: list[Daily] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)


class Health(msgspec.Struct, frozen=True, kw_only=True):
    """The state of a device."""

    schema: int
    device: str
    version: str
    uptime_s: int
    clock_synced: bool
    backlog: int
    backlog_bytes: int
    dropped_stats: int
    dropped_pots: int
    dropped_masks: int
    refusals: int
    outbox_resets: int
    archive_skips: int
    camera_restarts: int
    cameras_down: int
    cameras_paused: int
    memory_mb: float | None
    cpu_temperature_c: float | None
    free_disk_mb: int
    outbox_in_memory: bool | None = _null_if_absent()
    archive_drops: int | None = _null_if_absent()
    cameras_quiet: int | None = _null_if_absent()
    missed_slots: int | None = _null_if_absent()
    behind: bool | None = _null_if_absent()


class Priority(IntEnum):
    """When space runs out, messages of the lowest priority go first."""

    MASKS = 0
    POTS = 1
    STATS = 2


@dataclass(frozen=True)
class Message:
    topic: str
    payload: bytes
    priority: Priority = Priority.STATS
    retain: bool = False


class Waiting(NamedTuple):
    """A message in the outbox."""

    id: int
    topic: str
    size_bytes: int


def size_of(picture: Picture) -> Size:
    return picture.shape[1], picture.shape[0]


def is_same_shape(first: Size, second: Size) -> bool:
    """Sizes are rounded to even numbers, so one field of view gives proportions up to 1% apart."""
    return abs(second[0] * first[1] / (second[1] * first[0]) - 1) <= 0.01


def timestamp(moment: datetime) -> str:
    """The one spelling of time in payloads and results."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def digest(*parts: str | bytes) -> str:
    """A stable id for whatever the parts name together."""
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(part if isinstance(part, bytes) else part.encode(errors="surrogateescape"))
        hasher.update(b"\0")
    return hasher.hexdigest()[:24]
