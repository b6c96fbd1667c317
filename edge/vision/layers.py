"""The layers that the context network is made of.

A map is (row, column, feature) with a border of zeros one cell wide, so a 3 x 3 window never leaves it.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from edge.vision.jit import kernel
from edge.vision.lanes import LANES, add_product, load, store_at_least

Singles: TypeAlias = NDArray[np.float32]

# Six sums of sixteen floats are as many as fit in the registers of NEON and of AVX.
_CELLS_AT_ONCE = 6


def blank_map(rows: int, columns: int, features: int) -> Singles:
    return np.zeros((rows + 2, columns + 2, features), np.float32)


def convolve(
    source: Singles, weights: Singles, bias: Singles, stride: int = 1, floor: float = 0.0
) -> Singles:
    """Apply (row, column, input, output) weights, then raise results to `floor`; at 0 that is a ReLU.

    Outputs must be a multiple of `LANES`, and the map's sides a multiple of the stride.
    """
    result = blank_map((source.shape[0] - 2) // stride, (source.shape[1] - 2) // stride, len(bias))
    _convolve(source, weights, bias, stride, floor, result)
    return result


@kernel
def _convolve(
    source: Singles, weights: Singles, bias: Singles, stride: int, floor: float, result: Singles
) -> None:
    side, _, inputs, outputs = weights.shape
    rows, columns = result.shape[0] - 2, result.shape[1] - 2
    inset, step, span = 1 - side // 2, stride * inputs, side * inputs
    for y in range(rows):
        for x0 in range(0, columns, _CELLS_AT_ONCE):
            # At the end of a row the last cell is worked out several times over.
            last = columns - 1
            x1, x2, x3 = min(x0 + 1, last), min(x0 + 2, last), min(x0 + 3, last)
            x4, x5 = min(x0 + 4, last), min(x0 + 5, last)
            for output in range(0, outputs, LANES):
                sum0 = sum1 = sum2 = sum3 = sum4 = sum5 = load(bias, output)
                for dy in range(side):
                    row = ((y * stride + dy + inset) * source.shape[1] + inset) * inputs
                    for tap in range(span):
                        weight = load(weights, (dy * span + tap) * outputs + output)
                        sum0 = add_product(sum0, weight, source, row + x0 * step + tap)
                        sum1 = add_product(sum1, weight, source, row + x1 * step + tap)
                        sum2 = add_product(sum2, weight, source, row + x2 * step + tap)
                        sum3 = add_product(sum3, weight, source, row + x3 * step + tap)
                        sum4 = add_product(sum4, weight, source, row + x4 * step + tap)
                        sum5 = add_product(sum5, weight, source, row + x5 * step + tap)
                first = ((y + 1) * (columns + 2) + 1) * outputs + output
                store_at_least(result, first + x0 * outputs, sum0, floor)
                store_at_least(result, first + x1 * outputs, sum1, floor)
                store_at_least(result, first + x2 * outputs, sum2, floor)
                store_at_least(result, first + x3 * outputs, sum3, floor)
                store_at_least(result, first + x4 * outputs, sum4, floor)
                store_at_least(result, first + x5 * outputs, sum5, floor)


@kernel
def add_doubled(fine: Singles, coarse: Singles) -> Singles:
    """Add to each cell of `fine`, in place, the cell of the half-size map that covers it."""
    for y in range(1, fine.shape[0] - 1):
        for x in range(1, fine.shape[1] - 1):
            for feature in range(fine.shape[2]):
                fine[y, x, feature] += coarse[(y + 1) >> 1, (x + 1) >> 1, feature]
    return fine


def mean_features(source: Singles) -> Singles:
    return np.asarray(source[1:-1, 1:-1].mean(axis=(0, 1)), np.float32)


def dense(features: Singles, weights: Singles, bias: Singles) -> Singles:
    # Not `@`: that would wake the BLAS library's threads and buffers for a few thousand products.
    return np.asarray(np.einsum("i,io->o", features, weights) + bias, np.float32)
