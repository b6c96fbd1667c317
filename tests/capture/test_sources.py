"""Camera code against stand-ins for the drivers. tests/platform runs it on the real picamera2."""

import contextlib
import importlib.util
from unittest.mock import MagicMock

import cv2
import numpy as np
import pytest

from edge.capture.source import Ask
from edge.capture.supervisor import Supervisor
from edge.capture.v4l2 import UsbCameraSource
from edge.config.camera import PiCamera, UsbCamera
from edge.model import CameraError

# Its exposure closes in on 8000 microseconds, and its frames are blue on the left.
STAND_IN = """
import os, numpy as np
class Picamera2:
    sensor_resolution, started, exposure = (640, 480), False, 100
    camera_controls = dict.fromkeys(["ColourGains", "AeFlickerMode", "AeFlickerPeriod"])
    def __init__(self, number, tuning): pass
    def create_still_configuration(self, main, sensor, **_):
        assert (main["format"], sensor["output_size"]) == ("RGB888", (320, 240))
        return main["size"]
    def configure(self, size): self.size = size
    def set_controls(self, controls): self.controls = controls
    def start(self): self.started, self.exposure = True, 100
    def stop(self): self.started, self.controls = False, {}
    def capture_metadata(self, wait):
        self.exposure += (8000 - self.exposure) // 4
        return self.get_metadata()
    def capture_request(self, wait): return self
    def get_metadata(self):
        return {"ExposureTime": self.exposure, "ColourGains": self.controls.get("ColourGains", (1, 1))}
    def make_array(self, stream):
        rng = np.random.default_rng(0 if os.environ.get("FROZEN") else None)
        frame = rng.integers(0, 1 if os.environ.get("BLACK") else 50, (*self.size[::-1], 3), np.uint8)
        frame[:, :10, 0] = 255
        return frame
    release = close = cancel_all_and_flush = lambda self: None
"""


@pytest.fixture
def pi_camera(tmp_path, monkeypatch):
    (tmp_path / "picamera2.py").write_text(STAND_IN)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with contextlib.ExitStack() as stack:
        yield lambda **keys: stack.enter_context(contextlib.closing(Supervisor(PiCamera(id="top", **keys))))


def test_each_frame_is_settled_turned_and_keeps_its_controls(pi_camera):
    camera = pi_camera(rotation=90, colour_gains=(1.9, 1.6), mains_hz=50)
    for shot in (camera.capture(Ask()), camera.capture(Ask())):
        assert shot.pixels.shape == (320, 240, 3)
        assert (shot.pixels[:10, :, 0] == 255).all()
        assert (shot.capture.settled, shot.capture.red_gain) == (True, 1.9)
        assert shot.capture.exposure_us == pytest.approx(8000, rel=0.01)


def test_a_frozen_camera_is_a_fault_but_a_black_night_is_not(pi_camera, monkeypatch):
    monkeypatch.setenv("FROZEN", "1")
    camera = pi_camera()
    camera.capture(Ask())
    with pytest.raises(CameraError, match="frozen"):
        camera.capture(Ask())
    monkeypatch.setenv("BLACK", "1")
    assert np.array_equal(camera.capture(Ask()).pixels, camera.capture(Ask()).pixels)


def test_a_control_that_the_camera_lacks_is_named(pi_camera):
    with pytest.raises(CameraError, match="LensPosition"):
        pi_camera(focus_m=1).capture(Ask())


@pytest.mark.skipif(importlib.util.find_spec("picamera2") is not None, reason="picamera2 is installed")
def test_without_picamera2_the_error_says_how_to_install_it():
    with pytest.raises(CameraError, match=r"apt install .*python3-picamera2"):
        Supervisor(PiCamera(id="top")).capture(Ask())


def test_a_usb_camera_gives_a_fresh_frame_with_its_exposure_fixed(monkeypatch):
    driver, queued = MagicMock(), ["stale"] * 4
    driver.grab.side_effect = lambda: bool(queued and queued.pop()) or True
    driver.read.side_effect = lambda: (True, np.full((4, 4, 3), len(queued), np.uint8))
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: driver)
    camera = UsbCameraSource(UsbCamera(id="top", exposure_us=20_000, timeout_s=0.1))
    assert not camera.read(Ask()).pixels.any()
    driver.set.assert_any_call(cv2.CAP_PROP_EXPOSURE, 200)
    driver.set.return_value = False
    with pytest.raises(CameraError, match="cannot set focus"):
        UsbCameraSource(UsbCamera(id="top", focus=10))
