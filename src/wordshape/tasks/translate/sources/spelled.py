"""Sources that are spelled in characters: word by word, or as one row."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from random import Random
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import Arrays, pad
from wordshape.glyphs import GlyphTable
from wordshape.glyphs.controls import fit_table
from wordshape.glyphs.respelling import Respeller, common_words
from wordshape.glyphs.table import LOOKALIKE_SCRIPTS, script
from wordshape.settings import Settings
from wordshape.tasks.translate.sources.base import Encoded, Source, count_characters
from wordshape.text.spelling import mark, spell
from wordshape.text.symbols import Symbols
from wordshape.text.words import Word, cut_word, lower_first


class SpelledSource(Source):
    """Words spelled in characters, which are read by their glyphs or by a learned table."""

    def __init__(
        self, alphabet: GlyphTable | Symbols, words: dict[str, int], settings: Settings
    ) -> None:
        self.alphabet, self.words = alphabet, words
        self.size = alphabet.dimension if isinstance(alphabet, GlyphTable) else len(alphabet)
        self.whole, self.stride = settings.text.whole_word, settings.text.stride
        self.length = max(self.whole + 2, self.stride + 2, settings.model.filter_width)
        self._respell: Callable[[str], str] = str
        self.is_cased = settings.model.embedding not in ("glyph", "learned")
        if self.is_cased:
            self._respell = lower_first if settings.glyphs.lower_first else str
        elif isinstance(alphabet, GlyphTable) and settings.glyphs.respell:
            self._respell = Respeller(words, alphabet.readings)
        self._cut = lru_cache(maxsize=50_000)(self._pieces_and_marks)

    @classmethod
    def learn(cls, words: Counter[Word], settings: Settings, parent: Self | None = None) -> Self:
        counts, old = count_characters(words), parent.alphabet if parent else None
        if not settings.model.has_glyph_table:
            known = old.symbols if isinstance(old, Symbols) else []
            cased = counts if settings.model.embedding == "one-hot" else []
            return cls(
                Symbols([*known, " ", *sorted([*map(str.lower, counts), *cased])]), {}, settings
            )
        table = old.grown(counts) if isinstance(old, GlyphTable) else fit_table(counts, settings)
        texts = Counter(parent.words if parent else {})
        for word, count in words.items():
            texts[word.visible] += count
        return cls(table, common_words(texts), settings)

    @classmethod
    def restore(cls, description: dict[str, Any], arrays: Arrays, settings: Settings) -> Self:
        if not settings.model.has_glyph_table:
            return cls(Symbols(description["symbols"]), {}, settings)
        table = GlyphTable.restore(description, arrays, settings.glyphs)
        return cls(table, description["words"], settings)

    def describe(self) -> tuple[dict[str, Any], Arrays]:
        if isinstance(self.alphabet, GlyphTable):
            return {**self.alphabet.describe(), "words": self.words}, self.alphabet.arrays()
        return {"symbols": self.alphabet.symbols}, {}

    def knows(self, character: str) -> bool:
        if isinstance(self.alphabet, GlyphTable):
            return character in self.alphabet.counts
        return (character if self.is_cased else character.lower()) in self.alphabet

    def encode(self, words: Iterable[Word], rng: Random | None = None) -> Encoded:
        encoded = Encoded([], [], [])
        for word in words:
            pieces, marks = self._cut(word.visible, bool(word.gap) or not encoded.starts)
            encoded.starts.append(len(encoded.units))
            encoded.units.extend(pieces)
            encoded.marks.extend(marks)
        return encoded

    def undisguised(self, word: str) -> str:
        """A word that mixes scripts is a disguise. One in a single script is a foreign name."""
        scripts = {script(character) for character in word} & LOOKALIKE_SCRIPTS
        return self._respell(word) if len(scripts) > 1 and not self.is_cased else word

    def _pieces_and_marks(self, text: str, follows_space: bool) -> tuple[list[str], list[int]]:
        text = self._respell(text)
        pieces = cut_word(text, self.whole, self.stride)
        first = mark(text, follows_space=follows_space)
        return pieces, [first, *(mark(piece[1:-1], follows_space=False) for piece in pieces[1:])]

    def _symbols(self, sentences: Sequence[Encoded], positions: int) -> Arrays:
        arrays = self.spelled([sentence.units for sentence in sentences], positions)
        return arrays | {"marks": pad([sentence.marks for sentence in sentences], positions)}

    def spelled(self, sentences: Sequence[Sequence[str]], positions: int) -> Arrays:
        characters, arrays = spell(sentences, positions, self.length)
        return arrays | {"symbols": self._read(characters)}

    def _read(self, characters: Sequence[str]) -> NDArray[Any]:
        """The embedding's input for each."""
        if isinstance(self.alphabet, GlyphTable):
            read = self.alphabet.project if self.is_cased else self.alphabet.read
            return np.stack([read(character) for character in characters])
        symbols = characters if self.is_cased else map(str.lower, characters)
        return np.array(self.alphabet.encode(symbols))


class CharacterSource(SpelledSource):
    """One unit for each character, spaces included."""

    def encode(self, words: Iterable[Word], rng: Random | None = None) -> Encoded:
        text, starts = "", list[int]()
        for word in words:
            text += " " * bool(word.gap and starts)
            starts.append(len(text))
            text += self._respell(word.visible)
        return Encoded(list(text), list(map(str.isupper, text)), starts)

    def _symbols(self, sentences: Sequence[Encoded], positions: int) -> Arrays:
        points = pad([list(map(ord, sentence.units)) for sentence in sentences], positions)
        distinct, letters = np.unique(np.where(points, points, ord(" ")), return_inverse=True)
        return {
            "symbols": self._read(list(map(chr, distinct))),
            "letters": letters.reshape(points.shape),
            "marks": pad([sentence.marks for sentence in sentences], positions),
        }
