"""A camera of any kind.

One that needs a driver or a disk runs in a child process, and the rest in this one.
"""

import dataclasses
from collections.abc import Callable
from typing import Protocol

import cv2
import numpy as np

from edge.capture.freshness import Freshness
from edge.capture.remote.pushed import PushedSource
from edge.capture.source import FrameRequest, Shot
from edge.capture.supervisor import Supervisor
from edge.config.camera import Camera, HttpCamera, MqttCamera, RtspCamera

type Undecoded = Callable[[], Shot]
"""A function that decodes a fetched picture. It can raise CameraError."""

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


class RemoteSource(Protocol):
    freshness: Freshness

    def fetch(self, *, peek: bool = False) -> Undecoded:
        """Wait for a picture, and return the function that decodes it. Raises CameraError."""

    def interrupt(self) -> None:
        """From another thread, make a fetch that is under way fail at once."""


class Connection:
    def __init__(self, settings: Camera) -> None:
        self.source = _source_of(settings)
        self._rotation: int = getattr(settings, "rotation", 0)
        self.longest_s = self.source.longest_s if isinstance(self.source, Supervisor) else settings.timeout_s
        """How long `fetch` may take."""

    def fetch(self, request: FrameRequest) -> Undecoded:
        """Wait for the camera. The work of decoding is left for the caller to do when a core is free."""
        if isinstance(self.source, Supervisor):
            shot = self.source.capture(request)
            return lambda: self._upright(shot)
        self.source.freshness.remember(request.checkpoint.receipt)
        decode = self.source.fetch(peek=request.peek)
        return lambda: self._upright(decode())

    def close(self) -> None:
        if isinstance(self.source, Supervisor):
            self.source.close()

    def _upright(self, shot: Shot) -> Shot:
        if not (self._rotation and isinstance(shot.pixels, np.ndarray)):
            return shot
        return dataclasses.replace(shot, pixels=np.asarray(cv2.rotate(shot.pixels, _TURNS[self._rotation])))


def _source_of(settings: Camera) -> Supervisor | RemoteSource:
    """A protocol's library is loaded only for a camera that speaks it. `child.py` opens the other kinds."""
    match settings:
        case HttpCamera():
            from edge.capture.remote.http import HttpSource

            return HttpSource(settings)
        case RtspCamera():
            from edge.capture.remote.rtsp import RtspSource

            return RtspSource(settings)
        case MqttCamera():
            return PushedSource(settings)
    return Supervisor(settings)
