"""Convolutions as matrix products, which suit both Muon and a CPU's bfloat16 units."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.constants import LEAST_VARIANCE


def windows(x: Tensor, width: int) -> Tensor:
    """(batch, length, size) to (batch, length - width + 1, width × size)."""
    count = x.shape[1] - width + 1
    return torch.cat([x[:, at : at + count] for at in range(width)], dim=-1)


def strongest(responses: Tensor, span: int | None = None) -> Tensor:
    """The maximum over axis 1 of (batch, length, filters), or over each `span` of it."""
    # Channels-last pooling is vectorised on CPUs, which `max` with indices is not.
    grid = responses[:, None].permute(0, 3, 1, 2)
    pooled = F.max_pool2d(grid, (1, span or responses.shape[1]), ceil_mode=True)[:, :, 0]
    return pooled.mT if span else pooled[..., 0]


class Highway(nn.Module):
    """Srivastava et al. (2015). At first the gate mostly carries the input through."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.transform, self.gate = nn.Linear(width, width), nn.Linear(width, width)
        nn.init.constant_(self.gate.bias, -2)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.gate(x).sigmoid() * (self.transform(x).relu() - x)


class FilterNorm(nn.BatchNorm1d):
    """Batch normalisation of pooled filters.

    Max-pooled features share a large common part. Left in, as LayerNorm leaves it, it makes all
    words drift to one vector, and the model learns to ignore its source.
    """

    def __init__(self, filters: int) -> None:
        super().__init__(filters, momentum=0.05)

    def forward(self, input: Tensor) -> Tensor:
        if self.training or self.running_var is None:
            return super().forward(input)
        # A filter that peaks on the space around every word has no variance. Dividing by that
        # would blow up the lag of its running mean, and ruin predictions under a sound loss.
        variance = self.running_var.clamp(min=LEAST_VARIANCE)
        return F.batch_norm(input, self.running_mean, variance, self.weight, self.bias)
