"""The losses that Libovický and Fraser (2022) give each cell of a lattice."""

import torch
from torch import Tensor

from wordshape.nn.lattice import shifted


def em_loss(arcs: Tensor, alpha: Tensor) -> Tensor:
    """How far the edits that arrive in a cell are from their expected shares, by KL divergence.

    β is common to all of them and cancels, so no backward recursion is needed.
    """
    with torch.no_grad():
        left = shifted(alpha, axis=2)
        expected = (torch.stack([shifted(alpha), left, shifted(left)], -1) + arcs).log_softmax(-1)
    losses = (expected.exp() * (expected - arcs)).sum(dim=-1)
    losses[:, 0, 0] = 0
    return losses


def interpretability_loss(alpha: Tensor) -> Tensor:
    """α, weighted by how far the cell lies outside the three middle diagonals."""
    rows, columns = (torch.arange(size, device=alpha.device) for size in alpha.shape[1:])
    return alpha.clamp(max=0).exp() * ((rows[:, None] - columns).abs() - 1).clamp(min=0)
