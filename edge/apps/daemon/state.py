"""A camera's checkpoint and history, saved with each reading so that a restart goes on from there."""

import contextlib
import os

import msgspec

from edge.apps.analyse import tracker_for
from edge.capture.source import Checkpoint
from edge.config.camera import Camera, FolderCamera
from edge.config.device import Device
from edge.model.messages import Message
from edge.store.outbox import Outbox
from edge.store.sequence import SeqCeilings


class CameraState:
    def __init__(self, device: Device, camera: Camera, outbox: Outbox, ceilings: SeqCeilings) -> None:
        self._name, self._outbox, self._ceilings = camera.id, outbox, ceilings
        self._checkpoint_note = f"{camera.id}/place"  # the name that released outboxes hold it under
        self.checkpoint = Checkpoint(seq=ceilings.of(camera.id))
        self.tracker = tracker_for(device, camera.id, camera)
        with contextlib.suppress(msgspec.DecodeError):
            self.checkpoint = msgspec.json.decode(outbox.note(self._checkpoint_note) or b"", type=Checkpoint)
            self.tracker.restore(outbox.note(f"{camera.id}/growth") or b"")
        if outbox.is_in_memory:  # The last run may have sent readings whose checkpoint was never saved.
            self.checkpoint.seq = max(self.checkpoint.seq, ceilings.of(camera.id))
        folder = os.path.realpath(camera.path) if isinstance(camera, FolderCamera) else None
        saved_folder = self.checkpoint.folder and os.path.realpath(self.checkpoint.folder)
        if folder != saved_folder:
            self.checkpoint.folder, self.checkpoint.last_file = folder, None

    def save(self, messages: list[Message]) -> None:
        self._ceilings.cover(self._name, self.checkpoint.seq)
        notes = {self._checkpoint_note: msgspec.json.encode(self.checkpoint)}
        if self.tracker.changed:
            notes[f"{self._name}/growth"] = self.tracker.save()
        self._outbox.put(messages, notes)
