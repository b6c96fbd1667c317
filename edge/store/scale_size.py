"""The frame size that the daemon took a camera's scale to be for, where the config does not say.

It has a file of its own so that `check` and the set-up page can read it while the daemon holds the outbox.
"""

import contextlib
from pathlib import Path

import msgspec
from msgspec.structs import replace

from edge.config.analysis import Analysis
from edge.config.layout import Scale
from edge.config.table import FrameSize
from edge.model import Size
from edge.store.files import write_whole
from edge.store.records import Record, read_record

FORMAT = 1


class _Stored(Record):
    mm_per_px: float | None
    scale: Scale | None
    scale_size: FrameSize


class ScaleSize:
    def __init__(self, state_dir: Path, camera: str) -> None:
        self._path = state_dir / f"scale-size-{camera}.json"
        self._stored = read_record(self._path, _Stored, FORMAT)

    def of(self, settings: Analysis) -> Size | None:
        """A size holds only for the scale that it was remembered with."""
        stored = self._stored
        if stored and (stored.mm_per_px, stored.scale) == (settings.mm_per_px, settings.scale):
            return stored.scale_size
        return None

    def filled_in(self, settings: Analysis) -> Analysis:
        """The settings as the daemon applies them."""
        return replace(settings, scale_size=settings.scale_size or self.of(settings))

    def learn(self, settings: Analysis, size: Size) -> Size:
        """Return the size of the first frame that was seen with this scale."""
        if known := self.of(settings):
            return known
        self._stored = _Stored(FORMAT, settings.mm_per_px, settings.scale, size)
        with contextlib.suppress(OSError):  # on a full disk it holds until the next start
            write_whole(self._path, msgspec.json.encode(self._stored))
        return size
