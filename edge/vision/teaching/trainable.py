"""A network's layers in PyTorch, so that they can be fitted and stored again."""

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn
from torch.nn import functional

from edge.config.network import PRETRAINED, Layer, Network, Values
from edge.vision.network.thumbnail import SIGNED_ZERO, TOP_FEATURE

_LIMITS = {"positive": (0, TOP_FEATURE), "signed": (-SIGNED_ZERO, TOP_FEATURE - SIGNED_ZERO)}
_TOP_WEIGHT = 127
_LEAST_GAIN = 1e-12
# A bias is fitted in these units, so that one learning rate suits it and the weights.
_BIAS_UNITS = {"positive": 8.0, "signed": 8.0, "real": 0.3}


def _gain_of(matrix: Tensor) -> Tensor:
    return (matrix.detach().abs().amax(1, keepdim=True) / _TOP_WEIGHT).clamp(min=_LEAST_GAIN)


def with_weights(layer: Layer, matrix: Tensor, bias: Tensor) -> Layer:
    """The layer with an (output, all else) matrix of floats stored as bytes and a gain for each output."""
    gain = _gain_of(matrix)
    weights = (matrix / gain).round().to(torch.int8)
    stored = (each.detach().cpu().numpy().tobytes() for each in (weights, gain.float(), bias.float()))
    return replace(layer, **dict(zip(("weights", "gain", "bias"), stored, strict=True)))


class Convolution(nn.Module):
    """Each row of `matrix` starts with a root mean square of 1, so a learning rate is a share of it."""

    scale: Tensor

    def __init__(self, layer: Layer) -> None:
        super().__init__()
        self.layer = layer
        weights = torch.tensor(np.frombuffer(layer.weights, np.int8), dtype=torch.float32)
        weights = weights.view(layer.outputs, -1)
        gain, bias = (torch.tensor(np.frombuffer(each, "<f4")) for each in (layer.gain, layer.bias))
        rms = weights.square().mean(1, keepdim=True).sqrt().clamp(min=1)
        self.matrix = nn.Parameter(weights / rms)
        self.bias = nn.Parameter(bias / _BIAS_UNITS[layer.values])
        self.register_buffer("scale", rms * gain[:, None])

    def _unscaled(self) -> tuple[Tensor, Tensor]:
        return self.matrix * self.scale, self.bias * _BIAS_UNITS[self.layer.values]

    def forward(self, source: Tensor, offsets: Tensor | None = None) -> Tensor:
        layer, (matrix, bias) = self.layer, self._unscaled()
        gain = _gain_of(matrix)
        matrix.data.div_(gain).round_().mul_(gain)  # as it will be stored
        kernel = matrix.view(layer.outputs, layer.side, layer.side, -1).permute(0, 3, 1, 2)
        groups = layer.outputs if layer.kind == "depthwise" else 1
        sums = functional.conv2d(source, kernel, bias, layer.stride, layer.side // 2, groups=groups)
        return sums if offsets is None else sums + offsets

    def stored(self) -> Layer:
        return with_weights(self.layer, *self._unscaled())


class Sum(nn.Module):
    gains: Tensor

    def __init__(self, layer: Layer) -> None:
        super().__init__()
        self.register_buffer("gains", torch.tensor(np.frombuffer(layer.gain, "<f4")).view(2, -1, 1, 1))
        self._is_plain = bool((self.gains == 1).all())

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        if 2 * second.shape[2] == first.shape[2]:
            second = functional.interpolate(second, scale_factor=2)
        return first + second if self._is_plain else first * self.gains[0] + second * self.gains[1]


class Mean(nn.Module):
    def forward(self, source: Tensor) -> Tensor:
        return source.mean((2, 3), keepdim=True)


def torch_step_of(layer: Layer) -> nn.Module:
    match layer.kind:
        case "mean":
            return Mean()
        case "add":
            return Sum(layer)
    return Convolution(layer)


def limited(result: Tensor, values: Values) -> Tensor:
    if values != "real":
        result = functional.hardtanh(result, *_LIMITS[values])
        result.data.round_()  # unseen by the gradient, which would otherwise be zero
    return result


class Trainable(nn.Module):
    """A network's layers, except the pretrained ones.

    Maps are (batch, feature, row, column), and are rounded as in the runtime.
    """

    def __init__(self, network: Network) -> None:
        super().__init__()
        self._network = network
        self._layers = [layer for layer in network.layers if not layer.name.startswith(PRETRAINED)]
        self.steps = nn.ModuleList(torch_step_of(layer) for layer in self._layers)

    def forward(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        maps = dict(inputs)
        for layer, step in zip(self._layers, self.steps, strict=True):
            maps[layer.name] = limited(step(*(maps[name] for name in layer.sources)), layer.values)
        return maps

    def stored(self) -> Network:
        fitted = {step.layer.name: step.stored() for step in self.steps if isinstance(step, Convolution)}
        layers = tuple(fitted.get(layer.name, layer) for layer in self._network.layers)
        return Network(layers, self._network.inputs)
