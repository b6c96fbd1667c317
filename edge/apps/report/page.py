"""Lays out the report. Points and pictures are rationed, so the page stays small for any archive or fleet."""

import base64
import contextlib
import itertools
import math
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path
from typing import TypeAlias

import jinja2

from edge import __version__
from edge.apps.report.chart import Chart, Points, chart
from edge.apps.report.summary import CameraSummary, summarise
from edge.capture.pictures import read_picture
from edge.model import Daily, Picture, PictureError, PotReading, Reading
from edge.store.files import write_whole
from edge.store.results import REPORT, Results
from edge.vision.drawing import jpeg, overlay, shrunk

PictureOf: TypeAlias = Callable[[Reading], "Picture | None"]

_MOST_POINTS, _MOST_POTS, _MOST_EVENTS, _MOST_SAMPLES = 50_000, 4000, 2000, 12
_SAMPLES_EACH, _SAMPLE_PX = 6, 560
_LABELLED_POTS = 60


@dataclass(frozen=True)
class Spot:
    """A pot on the tray map. Its disc's area follows its leaf area."""

    pot: PotReading
    day: Daily | None
    radius: float
    flag: str | None


def write_report(results: Results, zone: tzinfo | None, picture_of: PictureOf = lambda _: None) -> None:
    """Where `picture_of` has no frame, the samples are bare masks."""
    cameras = summarise(results)
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["local"] = lambda at: f"{datetime.fromisoformat(at).astimezone(zone):%Y-%m-%d %H:%M}"
    pages.filters["figure"] = _figure
    sections = [
        _Section(name, summary, zone, 1 / len(cameras), results.folder, picture_of)
        for name, summary in cameras.items()
    ]
    page = pages.get_template("report.html").render(sections=sections, version=__version__, zone=zone)
    write_whole(results.folder / REPORT, page.encode())


class _Section:
    """One camera's part of the page, within its `share` of the rations."""

    def __init__(
        self,
        name: tuple[str, str],
        summary: CameraSummary,
        zone: tzinfo | None,
        share: float,
        folder: Path,
        picture_of: PictureOf,
    ) -> None:
        self.device, self.camera = name
        self.summary, self._zone, self._share = summary, zone, share
        self._folder, self._picture_of = folder, picture_of
        frames = summary.measured.spread(min(600, int(_MOST_POINTS * share / 2)))
        dated = sorted(
            (frame for frame in frames if frame.captured_at), key=lambda frame: frame.captured_at or ""
        )
        self.dated, self.frames = bool(dated), dated or frames
        self.in_cm2 = any(frame.leaf_area_cm2 is not None for frame in self.frames)
        self.unit = "cm²" if self.in_cm2 else "px"
        self.last_day = self._last_day(None)
        self.events = sorted(summary.events, key=lambda event: event.captured_at)[::-1][
            : math.ceil(_MOST_EVENTS * share)
        ]
        self.pots = summary.pots[: int(_MOST_POTS * share)]
        self.labelled = len(self.pots) <= _LABELLED_POTS

    def area(self, row: Reading | PotReading | Daily) -> float | None:
        if isinstance(row, Daily):
            return row.daily_area_cm2 if self.in_cm2 else row.daily_area_px
        return row.leaf_area_cm2 if self.in_cm2 else row.leaf_area_px

    def view_chart(self) -> Chart | None:
        return chart(self._points(self.frames), list(self._curves(None, 200)), self._zone, dated=self.dated)

    def pot_chart(self) -> Chart | None:
        each = int(_MOST_POINTS * self._share / 2 / max(1, len(self.pots)))
        curves = [curve for pot in self.pots for curve in self._curves(pot.pot, min(100, each))]
        return chart([], curves, self._zone, dated=True)

    def spots(self) -> list[Spot]:
        """Radii are in per cent of the map's width."""
        places = [(pot.pot_x, pot.pot_y * self.aspect()) for pot in self.pots]
        gaps = [math.dist(*pair) for pair in itertools.pairwise(places)]
        room = 100 * min(0.2, 0.47 * (statistics.median_low(gaps) if gaps else 1) or 0.05)
        rows = sorted({round(y, 3) for _, y in places})
        room = min(
            [
                room,
                *(47 * (lower - upper) for upper, lower in itertools.pairwise(rows) if lower - upper > 0.02),
            ]
        )
        largest = max((pot.leaf_area_px or 0 for pot in self.pots), default=0) or 1
        flags = {event.pot: event.event for event in reversed(self.events)}
        return [
            Spot(
                pot,
                self._last_day(pot.pot),
                room * math.sqrt((pot.leaf_area_px or 0) / largest),
                flags.get(pot.pot),
            )
            for pot in self.pots
        ]

    def aspect(self) -> float:
        last = self.frames[-1] if self.frames else None
        return last.height / last.width if last and last.width and last.height else 0.75

    def samples(self) -> Iterator[tuple[Reading, str]]:
        for reading in self.summary.measured.spread(min(_SAMPLES_EACH, int(_MOST_SAMPLES * self._share))):
            with contextlib.suppress(PictureError):  # a device may have sent no mask
                mask, frame = (
                    read_picture(self._folder / (reading.mask_file or "")),
                    self._picture_of(reading),
                )
                fits = frame is not None and frame.shape == mask.shape
                picture = (
                    overlay(frame, mask[..., 0] > 0, (), _SAMPLE_PX)
                    if frame is not None and fits
                    else shrunk(mask, _SAMPLE_PX)
                )
                yield reading, base64.b64encode(jpeg(picture)).decode()

    def _last_day(self, pot: str | None) -> Daily | None:
        return self.summary.days[pot].spread(2)[-1] if pot in self.summary.days else None

    def _curves(self, pot: str | None, most: int) -> Iterator[tuple[str, Points]]:
        days = self.summary.days[pot].spread(most) if pot in self.summary.days else []
        for _, run in itertools.groupby(days, key=lambda day: day.run):
            yield pot or "", self._points(list(run))

    def _points(self, rows: list[Reading] | list[Daily]) -> Points:
        return [
            (
                datetime.fromisoformat(row.captured_at).timestamp()
                if row.captured_at
                else getattr(row, "seq", 0),
                area,
            )
            for row in rows
            if (area := self.area(row)) is not None
        ]


def _figure(value: float | None, spelling: str = "") -> str:
    if value is None:
        return "\N{EN DASH}"
    return format(value, spelling or (",.0f" if value >= 100 or isinstance(value, int) else ".1f"))
