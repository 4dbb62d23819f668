"""Characters as pictures, and pictures as vectors."""

from wordshape.glyphs.fonts import Renderer
from wordshape.glyphs.table import GlyphTable

__all__ = ["GlyphTable", "Renderer"]
