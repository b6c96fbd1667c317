"""A camera's worker a step at a time, with a real camera process, analysis and outbox."""

import contextlib
import json
import queue
import shutil
import socket
import time

import pytest
from msgspec.structs import replace

from edge.apps.cores import Cores
from edge.apps.daemon.clock import Clock
from edge.apps.daemon.feed import Feed
from edge.apps.daemon.recorder import Recorder
from edge.apps.daemon.state import CameraState
from edge.apps.daemon.worker import CameraWorker, NewSettings
from edge.capture.wire import receive_shot
from edge.config.broker import Mqtt
from edge.config.camera import FolderCamera, MqttCamera
from edge.config.device import Device
from edge.model.constants import MB
from edge.mqtt.requests import Request
from edge.mqtt.sender import Presence, Sender
from edge.store.outbox import Outbox
from edge.store.sequence import SeqCeilings
from tests.support.commands import save, scene, write_frames
from tests.support.steps import ScriptedLink, StoppedClock

INTERVAL_S = 300


class Rig:
    """A worker wired as the daemon wires it, with a broker that takes everything."""

    def __init__(self, folder, camera, clock):
        device = Device(id="house1", state_dir=folder / "state", min_free_mb=0)
        self.clock, self.outbox = clock, Outbox(device.state_dir, 10 * MB, 0)
        self.sender, self.link = Sender(Mqtt(), "house1", self.outbox, Presence()), ScriptedLink()
        self.in_flight = self.sender.begin(self.link)
        state = CameraState(device, camera, self.outbox, SeqCeilings(device.state_dir))
        recorder = Recorder(device, camera, state, self.sender, Clock())
        self.worker = CameraWorker(device, Feed(camera, Cores()), recorder, self.sender, delay_s=0)
        self.worker.begin()

    def step(self, after_s=0):
        """Return what was published, by the last level of its topic."""
        self.clock.now_s += after_s
        self.worker.step()
        before = len(self.link.published)
        self.sender.step(self.link, self.in_flight)
        self.link.acknowledge()
        self.sender.step(self.link, self.in_flight)
        return {each.topic.rpartition("/")[2]: each.payload for each in self.link.published[before:]}

    def reading(self, after_s=0):
        return json.loads(self.step(after_s)["stats"])

    def ask(self, name):
        """Return the response, and all else that was published."""
        assert self.worker.submit(Request("house1", name, "top", transaction=7))
        published = self.step()
        return json.loads(published.pop(name)), published

    def close(self):
        self.sender.stop()
        self.sender.run()  # which only closes its sockets
        self.worker.feed.close()
        self.outbox.close()


@pytest.fixture
def frames(tmp_path):
    return write_frames(tmp_path / "frames", days=(12.5, 16.5, 20.5))


@pytest.fixture
def start_worker(tmp_path, frames, monkeypatch):
    """A second call is a restart."""
    clock = StoppedClock(monkeypatch)
    with contextlib.ExitStack() as running:

        def start_worker(camera=None, **keys):
            running.close()
            camera = camera or FolderCamera(id="top", path=frames[0].parent, loop=True, **keys)
            return running.enter_context(contextlib.closing(Rig(tmp_path, camera, clock)))

        yield start_worker


def position(reading):
    return reading["seq"], reading["file"]


def test_each_slot_gives_one_reading_and_a_restart_goes_on_from_the_last(start_worker):
    rig = start_worker()
    assert rig.worker.ready.is_set()
    assert [position(rig.reading(after_s)) for after_s in (0, INTERVAL_S)] == [
        (1, "frame1.png"),
        (2, "frame2.png"),
    ]
    assert (rig.worker.missed_slots, rig.worker.is_behind) == (0, False)
    assert position(start_worker().reading()) == (3, "frame3.png")


def test_missed_slots_are_counted_and_not_made_up(start_worker):
    rig = start_worker()
    rig.step()
    assert rig.reading(after_s=4 * INTERVAL_S)["seq"] == 2
    assert (rig.worker.missed_slots, rig.worker.is_behind) == (3, True)
    assert [rig.reading(INTERVAL_S)["seq"] for _ in range(3)] == [3, 4, 5]
    assert (rig.worker.missed_slots, rig.worker.is_behind) == (3, False)
    assert rig.worker.due_s > rig.clock.now_s


def test_a_camera_that_is_down_gives_one_failure_in_each_slot_and_is_retried_between(start_worker, frames):
    rig, folder = start_worker(), frames[0].parent
    shutil.move(folder, away := folder.with_name("away"))
    assert (rig.reading()["status"], rig.worker.feed.is_down) == ("camera_failed", True)
    assert (rig.step(after_s=1), rig.worker.feed.restarts) == ({}, 2)
    assert rig.reading(after_s=3 * INTERVAL_S)["status"] == "camera_failed"
    shutil.move(away, folder)
    assert position(rig.reading(after_s=4)) == (3, "frame1.png")
    assert (rig.worker.feed.is_down, rig.worker.feed.retry_s, rig.worker.missed_slots) == (False, None, 0)


def test_a_pause_stops_readings_through_a_restart_and_misses_no_slots(start_worker):
    assert start_worker().ask("pause")[0]["status"] == "ok"
    rig = start_worker()
    assert (rig.step(after_s=5 * INTERVAL_S), rig.worker.missed_slots) == ({}, 0)
    rig.ask("resume")
    assert rig.reading(after_s=INTERVAL_S)["seq"] == 1


def test_a_capture_is_answered_with_its_readings_id_and_takes_no_slot(start_worker):
    rig = start_worker()
    response, published = rig.ask("capture")
    assert (response["id"], response["transaction"]) == (json.loads(published["stats"])["id"], 7)
    assert rig.reading()["seq"] == 2


def test_a_photograph_is_sent_only_if_the_settings_allow_it(start_worker):
    rig = start_worker()
    response, published = rig.ask("preview")
    assert (response["status"], published) == ("error", {})
    assert rig.step().keys() == {"stats", "mask"}
    rig = start_worker(preview="on-request", masks=False)
    assert rig.step().keys() == {"stats"}
    rig.worker.submit(Request("house1", "preview", "top"))
    rig.step()
    [picture] = [each.payload for each in rig.link.published if each.topic == "leafedge/house1/top/preview"]
    assert picture.startswith(b"\xff\xd8")
    assert "preview" in start_worker(preview="always").step()


def test_a_borrowed_frame_is_not_recorded_or_used_up(start_worker):
    rig, (caller, connection) = start_worker(), socket.socketpair()
    with caller:
        rig.worker.submit(connection)
        assert rig.step() == {}
        assert receive_shot(caller, time.monotonic() + 60).pixels.shape == scene().bgr.shape
    assert position(rig.reading()) == (1, "frame1.png")


def test_new_settings_are_taken_even_when_the_queue_is_full(start_worker):
    rig = start_worker()
    first = rig.reading()
    assert [rig.worker.submit(Request("house1", "resume")) for _ in range(17)] == [True] * 16 + [False]
    assert rig.worker.submit(NewSettings(replace(rig.worker.recorder.camera, seed=1)))
    for _ in range(17):
        rig.step()
    assert rig.reading()["settings_hash"] != first["settings_hash"]


def test_a_pushed_picture_is_recorded_at_once_unless_it_is_old(start_worker, frames):
    rig = start_worker(MqttCamera(id="top", topic="camera"))
    assert "no new picture" in rig.ask("capture")[0]["error"]
    rig.worker.push(frames[0].read_bytes(), is_old=True)
    assert rig.step() == {}
    rig.worker.push(frames[1].read_bytes(), is_old=False)
    assert rig.reading()["status"] == "ok"
    rig.worker.push(b"not a picture", is_old=False)
    assert rig.reading()["status"] == "camera_failed"


def test_by_default_every_pushed_picture_is_measured_unless_they_come_as_video(
    start_worker, tmp_path, frames, caplog
):
    rig = start_worker(MqttCamera(id="top", topic="camera"))
    for number in range(5):
        rig.clock.now_s += 1
        rig.worker.push(save(tmp_path / "pushed.png", scene(12.5 + number).bgr).read_bytes(), is_old=False)
        assert "passed over" not in caplog.text
        assert rig.reading()["status"] == "ok"
    for _ in range(10):
        rig.worker.push(frames[0].read_bytes(), is_old=False)
    assert caplog.text.count("pictures are passed over") == 1


def test_a_stopped_worker_takes_no_more_tasks(start_worker):
    rig = start_worker()
    rig.worker.stop()
    assert not rig.worker.submit(Request("house1", "capture"))
    with pytest.raises(queue.ShutDown):
        rig.step()
    assert rig.outbox.waiting(0) == []
