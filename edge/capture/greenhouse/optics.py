"""How a camera that is tilted, turned, nudged or has a wide lens sees a flat bench."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.capture.greenhouse.texture import Shape

_OVERSAMPLING = 2  # a sensor's pixel gathers light over its whole area


@dataclass(frozen=True)
class Optics:
    """With the defaults, the camera looks straight down and the bench just fills the frame."""

    tilt_deg: float = 0.0  # the top of the frame is further away
    turn_deg: float = 0.0
    nudge: tuple[float, float] = (0.0, 0.0)  # how far the picture moves, in frame widths
    zoom: float = 1.0
    focal_length: float = 0.8  # in frame widths
    fisheye: bool = False  # distance from the frame's centre goes as the angle, and not as its tangent

    def photograph(self, bench: NDArray[np.uint8], shape: Shape) -> NDArray[np.uint8]:
        """`bench` is the picture from straight above. Beyond its edges lies black."""
        fine = self._sample(bench, (_OVERSAMPLING * shape[0], _OVERSAMPLING * shape[1]), cv2.INTER_LINEAR)
        return np.asarray(cv2.resize(fine, shape[::-1], interpolation=cv2.INTER_AREA), np.uint8)

    def labels(self, bench: NDArray[np.uint16], shape: Shape) -> NDArray[np.uint16]:
        return np.asarray(self._sample(bench, shape, cv2.INTER_NEAREST), np.uint16)

    def on_bench(self, places: NDArray[np.complex64]) -> NDArray[np.complex64]:
        """Places in the frame as places on the bench. Both are x + iy, in widths from the centre."""
        rays = (places - complex(*self.nudge)) / self.focal_length
        if self.fisheye:
            angles = np.abs(rays).clip(1e-6, 1.5)
            rays *= np.tan(angles) / angles
        cos, sin = math.cos(math.radians(self.tilt_deg)), math.sin(math.radians(self.tilt_deg))
        nearness = np.maximum(cos + rays.imag * sin, 1e-3)
        turn = complex(np.exp(1j * math.radians(self.turn_deg)))
        return np.asarray(
            (rays.real * cos + 1j * rays.imag) / nearness * turn * self.focal_length / self.zoom
        )

    def _sample(self, bench: cv2.typing.MatLike, shape: Shape, method: int) -> cv2.typing.MatLike:
        down, across = ((np.arange(side, dtype=np.float32) + 0.5 - side / 2) / shape[1] for side in shape)
        height, width = bench.shape[:2]
        places = self.on_bench(across + 1j * down[:, None]) * width + complex(width - 1, height - 1) / 2
        return cv2.remap(bench, places.real.copy(), places.imag.copy(), method)
