"""The inverse of `export`, so that a fit can go on from the shipped weights."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from edge.vision.network import RULE_TERMS
from training.export import STEP, Parts
from training.network import INPUT_STEPS, INPUT_ZEROS, OPPONENTS, RULE_GAIN, ContextNetwork, Layer


@torch.no_grad()
def restore(path: Path) -> ContextNetwork:
    """The batch norms' statistics are not stored, so the network is left in the mode that fixes them."""
    stored: dict[str, Parts] = {}
    for key, array in np.load(path).items():
        name, part = key.split(".")
        stored.setdefault(name, {})[part] = torch.from_numpy(array)
    network = ContextNetwork().eval()
    for name, layer in network.named_children():
        if isinstance(layer, Layer):
            _unfold(layer, *(_first if layer is network.down2 else _inner)(stored[name]))
    _last(network, stored["rule"])
    _dense(network, stored)
    return network


def _inner(parts: Parts) -> tuple[Tensor, Tensor]:
    return parts["kernel"] * parts["gain"], parts["bias"] * STEP


def _first(parts: Parts) -> tuple[Tensor, Tensor]:
    kernel = parts["kernel"][:, :, : len(INPUT_ZEROS)] * parts["gain"]
    bias = parts["bias"] + (kernel * INPUT_ZEROS[:, None]).sum((0, 1, 2))
    return kernel * STEP / INPUT_STEPS[:, None], bias * STEP


def _unfold(layer: Layer, kernel: Tensor, bias: Tensor) -> None:
    """Each row of the matrix gets a length of one, as at the start of a fit, and the norm takes the rest."""
    matrix = kernel.permute(3, 0, 1, 2).flatten(1)
    lengths = matrix.norm(dim=1).clamp(min=1e-12)
    layer.matrix.copy_(matrix / lengths[:, None])
    layer.norm.weight.copy_(lengths)
    layer.norm.bias.copy_(bias)


def _last(network: ContextNetwork, parts: Parts) -> None:
    from_bgr = torch.block_diag(OPPONENTS, torch.eye(1)).inverse() / RULE_GAIN
    kernel = (parts["kernel"] * parts["gain"])[..., :RULE_TERMS] @ from_bgr / STEP
    network.rule.load_state_dict(
        {"weight": kernel.permute(3, 2, 0, 1), "bias": parts["bias"][:RULE_TERMS] @ from_bgr}
    )


def _dense(network: ContextNetwork, stored: dict[str, Parts]) -> None:
    from_cast = 2 * OPPONENTS.inverse()
    from_summary = torch.block_diag(torch.eye(network.scene.in_features - 3) / STEP, from_cast)
    cast, scene, colourless = stored["cast"], stored["scene"], stored["colourless"]
    network.cast.load_state_dict({"weight": STEP * cast["kernel"].T @ from_cast})
    network.scene.load_state_dict({"weight": scene["kernel"].T @ from_summary, "bias": scene["bias"]})
    network.colourless.load_state_dict({"weight": colourless["kernel"].T, "bias": colourless["bias"]})
    advice = [stored[name] for name in ("advice16", "advice8", "advice4")]
    weight, bias = (STEP * torch.cat([each[part] for each in advice], -1) for part in ("kernel", "bias"))
    network.advice.load_state_dict({"weight": weight.T, "bias": bias})
