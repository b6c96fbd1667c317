"""The layers that the context network is made of.

A map is (row, column, feature) in bytes, with a border one cell wide so that a 3 x 3 window never leaves it.
"""

from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.vision.dot import DEPTH, LANES
from edge.vision.jit import kernel
from edge.vision.tile import CELLS, add_products, empty_tile, store

Map: TypeAlias = NDArray[np.int8]
Singles: TypeAlias = NDArray[np.float32]


class Filters(NamedTuple):
    """A convolution's whole-number weights, and the gain and bias that turn each sum into a feature."""

    weights: NDArray[np.int8]
    gain: Singles
    bias: Singles


def filters_of(weights: NDArray[np.int8], gain: Singles, bias: Singles) -> Filters:
    """Put (row, column, input, output) weights in the order in which the kernel reads them."""
    side, _, _, outputs = weights.shape
    blocks = weights.reshape(side, -1, DEPTH, outputs // LANES, LANES).transpose(3, 0, 1, 4, 2)
    return Filters(np.ascontiguousarray(blocks), gain, bias)


def convolve(source: Map, filters: Filters, stride: int = 1, advice: Singles | None = None) -> Map:
    """A feature stops at 0, which makes this a ReLU. The map's sides must be a multiple of the stride."""
    weights, gain, bias = filters
    rows, columns = (source.shape[0] - 2) // stride, (source.shape[1] - 2) // stride
    result = np.zeros((rows + 2, columns + 2, len(bias)), np.int8)
    _convolve(source, weights, gain, bias if advice is None else bias + advice, stride, result)
    return result


def read_out(source: Map, filters: Filters) -> Singles:
    """As `convolve`, but neither rounded nor limited, and with no border."""
    result = np.empty((*source.shape[:2], len(filters.bias)), np.float32)
    _convolve(source, *filters, 1, result)
    return result[1:-1, 1:-1]


@kernel
def _convolve(
    source: Map, weights: NDArray[np.int8], gain: Singles, bias: Singles, stride: int, result: Map | Singles
) -> None:
    rows, columns, outputs = result.shape[0] - 2, result.shape[1] - 2, result.shape[2]
    side, inputs = weights.shape[1], source.shape[2]
    inset = 1 - side // 2
    for y in range(rows):
        for x in range(0, columns, CELLS):
            block = 0
            for output in range(0, outputs, LANES):
                tile = empty_tile()
                for dy in range(side):
                    first = ((y * stride + inset + dy) * source.shape[1] + x * stride + inset) * inputs
                    for _ in range(weights.shape[2]):
                        tile = add_products(
                            tile, weights, block, source, (first, stride * inputs, columns - x)
                        )
                        first, block = first + DEPTH, block + 1
                first = ((y + 1) * (columns + 2) + x + 1) * outputs + output
                store(tile, (gain, bias), output, result, (first, outputs, columns - x))


def add(first: Map, second: Map) -> Map:
    """OpenCV stops a sum of signed bytes at 127, the top of a feature's range."""
    return np.reshape(cv2.add(first.reshape(len(first), -1), second.reshape(len(first), -1)), first.shape)


def doubled(coarse: Map) -> Map:
    return coarse.repeat(2, axis=1)[:, 1:-1].repeat(2, axis=0)[1:-1]


def mean_features(source: Map) -> Singles:
    height, width, features = source.shape
    sums = cv2.reduce(source.reshape(-1, features).view(np.uint8), 0, cv2.REDUCE_SUM, dtype=cv2.CV_32F)
    return np.asarray(sums[0] / ((height - 2) * (width - 2)), np.float32)


def dense(features: Singles, weights: Singles, bias: Singles) -> Singles:
    # Not `@`: that would wake the BLAS library's threads and buffers for a few thousand products.
    return np.asarray(np.einsum("i,io->o", features, weights) + bias, np.float32)
