"""`leafedge check`: try each part that the daemon needs, and say what to fix."""

import os
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from edge.apps.daemon.clock import Clock
from edge.apps.daemon.control import take_frame
from edge.apps.daemon.main import load_for_run
from edge.config.broker import CREDENTIAL
from edge.config.camera import AnyCamera, FolderCamera
from edge.config.device import Config, Device
from edge.model import MB, BrokerError, CameraError, LeafedgeError, Message, Missing, size_of
from edge.mqtt.flight import Flight, Parcel
from edge.mqtt.link import connect
from edge.mqtt.topics import topic
from edge.store.files import free_bytes
from edge.vision.survey import survey

Said: TypeAlias = tuple[Literal["ok", "note", "FIX"], str]


class Finding(NamedTuple):
    part: str
    verdict: str
    text: str


def check(path: Path) -> Iterator[Finding]:
    config = load_for_run(path)
    yield Finding("config", "ok", f"device {config.device.id} with {len(config.camera)} camera(s)")
    trials: dict[str, Callable[[], Said]] = {
        f"camera {camera.id}": partial(_camera, config.device, camera) for camera in config.camera
    }
    trials |= {"broker": partial(_broker, config), "disk": partial(_disk, config.device), "clock": _clock}
    if os.geteuid() == 0 and config.device.state_dir.is_dir() and config.device.state_dir.stat().st_uid:
        trials["files"] = partial(_service_files, config)
    for part, trial in trials.items():
        try:
            yield Finding(part, *trial())
        except LeafedgeError as error:
            yield Finding(part, "FIX", str(error))


def _camera(device: Device, camera: AnyCamera) -> Said:
    if not (shot := take_frame(device.state_dir, camera)):
        raise CameraError("the folder holds no pictures")
    if isinstance(shot.pixels, Missing):
        raise CameraError(f"{shot.capture.file}: {shot.pixels.reason}")
    found, (width, height) = survey(shot.pixels, camera), size_of(shot.pixels)
    if found.cover is None:
        return "note", f"it gives {width} x {height} frames, but this one is declined: {found.reason}"
    if (camera.scale or camera.mm_per_px) and not found.mm_per_px:
        return "FIX", f"no cm²: the marker is hidden, or {width} x {height} is not the shape of scale_size"
    return "ok", f"{width} x {height}, {found.cover:.1%} leaf"


def _broker(config: Config) -> Said:
    """Publishes on a topic that no subscriber reads, under an id that leaves a running daemon be."""
    probe = Message(topic(config.device.id, "check"), uuid.uuid4().hex.encode())
    with connect(config.mqtt, f"leafedge-check-{uuid.uuid4().hex[:8]}") as link:
        flight, deadline_s = Flight(link, config.mqtt), time.monotonic() + 2 * config.mqtt.timeout_s
        flight.send(Parcel(probe, row=0))
        while not (landed := flight.landed()) and time.monotonic() < deadline_s:
            for incoming in link.poll(0.2):
                flight.hear(incoming)
        if not landed or landed[0].refusal:
            cause = landed[0].refusal if landed else "no answer"
            raise BrokerError(
                f"publishing was refused ({cause}); let this user write {topic(config.device.id, '#')}"
            )
        version = "5" if link.reports_refusals else "3.1.1"
        return "ok", f"logged in and published over MQTT {version}{' with TLS' if config.mqtt.tls else ''}"


def _disk(device: Device) -> Said:
    folder = next(place for place in (device.state_dir, *device.state_dir.parents) if os.path.exists(place))  # noqa: PTH110 - Path's raises if forbidden
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"leafedge")
            os.fsync(file.fileno())
    except OSError as error:
        return (
            "FIX",
            f"cannot write in {folder} ({error.strerror}); choose another state_dir, or run as its owner",
        )
    if (free_mb := free_bytes(folder) // MB) < device.min_free_mb:
        return (
            "FIX",
            f"{folder} has {free_mb} MB free, under min_free_mb; free some, or little can wait there",
        )
    return "ok", f"{device.state_dir} has {free_mb} MB free"


def _service_files(config: Config) -> Said:
    """root can read everything, but the service runs as the owner of its state."""
    owner, mqtt = config.device.state_dir.stat(), config.mqtt
    folders = [camera.path for camera in config.camera if isinstance(camera, FolderCamera)]
    for path in filter(None, [mqtt.ca_file, mqtt.cert_file, mqtt.key_file, mqtt.password_file, *folders]):
        as_owner = subprocess.run(
            ["test", "-r", path], user=owner.st_uid, group=owner.st_gid, extra_groups=[]
        )
        if path.name != CREDENTIAL and (as_owner.returncode or path.resolve().is_relative_to("/home")):
            return "FIX", f"the service cannot read {path}; keep it out of /home, and let its user read it"
    return "ok", "the service can read them"


def _clock() -> Said:
    if Clock().is_synced():
        return "ok", "synchronised"
    return (
        "note",
        "not synchronised, so readings say clock_synced = false; try `sudo timedatectl set-ntp true`",
    )
