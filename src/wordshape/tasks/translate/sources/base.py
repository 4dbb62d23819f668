"""What every kind of source offers."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any, NamedTuple, Self

import numpy as np

from wordshape.arrays import Arrays, pad
from wordshape.settings import Settings
from wordshape.text.words import STAND_IN, Word


class Encoded(NamedTuple):
    """One sentence, as a list of the units that a reader takes."""

    units: list[Any]
    marks: list[int]
    starts: list[int]
    """The first unit of each word."""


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
        masks = self.masks(sentences, positions)
        return masks | self._symbols(sentences, masks["is_padding"].shape[1])

    def masks(self, sentences: Sequence[Encoded], positions: int | None = None) -> Arrays:
        lengths = np.array([len(sentence.units) for sentence in sentences])
        is_padding = np.arange(positions or lengths.max()) >= lengths[:, None]
        can_copy = np.zeros_like(is_padding)
        np.put_along_axis(can_copy, pad([s.starts for s in sentences]), values=True, axis=1)
        return {"is_padding": is_padding, "can_copy": can_copy}

    @abstractmethod
    def _symbols(self, sentences: Sequence[Encoded], positions: int) -> Arrays: ...


def count_characters(words: Counter[Word]) -> Counter[str]:
    """Character frequencies. Digits and the stand-in are always there, since training adds them."""
    counts = Counter(f"0123456789{STAND_IN}")
    for word, count in words.items():
        for character in word.visible:
            counts[character] += count
    return counts
