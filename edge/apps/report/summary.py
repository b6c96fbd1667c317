"""What the report shows of each camera, gathered in one pass and in bounded memory."""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from edge.model import Daily, Event, PotReading, Reading
from edge.store.results import Results

T = TypeVar("T")

_LOW_CONFIDENCE = 0.8  # docs/accuracy.md shows masks below this to be markedly worse
_MOST_EVENTS = 200


class Thinned(Generic[T]):
    """Keeps evenly spaced items, and the last, however many are added."""

    def __init__(self, most: int) -> None:
        self.count = 0
        self._most, self._stride = most, 1
        self._kept: list[T] = []
        self._last: list[T] = []

    def add(self, item: T) -> None:
        self._last = [item] if self.count % self._stride else []
        if not self._last:
            self._kept.append(item)
        self.count += 1
        if len(self._kept) > self._most:
            self._kept, self._stride, self._last = self._kept[::2], 2 * self._stride, [item]

    def spread(self, most: int) -> list[T]:
        items = self._kept + (self._last if self._last != self._kept[-1:] else [])
        if len(items) <= most or most < 2:
            return items[:most]
        return [items[round(place * (len(items) - 1) / (most - 1))] for place in range(most)]


@dataclass
class CameraSummary:
    statuses: Counter[str] = field(default_factory=Counter)
    examples: dict[str, Reading] = field(default_factory=dict)
    undated: int = 0
    doubtful: int = 0
    measured: Thinned[Reading] = field(default_factory=lambda: Thinned(600))
    days: defaultdict[str | None, Thinned[Daily]] = field(
        default_factory=lambda: defaultdict(lambda: Thinned(200))
    )
    events: deque[Event] = field(default_factory=lambda: deque(maxlen=_MOST_EVENTS))
    event_count: int = 0
    pots: list[PotReading] = field(default_factory=list)


def summarise(results: Results) -> dict[tuple[str, str], CameraSummary]:
    cameras: defaultdict[tuple[str, str], CameraSummary] = defaultdict(CameraSummary)
    for reading in results.readings():
        camera = cameras[reading.device, reading.camera]
        camera.statuses[reading.status] += 1
        camera.examples.setdefault(reading.status, reading)
        camera.undated += reading.captured_at is None
        if reading.leaf_area_px is not None:
            camera.measured.add(reading)
            camera.doubtful += reading.confidence is not None and reading.confidence < _LOW_CONFIDENCE
    for day in results.days():
        cameras[day.device, day.camera].days[day.pot].add(day)
    for event in results.events():
        cameras[event.device, event.camera].events.append(event)
        cameras[event.device, event.camera].event_count += 1
    for pot in results.latest_pots():
        cameras[pot.device, pot.camera].pots.append(pot)
    return dict(sorted(cameras.items()))
