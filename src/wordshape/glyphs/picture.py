"""Draw a whole text as one picture."""

from functools import lru_cache

import numpy as np

from wordshape.glyphs.fonts import Floats, Renderer

LINE, WIDTH = 16, 256
"""In pixels."""
_SPACE = 4


class Typesetter:
    """Sets one character after another, from left to right, and wraps at spaces where it can.

    There is no shaping: Arabic letters keep their isolated forms and the order in which they are
    stored. So a picture is the same whether or not Pillow has a shaping library.
    """

    def __init__(self, renderer: Renderer) -> None:
        self.renderer = renderer
        self._tile = lru_cache(maxsize=20_000)(self._draw_tile)

    def draw(self, text: str) -> Floats:
        """(lines × LINE, WIDTH), with ink 1 on background 0."""
        placed, line, x = [], 0, 0
        for word in text.split():
            tiles = list(map(self._tile, word))
            if x and x + sum(tile.shape[1] for tile in tiles) > WIDTH:
                line, x = line + 1, 0
            for tile in tiles:
                if x + tile.shape[1] > WIDTH:
                    line, x = line + 1, 0
                placed.append((line, x, tile))
                x += tile.shape[1]
            x += _SPACE
        picture = np.zeros((line + 1, LINE, WIDTH), dtype=np.float32)
        for line, x, tile in placed:
            picture[line, :, x : x + tile.shape[1]] = tile
        return picture.reshape(-1, WIDTH)

    def _draw_tile(self, character: str) -> Floats:
        image = self.renderer.draw(character).reshape(LINE, LINE)
        inked = np.flatnonzero(image.max(axis=0) > 0.02)
        return image[:, inked[0] : inked[-1] + 1] if len(inked) else image[:, :0]
