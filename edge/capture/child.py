"""The process of a camera that runs on leafedge's own Python: any but a Pi camera."""

import pickle
import socket

import cv2
import msgspec

from edge.capture.source import FrameRequest, Source
from edge.capture.standalone.protocol import serve
from edge.capture.wire import send_shot
from edge.config.camera import Camera, FolderCamera, SimulatedCamera, UsbCamera
from edge.model.errors import CameraError


class SourceServer:
    def __init__(self, settings: bytes) -> None:
        self._source = _open_source(pickle.loads(settings))

    def answer(self, request: bytes, daemon: socket.socket) -> None:
        send_shot(daemon, self._source.read(msgspec.json.decode(request, type=FrameRequest)))

    def close(self) -> None:
        self._source.close()


def _open_source(settings: Camera) -> Source:
    """Each source is imported only for a camera that uses it."""
    match settings:
        case UsbCamera():
            from edge.capture.v4l2 import UsbCameraSource

            return UsbCameraSource(settings)
        case FolderCamera():
            from edge.capture.folder.source import FolderSource

            return FolderSource(settings)
        case SimulatedCamera():
            from edge.capture.simulated import SimulatedSource

            return SimulatedSource(settings)
    raise TypeError(f"edge/capture/child.py has no case for {type(settings).__name__}")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    serve(SourceServer, CameraError)
