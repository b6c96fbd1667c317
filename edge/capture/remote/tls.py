"""Connecting to a camera, and trusting it by a CA or a fingerprint before anything is sent."""

import functools
import hashlib
import socket
import ssl
import threading
from pathlib import Path

from edge.capture.remote.fetching import Deadline
from edge.config.camera import HttpCamera
from edge.config.certificates import context_trusting
from edge.model.errors import CameraError

_LOADING = threading.Lock()  # or cameras that start together would each load the system's CAs


def connect_securely(address: tuple[str, int], settings: HttpCamera, deadline: Deadline) -> ssl.SSLSocket:
    if not settings.pinned_sha256:
        return _connect_by_ca(address, settings.ca_file, deadline)
    connection = _handshake(address, _trusting_anyone(), deadline)
    if (found := _fingerprint(connection)) != settings.pinned_sha256.replace(":", "").lower():
        connection.close()
        raise CameraError(
            f'the camera has another certificate; if you replaced it, set fingerprint = "{found}"'
        )
    return connection


def _connect_by_ca(address: tuple[str, int], ca_file: Path | None, deadline: Deadline) -> ssl.SSLSocket:
    try:
        with _LOADING:
            context = _trusting(ca_file, ca_file.stat().st_mtime_ns if ca_file else 0)
    except OSError as error:
        raise CameraError(f"ca_file must be a readable PEM file ({error.strerror})") from None
    try:
        return _handshake(address, context, deadline)
    except ssl.SSLCertVerificationError as error:
        with _handshake(address, _trusting_anyone(), deadline) as connection:
            raise CameraError(
                f"the camera's certificate is not trusted ({error.verify_message}); give ca_file, or "
                f'if this is your camera, set fingerprint = "{_fingerprint(connection)}"'
            ) from None


def _handshake(address: tuple[str, int], context: ssl.SSLContext, deadline: Deadline) -> ssl.SSLSocket:
    with socket.create_connection(address, deadline.left_s()) as plain:
        plain.settimeout(deadline.left_s())
        try:
            return context.wrap_socket(plain, server_hostname=address[0])
        except ssl.SSLCertVerificationError:
            raise
        except ssl.SSLError as error:
            raise CameraError(
                f"TLS failed ({error.reason}); check that url's port speaks HTTPS, with TLS 1.2 or later"
            ) from None


def _fingerprint(connection: ssl.SSLSocket) -> str:
    return hashlib.sha256(connection.getpeercert(binary_form=True) or b"").hexdigest()


@functools.cache
def _trusting(ca_file: Path | None, _changed_ns: int) -> ssl.SSLContext:
    """Return a context that cameras share.

    `_changed_ns` is part of the cache's key, so a changed file is loaded again.
    """
    return context_trusting(ca_file)


@functools.cache
def _trusting_anyone() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context
