"""Everything between a matcher's texts and its network's numbers."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wordshape.arrays import Arrays
from wordshape.glyphs.romanizing import romanize
from wordshape.settings import Settings
from wordshape.tasks.alphabet import Alphabet, Word
from wordshape.text.segments import are_symbols, caseless, cut
from wordshape.text.words import fold

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Codec:
    settings: Settings
    reads_symbols: bool
    alphabet: Alphabet

    @classmethod
    def learn(cls, texts: Sequence[str], settings: Settings, parent: "Codec | None") -> "Codec":
        kind, distinct = settings.words.source, Counter(texts)
        as_symbols = are_symbols(list(distinct)) if kind == "auto" else kind == "symbols"
        as_symbols = parent.reads_symbols if parent else as_symbols
        characters = "romanised characters" if settings.words.romanize else "characters"
        log.info("Reading %s (the setting words.source).", "symbols" if as_symbols else characters)
        counts = Counter(s for text in distinct for s in _symbols(text, as_symbols, settings))
        alphabet = Alphabet.learn(counts, settings, parent.alphabet if parent else None)
        return cls(settings, as_symbols, alphabet)

    @classmethod
    def restore(cls, description: dict[str, Any], arrays: Arrays, settings: Settings) -> "Codec":
        alphabet = Alphabet.restore(description["source"], arrays, settings)
        return cls(settings, description["reads_symbols"], alphabet)

    def describe(self) -> tuple[dict[str, Any], Arrays]:
        source, arrays = self.alphabet.describe()
        return {"reads_symbols": self.reads_symbols, "source": source}, arrays

    def read(self, text: str) -> Word:
        return _symbols(text, self.reads_symbols, self.settings)

    def batch(self, pairs: Sequence[tuple[Word, Word]]) -> Arrays:
        return self.alphabet.batch(left=[p[0] for p in pairs], right=[p[1] for p in pairs])


def ordered(one: Word, other: Word) -> tuple[Word, Word]:
    """The longer first. A model sees every pair this way, so it is symmetric."""
    return (one, other) if (len(one), *one) >= (len(other), *other) else (other, one)


def _symbols(text: str, as_symbols: bool, settings: Settings) -> Word:
    """A string stands for the list of its characters."""
    if as_symbols:
        symbols = cut(text, as_symbols=True)
        return [s.lower() for s in symbols] if settings.words.case == "ignore" else symbols
    if settings.words.romanize:
        return romanize(text)
    characters = cut(fold(text), as_symbols=False)
    return "".join(characters if settings.words.case == "keep" else map(caseless, characters))
