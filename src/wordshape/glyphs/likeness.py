"""Find the known character that an unseen one passes for."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from wordshape.glyphs.fonts import Renderer

_COMMONEST = 300
_SMALL_CAPITAL = 0.75  # The height of "ᴀ" over that of "A".
_OTHER_FORMS = {"a": "ɑ", "i": "ıɩ"}  # As these letters are written by hand or in italics.
_LEAST_SIMILARITY = 0.6
_PRIOR = 0.005  # Weight of log frequency: it settles near ties, as between "l" and "I".


class Likeness:
    """Compares a picture with the forms of a corpus's commonest characters, by cosine."""

    def __init__(self, counts: Mapping[str, int], renderer: Renderer) -> None:
        self.renderer = renderer
        commonest = sorted(counts, key=lambda character: -counts[character])[:_COMMONEST]
        forms = []
        for known in filter(renderer.covers, commonest):
            forms += [(known, renderer.draw(form)) for form in known + _OTHER_FORMS.get(known, "")]
            if known.islower() and len(known.upper()) == 1:
                forms.append((known, renderer.draw(known.upper(), _SMALL_CAPITAL)))
        self.characters = [known for known, _ in forms]
        self.images = _unit(np.stack([image for _, image in forms]))
        self.priors = _PRIOR * np.log1p([counts[known] for known in self.characters])
        self.is_letter = np.array([known.isalpha() for known in self.characters])

    def nearest(self, character: str) -> str | None:
        """A letter passes only for a letter. Nothing is returned if nothing is much like it."""
        if not self.renderer.covers(character):
            return None
        image = _unit(self.renderer.draw(character))
        shifted = np.stack([np.roll(image, shift) for shift in (-1, 0, 1)])
        similarity = (shifted @ self.images.T).max(axis=0)
        if character.isalpha():
            similarity *= self.is_letter
        best = int((similarity + self.priors).argmax())
        return self.characters[best] if similarity[best] >= _LEAST_SIMILARITY else None


def _unit(images: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths: NDArray[np.float32] = np.linalg.norm(images, axis=-1, keepdims=True)
    return images / lengths.clip(min=1e-6)
