"""Find, among all the letters of a font, those that can stand in for a given one."""

import unicodedata
from functools import cache

import numpy as np

from wordshape.glyphs.fonts import Floats, Font, Renderer, unit_length

_SIZE = 20
_MOST = 8
_MARGIN = 0.06  # How far behind the nearest glyph another may be.
_LEAST_SIMILARITY = 0.75


class Atlas:
    def __init__(self, renderer: Renderer) -> None:
        self.renderer = renderer
        self.lookalikes = cache(self._nearest)
        self._letters = cache(self._draw_letters)

    def _nearest(self, letter: str) -> str:
        """The nearest glyphs by cosine, in the first font that has the letter.

        Left out are its own accented, styled and other-case forms, which are other kinds of
        noise, and letters that run the other way, which would reorder the word.
        """
        font = self.renderer.font_for(letter)
        if font is None:
            return ""
        letters, images = self._letters(font)
        similarities = images @ unit_length(self.renderer.draw(letter, font))
        floor, found = _LEAST_SIMILARITY, ""
        for index in np.argsort(-similarities.round(4), kind="stable"):
            if similarities[index] < floor or len(found) == _MOST:
                break
            other = letters[index]
            if _plain(other) != _plain(letter) and _is_rtl(other) == _is_rtl(letter):
                floor = max(floor, similarities[index] - _MARGIN)
                found += other
        return found

    def _draw_letters(self, font: Font) -> tuple[list[str], Floats]:
        letters = [c for c in map(chr, sorted(font.code_points)) if c.isalpha()]
        return letters, unit_length(np.stack([self.renderer.draw(c, font) for c in letters]))


@cache
def atlas(fonts: tuple[str, ...]) -> Atlas:
    """The atlas of these fonts and the built-in ones. A font is drawn when first needed."""
    return Atlas(Renderer(fonts, _SIZE))


def _plain(letter: str) -> str:
    parts = unicodedata.normalize("NFKD", letter)
    return "".join(part for part in parts if not unicodedata.combining(part)).casefold()


def _is_rtl(letter: str) -> bool:
    return unicodedata.bidirectional(letter) in ("R", "AL")
