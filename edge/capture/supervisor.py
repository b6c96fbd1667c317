"""Keeps a camera in a child process, and gives up on one that hangs, dies or repeats itself."""

import contextlib
import os
import pickle
import socket
import subprocess
import sys
import time
from pathlib import Path

import msgspec
import numpy as np

from edge.capture.freshness import Freshness
from edge.capture.source import FrameRequest, Shot
from edge.capture.standalone.protocol import send_record
from edge.capture.wire import receive_shot
from edge.config.camera import Camera, LiveCamera, PiCamera
from edge.model.errors import CameraError

_START_S = 30.0  # importing picamera2 is slow on a small board
_CLOSE_S, _REAP_S = 1.0, 5.0
_SYSTEM_PYTHON = "/usr/bin/python3"
_PI_PROGRAM = Path(__file__).parent / "standalone/picamera.py"
_CHILD_ENVIRONMENT = {
    "LIBCAMERA_LOG_LEVELS": "*:ERROR",
    "OPENCV_LOG_LEVEL": "OFF",
    "OPENBLAS_NUM_THREADS": "1",
}


class Supervisor:
    def __init__(self, settings: Camera) -> None:
        self._settings = settings
        self._process: subprocess.Popen[bytes] | None = None
        self._connection: socket.socket | None = None
        self._answered = False
        self._freshness = Freshness()

    @property
    def longest_s(self) -> float:
        """How long `capture` may take."""
        return _START_S + self._settings.capture_limit_s + _CLOSE_S + 2 * _REAP_S

    def capture(self, request: FrameRequest) -> Shot:
        """Return the camera's next shot. After a CameraError, the next call starts a new process."""
        allowed_s = self._settings.capture_limit_s + (0 if self._answered else _START_S)
        try:
            connection = self.open()
            send_record(connection, msgspec.json.encode(request))
            shot = receive_shot(connection, time.monotonic() + allowed_s)
            self._answered = True
            if isinstance(self._settings, LiveCamera) and isinstance(shot.pixels, np.ndarray):
                self._freshness.refuse_repeat(shot.pixels)
        except (CameraError, OSError, EOFError, msgspec.ValidationError) as error:
            self.close()
            raise _explained(error, allowed_s) from None
        return shot

    def open(self) -> socket.socket:
        """Start the child if it is not running."""
        if self._connection:
            return self._connection
        if self._process and self._process.poll() is None:
            raise CameraError("the camera's driver hangs and its process cannot be killed; reboot the device")
        command, settings = _program_for(self._settings)
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                self._process = subprocess.Popen(
                    [*command, str(theirs.fileno())],
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    env=_CHILD_ENVIRONMENT | dict(os.environ),
                    start_new_session=True,
                )
            except OSError as error:
                ours.close()
                raise CameraError(f"cannot run {command[0]} for the camera ({error.strerror})") from None
        self._connection = ours
        ours.settimeout(_START_S)
        send_record(ours, settings)
        return ours

    def interrupt(self) -> None:
        """From another thread, make a capture that is under way fail at once."""
        if connection := self._connection:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._answered = None, False
        if self._process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_CLOSE_S)
            self._process.kill()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_REAP_S)


def _program_for(camera: Camera) -> tuple[list[str], bytes]:
    """The command of a camera's process, and the settings as that process reads them."""
    if not isinstance(camera, PiCamera):
        return [sys.executable, "-P", "-m", "edge.capture.child"], pickle.dumps(camera)
    keys = {name: getattr(camera, name) for name in {*camera.__struct_fields__} - {*camera.measuring_keys()}}
    keys["capture_limit_s"] = camera.capture_limit_s
    # -E and -s leave out PYTHONPATH and ~/.local, where another numpy would break picamera2.
    command = [str(camera.python or _SYSTEM_PYTHON), "-B", "-E", "-s", str(_PI_PROGRAM)]
    return command, msgspec.json.encode(keys, enc_hook=str)


def _explained(error: Exception, allowed_s: float) -> CameraError:
    if isinstance(error, TimeoutError):
        return CameraError(f"the camera gave no frame within {allowed_s:g} s")
    if isinstance(error, EOFError | ConnectionError):
        return CameraError("the camera's process ended unexpectedly")
    return CameraError(str(error))
