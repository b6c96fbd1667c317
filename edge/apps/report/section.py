"""One camera's part of the report. All is rationed, so that the page stays small for any archive or fleet."""

import itertools
import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo

from edge.apps.report.chart import Chart, Points, chart
from edge.apps.report.summary import DAYS_KEPT, FRAMES_KEPT, CameraSummary
from edge.model.rows import Daily, PotReading, Reading

# For the whole page.
_MOST_DOTS = _MOST_CURVE_POINTS = 25_000
_MOST_POTS, _MOST_EVENTS, _MOST_SAMPLES = 4000, 2000, 12

_ROUTINE = "emerged", "picked"  # these need no attention
_SAMPLES_EACH = 6
_POINTS_A_POT = 100
_LABELLED_POTS = 60

# As shares of the tray map's width.
_LARGEST_RADIUS, _STACKED_RADIUS = 0.2, 0.05
_SAME_ROW = 0.02
_RADIUS_PER_GAP = 0.47  # so that the largest discs just fail to touch


@dataclass(frozen=True)
class Spot:
    """A pot on the tray map. Its disc's area follows its leaf area; `radius` is in per cent of the width."""

    pot: PotReading
    day: Daily | None
    radius: float
    flag: str | None


class Section:
    def __init__(
        self, device: str, camera: str, summary: CameraSummary, zone: tzinfo | None, share: float
    ) -> None:
        """`share` is this camera's part of the page's rations."""
        self.device, self.camera, self.summary = device, camera, summary
        self._zone, self._share = zone, share
        frames = summary.measured.spread(min(FRAMES_KEPT, int(_MOST_DOTS * share)))
        dated = sorted((frame for frame in frames if frame.captured_at), key=_place_of)
        self.dated = bool(dated)
        self.frames = dated or frames
        self.samples = summary.measured.spread(min(_SAMPLES_EACH, int(_MOST_SAMPLES * share)))
        self.in_cm2 = any(frame.leaf_area_cm2 is not None for frame in self.frames)
        self.unit = "cm²" if self.in_cm2 else "px"
        self.last_day = self._last_day(None)
        newest_first = sorted(summary.events, key=lambda event: event.captured_at)[::-1]
        self.events = newest_first[: math.ceil(_MOST_EVENTS * share)]
        self.pots = summary.pots[: int(_MOST_POTS * share)]
        self.labelled = len(self.pots) <= _LABELLED_POTS

    def area(self, row: Reading | PotReading | Daily) -> float | None:
        if isinstance(row, Daily):
            return row.daily_area_cm2 if self.in_cm2 else row.daily_area_px
        return row.leaf_area_cm2 if self.in_cm2 else row.leaf_area_px

    def aspect(self) -> float:
        last = self.frames[-1] if self.frames else None
        return last.height / last.width if last and last.width and last.height else 0.75

    def view_chart(self) -> Chart | None:
        curves = list(self._curves(None, DAYS_KEPT))
        return chart(self._points(self.frames), curves, self._zone, dated=self.dated)

    def pot_chart(self) -> Chart | None:
        each = min(_POINTS_A_POT, int(_MOST_CURVE_POINTS * self._share / max(1, len(self.pots))))
        curves = [curve for pot in self.pots for curve in self._curves(pot.pot, each)]
        return chart([], curves, self._zone, dated=True)

    def spots(self) -> Iterator[Spot]:
        room = _room_between([(pot.pot_x, pot.pot_y * self.aspect()) for pot in self.pots])
        largest_px = max((pot.leaf_area_px or 0 for pot in self.pots), default=0) or 1
        flags = {event.pot: event.event for event in reversed(self.events) if event.event not in _ROUTINE}
        for pot in self.pots:
            radius = 100 * room * math.sqrt((pot.leaf_area_px or 0) / largest_px)
            yield Spot(pot, self._last_day(pot.pot), radius, flags.get(pot.pot))

    def _days(self, pot: str | None, most: int) -> list[Daily]:
        return self.summary.days[pot].spread(most) if pot in self.summary.days else []

    def _last_day(self, pot: str | None) -> Daily | None:
        ends = self._days(pot, 2)
        return ends[-1] if ends else None

    def _curves(self, pot: str | None, most: int) -> Iterator[tuple[str, Points]]:
        for _, run in itertools.groupby(self._days(pot, most), key=lambda day: day.run):
            yield pot or "", self._points(list(run))

    def _points(self, rows: list[Reading] | list[Daily]) -> Points:
        return [(_place_of(row), area) for row in rows if (area := self.area(row)) is not None]


def _place_of(row: Reading | Daily) -> float:
    """Along a chart: Unix time, or an undated frame's number."""
    return datetime.fromisoformat(row.captured_at).timestamp() if row.captured_at else getattr(row, "seq", 0)


def _room_between(places: list[tuple[float, float]]) -> float:
    """The largest radius that keeps discs clear of their usual neighbour and of the next row."""
    gaps = [math.dist(*pair) for pair in itertools.pairwise(places)] or [1.0]
    rows = sorted({round(y, 3) for _, y in places})
    row_gaps = [lower - upper for upper, lower in itertools.pairwise(rows) if lower - upper > _SAME_ROW]
    gap = min([statistics.median_low(gaps), *row_gaps])
    return min(_LARGEST_RADIUS, _RADIUS_PER_GAP * gap or _STACKED_RADIUS)
