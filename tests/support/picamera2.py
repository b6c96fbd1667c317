"""A stand-in for picamera2, with only the standard library. hardware.json beside it says what is attached.

Exposure closes in on 8000 microseconds after each start, and frames are blue on the left. White balance and
focus follow libcamera's awb.cpp and af.cpp in outline.
"""

import json
import math
import os
import random
import time
from pathlib import Path

HARDWARE = json.loads(Path(__file__).with_name("hardware.json").read_text())
MANUAL, AUTO = 0, 1
IDLE, SCANNING, FOCUSED, FAILED = range(4)


class WhiteBalance:
    """Looks at the light every 10 frames, and moves 5% of the way to what it last saw in each frame."""

    def __init__(self):
        self.gain, self.light = HARDWARE.get("red_gains", (1, 1))
        self.target, self.phase = self.gain, HARDWARE.get("frames_since_white_balance", 0)

    def step(self):
        self.gain += 0.05 * (self.target - self.gain)
        self.phase += 1
        if self.phase % 10 == 0:
            self.target = self.light


class Lens:
    """Each scan ends as the next of the hardware's `scans` says. Best focus is at 2.5 dioptres."""

    def __init__(self):
        self.scans, self.state, self.position = list(HARDWARE["scans"]), IDLE, 1.0

    def obey(self, controls):
        if controls.get("AfMode") == MANUAL:
            self.state, self.position = IDLE, controls["LensPosition"]
        elif controls.get("AfMode") == AUTO and "AfTrigger" in controls:
            self.outcome = self.scans.pop(0)
            self.state, self.frames_left = SCANNING, math.inf if self.outcome == "never ends" else 20

    def step(self):
        if self.state == SCANNING:
            self.frames_left -= 1
            self.position = random.uniform(5, 12)
            if not self.frames_left:
                self.state, self.position = (FOCUSED, 2.5) if self.outcome == "focuses" else (FAILED, 12)


class Picamera2:
    sensor_resolution = tuple(HARDWARE.get("sensor", (4608, 2592)))
    camera_controls = dict.fromkeys(
        ["ColourGains", "ExposureTime", "AeFlickerMode", "AeFlickerPeriod"]
        + (["AfMode", "AfTrigger", "LensPosition"] if "scans" in HARDWARE else [])
    )

    @staticmethod
    def global_camera_info():
        return HARDWARE.get("cameras", [{"Id": "/i2c@80000", "Num": 0, "Lux": 400}])

    def __init__(self, camera_num, tuning):
        self.started, self.controls = False, {}
        self.lux = self.global_camera_info()[camera_num]["Lux"]
        self.white_balance = WhiteBalance()
        self.lens = Lens() if HARDWARE.get("scans") else None

    def create_still_configuration(self, main, sensor, **_):
        assert list(sensor["output_size"]) == HARDWARE.get("mode", [2304, 1296])
        return {"main": main}

    def configure(self, configuration):
        self.main = configuration["main"]
        self.main["format"] = HARDWARE.get("format", self.main["format"])

    def camera_configuration(self):
        return {"main": self.main}

    def set_controls(self, controls):
        self.controls |= controls
        if self.lens:
            self.lens.obey(controls)

    def start(self):
        self.started, self.exposure_us = True, HARDWARE.get("exposure_us", 100)

    def stop(self):
        self.started, self.controls = False, {}

    def capture_metadata(self, wait):
        if HARDWARE.get("cable") == "loose":
            raise TimeoutError
        if HARDWARE.get("driver") == "crashes":
            os._exit(1)
        if fixed_us := self.controls.get("ExposureTime"):
            if fixed_us / 1e6 > wait:
                raise TimeoutError
            time.sleep(fixed_us / 1e6)
        self.exposure_us = fixed_us or self.exposure_us + (8000 - self.exposure_us) // 4
        self.white_balance.step()
        if self.lens:
            self.lens.step()
        return self.get_metadata()

    def capture_request(self, wait):
        return self

    def get_metadata(self):
        gains = self.controls.get("ColourGains", (self.white_balance.gain, 1))
        focus = {"AfState": self.lens.state, "LensPosition": self.lens.position} if self.lens else {}
        return {"ExposureTime": self.exposure_us, "ColourGains": gains, "Lux": self.lux} | focus

    def make_array(self, stream):
        width, height = self.main["size"]
        blue = b"\xff\0\0" if self.main["format"] == "RGB888" else b"\0\0\xff"
        count = 3 * (width - 10)
        noise = random.Random(0 if HARDWARE.get("frozen") else None)
        rows = (bytes(count) if HARDWARE.get("night") else noise.randbytes(count) for _ in range(height))
        return memoryview(b"".join(blue * 10 + row for row in rows)).cast("B", (height, width, 3))

    release = close = cancel_all_and_flush = lambda self: None
