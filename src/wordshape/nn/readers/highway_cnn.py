"""The word encoder of Kim et al. (2016): filters of several widths, and highway layers."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.nn.convolution import FilterNorm, Highway, strongest, windows
from wordshape.nn.embeddings import autocast
from wordshape.nn.readers.base import Reader
from wordshape.settings import ModelSettings


class HighwayCNN(Reader):
    """Widths run from 1 to `filter_width`, and wider ones get more of the filters."""

    units = "words"

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        self.symbol_width, widths = settings.character_width, range(1, settings.filter_width + 1)
        shares = [min(width, 4) for width in widths]
        counts = [max(1, settings.filters * share // sum(shares)) for share in shares]
        self.convolutions = nn.ModuleList(
            nn.Linear(width * self.symbol_width, count, bias=False)
            for width, count in zip(widths, counts, strict=True)
        )
        self.layers = nn.Sequential(
            FilterNorm(sum(counts)),  # Not Kim's.
            nn.ReLU(),
            Highway(sum(counts)),
            Highway(sum(counts)),
            nn.Linear(sum(counts), settings.width, bias=False),
            nn.LayerNorm(settings.width, elementwise_affine=False),
        )

    def forward(self, symbols: Tensor, source: Mapping[str, Tensor]) -> Tensor:
        letters = F.embedding(source["spellings"], autocast(F.pad(symbols, (0, 0, 1, 0))))
        widths = enumerate(self.convolutions, 1)
        features = [strongest(layer(windows(letters, width))) for width, layer in widths]
        return F.embedding(source["pieces"], self.layers(torch.cat(features, dim=-1)).float())
