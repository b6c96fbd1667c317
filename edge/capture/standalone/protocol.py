"""How the daemon and a camera's process talk over a socket.

A record is four bytes of length and then its content. The daemon sends the camera's settings in one record,
and then a record for each frame that it wants. Each is answered with a Reply.
"""

import contextlib
import json
import os
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

_LENGTH_BYTES = 4
_MAX_RECORD_BYTES = 4_000_000
_CLOSING_S = 2.0


class GarbledError(OSError):
    """The other side does not keep to this protocol, so the connection is of no more use."""


class Reply(NamedTuple):
    """A camera's answer.

    If it has a `size`, BGR pixels of that size follow the record. `edge.capture.wire` converts the other
    fields.
    """

    capture: dict[str, Any] | None = None
    size: tuple[int, int] | None = None
    missing: dict[str, Any] | None = None
    error: str | None = None
    arrival: dict[str, Any] | None = None


class FrameServer(Protocol):
    def answer(self, request: bytes, daemon: socket.socket) -> None:
        """Send one Reply."""

    def close(self) -> None: ...


def send_record(connection: socket.socket, record: bytes) -> None:
    connection.sendall(len(record).to_bytes(_LENGTH_BYTES) + record)


def receive_record(connection: socket.socket, deadline_s: float | None = None) -> bytes:
    length = bytearray(_LENGTH_BYTES)
    receive_into(connection, memoryview(length), deadline_s)
    if int.from_bytes(length) > _MAX_RECORD_BYTES:
        raise GarbledError(f"a camera's record may be up to {_MAX_RECORD_BYTES // 10**6} MB")
    record = bytearray(int.from_bytes(length))
    receive_into(connection, memoryview(record), deadline_s)
    return bytes(record)


def send_reply(connection: socket.socket, reply: Reply, pixels: memoryview | None = None) -> None:
    send_record(connection, json.dumps(reply).encode())
    if pixels is not None:
        connection.sendall(pixels.cast("B"))


def receive_reply(connection: socket.socket, deadline_s: float) -> Reply:
    """Receive and check a reply. The caller then receives any pixels that follow, into its own buffer."""
    record = receive_record(connection, deadline_s)
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        reply = Reply(*json.loads(record))
        # These go into a reading, so text that UTF-8 cannot hold must fail here.
        json.dumps([reply.capture, reply.missing], ensure_ascii=False).encode()
        match reply:
            case Reply(dict() | None, None, dict() | None, str() | None):
                return reply
            case Reply(dict(), [width, height], None, None) if _is_side(width) and _is_side(height):
                return reply
    raise GarbledError("the camera's process sent a reply that cannot be read")


def _is_side(pixels: object) -> bool:
    return type(pixels) is int and pixels > 0


def receive_into(connection: socket.socket, space: memoryview, deadline_s: float | None) -> None:
    """Raises TimeoutError at the deadline, and EOFError if the other side has gone."""
    while space:
        if deadline_s is not None:
            if (left_s := deadline_s - time.monotonic()) <= 0:
                raise TimeoutError
            connection.settimeout(left_s)
        if not (count := connection.recv_into(space)):
            raise EOFError
        space = space[count:]


def serve(open_camera: Callable[[bytes], FrameServer], explained: type[Exception]) -> None:
    """Run as a camera's process, on the socket that the command line names, until the daemon hangs up.

    The first error ends the process. An error of the type `explained` is already worded for the user, and is
    sent as it is.
    """
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # the daemon decides when this ends
    daemon = socket.socket(fileno=int(sys.argv[1]))
    threading.Thread(target=_exit_after, args=[daemon], daemon=True).start()
    # Closing the camera can hang, so an error is sent first.
    with contextlib.ExitStack() as stack, contextlib.suppress(EOFError, ConnectionError):
        try:
            camera = stack.enter_context(contextlib.closing(open_camera(receive_record(daemon))))
            while True:
                camera.answer(receive_record(daemon), daemon)
        except (EOFError, ConnectionError):
            return
        except explained as error:
            send_reply(daemon, Reply(error=str(error)))
        except Exception as error:  # noqa: BLE001 - the process's edge: drivers raise anything
            send_reply(daemon, Reply(error=f"{type(error).__name__}: {error}"))
        while daemon.recv(4096):  # leaving first could reset the connection before the error is read
            pass


def _exit_after(daemon: socket.socket) -> None:
    """End this process soon after the daemon hangs up, so that a hung driver cannot keep the camera from the
    next daemon.
    """
    hang_up = select.poll()
    hang_up.register(daemon, select.POLLHUP)
    hang_up.poll()
    threading.Event().wait(_CLOSING_S)
    os._exit(1)
