"""From light to the bytes of a frame."""

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.capture.greenhouse.texture import Floats, Shape

_NOISE_ROWS = 97  # noise is drawn for this many rows and slid about, since drawing it is the slow part


def quantise(light: Floats) -> NDArray[np.uint8]:
    """Three planes of 0..1 as a BGR picture, clipped at both ends."""
    return np.asarray(cv2.merge([cv2.convertScaleAbs(np.maximum(plane, 0), alpha=255) for plane in light]))


def add_noise(bgr: NDArray[np.uint8], rng: np.random.Generator, sigma_levels: float) -> None:
    """Add sensor noise in place."""
    height, width = bgr.shape[:2]
    rows = min(_NOISE_ROWS, height)
    noise = np.rint(sigma_levels * rng.standard_normal((rows, 2 * width, 3), np.float32)).astype(np.int16)
    for top in range(0, height, rows):
        strip, left = bgr[top : top + rows], rng.integers(width)
        strip[:] = np.clip(strip + noise[: len(strip), left : left + width], 0, 255)


def enlarge(picture: NDArray[np.uint8], shape: Shape) -> NDArray[np.uint8]:
    return np.asarray(cv2.resize(picture, shape[::-1], interpolation=cv2.INTER_LINEAR), np.uint8)
