"""The Pi camera's program, in a Python that has nothing but a stand-in for picamera2.

CI names Bookworm's Python in LEAFEDGE_TESTS_SYSTEM_PYTHON. tests/platform runs the real picamera2.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from edge.capture.source import FrameRequest
from edge.capture.supervisor import Supervisor
from edge.config.camera import PiCamera
from edge.model.errors import CameraError
from edge.model.pictures import size_of

SYSTEM_PYTHON = os.environ.get("LEAFEDGE_TESTS_SYSTEM_PYTHON", sys.executable)
BLUE = 255, 0, 0


@pytest.fixture
def python(tmp_path):
    subprocess.run([SYSTEM_PYTHON, "-m", "venv", "--without-pip", tmp_path / "system"], check=True)
    return tmp_path / "system/bin/python"


@pytest.fixture
def attach(python):
    """Install the stand-in, and describe the hardware that the next camera process finds."""
    [packages] = python.parents[1].glob("lib/*/site-packages")
    shutil.copy(Path(__file__).parents[1] / "support/picamera2.py", packages)

    def attach(**hardware):
        (packages / "hardware.json").write_text(json.dumps(hardware))

    attach()
    return attach


@pytest.fixture
def pi_camera(python, attach):
    with contextlib.ExitStack() as stack:

        def pi_camera(**keys):
            settings = PiCamera(**{"id": "top", "python": python, "size": (320, 240)} | keys)
            return stack.enter_context(contextlib.closing(Supervisor(settings)))

        yield pi_camera


def test_each_frame_is_settled_and_keeps_its_controls(pi_camera):
    camera = pi_camera(colour_gains=(1.9, 1.6), mains_hz=50)
    for shot in (camera.capture(FrameRequest()), camera.capture(FrameRequest())):
        assert (shot.pixels[:, :10] == BLUE).all()
        assert (shot.capture.settled, shot.capture.red_gain) == (True, 1.9)
        assert shot.capture.exposure_us == pytest.approx(8000, rel=0.01)


def test_a_long_exposure_is_given_the_time_to_settle(pi_camera):
    camera = pi_camera(exposure_us=150_000, timeout_s=0.5)
    for shot in (camera.capture(FrameRequest()), camera.capture(FrameRequest())):
        assert (shot.capture.settled, shot.capture.exposure_us) == (True, 150_000)


def test_the_daemon_publishes_its_frames(port, subscribe, daemon, python, attach):
    heard = subscribe(port)
    camera = {"id": "top", "source": "picamera2", "python": str(python), "size": [320, 240]}
    running = daemon(port, cameras=[camera | {"rotation": 90}])
    [reading] = heard.wait_for_readings(1)
    assert (reading["width"], reading["height"], reading["settled"]) == (240, 320, True)
    loaded = " ".join(mapped.path for mapped in psutil.Process(running.process.pid).memory_maps())
    assert [library for library in ("/PIL/", "/av/", "/simplejpeg/") if library in loaded] == []
    [process] = running.cameras()
    assert Path(process.exe()).samefile(SYSTEM_PYTHON)


def test_a_frozen_camera_is_a_fault_but_a_black_night_is_not(pi_camera, attach):
    attach(frozen=True)
    camera = pi_camera()
    camera.capture(FrameRequest())
    with pytest.raises(CameraError, match="frozen"):
        camera.capture(FrameRequest())
    attach(night=True)
    assert np.array_equal(camera.capture(FrameRequest()).pixels, camera.capture(FrameRequest()).pixels)


@pytest.mark.parametrize(
    ("fault", "message"), [({"cable": "loose"}, "check its cable"), ({"driver": "crashes"}, "ended")]
)
def test_a_camera_works_again_after_a_fault(pi_camera, attach, fault, message):
    attach(**fault)
    camera = pi_camera()
    with pytest.raises(CameraError, match=message):
        camera.capture(FrameRequest())
    attach()
    assert camera.capture(FrameRequest()).capture.settled


@pytest.mark.parametrize("phase", range(10))
def test_white_balance_has_followed_the_lamps_when_a_frame_is_called_settled(pi_camera, attach, phase):
    attach(red_gains=[1.5, 2.25], frames_since_white_balance=phase, exposure_us=8000)
    capture = pi_camera().capture(FrameRequest()).capture
    assert (capture.settled, capture.red_gain) == (True, pytest.approx(2.25, rel=0.02))


def test_a_camera_named_by_its_id_is_the_one_that_opens(pi_camera, attach):
    attach(cameras=[{"Id": "/i2c@88000", "Num": 1, "Lux": 88}, {"Id": "/i2c@80000", "Num": 0, "Lux": 80}])
    assert [pi_camera(device=f"/i2c@{bus}000").capture(FrameRequest()).capture.lux for bus in (80, 88)] == [
        80,
        88,
    ]
    with pytest.raises(CameraError, match="no camera /usb; found: /i2c@88000, /i2c@80000"):
        pi_camera(device="/usb").capture(FrameRequest())


def test_a_usb_cameras_own_format_keeps_its_colours_or_is_refused(pi_camera, attach):
    attach(format="MJPEG")
    assert (pi_camera().capture(FrameRequest()).pixels[:, :10] == BLUE).all()
    attach(format="YUYV")
    with pytest.raises(CameraError, match='gives YUYV; for a USB camera use source = "v4l2"'):
        pi_camera().capture(FrameRequest())


@pytest.mark.parametrize(
    ("sensor", "size"), [((4608, 2592), (2304, 1296)), ((1456, 1088), (1456, 1088))], ids=["imx708", "imx296"]
)
def test_only_a_large_sensor_is_halved(pi_camera, attach, sensor, size):
    attach(sensor=sensor, mode=size)
    assert size_of(pi_camera(size=None).capture(FrameRequest()).pixels) == size


@pytest.mark.parametrize(
    ("scans", "positions"),
    [
        (["focuses", "fails"], [2.5, 2.5, 2.5]),
        (["fails", "focuses"], [1.0, 2.5, 2.5]),
        (["never ends", "focuses"], [1.0, 2.5, 2.5]),
        ([], [None, None, None]),
    ],
    ids=["by day", "at dawn", "slow in the dark", "no focus algorithm"],
)
def test_the_lens_is_focused_once_and_then_held(pi_camera, attach, scans, positions):
    attach(scans=scans)
    camera = pi_camera(timeout_s=4)
    assert [camera.capture(FrameRequest()).capture.lens_position for _ in positions] == positions


def test_a_control_that_the_camera_lacks_is_named(pi_camera):
    with pytest.raises(CameraError, match="LensPosition"):
        pi_camera(focus_m=1).capture(FrameRequest())


def test_libraries_on_the_daemons_path_stay_out_of_the_program(pi_camera, tmp_path, monkeypatch):
    (tmp_path / "picamera2.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert pi_camera().capture(FrameRequest()).capture.settled


def test_without_picamera2_the_error_says_how_to_install_it(python):
    with pytest.raises(CameraError, match=r"system/bin/python cannot .*apt install .*python3-picamera2"):
        Supervisor(PiCamera(id="top", python=python)).capture(FrameRequest())


def test_a_python_that_is_not_there_is_named(pi_camera, tmp_path):
    with pytest.raises(CameraError, match=r"cannot run .*/absent .*No such file"):
        pi_camera(python=tmp_path / "absent").capture(FrameRequest())
