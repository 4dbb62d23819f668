"""Readers of a row of characters: the plain one, and what those share that shorten the row."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.nn.embeddings import autocast
from wordshape.nn.readers.base import Reader
from wordshape.settings import ModelSettings

REACH = 8
"""The most characters before its block that a causal downsampler may look at."""


class Letters(Reader):
    """One position for each character, with its case as a separate feature."""

    units = "characters"

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        self.symbol_width = self.width_of_symbols(settings)
        self.capitals = nn.Embedding(2, self.symbol_width)
        nn.init.normal_(self.capitals.weight, std=0.3)

    @staticmethod
    def width_of_symbols(settings: ModelSettings) -> int:
        return settings.width

    def forward(self, symbols: Tensor, source: Mapping[str, Tensor]) -> Tensor:
        return autocast(F.embedding(source["letters"], symbols) + self.capitals(source["marks"]))


class Downsampler(Letters, ABC):
    """A causal one, for a decoder, lets no block see a later block."""

    def __init__(self, settings: ModelSettings, *, is_causal: bool = False) -> None:
        super().__init__(settings)
        self.is_causal = is_causal
        self.factor = settings.decoder_factor if is_causal else settings.factor

    def forward(self, symbols: Tensor, source: Mapping[str, Tensor]) -> Tensor:
        is_real = ~source["is_padding"][..., None]
        x = super().forward(symbols, source) * is_real
        return self.shorten(filled(x, self.factor), filled(is_real, self.factor))

    @abstractmethod
    def shorten(self, x: Tensor, is_real: Tensor) -> Tensor:
        """Map (batch, blocks × factor, symbol width) to (batch, blocks, width).

        `is_real` is (batch, blocks × factor, 1), and `x` is zero wherever that is false.
        """


def filled(x: Tensor, multiple: int) -> Tensor:
    """(batch, length, size), padded with zeros to a length that `multiple` divides."""
    return F.pad(x, (0, 0, 0, -x.shape[1] % multiple))


def padded(x: Tensor, width: int, *, is_causal: bool) -> Tensor:
    """(batch, length, size), with the zeros that let a convolution keep its length."""
    return F.pad(x, (0, 0, width - 1, 0) if is_causal else (0, 0, width // 2, width // 2))
