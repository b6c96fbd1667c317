"""The layers of a network that has not been fitted yet: a pretrained MobileNetV4 under a new U-Net."""

from collections.abc import Iterator
from typing import Any, Literal

import timm
import torch
from msgspec.structs import replace
from torch import Tensor, nn

from edge.config.network import (
    INPUTS,
    LANES,
    LARGE_INPUTS,
    PRETRAINED,
    Layer,
    MapShape,
    Network,
    Values,
    outputs_for,
)
from edge.vision.network.tensors import imagenet_input
from edge.vision.network.thumbnail import SIGNED_ZERO, TOP_FEATURE
from edge.vision.teaching.trainable import with_weights

MOBILENET = "mobilenetv4_conv_small.e2400_r224_in1k"

_RARE_SHARE = 2e-4  # of a pretrained feature's values may pass the end of its range
_LEAST_REACH = 0.1  # of the layer's median: a feature that the samples hardly woke must still have room
_USUAL_FEATURE = 20.0


class Builder:
    def __init__(self, inputs: dict[str, MapShape]) -> None:
        self.layers: list[Layer] = []
        self.shapes, self._outputs = dict(inputs), outputs_for(inputs)

    def put(self, layer: Layer) -> str:
        self.shapes[layer.name] = layer.shape_from([self.shapes[name] for name in layer.sources])
        self.layers.append(layer)
        return layer.name

    def convolve(
        self,
        name: str,
        *sources: str,
        outputs: int,
        values: Values = "positive",
        side: Literal[1, 3] = 1,
        stride: Literal[1, 2] = 1,
    ) -> str:
        """A convolution with random weights that keep features at their usual size."""
        inputs = side * side * self.shapes[sources[0]].features
        is_output = name in self._outputs
        gain = 1 / _USUAL_FEATURE if is_output else 2**0.5 if values == "positive" else 0.7
        matrix = torch.randn(outputs, inputs) * gain / inputs**0.5
        return self.put(
            with_weights(Layer(name, "convolve", sources, values, side, stride), matrix, torch.zeros(outputs))
        )

    def add(
        self, name: str, first: str, second: str, values: Values = "positive", gains: Tensor | None = None
    ) -> str:
        gains = torch.ones(2, self.shapes[first].features) if gains is None else gains
        return self.put(Layer(name, "add", (first, second), values, gain=gains.numpy().tobytes()))

    def advise(self, name: str, advised: str, source: str, stride: Literal[1, 2] = 1) -> str:
        """A map plus a 1 x 1 convolution of another."""
        features = self.shapes[advised].features
        return self.add(
            name,
            advised,
            self.convolve(f"{name}.advice", source, outputs=features, values="signed", stride=stride),
        )

    def offsets(self, name: str, source: str, outputs: int) -> str:
        return self.convolve(name, source, outputs=outputs, values="real")


def _units(block: Any) -> list[tuple[nn.Conv2d, Any]]:
    """A block's convolutions, each with the norm and activation that follow it."""
    convolutions = [module for module in block.modules() if isinstance(module, nn.Conv2d)]
    norms = [module for module in block.modules() if isinstance(module, nn.BatchNorm2d)]
    return list(zip(convolutions, norms, strict=True))


def _blocks(model: Any) -> Iterator[tuple[list[tuple[nn.Conv2d, Any]], bool]]:
    """Each block's units, and whether its input is added to its output."""
    yield [(model.conv_stem, model.bn1)], False
    for stage in model.blocks:
        for block in stage:
            yield _units(block), block.has_skip


def _steps_a_unit(values: Tensor, top: int) -> Tensor:
    """The scale at which each feature goes up to `top`, but for rare values."""
    flat = values.transpose(0, 1).flatten(1).abs()
    reach = flat.topk(1 + int(_RARE_SHARE * flat.shape[1])).values[:, -1]
    return top / reach.clamp(min=_LEAST_REACH * float(reach.median()) + 1e-3)


def _is_positive(norm: Any) -> bool:
    return isinstance(norm.act, nn.ReLU)


def _folded(convolution: nn.Conv2d, norm: Any) -> tuple[Tensor, Tensor]:
    """The kernel as (output, row, column, input) and the bias, with the norm folded in."""
    gain = norm.weight / torch.sqrt(norm.running_var + norm.eps)
    return convolution.weight.permute(0, 2, 3, 1) * gain[
        :, None, None, None
    ], norm.bias - norm.running_mean * gain


def _reading_features(kernel: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
    """The first kernel and bias, changed to read a thumbnail's four features."""
    at_zero = imagenet_input(torch.zeros(1, 4, 1, 1))[0, :, 0, 0]
    slopes = imagenet_input(torch.eye(4)[..., None, None])[..., 0, 0] - at_zero
    return kernel @ slopes.T, bias + (kernel @ at_zero).sum((1, 2))


@torch.no_grad()
def _add_pretrained(builder: Builder, samples: Tensor) -> list[str]:
    """Copy MobileNetV4's layers, scaled so that each feature fills a byte. Returns each stride's last map."""
    model = timm.create_model(MOBILENET, pretrained=True).eval()
    values = imagenet_input(samples)
    source, source_steps, last_by_stride = "picture", torch.ones(4), {}
    for units, has_skip in _blocks(model):
        block_input, input_values, input_steps = source, values, source_steps
        for convolution, norm in units:
            kernel, bias = _folded(convolution, norm)
            if source == "picture":
                kernel, bias = _reading_features(kernel, bias)
            values, is_depthwise = norm(convolution(values)), convolution.groups > 1
            own_steps = _steps_a_unit(values, TOP_FEATURE if _is_positive(norm) else SIGNED_ZERO)
            kernel = kernel / (source_steps[:, None, None, None] if is_depthwise else source_steps)
            layer = Layer(
                f"{PRETRAINED}{len(builder.layers)}",
                "depthwise" if is_depthwise else "convolve",
                (source,),
                "positive" if _is_positive(norm) else "signed",
                kernel.shape[1],  # type: ignore[arg-type]
                convolution.stride[0],  # type: ignore[arg-type]
            )
            source = builder.put(
                with_weights(layer, kernel.flatten(1) * own_steps[:, None], bias * own_steps)
            )
            source_steps = own_steps
        if has_skip:
            values = values + input_values
            own_steps = _steps_a_unit(values, SIGNED_ZERO)
            gains = own_steps / torch.stack([source_steps, input_steps])
            source, source_steps = (
                builder.add(f"{source}.sum", source, block_input, "signed", gains),
                own_steps,
            )
        last_by_stride[builder.shapes[source].stride] = source
    return list(last_by_stride.values())


def _add_meaning(build: Builder, samples: Tensor, *, large: bool) -> tuple[str, str]:
    """What the pretrained models make of each place, at strides 16 and 8."""
    *_, at8, at16, at32 = _add_pretrained(build, samples)
    meaning16 = build.convolve("meaning16.near", at16, outputs=96, values="signed")
    meaning16 = build.advise("meaning16.far", meaning16, build.convolve("meaning32", at32, outputs=128))
    if large:
        meaning16 = build.advise(
            "meaning16.large", meaning16, build.convolve("large", "advice", outputs=128), stride=2
        )
    meaning16 = build.convolve("meaning16", meaning16, outputs=96, side=3)
    meaning8 = build.convolve("meaning8.near", at8, outputs=64, values="signed")
    meaning8 = build.advise("meaning8.far", meaning8, meaning16)
    if large:
        meaning8 = build.advise("meaning8.large", meaning8, "large")
    return meaning16, build.convolve("meaning8", meaning8, outputs=64)


def unfitted(samples: Tensor, *, large: bool) -> Network:
    """A U-Net, in which a layer's name ends in how many times smaller than the thumbnail its map is.

    The pretrained features advise it on the way back up. So does a summary of the whole scene, since neither
    a lamp nor a closed canopy can be told from close by. `samples` are some thumbnails' `picture`, which
    show how large the pretrained layers' values get.
    """
    inputs = LARGE_INPUTS if large else INPUTS
    build = Builder(inputs)
    convolve, add, advise, offsets = build.convolve, build.add, build.advise, build.offsets
    meaning16, meaning8 = _add_meaning(build, samples, large=large)

    at2 = convolve("down2", "colours", offsets("cast2", "tone", 16), outputs=16, side=3, stride=2)
    at4 = convolve("look4", convolve("down4", at2, outputs=32, side=3, stride=2), outputs=32, side=3)
    at8 = convolve("look8", convolve("down8", at4, outputs=48, side=3, stride=2), outputs=48, side=3)
    at16 = convolve("look16", convolve("down16", at8, outputs=64, side=3, stride=2), outputs=64, side=3)
    at16 = advise("advised16", at16, meaning16)

    summary = build.put(Layer("summary", "mean", (at16,), "positive"))
    scene = convolve("scene", summary, offsets("cast", "tone", 64), outputs=64)
    wide16 = convolve("wide16", at16, offsets("scene16", scene, 64), outputs=64, side=3)
    join16 = convolve("join16", add("sum16", at16, wide16), outputs=64, side=3)
    sum8 = advise("advised8", add("sum8", at8, convolve("up16", join16, outputs=48)), meaning8)
    join8 = convolve("join8", sum8, offsets("scene8", scene, 48), outputs=48, side=3)
    up8 = advise("advised4", convolve("up8", join8, outputs=32), meaning8)
    join4 = convolve("join4", add("sum4", at4, up8), offsets("scene4", scene, 32), outputs=32, side=3)
    convolve("rules", join4, outputs=LANES, values="real")

    near = convolve("notes.near", join4, offsets("notes.scene", scene, 32), outputs=32, values="signed")
    far = advise("notes.far", convolve("notes.joined", join8, outputs=64, values="signed"), meaning8)
    convolve("notes", advise("notes.sum", near, far), outputs=LANES, values="real")
    return Network(tuple(build.layers), inputs)


def with_advice(small: Network, samples: Tensor) -> Network:
    """The large network, going on from a small one's weights."""
    known = {layer.name: layer for layer in small.layers}
    layers = (
        replace(known[layer.name], sources=layer.sources) if layer.name in known else layer
        for layer in unfitted(samples, large=True).layers
    )
    return Network(tuple(layers), LARGE_INPUTS)
