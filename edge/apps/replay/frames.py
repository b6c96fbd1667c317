"""The frames of a replay: which files they are in, and the job that measures each."""

import functools
import itertools
import logging
from collections import Counter
from collections.abc import Iterator, Mapping

from edge.apps.replay.cameras import scale_sizes_of, settings_of, with_cameras
from edge.apps.replay.inputs import find_inputs
from edge.apps.replay.plan import Entry, Timing, make_plan
from edge.apps.replay.work import Job
from edge.capture import video
from edge.capture.finder import printable
from edge.capture.series.copies import CopyKind, find_copies
from edge.config.device import Config
from edge.model.frames import Capture, Origin
from edge.model.ids import digest

log = logging.getLogger(__name__)


class ReplayFrames:
    def __init__(
        self, path: str, config: Config, camera: str | None, changes: Mapping[str, object], timing: Timing
    ) -> None:
        self.root, names = find_inputs(path)
        self.copies = find_copies(self.root, names)
        _log_passed_over(self.copies)
        names = [name for name in names if name not in self.copies]
        self.entries = with_cameras(make_plan(self.root, names, timing), config, camera)
        self.settings_of = functools.partial(settings_of, config=config, wanted=camera, changes=changes)
        self.settings = self.settings_of(entry.camera for entry in self.entries)
        self.timing = timing
        self._scale_sizes = scale_sizes_of(self.entries, self.settings)
        self._device = config.device.id

    def version_of(self, entry: Entry) -> str:
        """Return the file's name, size and time of change as one text, which differs once the file has
        changed.
        """
        try:
            found = (self.root / entry.name).stat()
        except OSError:
            return ""
        return f"{printable(entry.name)} {found.st_size}-{found.st_mtime_ns}"

    def fingerprint(self, before: str, entry: Entry, version: str) -> str:
        """Extend a running digest by all that decides an entry's results."""
        return digest(before, repr(entry), version, str(self._scale_sizes.get(entry.camera)))

    def jobs(
        self, first_entry: int, first_frame: int, seqs: Mapping[str, int], extras: tuple[str, ...]
    ) -> Iterator[Job]:
        """Yield a job for each frame, from this frame of this entry on.

        `seqs` has the number of frames that each camera has had so far.
        """
        counters = {name: itertools.count(seqs.get(name, 0) + 1) for name in self.settings}
        for index, entry in enumerate(self.entries[first_entry:], first_entry):
            skipped = first_frame if index == first_entry else 0
            path = self.root.absolute() / entry.name
            sources = video.read_frames(path, skipped) if entry.is_video else [path][skipped:]
            for frame, source in enumerate(sources, skipped):
                origin = self._origin(entry, frame, next(counters[entry.camera]))
                yield Job(index, source, origin, self.settings[entry.camera], extras)

    def _origin(self, entry: Entry, frame: int, seq: int) -> Origin:
        name, start, step = printable(entry.name), entry.captured_at, self.timing.video_step
        return Origin(
            frame_id=f"{self._device} {entry.camera} {name} {frame}",
            device=self._device,
            camera=entry.camera,
            seq=seq,
            captured_at=start + frame * step if start and step else start,
            time_source=entry.time_source,
            scale_size=self._scale_sizes.get(entry.camera),
            capture=Capture(file=name, video_frame=frame if entry.is_video else None),
        )


def _log_passed_over(copies: Mapping[str, CopyKind]) -> None:
    examples = {kind: printable(name) for name, kind in copies.items()}
    for kind, count in Counter(copies.values()).items():
        log.info("Passed over %d file(s) such as %s: each is a frame's %s.", count, examples[kind], kind)
