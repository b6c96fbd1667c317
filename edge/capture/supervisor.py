"""Keeps a camera in a child process, and gives up on one that hangs, dies or repeats itself."""

import contextlib
import os
import pickle
import socket
import subprocess
import sys
import time
import zlib

import msgspec
import numpy as np

from edge.capture.source import Ask, Shot
from edge.capture.wire import receive_shot, send_record
from edge.config.camera import AnyCamera, LiveCamera
from edge.model import CameraError, Missing

_START_S = 30.0  # importing picamera2 is slow on a small board
_CLOSE_S, _REAP_S = 1.0, 5.0
_SAMPLED_ROWS = 64
# A black night or a blown-out frame repeats exactly on a sound camera; anything with detail has noise.
_FLAT_LEVELS = 3.0
_CHILD_ENVIRONMENT = {
    "LIBCAMERA_LOG_LEVELS": "*:ERROR",
    "OPENCV_LOG_LEVEL": "OFF",
    "OPENBLAS_NUM_THREADS": "1",
}


class Supervisor:
    def __init__(self, settings: AnyCamera) -> None:
        self._settings = settings
        self._process: subprocess.Popen[bytes] | None = None
        self._connection: socket.socket | None = None
        self._answered = False
        self._last_checksum: int | None = None

    @property
    def longest_s(self) -> float:
        """How long `capture` may take."""
        return _START_S + self._settings.timeout_s + _CLOSE_S + 2 * _REAP_S

    def capture(self, ask: Ask) -> Shot | None:
        """Return a frame, or None if a folder has no new one. After a CameraError the next call reopens."""
        allowed_s = self._settings.timeout_s + (0 if self._answered else _START_S)
        try:
            connection = self.open()
            send_record(connection, msgspec.json.encode(ask))
            shot = receive_shot(connection, time.monotonic() + allowed_s)
            self._answered = True
            self._refuse_repeat(shot)
        except (CameraError, OSError, EOFError) as error:
            self.close()
            raise _explained(error, allowed_s) from None
        return shot

    def open(self) -> socket.socket:
        """Start the child if it is not running."""
        if self._connection:
            return self._connection
        if self._process and self._process.poll() is None:
            raise CameraError("the camera's driver hangs and its process cannot be killed; reboot the device")
        self._connection, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "edge.capture.child", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                env=_CHILD_ENVIRONMENT | dict(os.environ),
                start_new_session=True,
            )
        self._connection.settimeout(_START_S)
        send_record(self._connection, pickle.dumps(self._settings))
        return self._connection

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

    def _refuse_repeat(self, shot: Shot | None) -> None:
        if not isinstance(self._settings, LiveCamera) or not shot or isinstance(shot.pixels, Missing):
            return
        rows = np.ascontiguousarray(shot.pixels[:: max(1, len(shot.pixels) // _SAMPLED_ROWS)])
        previous, self._last_checksum = self._last_checksum, zlib.crc32(rows.data)
        if previous == self._last_checksum and rows[..., 1].std() > _FLAT_LEVELS:
            raise CameraError("the camera is frozen: it gave the same frame again")


def _explained(error: Exception, allowed_s: float) -> CameraError:
    if isinstance(error, TimeoutError):
        return CameraError(f"the camera gave no frame within {allowed_s:g} s")
    if isinstance(error, EOFError | ConnectionError):
        return CameraError("the camera's process ended unexpectedly")
    return CameraError(str(error))
