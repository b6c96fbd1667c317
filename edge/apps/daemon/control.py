"""How `setup` and `check` work beside a running service, whose frames they borrow through a socket."""

import contextlib
import logging
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from edge.capture.connection import Connection
from edge.capture.remote.pushed import PushedSource
from edge.capture.source import Arrival, Checkpoint, Shot, frame_request
from edge.capture.standalone.protocol import receive_record, send_record
from edge.capture.wire import receive_shot
from edge.config.camera import Camera, MqttCamera, RemoteCamera
from edge.config.device import Config, Device
from edge.model.errors import CameraError
from edge.model.frames import Missing
from edge.model.pictures import Picture
from edge.mqtt.subscription import first_message

log = logging.getLogger(__name__)

_NAME = "control.sock"
_ASKING_S = 2.0
# As in systemd/leafedge.service.
SERVICE_CONFIG, SERVICE_STATE_DIR = Path("/etc/leafedge/leafedge.toml"), Path("/var/lib/leafedge")


@contextlib.contextmanager
def listening(state_dir: Path) -> Iterator[socket.socket | None]:
    """Listen on the control socket, or yield None if it cannot be made.

    Only the daemon's own user and root can connect.
    """
    path = state_dir / _NAME
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            path.unlink(missing_ok=True)
            with _short_address(state_dir) as address:
                listener.bind(address)
            path.chmod(0o600)
        except OSError as error:
            log.warning("`check` and `setup` cannot reach the cameras while this runs: %s.", error.strerror)
            yield None
            return
        listener.listen()
        try:
            yield listener
        finally:
            with contextlib.suppress(OSError):
                path.unlink()


def accept(listener: socket.socket) -> tuple[socket.socket, str]:
    """Return the caller's connection, and the camera that it names."""
    connection, _ = listener.accept()
    try:
        return connection, receive_record(connection, time.monotonic() + _ASKING_S).decode(errors="replace")
    except OSError, EOFError:
        return connection, ""


def with_service_state_dir(config: Config, path: Path) -> Config:
    """If this is the service's config and names no `state_dir`, fill in the one that systemd gives it."""
    if path.resolve() != SERVICE_CONFIG.resolve() or config.device.state_dir != Device().state_dir:
        return config
    return replace(config, device=replace(config.device, state_dir=SERVICE_STATE_DIR))


def take_frame(config: Config, camera: Camera) -> tuple[Picture, Arrival]:
    """Ask the daemon for a frame or, if none is running or the camera can be shared, ask the camera."""
    with contextlib.closing(Connection(camera)) as connection:
        is_shared = isinstance(camera, RemoteCamera)
        borrowed = None if is_shared else _borrow(config.device, camera, connection.longest_s)
        try:
            shot = borrowed or _peek(config, camera, connection)
        except CameraError as error:
            if is_shared or not _is_service_out_of_reach(config.device):
                raise
            raise CameraError(f"{error}; if the service holds this camera, run this with sudo") from None
    if shot.pixels is None:
        raise CameraError("no picture has come from it yet")
    if isinstance(shot.pixels, Missing):
        raise CameraError(": ".join(filter(None, [shot.capture.file, shot.pixels.reason])))
    return shot.pixels, shot.arrival


def is_root_beside_service(device: Device) -> bool:
    """Whether this is root, and the service runs as another user.

    The service's user is the owner of `state_dir`, and may be unable to read files that root can.
    """
    return os.geteuid() == 0 and device.state_dir.is_dir() and device.state_dir.stat().st_uid != 0


def is_hidden_from_service(path: Path, device: Device) -> bool:
    """Whether the service cannot read this path. Call this only as root.

    The path is tried as the service's user. All of /home counts as hidden, since the systemd unit hides it.
    """
    owner = device.state_dir.stat()
    trial = subprocess.run(["test", "-r", path], user=owner.st_uid, group=owner.st_gid, extra_groups=[])
    return trial.returncode != 0 or path.resolve().is_relative_to("/home")


def _is_service_out_of_reach(device: Device) -> bool:
    return device.state_dir.is_dir() and not os.access(device.state_dir, os.W_OK)


def _peek(config: Config, camera: Camera, connection: Connection) -> Shot:
    """Get the camera's present picture without counting it as read."""
    if isinstance(camera, MqttCamera):
        assert isinstance(connection.source, PushedSource)
        if message := first_message(config.mqtt, camera.topic, camera.timeout_s):
            connection.source.offer(message.payload, is_old=True)
    return connection.fetch(frame_request(config.device, Checkpoint(), peek=True))()


def _borrow(device: Device, camera: Camera, longest_s: float) -> Shot | None:
    """Get a frame from the running daemon, or return None if no daemon is running."""
    with socket.socket(socket.AF_UNIX) as daemon:
        try:
            with _short_address(device.state_dir) as address:
                daemon.connect(address)
        except OSError:
            return None
        try:
            send_record(daemon, camera.id.encode())
            return receive_shot(daemon, time.monotonic() + 2 * longest_s)
        except OSError, EOFError:
            raise CameraError("the running service gave no frame; reload it if this camera is new") from None


@contextlib.contextmanager
def _short_address(state_dir: Path) -> Iterator[str]:
    """Yield a path to the control socket that fits in a socket address, which holds only 107 bytes."""
    folder = os.open(state_dir, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{_NAME}" if len(bytes(state_dir)) > 80 else str(state_dir / _NAME)
    finally:
        os.close(folder)
