"""The program of a Raspberry Pi camera module. The system's Python runs this file as a script."""

import json
import math
import socket
import sys
import time
from collections import deque
from collections.abc import Iterator
from itertools import islice
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from edge.capture.standalone.protocol import Reply, send_reply, serve
    from edge.config.camera import PiCamera
else:  # Of leafedge, only this folder is on the path, so that none of its libraries can hide the system's.
    from protocol import Reply, send_reply, serve

# Streaming costs processor time and warms the sensor, so it stops between frames this far apart.
_REST_FROM_S = 10.0
# libcamera works out white balance only every 10 frames, even after a restart, and exposure acts up to 5
# frames late. So fewer frames than these can agree on values that are about to change.
_STEADY_FRAMES, _STEADY_SHARE = 15, 0.01
# White balance moves 5% of the way in each frame, and takes about 90 to follow a change of lamps.
_MOST_SETTLING_FRAMES = 150
_EXPOSURE_FACTORS = "ExposureTime", "AnalogueGain", "DigitalGain"
# Sensors up to this size, such as the Global Shutter camera's, have no mode at half resolution.
_SMALL_SENSOR_PIXELS = 3_000_000
# picamera2's formats by the order of their bytes, which is not that of their names. libcamera gives a USB
# camera's own format in place of the one asked for, and picamera2 decodes MJPEG to red, green, blue.
_BGR_FORMAT, _RGB_FORMATS = "RGB888", ("BGR888", "MJPEG")
_USUAL_LENS_POSITION = 1.0  # libcamera's default: 1 m
# Values of libcamera's enumerations.
_MANUAL_FLICKER = 1
_MANUAL_FOCUS = 0
_START_FOCUS_SCAN = {"AfMode": 1, "AfTrigger": 0}
_SCANNING, _FOCUSED = 1, 2


class PiCameraError(Exception):
    """The message says what failed and what to do."""


class PiCameraModule:
    def __init__(self, keys: bytes) -> None:
        self._settings = settings = cast("PiCamera", SimpleNamespace(**json.loads(keys)))
        self._camera = camera = _open(settings)
        camera.configure(_configuration(camera, settings.size))
        self._format = camera.camera_configuration()["main"]["format"]
        if self._format not in (_BGR_FORMAT, *_RGB_FORMATS):
            self.close()
            raise PiCameraError(f'this camera gives {self._format}; for a USB camera use source = "v4l2"')
        self._controls = _controls(settings)
        if missing := set(self._controls) - set(camera.camera_controls):
            self.close()
            raise PiCameraError(f"this camera cannot set {', '.join(sorted(missing))}; remove that setting")
        self._unfocused = "AfMode" in camera.camera_controls and settings.focus_m is None
        # A frame has up to four steps: settling, focusing, settling again and the capture.
        self._step_s = settings.capture_limit_s / 4

    def answer(self, request: bytes, daemon: socket.socket) -> None:
        camera = self._camera
        try:
            if not camera.started:
                camera.set_controls(self._controls)  # picamera2 forgets them at each start
                camera.start()
            settled = self._settle()
            if self._unfocused:
                self._focus()
                settled = self._settle()
            frame = camera.capture_request(wait=self._step_s)
        except TimeoutError:
            raise PiCameraError("the camera has stopped giving frames; check its cable") from None
        try:
            pixels, metadata = frame.make_array("main"), frame.get_metadata()
        finally:
            frame.release()
        if self._settings.interval_s >= _REST_FROM_S:
            camera.stop()
        height, width, _ = pixels.shape
        bgr = memoryview(pixels) if self._format == _BGR_FORMAT else _red_and_blue_swapped(memoryview(pixels))
        send_reply(daemon, Reply(_capture(metadata, settled), (width, height)), bgr)

    def close(self) -> None:
        self._camera.cancel_all_and_flush()  # or closing would wait behind a capture that timed out
        self._camera.close()

    def _frames(self) -> Iterator[dict[str, Any]]:
        """The metadata of each frame, for as long as one step may take."""
        deadline_s = time.monotonic() + self._step_s
        while time.monotonic() < deadline_s:
            yield self._camera.capture_metadata(wait=self._step_s)

    def _settle(self) -> bool:
        """Discard frames until exposure and white balance hold still. Return whether they did."""
        recent: deque[tuple[float, ...]] = deque(maxlen=_STEADY_FRAMES)
        for metadata in islice(self._frames(), _MOST_SETTLING_FRAMES):
            light = math.prod(metadata.get(name, 1) for name in _EXPOSURE_FACTORS)
            recent.append((light, *metadata.get("ColourGains", (1, 1))))
            steady = all(max(seen) <= min(seen) * (1 + _STEADY_SHARE) for seen in zip(*recent, strict=True))
            if steady and len(recent) == _STEADY_FRAMES:
                return True
        return False

    def _focus(self) -> None:
        """Focus once and stay there, since refocusing changes the scale. In the dark, try again next time."""
        before = self._camera.capture_metadata(wait=self._step_s)
        if "AfState" not in before:
            self._unfocused = False  # The imx519 offers AfMode, but its tuning has no focus algorithm.
            return
        position = self._scan()
        self._unfocused = position is None
        held = before.get("LensPosition", _USUAL_LENS_POSITION) if position is None else position
        self._controls |= {"AfMode": _MANUAL_FOCUS, "LensPosition": held}
        self._camera.set_controls(self._controls)

    def _scan(self) -> float | None:
        """Return the lens position of best focus, or None if the scan fails or runs out of time.

        picamera2's autofocus_cycle cannot tell a slow scan from a camera that has stopped.
        """
        self._camera.set_controls(_START_FOCUS_SCAN)
        began = False
        for metadata in self._frames():
            if metadata["AfState"] == _SCANNING:
                began = True
            elif began:
                return metadata["LensPosition"] if metadata["AfState"] == _FOCUSED else None
        return None


def _open(settings: "PiCamera") -> Any:
    try:
        from picamera2 import Picamera2
    except ImportError as error:
        raise PiCameraError(
            f"{sys.executable} cannot import picamera2 ({error}); on Raspberry Pi OS run "
            "`sudo apt install --no-install-recommends python3-picamera2`"
        ) from None
    # Tuning is read when the cameras are first listed, so with it the camera must be named by number.
    tuning = Picamera2.load_tuning_file(settings.tuning_file) if settings.tuning_file else None
    number = settings.device
    if isinstance(number, str):
        found = [camera["Id"] for camera in Picamera2.global_camera_info()]
        if number not in found:
            raise PiCameraError(f"there is no camera {number}; found: {', '.join(found) or 'none'}")
        number = found.index(number)  # Picamera2 takes a place in this list, not the camera's "Num"
    try:
        return Picamera2(number, tuning=tuning)
    except (IndexError, RuntimeError) as error:
        raise PiCameraError(
            f"cannot open camera {settings.device} ({error}); check its cable, that `rpicam-hello "
            "--list-cameras` shows it, and that no other program holds it"
        ) from None


def _configuration(camera: Any, size: tuple[int, int] | None) -> Any:
    """Smaller sensor modes crop the view. Half resolution sees all of it, and fits a 512 MB board."""
    full = full_width, full_height = camera.sensor_resolution
    usual = full if full_width * full_height <= _SMALL_SENSOR_PIXELS else (full_width // 2, full_height // 2)
    width, height = size or usual
    return camera.create_still_configuration(
        main={"size": (width - width % 2, height - height % 2), "format": _BGR_FORMAT},
        sensor={"output_size": usual if width <= usual[0] and height <= usual[1] else full},
        buffer_count=2,
        queue=False,
    )


def _red_and_blue_swapped(pixels: memoryview) -> memoryview:
    swapped = bytearray(pixels)
    swapped[0::3], swapped[2::3] = swapped[2::3], swapped[0::3]
    return memoryview(swapped)


def _controls(settings: "PiCamera") -> dict[str, object]:
    controls: dict[str, object] = {}
    if settings.exposure_us:
        controls["ExposureTime"] = settings.exposure_us
    if settings.analogue_gain:
        controls["AnalogueGain"] = settings.analogue_gain
    if settings.colour_gains:
        controls["ColourGains"] = settings.colour_gains
    if settings.focus_m:
        controls |= {"AfMode": _MANUAL_FOCUS, "LensPosition": 1 / settings.focus_m}
    if settings.mains_hz:  # lamps flicker twice in each cycle
        period_us = round(1e6 / (2 * settings.mains_hz))
        controls |= {"AeFlickerMode": _MANUAL_FLICKER, "AeFlickerPeriod": period_us}
    return controls


def _capture(metadata: dict[str, Any], settled: bool) -> dict[str, Any]:
    """The fields of edge.model.frames.Capture."""
    red_gain, blue_gain = metadata.get("ColourGains", (None, None))
    return {
        "exposure_us": metadata.get("ExposureTime"),
        "analogue_gain": metadata.get("AnalogueGain"),
        "digital_gain": metadata.get("DigitalGain"),
        "red_gain": red_gain,
        "blue_gain": blue_gain,
        "colour_temperature_k": metadata.get("ColourTemperature"),
        "lux": metadata.get("Lux"),
        "lens_position": metadata.get("LensPosition"),
        "sensor_crop": ",".join(map(str, metadata.get("ScalerCrop", ()))) or None,
        "settled": settled,
    }


if __name__ == "__main__":
    serve(PiCameraModule, PiCameraError)
