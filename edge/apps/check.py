"""`leafedge check`: try each part that the daemon needs, and say what to fix."""

import os
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from edge.apps.cores import Cores
from edge.apps.daemon.clock import Clock
from edge.apps.daemon.control import (
    is_hidden_from_service,
    is_root_beside_service,
    take_frame,
    with_service_state_dir,
)
from edge.apps.daemon.main import load_for_run
from edge.apps.targets import target_problem
from edge.apps.weight import summary_of_weighings
from edge.config.broker import CREDENTIAL, Mqtt
from edge.config.camera import Camera
from edge.config.device import Config, Device
from edge.model.constants import MB
from edge.model.errors import LeafedgeError
from edge.model.messages import Message
from edge.model.pictures import Size, size_of
from edge.mqtt.in_flight import Delivery, InFlight
from edge.mqtt.link import Link, connect, unique_id
from edge.mqtt.topics import topic
from edge.store.files import free_bytes
from edge.store.scale_size import ScaleSize
from edge.vision.survey import survey

_SURELY_QUIET_S = 600
_MOST_AT_ONCE = 16


class CheckResult(NamedTuple):
    verdict: Literal["ok", "note", "FIX"]
    text: str


def check(path: Path) -> Iterator[tuple[str, CheckResult]]:
    """Yield each part's name with what was found."""
    config = with_service_state_dir(load_for_run(path), path)
    yield "config", CheckResult("ok", f"device {config.device.id} with {len(config.camera)} camera(s)")
    parts, trials = zip(*_trials(config), strict=True)
    # A hub's cameras are tried several at a time, so that dead ones do not add up their time-outs. A device
    # with few cameras tries one at a time, since a small Pi has memory for only one frame.
    with ThreadPoolExecutor(min(_MOST_AT_ONCE, 1 + len(config.camera) // 4)) as pool:
        yield from zip(parts, pool.map(_result_of, trials), strict=True)


def _result_of(trial: Callable[[], CheckResult]) -> CheckResult:
    try:
        return trial()
    except LeafedgeError as error:
        return CheckResult("FIX", str(error))


def _trials(config: Config) -> Iterator[tuple[str, Callable[[], CheckResult]]]:
    device, cores = config.device, Cores()
    for camera in config.camera:
        yield f"camera {camera.id}", partial(_camera, config, camera, cores)
        if problem := target_problem(camera):
            yield f"target of {camera.id}", partial(CheckResult, "note", problem)
        if summary := summary_of_weighings(camera):
            yield (
                f"weighings of {camera.id}",
                partial(CheckResult, "ok" if summary.is_sound else "FIX", summary.text),
            )
    yield "broker", partial(_broker, config)
    yield "disk", partial(_disk, device)
    yield "clock", _clock
    if is_root_beside_service(device):
        yield "files", partial(_service_files, config)


def _camera(config: Config, camera: Camera, cores: Cores) -> CheckResult:
    bgr, arrival = take_frame(config, camera)
    if (arrival.quiet_s or 0) > _SURELY_QUIET_S and not getattr(camera, "loop", False):
        age = timedelta(seconds=round(arrival.quiet_s or 0))
        return CheckResult("FIX", f"its newest picture came {age} ago; check the program that supplies them")
    settings = ScaleSize(config.device.state_dir, camera.id).filled_in(camera)
    with cores.one():
        found, size = survey(bgr, settings), _spelt(size_of(bgr))
    if found.cover is None:
        return CheckResult("note", f"it gives {size} frames, but this one is declined: {found.reason}")
    if found.scale_reason:
        return CheckResult("FIX", f"no cm²: {found.scale_reason}")
    if found.card and found.card.reason:
        return CheckResult("FIX", f"no colours: {found.card.reason}")
    in_cm2 = "" if found.leaf_area_cm2 is None else f", {found.leaf_area_cm2:.1f} cm²"
    figures = f"{size}, {found.cover:.1%} leaf{in_cm2}"
    figures += ", colours corrected by the card" if found.card else ""
    if arrival.quiet_s:
        return CheckResult(
            "note", f"{figures}, but there has been no new picture for {arrival.quiet_s:.0f} s"
        )
    return CheckResult("ok", figures)


def _spelt(size: Size) -> str:
    return f"{size[0]} x {size[1]}"


def _broker(config: Config) -> CheckResult:
    """Log in and publish a test message.

    It goes on a topic that no subscriber reads, and under a new client id so that a running daemon stays
    connected.
    """
    probe = Message(topic(config.device.id, "check"), uuid.uuid4().hex.encode())
    will = Message(probe.topic, b"", retain=True)  # a broker may refuse the daemon for its retained will
    with connect(config.mqtt, unique_id("check"), will=will) as link:
        refusal = _refusal_of(probe, link, config.mqtt)
    if refusal:
        topics = topic(config.device.id, "#")
        return CheckResult("FIX", f"publishing was refused ({refusal}); let this user write {topics}")
    version = "5" if link.reports_refusals else "3.1.1"
    if not link.retains:
        return CheckResult(
            "note", "it keeps no retained messages, so only live subscribers get status and health"
        )
    security = " with TLS" if config.mqtt.tls else ""
    return CheckResult("ok", f"logged in and published over MQTT {version}{security}")


def _refusal_of(probe: Message, link: Link, settings: Mqtt) -> str | None:
    """Send the test message. Return why the broker refused it, or None if it was delivered."""
    in_flight = InFlight(link, settings)
    in_flight.send(Delivery(probe, row=0))
    deadline_s = time.monotonic() + 2 * settings.timeout_s
    while time.monotonic() < deadline_s:
        if finished := in_flight.finished():
            return finished[0].refusal
        for incoming in link.poll(0.2):
            in_flight.receive(incoming)
    return "no answer"


def _disk(device: Device) -> CheckResult:
    folder = next(filter(Path.exists, [device.state_dir, *device.state_dir.parents]))
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"leafedge")
            os.fsync(file.fileno())
    except OSError as error:
        advice = "choose another state_dir, or run as its owner"
        return CheckResult("FIX", f"cannot write in {folder} ({error.strerror}); {advice}")
    if (free_mb := free_bytes(folder) // MB) < device.min_free_mb:
        advice = "free some, or little can wait there"
        return CheckResult("FIX", f"{folder} has {free_mb} MB free, under min_free_mb; {advice}")
    return CheckResult("ok", f"{device.state_dir} has {free_mb} MB free")


def _clock() -> CheckResult:
    if Clock().is_synced():
        return CheckResult("ok", "synchronised")
    advice = "try `sudo timedatectl set-ntp true`"
    return CheckResult("note", f"not synchronised, so readings say clock_synced = false; {advice}")


def _service_files(config: Config) -> CheckResult:
    """Check that the service's user can read each file that the config names."""
    mqtt = config.mqtt
    keys = "path", "password_file", "token_file", "ca_file"
    of_cameras = dict.fromkeys(getattr(camera, key, None) for camera in config.camera for key in keys)
    of_cameras |= dict.fromkeys(camera.weighings.path for camera in config.camera if camera.weighings)
    for path in filter(None, [mqtt.ca_file, mqtt.cert_file, mqtt.key_file, mqtt.password_file, *of_cameras]):
        if path.name != CREDENTIAL and path.exists() and is_hidden_from_service(path, config.device):
            advice = "keep it out of /home, and let its user read it"
            return CheckResult("FIX", f"the service cannot read {path}; {advice}")
    return CheckResult("ok", "the service can read them")
