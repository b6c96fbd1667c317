"""A canvas that also records each separate leaf."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.capture.greenhouse.canvas import Canvas, Window
from edge.capture.greenhouse.sensor import quantise
from edge.capture.greenhouse.texture import Floats, floats

_HEADROOM = 0.85  # highlights above 1 survive storage as bytes


@dataclass(frozen=True)
class Scene:
    planes: NDArray[np.uint8]  # (row, column, 5): unlit blue, green and red, shadow, and leaf
    leaf_numbers: NDArray[np.uint8]  # they wrap round, and a real plant has only one
    is_healthy: bool
    is_photo: bool


class MarkedCanvas(Canvas):
    def __init__(self, floor: Floats) -> None:
        super().__init__(floor)
        self.is_healthy = True  # no yellow or brown leaves, and no flowers
        self.is_photo = False
        self._leaf_numbers, self._painted = np.zeros(self.shape, np.uint8), 0

    def paint(self, window: Window, opacity: Floats, colour: Floats, plant: int = 0) -> None:
        super().paint(window, opacity, colour, plant)
        self._painted += 1
        self._leaf_numbers[window][opacity > 0.5] = self._painted % 256

    def mean_leaf_colour(self) -> Floats:
        """Mid grey where there is no leaf."""
        return floats(((self.colour * self.leaf).sum(axis=(1, 2)) + 1) / (self.leaf.sum() + 2))

    def scene(self) -> Scene:
        planes = quantise(floats([*self.colour * _HEADROOM, self.shadow, self.leaf]))
        return Scene(planes, self._leaf_numbers, self.is_healthy, self.is_photo)
