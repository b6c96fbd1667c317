"""Results with made-up areas, and a reader who uses their report as people do."""

import contextlib
import functools
import math
import re
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace
from playwright.sync_api import expect

from edge.apps.report.main import write_report
from edge.apps.report.previews import preview_files, previews_of
from edge.apps.report.subject import Replayed
from edge.growth.tracker import Tracker
from edge.model.ids import digest, timestamp
from edge.model.rows import Outcome
from edge.store.results import RECORDING, REPORT, Results
from tests.support.commands import scene
from tests.support.samples import sample_outcome

SOWN = datetime(2027, 3, 1, tzinfo=UTC)
SUBJECT = Replayed("frames", "../frames", has_overlays=False, pots={}, groups=[])
UNMEASURED = dict.fromkeys(("leaf_area_px", "leaf_area_cm2", "cover", "confidence"))
_FRAME_PX = 1000

expect.set_options(timeout=30_000)


@functools.cache
def _previews():
    return list(previews_of("id", scene().bgr, scene().mask, ()).values())


def made_up(day, areas, *, camera="top", seq=1, traits=None, **changes):
    """A frame so many days after sowing. `areas` has the view's px, or the pots' as a list or by name."""
    sample = sample_outcome()
    if isinstance(areas, list):
        areas = {str(number): area for number, area in enumerate(areas, 1)}
    of_pots = {name: round(area) for name, area in areas.items()} if isinstance(areas, dict) else {}
    area_px = sum(of_pots.values()) if of_pots else round(areas)
    at = None if day is None else timestamp(SOWN + timedelta(days=day))
    shared = {"id": digest(camera, str(at), str(seq)), "camera": camera, "seq": seq, "captured_at": at}
    measured = {"leaf_area_px": area_px, "leaf_area_cm2": area_px / 100, "confidence": 0.95, "mm_per_px": 1.0}
    size = {"width": _FRAME_PX, "height": _FRAME_PX, "cover": min(1, area_px / _FRAME_PX**2)}
    reading = replace(sample.reading, **shared | measured | size | changes)
    side = math.ceil(math.sqrt(len(of_pots)))
    pots = [
        replace(
            sample.pots[0],
            **shared | {"touching": False, "neighbour": None, "in_bounds": True} | (traits or {}),
            pot=name,
            pot_x=(place % side + 0.5) / side,
            pot_y=(place // side + 0.5) / side,
            leaf_area_px=area,
            leaf_area_cm2=area / 100,
        )
        for place, (name, area) in enumerate(of_pots.items())
    ]
    return Outcome(reading, pots, mask_png=None)


def hours(days, each_day=3):
    """Times of day for frames, in days since sowing."""
    return [day + (9 + 6 * step / each_day) / 24 for day in days for step in range(each_day)]


def record(results, frames):
    """Add the frames with pictures, and with the days and events that growth really finds in them."""
    trackers = {}
    for frame in frames:
        camera = frame.reading.camera
        outcome = trackers.setdefault(camera, Tracker("house1", camera, UTC)).follow(frame)
        results.add_reading(outcome.reading, None)
        results.add_pots(outcome.pots)
        results.add_history(outcome.days, outcome.events)
        for name, encoded in zip(preview_files(outcome.reading.id), _previews(), strict=True):
            results.add_picture(name, encoded)
    for tracker in trackers.values():
        tracker.finish()
        results.add_history(*tracker.collect())
    results.commit()


def report_of(folder, *batches, events=(), zone=UTC):
    """Each batch of frames is followed on its own, as a replay that fills a gap is."""
    with Results(folder, RECORDING) as results:
        results.add_history(events=events)
        for frames in batches:
            record(results, frames)
        write_report(results, zone, SUBJECT)
    return folder


class Reader:
    """Taps on a phone, and clicks on a desktop."""

    def __init__(self, open_page, screen, folder, **options):
        self.page, self.screen = open_page((folder / REPORT).as_uri(), **options), screen
        self.page.wait_for_selector("body[data-ready]")

    def __getitem__(self, selector):
        """Within the camera that is shown."""
        return self.page.locator(".place.shown").locator(selector)

    def press(self, target, within=None):
        """A locator, or the name of a button."""
        if isinstance(target, str):
            target = (within or self.page).get_by_role("button", name=target, exact=True).first
        (target.tap if self.screen.touch else target.click)()

    def points(self, selector):
        """The places that a chart's path goes through, in the chart's pixels."""
        self[".view .stage"].scroll_into_view_if_needed()
        path = self[selector].first.get_attribute("d")
        return [(float(x), float(y)) for x, y in re.findall(r"[ML](-?[\d.]+) (-?[\d.]+)", path)]

    def pick(self, chart, place):
        stage, position = self[f".{chart} .stage"], dict(zip("xy", place, strict=True))
        (stage.tap if self.screen.touch else stage.click)(position=position)

    @contextlib.contextmanager
    def opened_frame(self, chart="view"):
        self.press("Open frame", self[f".{chart}"])
        yield self["dialog[open]"]
        self.press("Close")

    def choose_frame(self, target):
        """A phone opens the frame over the page, and a desktop has it beside the page."""
        self.press(target)
        expect(self[".viewer"]).to_be_in_viewport()

    def sticks_out(self):
        """The cells and cards that are wider than their room or pass the edge of the page."""
        return self.page.locator("th, td, table, .card").evaluate_all(
            """parts => parts.filter(part => part.scrollWidth > part.clientWidth + 1
                || part.getBoundingClientRect().right > document.documentElement.clientWidth + 1)
            .map(part => part.textContent.slice(0, 40))"""
        )
