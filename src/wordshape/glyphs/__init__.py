"""Characters as pictures, and pictures as vectors. Nothing here needs PyTorch."""

from wordshape.glyphs.fonts import Renderer
from wordshape.glyphs.table import GlyphTable, embed

__all__ = ["GlyphTable", "Renderer", "embed"]
