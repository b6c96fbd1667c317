"""Muon for the weights, which it fits in far fewer steps than Adam does, and Adam for the biases.

PyTorch's own Muon works in bfloat16, which doubles a fit's time on a processor with no instructions for it.
"""

import math

import torch
from torch import Tensor, nn

_MOMENTUM, _DECAY = 0.95, 0.01
_ADAM_STEP = 0.2  # This is the root mean square of a usual Adam step, so that one rate suits both optimisers.
# Each round of this odd polynomial takes a matrix's singular values nearer to 1.
_ROUNDS, _LINEAR, _CUBIC, _QUINTIC = 4, 3.4445, -4.775, 2.0315


def _orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(_ROUNDS):
        square = matrix @ matrix.T
        matrix = _LINEAR * matrix + (_CUBIC * square + _QUINTIC * square @ square) @ matrix
    return matrix


class Optimiser:
    def __init__(self, model: nn.Module, rate: float) -> None:
        self._model, self._rate = model, rate
        self._momenta = {each: torch.zeros_like(each) for each in model.parameters() if each.ndim == 2}
        biases = [each for each in model.parameters() if each.ndim == 1]
        self._adam = torch.optim.Adam(biases, betas=(0.9, 0.99), fused=True)

    def step(self, loss: Tensor, done: float) -> None:
        """As `done` goes from 0 to 1, the rate rises quickly, holds, and falls to nearly nothing."""
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
        rate = self._rate * min(0.05 + 40 * done, 1, 1.4 * (1 - done) + 0.005)
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        for matrix, momentum in self._momenta.items():
            assert matrix.grad is not None
            ahead = matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
            length = rate * _ADAM_STEP * math.sqrt(max(matrix.shape))
            matrix.data.mul_(1 - rate * _DECAY).sub_(_orthogonalised(ahead), alpha=length)
        self._model.zero_grad()
