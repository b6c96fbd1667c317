"""A USB camera, through OpenCV's V4L2 backend."""

import contextlib
import time

import cv2
import numpy as np

from edge.capture.decoding.jpeg import decode_jpeg
from edge.capture.source import FrameRequest, Shot
from edge.config.camera import UsbCamera
from edge.model.errors import CameraError

_USUAL_SIZE = 1920, 1080  # the driver picks the nearest that the camera has
_WARM_UP_S = 2.0
_QUEUED_FRAMES = 5  # OpenCV's four buffers, filled long ago, and the frame that was being exposed
_MANUAL_EXPOSURE = 1  # V4L2_EXPOSURE_MANUAL
# V4L2_EXPOSURE_APERTURE_PRIORITY, which most webcams have, and V4L2_EXPOSURE_AUTO.
_AUTOMATIC_EXPOSURES = 3, 0
_EXPOSURE_STEP_US = 100
_MJPEG, _JPEG = cv2.VideoWriter.fourcc(*"MJPG"), cv2.VideoWriter.fourcc(*"JPEG")
_TRIES = 10  # a third of a second at 30 frames a second, and two seconds at 5


class UsbCameraSource:
    def __init__(self, settings: UsbCamera) -> None:
        self._name = settings.device if isinstance(settings.device, str) else f"/dev/video{settings.device}"
        self._camera = camera = cv2.VideoCapture(self._name, cv2.CAP_V4L2)
        if not camera.isOpened():
            raise CameraError(
                f"cannot open {self._name}; check that it is plugged in, that this user is in the video "
                "group, and that no other program holds it"
            )
        width, height = settings.size or _USUAL_SIZE
        camera.set(cv2.CAP_PROP_FOURCC, _MJPEG)  # uncompressed frames would fill the USB bus
        camera.set(cv2.CAP_PROP_FRAME_WIDTH, width)
        camera.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
        # OpenCV would decode a frame that lost data on the way, and say nothing.
        is_compressed = camera.get(cv2.CAP_PROP_FOURCC) in (_MJPEG, _JPEG)
        self._gives_jpeg = is_compressed and camera.set(cv2.CAP_PROP_CONVERT_RGB, 0)
        self._set_controls(settings)
        self._warm_at_s = time.monotonic() + min(_WARM_UP_S, settings.timeout_s / 3)

    def read(self, request: FrameRequest) -> Shot:
        discarded = 0
        while (discarded < _QUEUED_FRAMES or time.monotonic() < self._warm_at_s) and self._camera.grab():
            discarded += 1
        for _ in range(_TRIES):
            got, frame = self._camera.read()
            if not got:
                raise CameraError(f"{self._name} gave no frame; it may have been unplugged")
            with contextlib.suppress(ValueError):
                return Shot(decode_jpeg(frame.tobytes()) if self._gives_jpeg else np.asarray(frame, np.uint8))
        raise CameraError(
            f"{self._name} gave {_TRIES} damaged frames in a row; try a smaller size, a shorter cable or a "
            "powered hub"
        )

    def close(self) -> None:
        self._camera.release()

    def _set_controls(self, settings: UsbCamera) -> None:
        """Set the controls that the config gives, and make the others automatic.

        A camera otherwise keeps its old controls until it is unplugged.
        """
        if settings.exposure_us:
            steps = max(1, settings.exposure_us // _EXPOSURE_STEP_US)
            controls = {cv2.CAP_PROP_AUTO_EXPOSURE: _MANUAL_EXPOSURE, cv2.CAP_PROP_EXPOSURE: steps}
            self._set_manual("exposure_us", controls)
        else:
            self._set_automatic(cv2.CAP_PROP_AUTO_EXPOSURE, *_AUTOMATIC_EXPOSURES)
        if kelvin := settings.white_balance_k:
            self._set_manual(
                "white_balance_k", {cv2.CAP_PROP_AUTO_WB: 0, cv2.CAP_PROP_WB_TEMPERATURE: kelvin}
            )
        else:
            self._set_automatic(cv2.CAP_PROP_AUTO_WB, 1)
        if settings.focus is not None:
            self._set_manual("focus", {cv2.CAP_PROP_AUTOFOCUS: 0, cv2.CAP_PROP_FOCUS: settings.focus})
        else:
            self._set_automatic(cv2.CAP_PROP_AUTOFOCUS, 1)

    def _set_automatic(self, control: int, *automatic_modes: int) -> None:
        """Make a control automatic, with the first of these modes that the camera accepts.

        It may accept none.
        """
        for mode in automatic_modes:
            if self._camera.set(control, mode):
                return

    def _set_manual(self, key: str, controls: dict[int, int]) -> None:
        if not all(self._camera.set(control, value) for control, value in controls.items()):
            raise CameraError(f"{self._name} cannot set {key}; remove that setting")
