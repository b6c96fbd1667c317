"""A camera as its worker uses it. This gives its frames, and logs each outage once."""

import contextlib
import logging
import time
from collections.abc import Callable, Iterator

from edge.apps.cores import Cores
from edge.capture.connection import Connection
from edge.capture.source import FrameRequest, Shot
from edge.capture.supervisor import Supervisor
from edge.config.camera import Camera
from edge.model.errors import CameraError
from edge.retry import Backoff, Outage

log = logging.getLogger(__name__)


class Feed:
    def __init__(self, camera: Camera, cores: Cores) -> None:
        self.connection = connection = Connection(camera)
        self._name, self._cores = camera.id, cores
        self._process = connection.source if isinstance(connection.source, Supervisor) else None
        self._down, self._quiet = Outage(log), Outage(log)
        self._backoff = Backoff(first_s=1, longest_s=120)
        self._interrupted = False
        self.restarts = 0
        self.retry_s: float | None = None
        """When to restart the camera's process after a failure.

        This stays None for a network camera, which waits for its next slot, since many lock out a client that
        keeps failing to log in.
        """

    @property
    def is_down(self) -> bool:
        return self._down.active

    @property
    def is_quiet(self) -> bool:
        return self._quiet.active

    def open(self) -> None:
        """Start the camera's process early. If that fails, the first capture says why."""
        if self._process:
            with contextlib.suppress(CameraError, OSError):
                self._process.open()

    @contextlib.contextmanager
    def capture(self, request: FrameRequest, still_waiting: Callable[[], None]) -> Iterator[Shot]:
        """Yield a decoded shot.

        One of `Cores` is held from decoding until the block ends, but not while waiting for the camera.
        """
        with contextlib.ExitStack() as held:
            try:
                decode = self.connection.fetch(request)
                held.enter_context(self._cores.one(still_waiting))
                shot = decode()
            except CameraError as error:
                self._note_failure(error)
                raise
            del decode  # it holds the compressed picture, or the frame before it was turned
            self._note_success(shot, request)
            yield shot

    def interrupt(self) -> None:
        self._interrupted = True
        self.connection.source.interrupt()

    def close(self) -> None:
        self.connection.close()

    def _note_failure(self, error: CameraError) -> None:
        if not self._interrupted:
            self._down.begin("Camera %s is down: %s. It will be tried again.", self._name, error)
            if self._process:
                self.restarts += 1
                self.retry_s = time.monotonic() + self._backoff.next_s()

    def _note_success(self, shot: Shot, request: FrameRequest) -> None:
        # A network camera counts as back only once it gives a new picture, since a peek accepts a frozen one.
        if self._process or not (request.peek or shot.pixels is None):
            self._down.end("Camera %s is back.", self._name)
        self._backoff.reset()
        self.retry_s = None
        if shot.arrival.quiet_s:
            self._quiet.begin(
                "Camera %s has had no new picture for %.0f s.", self._name, shot.arrival.quiet_s
            )
        else:
            self._quiet.end("Camera %s has pictures again.", self._name)
