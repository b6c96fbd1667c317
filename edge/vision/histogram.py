"""The 256-bin histogram that both methods work on."""

import numpy as np
from numpy.typing import NDArray

from edge.model.pictures import Float64s, Picture
from edge.vision.cluster.levels import LEVELS
from edge.vision.jit import kernel

_EIGHT_TIMES = np.uint64(0x0101010101010101)


def histogram_of(channel: Picture) -> Float64s:
    """Count the pixels at each level. Floats count exactly up to 2^53, and the methods compute in them."""
    pixels = channel.ravel()
    whole = len(pixels) // 8 * 8
    histogram = np.zeros(LEVELS)
    _count(pixels[:whole].view(np.uint64), pixels[whole:], np.zeros((8, LEVELS), np.uint32), histogram)
    return histogram


@kernel
def _count(
    words: NDArray[np.uint64], rest: Picture, counters: NDArray[np.uint32], histogram: Float64s
) -> None:
    """Count the pixels, eight to a word.

    A word of equal pixels, which is common, takes one step. There are eight sets of counters, so that no
    increment has to wait for the one before.
    """
    for index in range(len(words)):
        word = words[index]
        if word == np.uint8(word) * _EIGHT_TIMES:
            counters[index & 7, np.uint8(word)] += np.uint32(8)
        else:
            for lane in range(8):
                counters[lane, np.uint8(word >> np.uint64(8 * lane))] += np.uint32(1)
    for level in rest:
        histogram[level] += 1
    for lane in range(8):
        for level in range(LEVELS):
            histogram[level] += counters[lane, level]
