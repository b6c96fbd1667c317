"""What is remembered of a camera between frames. It is bounded: a day of samples, and a fortnight of days.

A series is the whole view or one pot. A sample is the areas of all the series in one frame. A run is one
crop, from sowing to harvest. Times are days since 1970. Areas are compared as shares of the frame, whatever
its resolution.
"""

import math
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct, field

from edge.model.constants import MAX_PIXELS
from edge.model.rows import EventKind

FORMAT = 2
DAYS_KEPT = 14
VIEW = 0
"""The index of the whole view among the series. The pots follow it."""

# No camera comes near these bounds. They are checked when a saved memory is opened, and so keep a damaged
# number out of the arithmetic.
type Time = Annotated[float, Meta(ge=-719_160, le=2_932_890)]  # the years 1 to 9999
type Count = Annotated[int, Meta(ge=0, le=2**53)]
type Amount = Annotated[float, Meta(ge=0, le=1e30)]
type _Signed = Annotated[float, Meta(ge=-1e30, le=1e30)]
type _Side = Annotated[int, Meta(ge=1, le=MAX_PIXELS)]
type _Size = tuple[_Side, _Side]
type _PotCentre = tuple[Amount, Amount]

type History = list[tuple[float, float]]
"""The time and area of each finished day of a series, scaled down by what has been picked since."""


class DetectedEvent(NamedTuple):
    series: int
    kind: EventKind
    detail: str
    time_d: float


class Areas(Struct, array_like=True):
    """The whole view's leaf area and then each pot's, in one frame or over one day. None is unknown."""

    time_d: Time
    px: list[Count | None]
    frames: Count = 1
    size: _Size = (1, 1)
    touching: list[Count] = []
    """The series whose plants touch another."""
    cut_off: list[Count] = []
    """The series whose plants run out of the frame."""
    tint: tuple[_Signed, _Signed] = (0.0, 0.0)
    sick_percents: list[Count | None] = []
    """How much of each series' plant is yellow or brown; empty if that is known of none."""
    low_px: list[Count | None] = []
    """Each series' second lowest area in the day. It is empty for a single frame."""

    def shares(self) -> list[float]:
        """Return each series' area as a share of the frame, with NaN where it is unknown."""
        return self._as_shares(self.px)

    def share(self, index: int) -> float:
        return self._as_shares([self.px[index]])[0]

    def low_shares(self) -> list[float]:
        return self._as_shares(self.low_px)

    def sick_percent_of(self, index: int) -> int | None:
        return self.sick_percents[index] if self.sick_percents else None

    def _as_shares(self, areas_px: list[int | None]) -> list[float]:
        frame_px = math.prod(self.size)
        return [math.nan if px is None else px / frame_px for px in areas_px]


class Sighting(Struct, array_like=True):
    """Leaf in a pot that is not yet known to hold a plant: since when, and in how many samples."""

    since_d: Time
    samples: Count = 0
    with_leaf: Count = 0
    alone: Count = 0


class Pick(Struct, array_like=True):
    """A picking: its time, and the area before and after it as shares of the frame."""

    time_d: Time
    before: Annotated[float, Meta(ge=1e-30, le=1e30)]
    after: Amount


class Series(Struct, omit_defaults=True):
    """The whole view or one pot."""

    run: Count = 1
    holds: Literal["unknown", "nothing", "plant"] = "unknown"
    sighting: Sighting | None = None
    came_up_d: Time | None = None
    has_germinated: bool = False
    picks: list[Pick] = []
    deep_cut: Pick | None = None
    """A fall that the next day will show to be a picking, a removal, or nothing."""
    rises: tuple[Amount, Amount] = (0.0, 0.0)
    """The largest recent steps up, between close samples and across a night. They measure the noise."""
    cut_d: Time = 0.0
    frame_cm2: Amount | None = None
    """The area in cm² that this plant would have if it filled the frame. Times a share, it gives cm²."""
    raised: list[EventKind] = []


class Viewpoint(Struct):
    """A miniature of the camera's last settled view.

    `suspect_d` is the time of a later sample that seemed to show a move.
    """

    greens: bytes = b""
    size: _Size = (1, 1)
    suspect_d: Time | None = None


class AreaSample(Struct):
    """What the history needs of one measured frame."""

    areas: Areas
    setup: str
    pots: list[str]
    places: list[_PotCentre]
    neighbours: list[Count | None]
    frame_cm2: list[Amount | None]
    full_share: Amount | None
    greens: bytes | None


class Leap(Struct):
    """The last leap of the clock, and the days from before it, in case it leaps back."""

    from_d: Time
    to_d: Time
    days: list[Areas]


class ClockMemory(Struct):
    last_d: Time = 0.0
    usual_gap_d: Amount = 0.0
    unsynced_boot: str | None = None
    held: AreaSample | None = None
    leap: Leap | None = None


class Memory(Struct):
    format: int = FORMAT
    setup: str = ""
    pots: list[str] = []
    places: list[_PotCentre] = []
    series: list[Series] = []
    days: list[Areas] = []
    last_evening: list[Areas] = []
    today: list[Areas] = []
    reported_dates: list[str] = []
    harvest_request_d: Time = 0.0
    full_share: Amount | None = None
    """The share of the frame that is leaf at a cover of 1."""
    clock: ClockMemory = field(default_factory=ClockMemory)
    viewpoint: Viewpoint = field(default_factory=Viewpoint)

    def history(self, index: int) -> History:
        picks = self.series[index].picks
        return [
            (day.time_d, px / math.prod(day.size) * _left_by(picks, day.time_d))
            for day in self.days
            if (px := day.px[index]) is not None
        ]

    def forget(self, index: int, before_d: float) -> None:
        """Forget this series' areas from before that time, so that nothing later is compared with them."""
        for areas in (*self.days, *self.last_evening, *self.today):
            if areas.time_d < before_d:
                areas.px[index] = None
        self.clock.leap = None


def _left_by(picks: list[Pick], time_d: float) -> float:
    """Return the share of the leaf that is left by the pickings after this time."""
    return math.prod(pick.after / pick.before for pick in picks if pick.time_d > time_d)
