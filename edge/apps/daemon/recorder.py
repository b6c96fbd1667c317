"""Measures each of a camera's frames, then saves, sends and archives the results."""

import time
import uuid

import numpy as np
from msgspec.structs import replace

from edge.apps.analyse import analyse, log_scale_size
from edge.apps.daemon.clock import Clock
from edge.apps.daemon.state import CameraState
from edge.capture.source import Shot
from edge.config.camera import Camera
from edge.config.device import Device
from edge.model.constants import MB
from edge.model.frames import Origin
from edge.model.ids import digest
from edge.model.messages import Message
from edge.model.pictures import Picture, Size, size_of
from edge.mqtt import topics
from edge.mqtt.sender import Sender
from edge.store.archive import Archive
from edge.store.scale_size import ScaleSize
from edge.vision.drawing import jpeg, overlay
from edge.vision.survey import Survey

_PREVIEW_PX = 640


class Recorder:
    def __init__(
        self, device: Device, camera: Camera, state: CameraState, sender: Sender, clock: Clock
    ) -> None:
        self.camera, self.state = camera, state
        self.archive = _archive_of(device, camera)
        self.latest: list[Message] = []
        """The messages of the last frame."""
        self._device, self._sender, self._clock = device, sender, clock
        self._scale_size = ScaleSize(device.state_dir, camera.id)
        self._logged_sizes: tuple[Size, Size] | None = None

    def record(self, shot: Shot, *, is_live: bool = True) -> str:
        """Record a frame, and return its reading's id.

        `is_live` is false for a frame that had been waiting, as after a bulk copy into a folder. Its messages
        then count against `backlog_per_s`.
        """
        assert shot.pixels is not None
        origin, checkpoint = self._origin(shot), self.state.checkpoint
        outcome, found = analyse(shot.pixels, origin, self.camera)
        messages = topics.messages_of(self.state.tracker.follow(outcome), mask=self.camera.masks)
        checkpoint.seq = origin.seq
        checkpoint.last_file = shot.capture.file or checkpoint.last_file
        checkpoint.receipt = shot.arrival.receipt or checkpoint.receipt
        self.state.save(messages)
        self.latest = messages
        self._sender.wake(live_messages=len(messages) if is_live else 0)
        if isinstance(shot.pixels, np.ndarray):
            if self.camera.preview == "always":
                self.send_preview(shot.pixels, found)
            if self.archive:
                self.archive.keep(shot.pixels, origin)
        return outcome.reading.id

    def send_preview(self, bgr: Picture, found: Survey) -> None:
        picture = jpeg(overlay(bgr, found.leaf(), self.camera.pots(), _PREVIEW_PX, card=found.card))
        self._sender.send_notice(Message(topics.topic(self._device.id, self.camera.id, "preview"), picture))

    def harvest(self) -> None:
        self.state.tracker.harvest(self._clock.now())
        days, events = self.state.tracker.collect()
        self.state.save(topics.history_of(self._device.id, self.camera.id, days, events))

    def set_paused(self, paused: bool) -> None:
        self.state.checkpoint.paused = paused
        self.state.save([])

    def _origin(self, shot: Shot) -> Origin:
        now_s, arrival = round(time.monotonic(), 3), shot.arrival
        identity = arrival.identity and digest(self._device.id, self.camera.id, arrival.identity)
        return Origin(
            frame_id=identity or uuid.uuid4().hex,
            device=self._device.id,
            camera=self.camera.id,
            seq=self.state.checkpoint.seq + 1,
            clock_synced=self._clock.is_synced() if arrival.time_source in ("clock", "modified") else None,
            captured_at=arrival.captured_at or self._clock.now(),
            time_source=arrival.time_source,
            scale_size=self._scale_size_for(shot.pixels) if isinstance(shot.pixels, np.ndarray) else None,
            capture=replace(shot.capture, boot_id=self._clock.boot_id, monotonic_s=now_s),
        )

    def _scale_size_for(self, bgr: Picture) -> Size | None:
        if not self.camera.follows_resolution:
            return None
        scale_size = self._scale_size.learn(self.camera, size_of(bgr))
        if (sizes := (scale_size, size_of(bgr))) != self._logged_sizes:
            log_scale_size(self.camera.id, scale_size)
            self._logged_sizes = sizes
        return scale_size


def _archive_of(device: Device, camera: Camera) -> Archive | None:
    if not camera.archive_mb:
        return None
    # The archive leaves the outbox's whole quota free, since readings matter more than frames.
    floor_bytes = (device.min_free_mb + device.outbox_mb) * MB
    return Archive(device.state_dir / "archive" / camera.id, camera.archive_mb * MB, floor_bytes)
