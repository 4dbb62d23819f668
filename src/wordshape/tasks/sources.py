"""Turn source words into the arrays that an embedding and a reader take."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple, Self

import numpy as np

from wordshape.arrays import Arrays, pad
from wordshape.glyphs import GlyphTable
from wordshape.glyphs.controls import fit_table
from wordshape.glyphs.respelling import Respeller, common_words
from wordshape.glyphs.table import LOOKALIKE_SCRIPTS, script
from wordshape.settings import Settings
from wordshape.text.spelling import mark, spell
from wordshape.text.subwords import Subwords
from wordshape.text.symbols import Symbols
from wordshape.text.words import STAND_IN, Word, cut_word, lower_first


class Encoded(NamedTuple):
    """One sentence, as a list of encoder positions."""

    units: list[Any]
    marks: list[int]
    starts: list[int]
    """The first position of each word."""


class Source(ABC):
    """A symbol table for one value of `text.units`."""

    size: int
    """The size of the embedding's input."""

    @classmethod
    @abstractmethod
    def learn(cls, words: Counter[Word], settings: Settings, parent: Self | None = None) -> Self:
        """Learn from word counts. Everything in `parent` keeps its place."""

    @classmethod
    @abstractmethod
    def restore(cls, description: dict[str, Any], arrays: Arrays, settings: Settings) -> Self: ...

    @abstractmethod
    def describe(self) -> tuple[dict[str, Any], Arrays]: ...

    @abstractmethod
    def knows(self, character: str) -> bool: ...

    @abstractmethod
    def encode(self, words: Iterable[Word], rng: Random | None = None) -> Encoded:
        """Training passes `rng`, for any randomness in the cutting."""

    def undisguised(self, word: str) -> str:
        """What to write when the word is copied."""
        return word

    def batch(self, sentences: Sequence[Encoded], positions: int | None = None) -> Arrays:
        """Arrays padded to `positions`, or to the longest sentence."""
        lengths = np.array([len(sentence.units) for sentence in sentences])
        positions = positions or int(lengths.max())
        is_padding = np.arange(positions) >= lengths[:, None]
        can_copy = np.zeros_like(is_padding)
        np.put_along_axis(can_copy, pad([s.starts for s in sentences]), values=True, axis=1)
        symbols = self._symbols(sentences, positions)
        return {"is_padding": is_padding, "can_copy": can_copy, **symbols}

    @abstractmethod
    def _symbols(self, sentences: Sequence[Encoded], positions: int) -> Arrays: ...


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
        characters, arrays = spell(
            [sentence.units for sentence in sentences], positions, self.length
        )
        if isinstance(self.alphabet, GlyphTable):
            read = self.alphabet.project if self.is_cased else self.alphabet.read
            arrays["symbols"] = np.stack([read(c) for c in characters])
        else:
            symbols = characters if self.is_cased else map(str.lower, characters)
            arrays["symbols"] = np.array(self.alphabet.encode(symbols))
        return {**arrays, "marks": pad([sentence.marks for sentence in sentences], positions)}


class SubwordSource(Source):
    def __init__(self, subwords: Subwords, settings: Settings) -> None:
        self.subwords, self.size = subwords, len(subwords)
        self.dropout = settings.text.subword_dropout

    @classmethod
    def learn(cls, words: Counter[Word], settings: Settings, parent: Self | None = None) -> Self:
        texts = Counter([f" 0123456789{STAND_IN}"])
        for word, count in words.items():
            texts[" " * bool(word.gap) + word.visible] += count
        subwords = Subwords.learn(texts, settings.text.subwords, settings.text.subword_count)
        return cls(parent.subwords.grown(subwords) if parent else subwords, settings)

    @classmethod
    def restore(cls, description: dict[str, Any], arrays: Arrays, settings: Settings) -> Self:
        return cls(Subwords(**description), settings)

    def describe(self) -> tuple[dict[str, Any], Arrays]:
        return self.subwords.describe(), {}

    def knows(self, character: str) -> bool:
        return character in self.subwords.symbols

    def encode(self, words: Iterable[Word], rng: Random | None = None) -> Encoded:
        encoded = Encoded([], [], [])
        for word in words:
            text = f" {word.visible}" if word.gap or not encoded.starts else word.visible
            encoded.starts.append(len(encoded.units))
            encoded.units.extend(self.subwords.encode(text, self.dropout, rng))
        return encoded

    def _symbols(self, sentences: Sequence[Encoded], positions: int) -> Arrays:
        return {"symbols": pad([sentence.units for sentence in sentences], positions)}


SOURCES: dict[str, type[Source]] = {"words": SpelledSource, "subwords": SubwordSource}


def count_characters(words: Counter[Word]) -> Counter[str]:
    """Character frequencies. Digits and the stand-in are always there, since training adds them."""
    counts = Counter(f"0123456789{STAND_IN}")
    for word, count in words.items():
        for character in word.visible:
            counts[character] += count
    return counts
