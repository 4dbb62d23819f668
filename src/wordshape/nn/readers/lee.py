"""Convolutions, max-pooling and highway layers, after Lee et al. (2017)."""

import torch
from torch import Tensor, nn

from wordshape.nn.convolution import Highway, strongest, windows
from wordshape.nn.dropout import Dropout
from wordshape.nn.readers.downsampler import Downsampler, padded
from wordshape.nn.transformer import feed_forward
from wordshape.settings import ModelSettings

_SHARES = {1: 1, 3: 2, 5: 4, 7: 4, 9: 2}  # Of the filters, by their width.


class Lee(Downsampler):
    def __init__(self, settings: ModelSettings, *, is_causal: bool = False) -> None:
        super().__init__(settings, is_causal=is_causal)
        width, unit = settings.width, max(1, settings.filters // sum(_SHARES.values()))
        self.convolutions = nn.ModuleList(
            nn.Linear(span * self.symbol_width, unit * share) for span, share in _SHARES.items()
        )
        self.projection = nn.Linear(unit * sum(_SHARES.values()), width)
        self.highways = nn.Sequential(Highway(width), Highway(width), nn.LayerNorm(width))
        self.feed_forwards = nn.ModuleList(feed_forward(width, 2 * width) for _ in range(2))
        self.norm, self.dropout = nn.LayerNorm(width), Dropout()

    @staticmethod
    def width_of_symbols(settings: ModelSettings) -> int:
        return settings.character_width

    def shorten(self, x: Tensor, is_real: Tensor) -> Tensor:
        responses = [
            convolve(windows(padded(x, span, is_causal=self.is_causal), span))
            for span, convolve in zip(_SHARES, self.convolutions, strict=True)
        ]
        # After ReLU nothing is below zero, so zeroed padding never wins the pooling.
        x = self.projection(torch.cat(responses, dim=-1)).relu() * is_real
        x = self.highways(strongest(x, self.factor))
        for layer in self.feed_forwards:
            x = x + self.dropout(layer(x))
        return self.norm(x)
