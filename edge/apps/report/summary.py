"""What the report shows of each camera, gathered in one pass and in bounded memory."""

from collections import Counter, defaultdict, deque

from edge.model.rows import Daily, Event, PotReading, Reading
from edge.store.results import Results

_LOW_CONFIDENCE = 0.8  # docs/accuracy.md shows masks below this to be markedly worse
_MOST_EVENTS = 200
FRAMES_KEPT, DAYS_KEPT = 600, 200


class Thinned[T]:
    """Keeps evenly spaced items, and the last, however many are added."""

    def __init__(self, most: int) -> None:
        self.count = 0
        self._most, self._stride = most, 1
        self._kept: list[T] = []

    def add(self, item: T) -> None:
        if self.count % self._stride == 0:
            self._kept.append(item)
        self._last = item
        self.count += 1
        if len(self._kept) > self._most:
            self._kept = self._kept[::2]
            self._stride *= 2

    def spread(self, most: int) -> list[T]:
        items = self._kept
        if items and items[-1] is not self._last:
            items = [*items, self._last]
        if len(items) <= most or most < 2:
            return items[:most]
        return [items[round(place * (len(items) - 1) / (most - 1))] for place in range(most)]


class CameraSummary:
    def __init__(self) -> None:
        self.statuses: Counter[str] = Counter()
        self.examples: dict[str, Reading] = {}
        self.undated = self.doubtful = self.event_count = 0
        self.measured: Thinned[Reading] = Thinned(FRAMES_KEPT)
        self.days: defaultdict[str | None, Thinned[Daily]] = defaultdict(lambda: Thinned(DAYS_KEPT))
        self.events: deque[Event] = deque(maxlen=_MOST_EVENTS)
        self.pots: list[PotReading] = []

    def add_reading(self, reading: Reading) -> None:
        self.statuses[reading.status] += 1
        self.examples.setdefault(reading.status, reading)
        self.undated += reading.captured_at is None
        if reading.leaf_area_px is not None:
            self.measured.add(reading)
            self.doubtful += reading.confidence is not None and reading.confidence < _LOW_CONFIDENCE

    def add_event(self, event: Event) -> None:
        self.events.append(event)
        self.event_count += 1


def summarise(results: Results) -> dict[tuple[str, str], CameraSummary]:
    cameras: defaultdict[tuple[str, str], CameraSummary] = defaultdict(CameraSummary)
    for reading in results.readings():
        cameras[reading.device, reading.camera].add_reading(reading)
    for day in results.days():
        cameras[day.device, day.camera].days[day.pot].add(day)
    for event in results.events():
        cameras[event.device, event.camera].add_event(event)
    for pot in results.latest_pots():
        cameras[pot.device, pot.camera].pots.append(pot)
    return dict(sorted(cameras.items()))
