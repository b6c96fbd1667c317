"""Each plant's hue and greenness."""

import numpy as np
from numpy.typing import NDArray

from edge.model import Picture
from edge.vision.jit import kernel
from edge.vision.pots.tray import Indices
from edge.vision.runs import Runs

_HUES = 180  # OpenCV's, two degrees each
# PlantCV takes 179 steps as the whole circle, and leaves out hue 0, which grey pixels have.
_STEP_RADIANS = 2 * np.pi / (_HUES - 1)
_DIRECTIONS = np.exp(1j * _STEP_RADIANS * np.arange(_HUES))
# Each pot gets an equal share of the pixels that are read. Past it, evenly spaced rows tell as much.
_READ_PX, _LEAST_SHARE_PX = 400_000, 2000
_RECIPROCALS = np.rint(4096 * 30 / np.arange(256).clip(1)).astype(np.int32)  # OpenCV's, in fixed point


def colours_of(
    bgr: Picture, runs: Runs, plants: Indices, areas_px: NDArray[np.int64], pot_count: int
) -> NDArray[np.float64]:
    """Each plant's circular mean, spread and median of hue in degrees, and G / (R + G + B); or NaN."""
    hues, sums = np.zeros((len(areas_px), _HUES), np.int64), np.zeros((len(areas_px), 2), np.int64)
    strides = areas_px // max(_READ_PX // pot_count, _LEAST_SHARE_PX) + 1
    _tally(bgr.reshape(len(bgr), -1), runs, plants, strides, _RECIPROCALS, hues, sums)
    hues[:, 0] = 0
    below = hues.cumsum(axis=1)
    counts = np.where(below[:, -1] > 0, below[:, -1], np.nan)
    with np.errstate(invalid="ignore"):
        pull = (hues * _DIRECTIONS).sum(axis=1) / counts
        mean = np.angle(pull) % (2 * np.pi)
        spread = np.sqrt(np.abs(2 * np.log(np.abs(pull).clip(1e-9, 1))))
        median = sum((below <= middle[:, None]).sum(axis=1) for middle in ((counts - 1) // 2, counts // 2))
        greenness = sums[:, 0] / sums[:, 1]
    degrees = 2 / _STEP_RADIANS
    return np.column_stack(
        [mean * degrees, spread * degrees, np.where(counts > 0, median, np.nan), greenness]
    )


@kernel
def _tally(
    rows: Picture,
    runs: Runs,
    plants: Indices,
    strides: NDArray[np.int64],
    reciprocals: NDArray[np.int32],
    hues: NDArray[np.int64],
    sums: NDArray[np.int64],
) -> None:
    for run in range(len(runs)):
        plant = plants[run]
        if runs[run, 0] % strides[plant]:
            continue
        pixels, counts = rows[runs[run, 0], 3 * runs[run, 1] : 3 * runs[run, 2]], hues[plant]
        green = total = 0
        for i in range(len(pixels) // 3):
            b, g, r = np.int64(pixels[3 * i]), np.int64(pixels[3 * i + 1]), np.int64(pixels[3 * i + 2])
            high = max(b, g, r)
            span = high - min(b, g, r)
            sixths = g - b if high == r else b - r + 2 * span if high == g else r - g + 4 * span
            hue = (sixths * reciprocals[np.uint64(span)] + 2048) >> 12
            counts[np.uint64(hue + _HUES if hue < 0 else hue)] += 1
            green += int(g)
            total += int(b + g + r)
        sums[plant, 0] += green
        sums[plant, 1] += total
