"""A character CNN that gives one vector per word, or per piece of a long word."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.nn.convolution import FilterNorm, strongest, windows
from wordshape.nn.readers.base import Reader
from wordshape.settings import ModelSettings
from wordshape.text.spelling import MARKS


class WordCNN(Reader):
    """After Kim et al. (2016). Each distinct piece in a batch is read once."""

    units = "words"

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        self.symbol_width, self.filter_width = settings.character_width, settings.filter_width
        filters, width = settings.filters, settings.width
        self.convolution = nn.Linear(self.filter_width * self.symbol_width, filters, bias=False)
        self.norm = FilterNorm(filters)
        self.hidden = nn.Linear(filters, filters)
        self.projection = nn.Linear(2 * filters, width, bias=False)
        self.marks = nn.Embedding(MARKS, width)
        nn.init.normal_(self.marks.weight, std=0.1)

    def forward(self, symbols: Tensor, source: Mapping[str, Tensor]) -> Tensor:
        features = self.norm(self._pool(symbols, source["spellings"]))
        pieces = self.projection(torch.cat([features, F.relu(self.hidden(features))], dim=-1))
        pieces = F.layer_norm(pieces, pieces.shape[-1:])
        return F.embedding(source["pieces"], pieces.float()) + F.embedding(
            source["marks"], self.marks.weight
        )

    def _pool(self, characters: Tensor, spellings: Tensor) -> Tensor:
        """Each filter's strongest response: (pieces, filters)."""
        characters = F.pad(characters, (0, 0, 1, 0))  # Spellings use 0 for padding.
        letters = F.embedding(spellings, characters)
        return strongest(self.convolution(windows(letters, self.filter_width)))
