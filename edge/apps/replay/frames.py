"""From a plan to the jobs for its frames, each with its camera's settings."""

import itertools
from collections.abc import Iterator, Mapping

from edge.apps.analyse import say_scale_size
from edge.apps.replay.plan import Entry, Timing, find_inputs, make_plan, name_cameras, usual_sizes
from edge.apps.replay.work import Job
from edge.capture import video
from edge.capture.finder import printable
from edge.capture.pictures import read_picture
from edge.config.analysis import Analysis
from edge.config.device import Config
from edge.config.load import override
from edge.model import Capture, LeafedgeError, Missing, Origin, Picture, PictureError, Reading, digest

_UNNAMED = "replay"


class Frames:
    def __init__(
        self, path: str, config: Config, camera: str | None, changes: Mapping[str, object], timing: Timing
    ) -> None:
        self.root, names = find_inputs(path)
        self.entries = make_plan(self.root, names, timing)
        self._device, self.timing = config.device.id, timing
        if camera is None:
            name_cameras(self.entries)
        elif camera in (archived := {entry.camera for entry in self.entries} - {None}):
            self.entries = [entry for entry in self.entries if entry.camera in (None, camera)]
        elif len(archived) > 1:
            raise LeafedgeError(f"{path} holds the frames of other cameras than {camera}; leave out --camera")
        configured = {known.id: known for known in config.camera}
        self.settings: dict[str, Analysis] = {}
        for entry in self.entries:
            entry.camera = entry.camera or camera or getattr(config.choose(None), "id", _UNNAMED)
            if entry.camera not in self.settings:
                chosen = None if camera else configured.get(entry.camera)
                self.settings[entry.camera] = override(chosen or config.choose(camera) or Analysis(), changes)
        self._scale_sizes = {}
        for name, (size, sizes) in usual_sizes(self.entries).items():
            if self.settings[name or ""].follows_resolution:
                self._scale_sizes[name] = size
                say_scale_size(name or "", size, sizes)

    def version_of(self, entry: Entry) -> str:
        """A file's name, and what tells whether it has changed."""
        try:
            found = (self.root / entry.name).stat()
        except OSError:
            return ""
        return f"{printable(entry.name)} {found.st_size}-{found.st_mtime_ns}"

    def fingerprint(self, entry: Entry, before: str) -> str:
        """Extend a running digest by all that decides an entry's results."""
        return digest(before, repr(entry), self.version_of(entry), str(self._scale_sizes.get(entry.camera)))

    def jobs(self, first_entry: int, first_frame: int, seqs: Mapping[str, int]) -> Iterator[Job]:
        """`seqs` counts each camera's frames so far."""
        counters = {name: itertools.count(seqs.get(name, 0) + 1) for name in self.settings}
        for index in range(first_entry, len(self.entries)):
            entry, skipped = self.entries[index], first_frame if index == first_entry else 0
            path, camera, name = self.root.absolute() / entry.name, entry.camera or "", printable(entry.name)
            sources = video.read_frames(path, skipped) if entry.is_video else [path][skipped:]
            for frame, source in enumerate(sources, skipped):
                moment, step = entry.captured_at, self.timing.video_step
                origin = Origin(
                    frame_id=f"{self._device} {camera} {name} {frame}",
                    device=self._device,
                    camera=camera,
                    seq=next(counters[camera]),
                    captured_at=moment + frame * step if moment and step else moment,
                    time_source=entry.time_source,
                    scale_size=self._scale_sizes.get(camera),
                    capture=Capture(file=name, video_frame=frame if entry.is_video else None),
                )
                yield Job(index, source, origin, self.settings[camera])

    def picture_of(self, reading: Reading) -> "Picture | None":
        path = self.root / (reading.file or "")
        if reading.video_frame is not None:
            frame = next(video.read_frames(path, reading.video_frame), None)
            return None if isinstance(frame, Missing) else frame
        try:
            return read_picture(path)
        except PictureError:
            return None
