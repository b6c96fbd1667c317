"""The file that holds a network: a list of layers with their weights, and no code.

It is the network's one definition. `edge.vision.network` runs the list, and PyTorch fits it.
"""

import functools
from importlib.resources import as_file, files
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

import msgspec
from msgspec import Meta

from edge.config.small_file import read_small_file
from edge.model.ids import digest

FORMAT = 1

type Shipped = Literal["default", "large", "health", "counting"]
type Values = Literal["positive", "signed", "real"]
"""Whole numbers from 0 to 127, whole numbers from -64 to 63, or floats."""

PRETRAINED = "pretrained."
"""Begins the names of the layers that are never fitted, and so stay general."""

LANES = 16  # a layer's features come in whole vectors of this many
COARSEST_STRIDE = 32

_MAX_BYTES = 32_000_000
_MAX_LAYERS = 500
_MAX_FEATURES_A_PIXEL = 1024  # summed over the layers; the large network has about 130


class MapShape(NamedTuple):
    features: int
    stride: int  # thumbnail pixels across a cell; 0 is one cell for the whole picture
    values: Values


INPUTS = {
    "picture": MapShape(4, 1, "signed"),
    "colours": MapShape(4, 1, "signed"),
    "tone": MapShape(4, 0, "signed"),
}
LARGE_INPUTS = INPUTS | {"advice": MapShape(768, 8, "signed")}
OUTPUTS = {"rules": MapShape(LANES, 4, "real"), "notes": MapShape(LANES, 4, "real")}
HEALTH_INPUTS = {"surroundings": MapShape(4, 1, "signed")}
COUNTING_INPUTS = {"plant": MapShape(4, 1, "signed")}
_SHIPPED: dict[Shipped, tuple[dict[str, MapShape], dict[str, MapShape]]] = {
    "default": (INPUTS, OUTPUTS),
    "large": (LARGE_INPUTS, OUTPUTS),
    "health": (HEALTH_INPUTS, {"tissue": MapShape(LANES, 2, "real")}),
    "counting": (COUNTING_INPUTS, {"leaves": MapShape(LANES, 4, "real")}),
}


def outputs_for(inputs: dict[str, MapShape]) -> dict[str, MapShape]:
    """What a network must give, which its inputs tell."""
    return next(outputs for its_inputs, outputs in _SHIPPED.values() if its_inputs == inputs)


class Layer(msgspec.Struct, frozen=True, omit_defaults=True):
    """One step from named maps to a new map, which takes the layer's name.

    A convolution gives `sum(weights * source) * gain + bias`, rounded and limited to its `values`.
    `weights` are int8 by (output, row, column, input); in a depthwise one each output has one input.
    `gain` and `bias` are a little-endian float32 for each output. A second source, of one real cell, adds
    to the bias. `add` stretches its second source
    over its first, and its `gain` has a factor for each feature of the first and then of the second.
    """

    name: str
    kind: Literal["convolve", "depthwise", "add", "mean"]
    sources: Annotated[tuple[str, ...], Meta(max_length=2)]
    values: Values
    side: Literal[1, 3, 5] = 1
    stride: Literal[1, 2] = 1
    weights: bytes = b""
    gain: bytes = b""
    bias: bytes = b""

    @property
    def outputs(self) -> int:
        return len(self.gain) // 4

    def shape_from(self, sources: list[MapShape]) -> MapShape:
        """The shape of this layer's map. Raises ValueError if the layer does not fit its sources."""
        counts = {"add": [2], "convolve": [1, 2]}.get(self.kind, [1])
        if len(sources) not in counts or sources[0].values == "real":
            raise ValueError(f"layer {self.name} has the wrong sources")
        first, last = sources[0], sources[-1]
        if self.kind == "mean":
            fits, shape = self.values == first.values, first._replace(stride=0)
        elif self.kind == "add":
            fits = first.features == last.features and last.stride in (0, first.stride, 2 * first.stride)
            fits &= len(self.gain) == 2 * 4 * first.features and last.values != "real"
            shape = first._replace(values=self.values)
        else:
            inputs = first.features if self.kind == "convolve" else 1
            fits = len(self.weights) == self.outputs * self.side**2 * inputs
            fits &= len(self.bias) == len(self.gain) == 4 * self.outputs
            fits &= self.kind == "convolve" or self.outputs == first.features
            fits &= sources[1:] in ([], [MapShape(self.outputs, 0, "real")])
            fits &= bool(first.stride) or self.stride == 1
            shape = MapShape(self.outputs, first.stride * self.stride, self.values)
        fits &= shape.features > 0 and shape.features % LANES == 0 and shape.stride <= COARSEST_STRIDE
        if not fits or (self.values == "real" and self.kind != "convolve"):
            raise ValueError(f"layer {self.name} does not fit its sources")
        return shape


type _Layers = Annotated[tuple[Layer, ...], Meta(max_length=_MAX_LAYERS)]


class _Stored(msgspec.Struct):
    leafedge_network: int
    checksum: str = ""
    layers: msgspec.Raw = msgspec.Raw()


class Network:
    """Layers whose shapes are known to fit together, since the kernels check no bounds."""

    def __init__(self, layers: tuple[Layer, ...], inputs: dict[str, MapShape] = INPUTS) -> None:
        self.layers, self.inputs, self.shapes = layers, inputs, dict(inputs)
        for layer in layers:
            if layer.name in self.shapes or not self.shapes.keys() >= set(layer.sources):
                raise ValueError(f"layer {layer.name} is out of order")
            self.shapes[layer.name] = layer.shape_from([self.shapes[name] for name in layer.sources])
        if any(self.shapes.get(name) != shape for name, shape in outputs_for(inputs).items()):
            raise ValueError("it gives no colour rules")
        if sum(s.features / s.stride**2 for s in self.shapes.values() if s.stride) > _MAX_FEATURES_A_PIXEL:
            raise ValueError("it needs too much memory")
        self._checksum = digest(msgspec.msgpack.encode(layers))

    def encode(self) -> bytes:
        layers = msgspec.Raw(msgspec.msgpack.encode(self.layers))
        return msgspec.msgpack.encode(_Stored(FORMAT, self._checksum, layers))

    def fingerprint(self) -> str:
        return self._checksum

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Network) and self._checksum == other._checksum

    def __hash__(self) -> int:
        return hash(self._checksum)

    @classmethod
    def read(cls, path: Path, inputs: dict[str, MapShape] = INPUTS) -> Self:
        try:
            stored = msgspec.msgpack.decode(read_small_file(path, _MAX_BYTES), type=_Stored)
        except OSError as error:
            raise ValueError(f"cannot read {path}: {error.strerror}") from error
        except msgspec.DecodeError, UnicodeDecodeError, RecursionError:
            advice = "copy it again, or make one with `leafedge teach`"
            raise ValueError(f"{path} is not a whole network; {advice}") from None
        if stored.leafedge_network > FORMAT:
            raise ValueError(f"{path} was made by a newer leafedge; upgrade this one")
        if stored.checksum != digest(bytes(stored.layers)):
            raise ValueError(f"{path} is damaged; copy it again")
        try:
            return cls(msgspec.msgpack.decode(stored.layers, type=_Layers), inputs)
        except ValueError as error:
            raise ValueError(f"{path} is not a network for one camera: {error}") from None


@functools.cache
def shipped(name: Shipped) -> Network:
    with as_file(files("edge") / "weights" / f"{name}.network") as path:
        return Network.read(path, _SHIPPED[name][0])
