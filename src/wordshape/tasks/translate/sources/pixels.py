"""A source that is a picture."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from random import Random
from typing import Any, Self

import numpy as np

from wordshape.arrays import Arrays
from wordshape.glyphs.fonts import Renderer
from wordshape.glyphs.strips import HEIGHT, STRIDE, Printer
from wordshape.settings import Settings
from wordshape.tasks.translate.sources.base import Encoded, Source, count_characters
from wordshape.text.words import Word


class PixelSource(Source):
    """A unit is one strip, named by its word. A space is a blank strip."""

    size = 1

    def __init__(self, characters: Iterable[str], checksums: dict[str, str]) -> None:
        self.characters, self.checksums = frozenset(characters), checksums

    @cached_property
    def printer(self) -> Printer:
        return Printer(Renderer.matching(self.checksums, HEIGHT))

    @classmethod
    def learn(cls, words: Counter[Word], settings: Settings, parent: Self | None = None) -> Self:
        characters = [*count_characters(words), *(parent.characters if parent else ())]
        return cls(characters, Renderer(settings.glyphs.fonts, HEIGHT).checksums)

    @classmethod
    def restore(cls, description: dict[str, Any], arrays: Arrays, settings: Settings) -> Self:
        return cls(description["characters"], description["fonts"])

    def describe(self) -> tuple[dict[str, Any], Arrays]:
        return {"characters": sorted(self.characters), "fonts": self.checksums}, {}

    def knows(self, character: str) -> bool:
        return character in self.characters

    def encode(self, words: Iterable[Word], rng: Random | None = None) -> Encoded:
        encoded = Encoded([], [], [])
        for word in words:
            encoded.units.extend([""] * bool(word.gap and encoded.starts))
            encoded.starts.append(len(encoded.units))
            strips = self.printer.draw(word.visible).shape[1] // STRIDE
            encoded.units.extend([word.visible] * strips)
        return encoded

    def _symbols(self, sentences: Sequence[Encoded], positions: int) -> Arrays:
        picture = np.zeros((len(sentences), HEIGHT, positions * STRIDE), dtype=np.uint8)
        for canvas, sentence in zip(picture, sentences, strict=True):
            for start in sentence.starts:
                word = self.printer.draw(sentence.units[start])
                canvas[:, start * STRIDE :][:, : word.shape[1]] = (255 * word).round()
        return {"picture": picture, "symbols": np.zeros(0, dtype=np.int64)}
