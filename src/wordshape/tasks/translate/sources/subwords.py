"""A source that is cut into subwords."""

from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any, Self

from wordshape.arrays import Arrays, pad
from wordshape.settings import Settings
from wordshape.tasks.translate.sources.base import Encoded, Source
from wordshape.text.subwords import Subwords
from wordshape.text.words import STAND_IN, Word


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
