"""Dropout that is cheap on a CPU."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Dropout whose `rate` the training loop sets, in steps of 1/256.

    PyTorch draws one random number per element on a single thread, which costs as much as the
    matrix product beside it. Here one 64-bit draw decides eight elements.
    """

    rate = 0.0

    def forward(self, x: Tensor) -> Tensor:
        threshold = round(256 * self.rate)
        if not self.training or not threshold:
            return x
        draws = torch.empty(-(-x.numel() // 8), dtype=torch.int64, device=x.device)
        chances = draws.random_(-(2**63), None).view(torch.uint8)[: x.numel()].view(x.shape)
        return x * chances.ge_(threshold).to(x.dtype).mul_(256 / (256 - threshold))
