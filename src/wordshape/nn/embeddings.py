"""Turn source symbols into vectors."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.text.symbols import CONTROLS, PADDING


class GlyphEmbedding(nn.Module):
    """A small network over frozen glyph vectors: (..., dimension) to (..., width).

    It holds no table, so it takes characters that it never saw.
    """

    def __init__(self, dimension: int, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(dimension, 4 * width),
            nn.GELU(),
            nn.Linear(4 * width, width),
            nn.LayerNorm(width, elementwise_affine=False),
        )

    def forward(self, glyphs: Tensor) -> Tensor:
        with torch.autocast(glyphs.device.type, enabled=False):  # Too small to gain from it.
            return self.layers(glyphs)


class LearnedEmbedding(nn.Embedding):
    """A table with small weights, which suit an output layer, scaled up to unit size on lookup."""

    def reset_parameters(self) -> None:
        nn.init.normal_(self.weight, std=self.embedding_dim**-0.5)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input) * self.embedding_dim**0.5


class FrozenEmbedding(nn.Module):
    """A linear map of frozen vectors, just as a learned table is one of one-hot vectors."""

    def __init__(self, dimension: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(dimension, width) * dimension**-0.5)

    def forward(self, vectors: Tensor) -> Tensor:
        return vectors @ self.weight


EMBEDDINGS: dict[str, type[GlyphEmbedding | LearnedEmbedding | FrozenEmbedding]] = {
    "glyph": GlyphEmbedding,
    "learned": LearnedEmbedding,
    "one-hot": LearnedEmbedding,
    **dict.fromkeys(("visual", "random", "shuffled"), FrozenEmbedding),
}


class SymbolEmbedding(nn.Module):
    """Embeds each distinct symbol of a batch once, by its glyph or as the sum of learned parts."""

    def __init__(self, kind: str, size: int, width: int) -> None:
        super().__init__()
        self.controls = nn.Embedding(CONTROLS, width)
        self.symbols = EMBEDDINGS[kind](size, width)

    def forward(self, symbols: Tensor, *words: Tensor) -> list[Tensor]:
        """`words` hold control symbols, and rows of `symbols` counted on from those."""
        vectors = self.symbols(symbols)
        if isinstance(self.symbols, LearnedEmbedding):
            is_part = (symbols != PADDING)[..., None]
            vectors = (vectors * is_part).sum(dim=1) * is_part.sum(dim=1).rsqrt()
        table = autocast(torch.cat([self.controls.weight, vectors]))
        return [F.embedding(word, table) for word in words]


def autocast(x: Tensor) -> Tensor:
    """In the precision of the matrix products, so that sums with their results stay in it."""
    if torch.is_autocast_enabled(x.device.type):
        return x.to(torch.get_autocast_dtype(x.device.type))
    return x
