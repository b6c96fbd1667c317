"""The frame size that the daemon took a camera's scale to be for, where the config does not say.

It has a file of its own so that `check` and the set-up page can read it while the daemon holds the outbox.
"""

import contextlib
import math
from collections import Counter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from edge.config.analysis import Analysis
from edge.config.layout import Scale
from edge.config.table import FrameSize
from edge.model.pictures import Size
from edge.store.files import write_whole
from edge.store.records import Count, Record, read_record

FORMAT = 2
# Once a size is this many frames ahead of any other, a later one is a change of resolution.
_SETTLING_LEAD = 12
_MOST_FRAMES = 100


class _Stored(Record):
    mm_per_px: float | None
    scale: Scale | None
    scale_size: FrameSize
    counts: tuple[tuple[FrameSize, Count], ...] = ()
    """The frames seen of each size. Empty once the size is settled."""


class ScaleSize:
    def __init__(self, state_dir: Path, camera: str) -> None:
        self._path = state_dir / f"scale-size-{camera}.json"
        self._stored = read_record(self._path, _Stored, FORMAT)

    def of(self, settings: Analysis) -> Size | None:
        """Return the remembered size, or None if there is none or the scale has changed since."""
        stored = self._stored
        if stored and (stored.mm_per_px, stored.scale) == (settings.mm_per_px, settings.scale):
            return stored.scale_size
        return None

    def filled_in(self, settings: Analysis) -> Analysis:
        """The settings as the daemon applies them."""
        return replace(settings, scale_size=settings.scale_size or self.of(settings))

    def learn(self, settings: Analysis, size: Size) -> Size:
        """Count a frame, and return the usual size of the first ones that were seen with this scale."""
        known = self.of(settings)
        counts = Counter(dict(self._stored.counts if self._stored and known else []))
        if known and not counts:
            return known
        counts[size] += 1
        usual = usual_size(counts)
        runner_up = max((count for other, count in counts.items() if other != usual), default=0)
        is_settled = counts[usual] - runner_up >= _SETTLING_LEAD or counts.total() >= _MOST_FRAMES
        unsettled = () if is_settled else tuple(counts.items())
        self._stored = _Stored(FORMAT, settings.mm_per_px, settings.scale, usual, unsettled)
        with contextlib.suppress(OSError):  # on a full disk it holds until the next start
            write_whole(self._path, msgspec.json.encode(self._stored))
        return usual


def usual_size(counts: Counter[Size]) -> Size:
    """Return the most common size.

    In a tie it is the larger, since odd frames tend to be thumbnails and previews.
    """
    return max(counts, key=lambda size: (counts[size], math.prod(size)))
