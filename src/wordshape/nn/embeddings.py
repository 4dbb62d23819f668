"""Turn source symbols into vectors."""

import torch
from torch import Tensor, nn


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


EMBEDDINGS: dict[str, type[GlyphEmbedding | LearnedEmbedding]] = {
    "glyph": GlyphEmbedding,
    "learned": LearnedEmbedding,
}
