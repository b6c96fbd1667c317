"""The USB camera, against a stand-in for OpenCV's V4L2 back end."""

import cv2
import numpy as np
import pytest

from edge.capture.source import FrameRequest
from edge.capture.v4l2 import UsbCameraSource
from edge.config.camera import UsbCamera
from edge.model.errors import CameraError
from tests.support.pictures import BGR, PICTURE, assert_same, saved

WHOLE = saved(PICTURE, "JPEG")
DAMAGED = WHOLE[:3000] + WHOLE[6000:]
AUTOMATIC = {cv2.CAP_PROP_AUTO_EXPOSURE: 3, cv2.CAP_PROP_AUTO_WB: 1, cv2.CAP_PROP_AUTOFOCUS: 1}


class Driver:
    """Its controls outlive closing, and a format or mode that it lacks is refused."""

    def __init__(self):
        self.values = {cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"YUYV"), cv2.CAP_PROP_CONVERT_RGB: 1}
        self.refused = set()
        self.stale = [saved(PICTURE.rotate(180), "JPEG")] * 4
        self.fresh = []

    def isOpened(self):  # noqa: N802
        return True

    def get(self, control):
        return float(self.values[control])

    def set(self, control, value):
        if is_taken := not {control, (control, value)} & self.refused:
            self.values[control] = value
        return is_taken

    def grab(self):
        self.stale = self.stale[1:]
        return True

    def read(self):
        raw = np.frombuffer((self.stale or self.fresh or [WHOLE]).pop(0), np.uint8)[None]
        if self.values[cv2.CAP_PROP_FOURCC] != cv2.VideoWriter.fourcc(*"MJPG"):
            return True, BGR if self.values[cv2.CAP_PROP_CONVERT_RGB] else BGR[..., :2]
        return True, cv2.imdecode(raw, cv2.IMREAD_COLOR) if self.values[cv2.CAP_PROP_CONVERT_RGB] else raw


@pytest.fixture
def driver(monkeypatch):
    driver = Driver()
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: driver)
    return driver


def camera(**settings):
    return UsbCameraSource(UsbCamera(id="top", timeout_s=0.1, **settings))


def test_a_usb_camera_gives_a_fresh_frame_with_its_exposure_fixed(driver):
    assert_same(camera(exposure_us=20_000).read(FrameRequest()).pixels)
    assert driver.values[cv2.CAP_PROP_EXPOSURE] == 200


def test_damaged_frames_are_passed_over(driver):
    driver.fresh = [DAMAGED, WHOLE[:5000], b"", b"\xff\xd8"]
    assert_same(camera().read(FrameRequest()).pixels)


def test_a_camera_that_gives_only_damaged_frames_says_what_to_try(driver):
    driver.fresh = [DAMAGED] * 50
    with pytest.raises(CameraError, match=r"damaged frames.*cable"):
        camera().read(FrameRequest())


def test_a_camera_without_mjpeg_or_controls_works_until_one_is_asked_for(driver):
    driver.refused = {cv2.CAP_PROP_FOURCC, *AUTOMATIC}
    assert np.array_equal(camera().read(FrameRequest()).pixels, BGR)
    with pytest.raises(CameraError, match="cannot set focus"):
        camera(focus=10)


def test_settings_that_were_removed_go_back_to_automatic(driver):
    camera(exposure_us=20_000, white_balance_k=5000, focus=0)
    assert not AUTOMATIC.items() & driver.values.items()
    camera()
    assert AUTOMATIC.items() <= driver.values.items()
    driver.refused = {(cv2.CAP_PROP_AUTO_EXPOSURE, 3)}
    camera()
    assert driver.values[cv2.CAP_PROP_AUTO_EXPOSURE] == 0
