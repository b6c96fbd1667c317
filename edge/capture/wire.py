"""Converts between a `Shot` and the reply of a camera's process."""

import socket

import msgspec
import numpy as np

from edge.capture.source import Arrival, Shot
from edge.capture.standalone.protocol import Reply, receive_into, receive_reply, send_reply
from edge.model.constants import MAX_PIXELS
from edge.model.errors import CameraError
from edge.model.frames import Capture, Missing
from edge.model.pictures import size_of


def send_shot(connection: socket.socket, shot: Shot | CameraError) -> None:
    if isinstance(shot, CameraError):
        send_reply(connection, Reply(error=str(shot)))
        return
    reply = Reply(msgspec.to_builtins(shot.capture), arrival=msgspec.to_builtins(shot.arrival))
    if shot.pixels is None or isinstance(shot.pixels, Missing):
        send_reply(connection, reply._replace(missing=msgspec.to_builtins(shot.pixels)))
    else:
        send_reply(
            connection, reply._replace(size=size_of(shot.pixels)), np.ascontiguousarray(shot.pixels).data
        )


def receive_shot(connection: socket.socket, deadline_s: float) -> Shot:
    """Raises CameraError for the other side's failure, and TimeoutError or EOFError for its silence."""
    reply = receive_reply(connection, deadline_s)
    if reply.error:
        raise CameraError(reply.error)
    capture, arrival = msgspec.convert(reply.capture, Capture), msgspec.convert(reply.arrival or {}, Arrival)
    if reply.size is None:
        return Shot(msgspec.convert(reply.missing, Missing) if reply.missing else None, capture, arrival)
    width, height = reply.size
    if not 0 < width * height <= MAX_PIXELS:
        raise CameraError(f"a frame of {width} x {height} pixels is outside the limits")
    bgr = np.empty((height, width, 3), np.uint8)
    receive_into(connection, bgr.data.cast("B"), deadline_s)
    return Shot(bgr, capture, arrival)
