"""A camera's place and history, saved with each reading so that a restart goes on from there."""

import contextlib
import os

import msgspec

from edge.apps.analyse import tracker_for
from edge.capture.source import Place
from edge.config.camera import Camera, FolderCamera
from edge.config.device import Device
from edge.model.messages import Message
from edge.store.outbox import Outbox
from edge.store.sequence import SeqCeilings


class CameraState:
    def __init__(self, device: Device, camera: Camera, outbox: Outbox, ceilings: SeqCeilings) -> None:
        self._name, self._outbox, self._ceilings = camera.id, outbox, ceilings
        self.place = Place(seq=ceilings.of(camera.id))
        self.tracker = tracker_for(device, camera.id, camera)
        with contextlib.suppress(msgspec.DecodeError):
            self.place = msgspec.json.decode(outbox.note(f"{camera.id}/place") or b"", type=Place)
            self.tracker.restore(outbox.note(f"{camera.id}/growth") or b"")
        if outbox.is_in_memory:  # the last run's readings may have gone out without being noted
            self.place.seq = max(self.place.seq, ceilings.of(camera.id))
        folder = os.path.realpath(camera.path) if isinstance(camera, FolderCamera) else None
        if folder != (self.place.folder and os.path.realpath(self.place.folder)):
            self.place.folder, self.place.last_file = folder, None

    def save(self, messages: list[Message]) -> None:
        self._ceilings.cover(self._name, self.place.seq)
        notes = {f"{self._name}/place": msgspec.json.encode(self.place)}
        if self.tracker.changed:
            notes[f"{self._name}/growth"] = self.tracker.save()
        self._outbox.put(messages, notes)
