"""Turn the symbols of words into the arrays that a `SymbolEmbedding` takes."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, Self

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from wordshape.arrays import Arrays, pad
from wordshape.glyphs import GlyphTable
from wordshape.glyphs.controls import fit_table
from wordshape.settings import Settings
from wordshape.text.symbols import CONTROLS, END, UNKNOWN, Symbols

Word = Sequence[str]

_PARTS = 6
_LATER_WEIGHT = 0.6  # Of each character in a symbol, against the one before it.


class Alphabet:
    """The symbols seen in training, and a way to embed any other.

    With glyphs, a symbol is a weighted sum of its characters' shapes. Without, it is the sum of
    learned vectors for its parts, so that "kʰ" shares with "k", and "é" with "e". With no
    parts, it is one-hot.
    """

    def __init__(self, symbols: Symbols, parts: Symbols | GlyphTable | None) -> None:
        self.symbols, self.parts = symbols, parts
        self.size = parts.dimension if isinstance(parts, GlyphTable) else len(parts or symbols)
        self.known = frozenset(symbols.symbols)
        self._row = lru_cache(maxsize=20_000)(self._describe_symbol)

    @classmethod
    def learn(cls, counts: Counter[str], settings: Settings, parent: Self | None = None) -> Self:
        """Everything in `parent` keeps its place."""
        symbols = (parent.symbols if parent else Symbols([])).grown(sorted(counts))
        old = parent.parts if parent else None
        if settings.model.has_glyph_table:
            characters = _spread(counts, {symbol: symbol for symbol in counts})
            if isinstance(old, GlyphTable):
                return cls(symbols, old.grown(characters))
            return cls(symbols, fit_table(characters, settings))
        if settings.model.embedding == "one-hot":
            return cls(symbols, None)
        parts = _spread(counts, {symbol: _parts(symbol) for symbol in counts})
        return cls(symbols, (old if isinstance(old, Symbols) else Symbols([])).grown(sorted(parts)))

    @classmethod
    def restore(cls, description: dict[str, Any], arrays: Arrays, settings: Settings) -> Self:
        symbols = Symbols(description["symbols"])
        if settings.model.has_glyph_table:
            return cls(symbols, GlyphTable.restore(description, arrays, settings.glyphs))
        return cls(symbols, Symbols(description["parts"]) if "parts" in description else None)

    def describe(self) -> tuple[dict[str, Any], Arrays]:
        symbols = {"symbols": self.symbols.symbols}
        if isinstance(self.parts, GlyphTable):
            return symbols | self.parts.describe(), self.parts.arrays()
        return symbols | ({"parts": self.parts.symbols} if self.parts else {}), {}

    def likeness(self, symbol: str) -> str:
        """What an unseen symbol may pass for: its nearest glyph, or itself without accents."""
        if isinstance(self.parts, GlyphTable) and len(symbol) == 1:
            return self.parts.anchor(symbol)
        plain = unicodedata.normalize("NFD", symbol)
        return "".join(c for c in plain if not unicodedata.combining(c)) or symbol

    def batch(self, **sides: Sequence[Word]) -> Arrays:
        """For each side its words, each closed by the end symbol, and their `symbols`."""
        distinct = dict.fromkeys(chain.from_iterable(chain.from_iterable(sides.values())))
        rows = {symbol: row for row, symbol in enumerate(distinct, CONTROLS)}
        arrays = {
            name: pad([[*map(rows.__getitem__, word), END] for word in words])
            for name, words in sides.items()
        }
        return arrays | {"symbols": np.stack([self._row(symbol) for symbol in rows or " "])}

    def _describe_symbol(self, symbol: str) -> NDArray[Any]:
        if isinstance(self.parts, GlyphTable):
            shapes = np.stack([self.parts.project(character) for character in symbol[:_PARTS]])
            weights = _LATER_WEIGHT ** np.arange(len(shapes), dtype=np.float32)
            shape: NDArray[Any] = weights @ shapes
            return shape
        if self.parts is None:
            return np.array(self.symbols.encode([symbol]))
        known = [part for part in self.parts.encode(_parts(symbol)) if part != UNKNOWN]
        row: NDArray[Any] = pad([known or [UNKNOWN]], _PARTS)[0]
        return row


def _parts(symbol: str) -> list[str]:
    characters = unicodedata.normalize("NFD", symbol)
    letters = [letter for letter in anyascii(symbol).lower() if letter.isalpha()]
    return list(dict.fromkeys([symbol, *letters[:1], *characters]))[:_PARTS]


def _spread(counts: Counter[str], parts: Mapping[str, Sequence[str]]) -> Counter[str]:
    spread = Counter[str]()
    for symbol, count in counts.items():
        spread.update(dict.fromkeys(parts[symbol], count))
    return spread
