"""The [[camera]] tables: one kind for each source."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from edge.config.analysis import Analysis
from edge.config.table import NOT_A_URL, FrameSize, Id
from edge.config.weighings import Weighings
from edge.model.constants import MAX_PIXELS

type Rotation = Literal[0, 90, 180, 270]
type _Gain = Annotated[float, Meta(gt=0, le=32)]
type _TargetCm2 = Annotated[float, Meta(ge=0.0001, le=10_000_000)]
type _TargetGrams = Annotated[float, Meta(ge=0.0001, le=10_000_000)]


class Camera(Analysis, frozen=True, kw_only=True, tag_field="source"):
    """The keys that every source takes."""

    id: Id
    interval_s: Annotated[float, Meta(ge=0.001, le=7 * 86_400)] = 300.0
    timeout_s: Annotated[float, Meta(ge=0.1, le=3600)] = 30.0
    archive_mb: Annotated[float, Meta(ge=0, le=10_000_000)] = 0.0
    masks: bool = True
    preview: Literal["never", "on-request", "always"] = "never"
    target_cm2: _TargetCm2 | None = None
    pot_target_cm2: _TargetCm2 | None = None
    weighings: Weighings | None = None
    target_g: _TargetGrams | None = None
    pot_target_g: _TargetGrams | None = None
    layout: Path | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for key, area_cm2, fresh_g in (
            ("target", self.target_cm2, self.target_g),
            ("pot_target", self.pot_target_cm2, self.pot_target_g),
        ):
            if fresh_g and area_cm2:
                raise ValueError(f"give either {key}_cm2 or {key}_g, not both")
            if fresh_g and not self.weighings:
                raise ValueError(f'{key}_g needs weighings of your plants, as in weighings = "weighings.csv"')


class LiveCamera(Camera, frozen=True, kw_only=True):
    """The keys that real cameras take. Whatever is left out stays automatic."""

    size: FrameSize | None = None
    rotation: Rotation = 0
    exposure_us: Annotated[int, Meta(ge=1, le=240_000_000)] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_size(self.size)
        if "://" in str(getattr(self, "device", "")):  # errors repeat it, and a url may hold a password
            raise ValueError(f"device: {NOT_A_URL}")


class PiCamera(LiveCamera, frozen=True, kw_only=True, tag="picamera2"):
    device: Annotated[int, Meta(ge=0, le=63)] | str = 0
    analogue_gain: _Gain | None = None
    colour_gains: Annotated[tuple[_Gain, _Gain], Meta(description="[red, blue]")] | None = None
    focus_m: Annotated[float, Meta(ge=0.02, le=1000)] | None = None
    mains_hz: Literal[50, 60] | None = None
    tuning_file: str | None = None
    python: Path | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tuning_file and isinstance(self.device, str):
            raise ValueError("with tuning_file, device must be a number: looking up a name resets the tuning")


class UsbCamera(LiveCamera, frozen=True, kw_only=True, tag="v4l2"):
    device: Annotated[int, Meta(ge=0, le=255)] | str = 0
    white_balance_k: Annotated[int, Meta(ge=1000, le=12_000)] | None = None
    focus: Annotated[int, Meta(ge=0, le=65_535)] | None = None


class FolderCamera(Camera, frozen=True, kw_only=True, tag="folder"):
    path: Path
    pattern: Annotated[str, Meta(pattern=r"[^./]", max_length=200)] | None = None
    loop: bool = False


class MqttCamera(Camera, frozen=True, kw_only=True, tag="mqtt"):
    topic: Annotated[str, Meta(pattern=r"\A[^+#\0]{1,1000}\Z", description="one topic, without + or #")]
    rotation: Rotation = 0


class SimulatedCamera(Camera, frozen=True, kw_only=True, tag="simulated"):
    size: FrameSize = (960, 720)
    start_day: Annotated[float, Meta(ge=0, le=35)] = 14.4
    hours_per_frame: Annotated[float, Meta(ge=0, le=240)] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_size(self.size)


def _check_size(size: FrameSize | None) -> None:
    if size and not 32 * 32 <= size[0] * size[1] <= MAX_PIXELS:
        raise ValueError(f"size must be from 32 x 32 pixels up to {MAX_PIXELS // 10**6} megapixels")
