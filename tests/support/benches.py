"""Markers and checkerboards, as the simulated greenhouse's optics see them."""

import functools

import cv2
import numpy as np

from edge.capture.greenhouse import Greenhouse, Optics
from edge.vision.scale.markers import marker_cells

SIZE = 1280, 960
MM_PER_PX = 0.8
"""Of the bench from straight above."""
WIDE = {"fisheye": True, "focal_length": 0.62}


@functools.cache
def _tray(seed):
    return Greenhouse(*SIZE, rows=3, columns=3, seed=seed, missing={5: 0}, noise_levels=0).render(13.5)


def lay_marker(bgr, side_px, centre, marker_id=0):
    """`side_px` is a multiple of six."""
    card = np.kron(
        np.pad(marker_cells("4x4", marker_id), 1, constant_values=255), np.ones((side_px // 6,) * 2)
    )
    left, top = np.subtract(centre, len(card) // 2)
    bgr[top : top + len(card), left : left + len(card)] = (30 + 0.75 * card)[..., None]


def bench(optics, side_px=0, centres=((640, 480),), seed=0):
    """Eight lettuces round a marker: the frame, its true labels, and each plant's true cm²."""
    tray = _tray(seed)
    bgr = tray.bgr.copy()
    for marker_id, centre in enumerate(centres if side_px else ()):
        lay_marker(bgr, side_px, centre, marker_id)
    true_cm2 = np.bincount(tray.labels.ravel())[1:] * MM_PER_PX**2 / 100
    return (
        as_taken(optics.photograph(bgr, SIZE[::-1]), seed),
        optics.labels(tray.labels, SIZE[::-1]),
        true_cm2,
    )


def as_taken(bgr, seed=0):
    """A little soft, noisy and compressed."""
    noise = np.random.default_rng(seed).standard_normal(bgr.shape, np.float32)
    noisy = cv2.add(cv2.GaussianBlur(bgr, (0, 0), 0.7), 2 * noise, dtype=cv2.CV_8U)
    return cv2.imdecode(cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, 88])[1], cv2.IMREAD_COLOR)


def pots_round(labels):
    """A small pot on each plant."""
    centres = {
        plant: np.argwhere(labels == plant).mean(axis=0)[::-1] / SIZE for plant in np.unique(labels)[1:]
    }
    return [{"name": str(plant), "circle": [*centre, 0.04]} for plant, centre in centres.items()]


def boards(count=9, **lens):
    """A board of 10 x 7 squares, at slants and all over the frame."""
    squares = np.kron(np.indices((7, 10)).sum(axis=0) % 2, np.ones((60, 60)))
    paper = cv2.cvtColor(np.uint8(30 + 190 * np.pad(squares, 60, constant_values=1)), cv2.COLOR_GRAY2BGR)
    rng, height, width = np.random.default_rng(1), *paper.shape[:2]
    for index in range(count):
        across, down = index % 3 - 1, index // 3 % 3 - 1
        held = np.full((*SIZE[::-1], 3), 120, np.uint8)
        left, top = (SIZE[0] - width) // 2 + 280 * across, (SIZE[1] - height) // 2 + 210 * down
        held[top : top + height, left : left + width] = paper
        slant = {"tilt_deg": rng.choice([-15, 15]), "turn_deg": rng.uniform(-4, 4), "zoom": 0.98}
        yield as_taken(Optics(**slant, **lens).photograph(held, SIZE[::-1]), index)
