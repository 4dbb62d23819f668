"""Write any text in lower-case ASCII: by sound, or by shape where a word is in disguise."""

import re
from functools import cache, lru_cache
from string import ascii_letters

from anyascii import anyascii

from wordshape.glyphs.fonts import Renderer
from wordshape.glyphs.likeness import Likeness
from wordshape.glyphs.table import LOOKALIKE_SCRIPTS, script
from wordshape.settings import GlyphSettings
from wordshape.text.words import fold, nfc, tidy

_TWIN = 0.97  # The cosine from which two glyphs are the same to the eye.
_WORD = re.compile(r"[^\W\d_]+")


@lru_cache(maxsize=100_000)
def romanize(text: str) -> str:
    """Москва becomes moskva. Раris, whose first two letters are Cyrillic, becomes paris."""
    if text.isascii():
        return tidy(fold(text)).lower()
    text = tidy(nfc(fold(text)))
    return tidy(anyascii(unmixed(text))).lower() or text


def unmixed(text: str) -> str:
    """With Latin letters for their look-alikes, in the words that mix the two."""
    return _WORD.sub(_undisguised, text)


def latin_twin(character: str) -> str:
    """The Latin letter that a Cyrillic or Greek one cannot be told from, or else itself."""
    letter, cosine = _shape(character) if script(character) in LOOKALIKE_SCRIPTS else ("", 0)
    return letter if cosine > 0.995 else character


def _undisguised(found: re.Match[str]) -> str:
    word = found[0]
    scripts = [script(character) for character in word]
    if "LATIN" not in scripts or len(LOOKALIKE_SCRIPTS.intersection(scripts)) < 2:
        return word
    shapes = [(c, 1) if s == "LATIN" else _shape(c) for c, s in zip(word, scripts, strict=True)]
    # In "Mосква" it is the Latin letter that strays: most are foreign, and not all have twins.
    if 2 * scripts.count("LATIN") < len(word) and min(cosine for _, cosine in shapes) < _TWIN:
        return word
    return "".join(letter for letter, _ in shapes)


@lru_cache(maxsize=5000)
def _shape(character: str) -> tuple[str, float]:
    return next(iter(_latin().readings(character).items()), (character, 0))


@cache
def _latin() -> Likeness:
    return Likeness(dict.fromkeys(ascii_letters, 1), Renderer((), GlyphSettings().size))
