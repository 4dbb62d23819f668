"""Gradient-based subword tokenisation, the front end of Charformer (Tay et al. 2021)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.nn.readers.downsampler import Downsampler, filled, padded
from wordshape.nn.transformer import attention_bias
from wordshape.settings import ModelSettings

_LARGEST = 5  # Both the largest block and the width of the convolution.


class Charformer(Downsampler):
    """Each character is a learned mixture of the means of the blocks that hold it.

    The causal form avoids the leaks that Edman et al. (2022) found: its convolution looks left,
    its blocks stay inside one group of `factor`, and its choices are not calibrated.
    """

    def __init__(self, settings: ModelSettings, *, is_causal: bool = False) -> None:
        super().__init__(settings, is_causal=is_causal)
        width = settings.width
        self.depthwise = nn.Parameter(torch.randn(_LARGEST, width) * _LARGEST**-0.5)
        self.pointwise, self.score = nn.Linear(width, width), nn.Linear(width, 1, bias=False)
        self.norm = nn.LayerNorm(width)

    def shorten(self, x: Tensor, is_real: Tensor) -> Tensor:
        batch, length, width = x.shape
        wider, taps = padded(x, _LARGEST, is_causal=self.is_causal), self.depthwise.to(x.dtype)
        x = self.pointwise(sum(wider[:, at : at + length] * tap for at, tap in enumerate(taps)))
        x, real = x * is_real, is_real.to(x.dtype)
        if self.is_causal:
            x, real = x.reshape(-1, self.factor, width), real.reshape(-1, self.factor, 1)
        sizes = range(1, 1 + min(_LARGEST, self.factor if self.is_causal else _LARGEST))
        blocks = [
            _means(x, real, size).repeat_interleave(size, dim=1)[:, : x.shape[1]] for size in sizes
        ]
        choices = torch.cat([self.score(block) for block in blocks], dim=-1).softmax(dim=-1)
        if not self.is_causal:
            bias = attention_bias(~is_real.mT, choices.dtype)
            choices = F.softmax(choices @ choices.mT + bias, dim=-1) @ choices
        mixed = sum(block * choices[..., at, None] for at, block in enumerate(blocks)) * real
        return self.norm(_means(mixed, real, self.factor).reshape(batch, -1, width))


def _means(x: Tensor, real: Tensor, size: int) -> Tensor:
    """The mean over the real positions of each block of `size`."""
    sums, counts = (filled(y, size).unflatten(1, (-1, size)).sum(dim=2) for y in (x, real))
    return sums / counts.clamp(min=1)
