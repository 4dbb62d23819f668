"""Rewrite a text as a reader sees it, whatever its disguise."""

from collections.abc import Mapping
from functools import lru_cache

import regex

from wordshape.glyphs.respelling import Respeller
from wordshape.glyphs.romanizing import latin_twin, unmixed
from wordshape.glyphs.table import GlyphTable
from wordshape.text.words import fold, nfc, tidy

_EVIDENT, _LEAD = 0.99, 0.02  # A cosine, and how far behind it any other letter must be.
_WORD = regex.compile(r"[\p{L}\p{M}]{1,60}")


class Plain:
    """Lower case, with a familiar letter in the place of each foreign one that resembles it.

    Where a corpus has two scripts, both are familiar. Then it still holds that a word is in one
    script, and that letters with one shape are one letter.
    """

    def __init__(self, table: GlyphTable, words: Mapping[str, int]) -> None:
        self.table, self._respell = table, Respeller(words, table.readings)
        self._word = lru_cache(maxsize=100_000)(self._read_word)
        self._evident = lru_cache(maxsize=20_000)(self._read_evident)
        self._letter = lru_cache(maxsize=20_000)(self._read_letter)
        self._usual = {c for c in map(chr, range(128)) if not c.isalpha() or table.is_familiar(c)}

    def __call__(self, text: str) -> str:
        text = tidy(nfc(fold(text)))
        if self._usual.issuperset(text):
            return text.lower()
        return _WORD.sub(lambda found: self._word(found[0]), text)

    def _read_word(self, word: str) -> str:
        if self._usual.issuperset(word):
            return word.lower()
        word = self._respell("".join(map(self._evident, word)))
        return "".join(map(self._letter, unmixed(word)))

    def _read_evident(self, letter: str) -> str:
        """Settle a letter that has one clear reading, which spares the slow search for a word."""
        ranked = sorted((self.table.readings(letter) or {}).items(), key=lambda item: -item[1])
        (best, cosine), *others = ranked or [(letter, 0)]
        rivals = (c for other, c in others if other.lower() != best.lower())
        return best if cosine > _EVIDENT and next(rivals, 0) < cosine - _LEAD else letter

    def _read_letter(self, letter: str) -> str:
        if regex.match(r"\p{M}", letter) and letter not in self.table.counts:
            return ""
        return latin_twin(self.table.anchor(letter).lower()[0]).lower()
