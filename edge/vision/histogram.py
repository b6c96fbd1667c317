"""The 256-bin histogram that both methods work on."""

import numpy as np

from edge.model import Picture
from edge.vision.cluster.levels import LEVELS, Floats
from edge.vision.jit import kernel


def histogram_of(channel: Picture) -> Floats:
    """Count the pixels at each level. Floats count exactly up to 2^53, and the methods compute in them."""
    return _count(channel.ravel())


@kernel
def _count(pixels: Picture) -> Floats:
    # Neighbours are often equal; four counters keep one increment from waiting on the last.
    counters = np.zeros((4, LEVELS), np.uint32)
    whole = len(pixels) // 4
    for i in range(whole):
        for lane in range(4):
            counters[lane, pixels[np.uint64(4 * i + lane)]] += np.uint32(1)
    for i in range(4 * whole, len(pixels)):
        counters[0, pixels[i]] += np.uint32(1)
    histogram = np.zeros(LEVELS)
    for lane in range(4):
        for level in range(LEVELS):
            histogram[level] += counters[lane, level]
    return histogram
