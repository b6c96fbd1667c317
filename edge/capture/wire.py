"""Asking for a frame over a socket, and getting it back, with one deadline for the whole exchange."""

import socket
import time

import msgspec
import numpy as np

from edge.capture.source import Shot
from edge.model import MAX_PIXELS, MB, CameraError, Capture, Missing

_MAX_RECORD_BYTES = 4 * MB


class _Reply(msgspec.Struct):
    """Followed by the pixels, if there is a size."""

    capture: Capture | None = None
    size: tuple[int, int] | None = None
    missing: Missing | None = None
    error: str | None = None


def send_record(connection: socket.socket, record: bytes) -> None:
    connection.sendall(len(record).to_bytes(4) + record)


def receive_record(connection: socket.socket, deadline_s: float | None) -> bytearray:
    length = bytearray(4)
    _fill(connection, memoryview(length), deadline_s)
    record = bytearray(min(int.from_bytes(length), _MAX_RECORD_BYTES))
    _fill(connection, memoryview(record), deadline_s)
    return record


def send_shot(connection: socket.socket, shot: Shot | CameraError | None) -> None:
    if not isinstance(shot, Shot):
        send_record(connection, msgspec.json.encode(_Reply(error=str(shot) if shot else None)))
    elif isinstance(shot.pixels, Missing):
        send_record(connection, msgspec.json.encode(_Reply(shot.capture, missing=shot.pixels)))
    else:
        height, width, _ = shot.pixels.shape
        send_record(connection, msgspec.json.encode(_Reply(shot.capture, (width, height))))
        connection.sendall(np.ascontiguousarray(shot.pixels).data.cast("B"))


def receive_shot(connection: socket.socket, deadline_s: float) -> Shot | None:
    """Raises CameraError for the other side's failure, and TimeoutError or EOFError for its silence."""
    reply = msgspec.json.decode(receive_record(connection, deadline_s), type=_Reply)
    if reply.error:
        raise CameraError(reply.error)
    if reply.capture and reply.missing:
        return Shot(reply.missing, reply.capture)
    if not (reply.capture and reply.size):
        return None
    width, height = reply.size
    if not 0 < width * height <= MAX_PIXELS:
        raise CameraError(f"a frame of {width} x {height} pixels is outside the limits")
    bgr = np.empty((height, width, 3), np.uint8)
    _fill(connection, bgr.data.cast("B"), deadline_s)
    return Shot(bgr, reply.capture)


def _fill(connection: socket.socket, space: memoryview, deadline_s: float | None) -> None:
    while space:
        if deadline_s is not None:
            if (left_s := deadline_s - time.monotonic()) <= 0:
                raise TimeoutError
            connection.settimeout(left_s)
        if not (count := connection.recv_into(space)):
            raise EOFError
        space = space[count:]
