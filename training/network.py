"""The context network in PyTorch. `edge.vision.network` runs the same layers from the exported weights."""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from edge.vision.colour_rule import SHADOW_FLOOR
from edge.vision.network import RULE_TERMS
from edge.vision.thumbnail import FEATURE_STEPS, FEATURE_ZEROS

# Brightness and two colour differences from blue, green and red. The differences are small and matter
# most, so they are scaled up; fitting is much quicker in these terms, and export folds them away.
OPPONENTS = torch.tensor([[1 / 3, 1 / 3, 1 / 3], [0, 5, -5], [-3, 3, 0]])
RULE_GAIN = 3.0
# What one step of each of a thumbnail's features is worth, in those terms.
INPUT_STEPS = torch.tensor([1, 5, 3]) / torch.tensor(FEATURE_STEPS)
INPUT_ZEROS = torch.tensor(FEATURE_ZEROS)

# Features stop here, so that one fixed step turns them all into bytes.
CEILING = 6.0

# Features at each scale, in whole `LANES`.
_AT2, _AT4, _AT8, _AT16 = 16, 32, 48, 64
ADVISED = [_AT16, _AT8, _AT4]

# The rows and columns on which the loss is taken. Neighbours say much the same, and cost as much.
JUDGED = slice(None, None, 2)


class Layer(nn.Module):
    """Convolution, batch norm and a capped ReLU. The kernel is held as a matrix, which Muon needs."""

    def __init__(self, inputs: int, outputs: int, side: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.side, self.stride = side, stride
        self.matrix = nn.Parameter(torch.randn(outputs, side * side * inputs) / (side * inputs**0.5))
        self.norm = nn.BatchNorm2d(outputs)

    def kernel(self) -> Tensor:
        return self.matrix.view(len(self.matrix), self.side, self.side, -1)

    def forward(self, x: Tensor, offset: Tensor | None = None) -> Tensor:
        x = self.norm(
            functional.conv2d(x, self.kernel().permute(0, 3, 1, 2), None, self.stride, self.side // 2)
        )
        return _capped(x if offset is None else x + offset.to(x.dtype)[..., None, None])

    def folded(self) -> tuple[Tensor, Tensor]:
        """The kernel as (row, column, input, output) and the bias, with the norm folded in."""
        assert self.norm.running_var is not None
        assert self.norm.running_mean is not None
        gain = self.norm.weight / torch.sqrt(self.norm.running_var + self.norm.eps)
        return self.kernel().permute(1, 2, 3, 0) * gain, self.norm.bias - self.norm.running_mean * gain


def _capped(x: Tensor) -> Tensor:
    return functional.hardtanh(x, 0, CEILING, inplace=True)


def _doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2)


class ContextNetwork(nn.Module):
    """A U-Net; a layer's name ends in how many times smaller than the thumbnail its output is."""

    def __init__(self) -> None:
        super().__init__()
        self.down2, self.down4, self.look4 = (
            Layer(len(INPUT_STEPS), _AT2, 3, 2),
            Layer(_AT2, _AT4, 3, 2),
            Layer(_AT4, _AT4),
        )
        self.down8, self.look8 = Layer(_AT4, _AT8, 3, 2), Layer(_AT8, _AT8)
        self.down16, self.look16 = Layer(_AT8, _AT16, 3, 2), Layer(_AT16, _AT16)
        self.wide16, self.join16, self.up16 = Layer(_AT16, _AT16), Layer(_AT16, _AT16), Layer(_AT16, _AT8, 1)
        self.join8, self.up8 = Layer(_AT8, _AT8), Layer(_AT8, _AT4, 1)
        self.join4 = Layer(_AT4, _AT4)
        self.cast = nn.Linear(3, _AT2, bias=False)
        self.scene, self.advice = nn.Linear(_AT16 + 3, _AT16), nn.Linear(_AT16, sum(ADVISED))
        self.colourless = nn.Linear(_AT16, 1)
        self.rule = nn.Conv2d(_AT4, RULE_TERMS, 1)

    def forward(self, features: Tensor, log_cast: Tensor) -> tuple[Tensor, Tensor]:
        """From (batch, row, column, 3) and (batch, 3) to rules, and the log odds of colourless light."""
        cast = log_cast @ OPPONENTS.T / 2
        x = ((features - INPUT_ZEROS) * INPUT_STEPS).permute(0, 3, 1, 2)
        with torch.autocast("cpu", torch.bfloat16):
            at4 = self.look4(self.down4(self.down2(x, self.cast(cast))))
            at8 = self.look8(self.down8(at4))
            at16 = self.look16(self.down16(at8))
            scene = functional.relu(self.scene(torch.cat([at16.mean((2, 3)), cast], 1)))
            for16, for8, for4 = self.advice(scene).split(ADVISED, 1)
            x = self.up16(self.join16(_capped(at16 + self.wide16(at16, for16))))
            x = self.up8(self.join8(_capped(at8 + _doubled(x)), for8))
            x = self.join4(_capped(at4 + _doubled(x)), for4)
        return RULE_GAIN * self.rule(x.float()), self.colourless(scene.float())[:, 0]


@cache
def _stretch(cells: int) -> Tensor:
    """Linear interpolation as a matrix, whose gradient is far quicker than `interpolate`'s."""
    stretched = functional.interpolate(torch.eye(cells)[None], scale_factor=4, mode="linear")
    return stretched[0, :, JUDGED].contiguous()


def rule_terms(balanced: NDArray[np.float32]) -> NDArray[np.float32]:
    """What a rule's four numbers multiply, from three balanced planes; see `edge.vision.colour_rule`."""
    terms = np.ones((4, *balanced.shape[1:]), np.float32)
    terms[:3] = np.tensordot(OPPONENTS.numpy(), balanced, 1)
    terms *= 1 / (terms[0] + SHADOW_FLOOR)
    return terms


def log_odds(rules: Tensor, terms: Tensor) -> Tensor:
    """Apply square grids of rules to the judged pixels; both are (batch, 4, row, column)."""
    stretch = _stretch(rules.shape[3])
    return (((rules.contiguous() @ stretch).mT.contiguous() @ stretch).mT * terms).sum(1)
