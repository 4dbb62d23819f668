"""PyTorch layers. `VisualEmbedding` and `WordReader` are made for use in other models."""

from wordshape.nn.visual import VisualEmbedding, WordReader

__all__ = ["VisualEmbedding", "WordReader"]
