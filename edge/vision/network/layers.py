"""The four kinds of layer, in whole numbers.

A map is (row, column, feature) in bytes from 0 to 127. A signed map holds its values plus `SIGNED_ZERO`.
The kernels check no bounds, so each step checks its sources' shapes before it calls one.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.config.network import LANES, Layer, MapShape
from edge.vision.jit import kernel
from edge.vision.network.dot import DEPTH
from edge.vision.network.thumbnail import SIGNED_ZERO, TOP_FEATURE, Float32s
from edge.vision.network.tile import CELLS, add_lane_products, add_products, empty_tile, store

type Map = NDArray[np.uint8]
type Result = Map | Float32s
type Step = Callable[..., Result]


def step_of(layer: Layer, sources: list[MapShape]) -> Step:
    """A function from the layer's source maps to its own."""
    if layer.kind == "mean":
        return _mean
    return _Sum(layer, sources) if layer.kind == "add" else _Convolution(layer, sources)


def _zero_of(values: str) -> int:
    return SIGNED_ZERO if values == "signed" else 0


def _check(fits: bool, source: Map) -> None:
    if not (fits and source.dtype == np.uint8 and source.flags.c_contiguous):
        raise ValueError(f"a layer cannot take a map of shape {source.shape}")


def _padded(source: Map, edge: int, zero: int) -> Map:
    rows, _, features = source.shape
    borders = edge, edge, edge * features, edge * features
    flat = cv2.copyMakeBorder(source.reshape(rows, -1), *borders, cv2.BORDER_CONSTANT, value=zero)
    return np.asarray(flat, np.uint8).reshape(rows + 2 * edge, -1, features)


class _Convolution:
    def __init__(self, layer: Layer, sources: list[MapShape]) -> None:
        self._layer, self._inputs, self._zero = layer, sources[0].features, _zero_of(sources[0].values)
        weights = np.frombuffer(layer.weights, np.int8).reshape(layer.outputs, -1)
        self._gain = np.frombuffer(layer.gain, "<f4").copy()
        at_zero = self._zero * weights.sum(axis=1) * self._gain
        self._bias = (np.frombuffer(layer.bias, "<f4") - at_zero + _zero_of(layer.values)).astype(np.float32)
        self._kernel, depth = (_depthwise, 1) if layer.kind == "depthwise" else (_convolve, DEPTH)
        # In the order in which the kernels read them.
        blocks = weights.reshape(layer.outputs // LANES, LANES, layer.side, -1, depth)
        self._weights = blocks.transpose(0, 2, 3, 1, 4).copy()

    def __call__(self, source: Map, offsets: Float32s | None = None) -> Result:
        layer, (rows, columns, features) = self._layer, source.shape
        outputs = len(self._gain)
        _check(features == self._inputs and rows % layer.stride == columns % layer.stride == 0, source)
        shape = rows // layer.stride, columns // layer.stride, outputs
        result = cells = np.empty(shape, np.float32 if layer.values == "real" else np.uint8)
        if edge := layer.side // 2:
            source = _padded(source, edge, self._zero)
        elif layer.stride == 1:  # as one long row, which leaves no tile part empty
            source, cells = source.reshape(1, -1, features), result.reshape(1, -1, outputs)
        bias = self._bias if offsets is None else self._bias + offsets.reshape(outputs)
        self._kernel(source, self._weights, self._gain, bias, layer.stride, cells)
        return result


@kernel
def _convolve(
    source: Map, weights: NDArray[np.int8], gain: Float32s, bias: Float32s, stride: int, result: Result
) -> None:
    """Places are flat indices. A row of a window lies together in memory, and `tap` steps along it."""
    rows, columns, outputs = result.shape
    side, inputs = weights.shape[1], source.shape[2]
    step = stride * inputs
    for y in range(rows):
        for x in range(0, columns, CELLS):
            block = 0
            for output in range(0, outputs, LANES):
                tile = empty_tile()
                for dy in range(side):
                    tap = ((y * stride + dy) * source.shape[1] + x * stride) * inputs
                    for _ in range(weights.shape[2]):
                        tile = add_products(tile, weights, block, source, (tap, step, columns - x))
                        tap, block = tap + DEPTH, block + 1
                cell = y * columns + x
                store(tile, (gain, bias), output, result, (cell * outputs + output, outputs, columns - x))


@kernel
def _depthwise(
    source: Map, weights: NDArray[np.int8], gain: Float32s, bias: Float32s, stride: int, result: Result
) -> None:
    """As `_convolve`, but each output reads only its own feature."""
    rows, columns, features = result.shape
    side, step = weights.shape[1], stride * features
    for y in range(rows):
        for x in range(0, columns, CELLS):
            block = 0
            for output in range(0, features, LANES):
                tile = empty_tile()
                for dy in range(side):
                    tap = ((y * stride + dy) * source.shape[1] + x * stride) * features + output
                    for _ in range(side):
                        tile = add_lane_products(tile, weights, block, source, (tap, step, columns - x))
                        tap, block = tap + features, block + 1
                cell = y * columns + x
                store(tile, (gain, bias), output, result, (cell * features + output, features, columns - x))


class _Sum:
    def __init__(self, layer: Layer, sources: list[MapShape]) -> None:
        self._gains = np.frombuffer(layer.gain, "<f4").reshape(2, -1).copy()
        zeros = np.array([[_zero_of(source.values)] for source in sources], np.float32)
        self._bias = _zero_of(layer.values) - (zeros * self._gains).sum(axis=0)

    def __call__(self, first: Map, second: Map) -> Map:
        rows, columns, features = first.shape
        shifts = {(1, 1): 31, (rows / 2, columns / 2): 1, (rows, columns): 0}
        _check(features == len(self._bias), first)
        _check(second.shape[:2] in shifts and features == second.shape[2], second)
        result = np.empty_like(first)
        _add(first, second, self._gains, self._bias, shifts[second.shape[:2]], result)
        return result


@kernel
def _add(first: Map, second: Map, gains: Float32s, bias: Float32s, shift: int, result: Map) -> None:
    """A cell of `second` spans 2 ** `shift` cells of `first` each way."""
    for y in range(first.shape[0]):
        for x in range(first.shape[1]):
            row, column = np.uint64(y >> shift), np.uint64(x >> shift)
            for feature in range(first.shape[2]):
                own = np.float32(first[y, x, feature]) * gains[0, feature]
                other = np.float32(second[row, column, feature]) * gains[1, feature]
                whole = np.int32(own + other + bias[feature] + np.float32(0.5))
                result[y, x, feature] = min(max(whole, np.int32(0)), np.int32(TOP_FEATURE))


def _mean(source: Map) -> Map:
    return np.asarray(np.rint(source.mean(axis=(0, 1), keepdims=True)), np.uint8)
