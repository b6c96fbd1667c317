"""A camera as its station sees it: frames while it works, and one logged outage while it does not."""

import contextlib
import logging
import time

from edge.capture.source import Ask, Shot
from edge.capture.supervisor import Supervisor
from edge.config.camera import AnyCamera
from edge.model import CameraError
from edge.retry import Backoff, Outage

log = logging.getLogger(__name__)


class Feed:
    def __init__(self, camera: AnyCamera) -> None:
        self._name = camera.id
        self._supervisor = Supervisor(camera)
        self._down, self._quiet = Outage(log), Outage(log)
        self._backoff = Backoff(first_s=1, longest_s=120)
        self._interrupted = False
        self.longest_s = self._supervisor.longest_s
        self.restarts = 0
        self.retry_s = 0.0
        """When to try again, while the camera is down."""

    @property
    def is_down(self) -> bool:
        return self._down.active

    @property
    def is_quiet(self) -> bool:
        return self._quiet.active

    def open(self) -> None:
        """Start the camera's process early. If that fails, the first capture says why."""
        with contextlib.suppress(CameraError, OSError):
            self._supervisor.open()

    def capture(self, ask: Ask) -> Shot:
        try:
            shot = self._supervisor.capture(ask)
        except CameraError as error:
            if not self._interrupted:
                self._down.begin("Camera %s is down: %s. It will be tried again.", self._name, error)
                self.restarts += 1
                self.retry_s = time.monotonic() + self._backoff.next_s()
            raise
        self._down.end("Camera %s is back.", self._name)
        self._backoff.reset()
        if shot.arrival.quiet_s:
            self._quiet.begin(
                "Camera %s has had no new picture for %.0f s.", self._name, shot.arrival.quiet_s
            )
        else:
            self._quiet.end("Camera %s has pictures again.", self._name)
        return shot

    def interrupt(self) -> None:
        self._interrupted = True
        self._supervisor.interrupt()

    def close(self) -> None:
        self._supervisor.close()
