"""Find the known characters that an unseen one may pass for."""

import math
from collections.abc import Mapping
from functools import cache

import numpy as np

from wordshape.glyphs.fonts import Floats, Font, Renderer, unit_length

_COMMONEST = 300
_SMALL_CAPITAL = 0.75  # The height of "ᴀ" over that of "A".
_ASCENDERS, _SHORT_ASCENDER = "bdhk", 0.85  # Other scripts draw these shapes lower.
_OTHER_FORMS = {
    "a": "ɑ",
    "i": "ıɩ",
    "w": "ω",
}  # As these letters are written by hand or in italics.
_LEAST_SIMILARITY = 0.6
_PRIOR = 0.005  # Weight of log frequency: it settles near ties, as between "l" and "I".
_MARGIN = 0.25  # How far behind the nearest character another may be.


class Likeness:
    """Compares a picture with the forms of a corpus's commonest characters, by cosine.

    Each font is asked by itself, since a disguise needs to work in only one of them.
    """

    def __init__(self, counts: Mapping[str, int], renderer: Renderer) -> None:
        self.counts, self.renderer = counts, renderer
        self._forms = cache(self._draw_forms)

    def readings(self, character: str) -> dict[str, float]:
        """The characters that it resembles, nearest first, each with its similarity.

        A letter passes only for a letter. Nothing is returned if nothing is much like it.
        """
        found: dict[str, float] = {}
        for font in self.renderer.fonts.values():
            if font.has(character):
                characters, forms = self._forms(font)
                image = unit_length(self.renderer.draw(character, font))
                shifted = np.stack([np.roll(image, shift) for shift in (-1, 0, 1)])
                for known, cosine in zip(characters, (shifted @ forms.T).max(axis=0), strict=True):
                    if known.isalpha() or not character.isalpha():
                        found[known] = max(found.get(known, 0), float(cosine))
        if (best := max(found.values(), default=0)) < _LEAST_SIMILARITY:
            return {}
        near = [known for known in found if found[known] >= best - _MARGIN]
        near.sort(key=lambda known: -found[known] - _PRIOR * math.log1p(self.counts[known]))
        return {known: found[known] for known in near}

    def _draw_forms(self, font: Font) -> tuple[list[str], Floats]:
        characters, images = [], []
        for known in sorted(self.counts, key=lambda known: -self.counts[known])[:_COMMONEST]:
            forms = [(form, 1.0) for form in known + _OTHER_FORMS.get(known, "")]
            if known.islower() and len(known.upper()) == 1:
                forms.append((known.upper(), _SMALL_CAPITAL))
            if known in _ASCENDERS:
                forms.append((known, _SHORT_ASCENDER))
            for form, scale in forms:
                if font.has(form):
                    characters.append(known)
                    images.append(self.renderer.draw(form, font, scale))
        return characters, unit_length(np.reshape(images, (len(images), self.renderer.size**2)))
