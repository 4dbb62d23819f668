"""Everything between a classifier's texts and its networks' numbers."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

import numpy as np
import regex

from wordshape.arrays import Arrays, prefixed, round_up, section
from wordshape.glyphs import GlyphTable, Renderer
from wordshape.glyphs.picture import LINE, WIDTH, Typesetter
from wordshape.glyphs.plain import Plain
from wordshape.glyphs.respelling import common_words
from wordshape.settings import Settings
from wordshape.tasks.alphabet import Alphabet
from wordshape.text.ngrams import Ngrams
from wordshape.text.pairs import Pair
from wordshape.text.records import label_key
from wordshape.text.words import lower_first, nfc, tidy

_MOST_BUCKETS, _MOST_WEIGHTS = 2**19, 2**23
_SHORT = 40  # Characters. Texts that are usually shorter are not pooled.
_LETTERS = regex.compile(r"\p{L}+")


class Codec:
    def __init__(
        self,
        settings: Settings,
        alphabet: Alphabet,
        facts: dict[str, Any],
        ngrams: Ngrams | None = None,
    ) -> None:
        """`facts` has the `labels`, the common `words`, and whether texts are short."""
        self.settings, self.alphabet, self.facts, self.ngrams = settings, alphabet, facts, ngrams
        self.labels: list[str] = facts["labels"]
        self.numbers = {label_key(label): number for number, label in enumerate(self.labels)}
        self.plain: Callable[[str], str] = self._as_written
        table, model = alphabet.parts, settings.model
        if isinstance(table, GlyphTable) and model.embedding == "glyph" and settings.glyphs.respell:
            self.plain = Plain(table, facts["words"])
        if model.architecture == "image":
            fonts = table.renderer.fonts if isinstance(table, GlyphTable) else settings.glyphs.fonts
            self.typesetter = Typesetter(Renderer(fonts, LINE))

    @classmethod
    def learn(cls, pairs: Sequence[Pair], settings: Settings, parent: "Codec | None") -> "Codec":
        """Learn from training pairs. All symbols and labels of `parent` keep their numbers."""
        texts = [nfc(pair.source) for pair in pairs]
        counts, words = Counter[str](), Counter[str](parent.facts["words"] if parent else {})
        for text in texts:
            counts.update(text + text.lower())
            words.update(_LETTERS.findall(text))
        known = parent.numbers if parent else {}
        new = sorted(label for label in {p.target for p in pairs} if label_key(label) not in known)
        facts = {
            "labels": [*(parent.labels if parent else ()), *new],
            "words": common_words(words),
            "is_short": parent.facts["is_short"] if parent else median(map(len, texts)) < _SHORT,
        }
        alphabet = Alphabet.learn(counts, settings, parent.alphabet if parent else None)
        codec = cls(settings, alphabet, facts, parent.ngrams if parent else None)
        if settings.labels.ngrams and not parent:
            most = min(_MOST_BUCKETS, _MOST_WEIGHTS // len(codec.labels))
            codec.ngrams = Ngrams.learn(list(map(codec.plain, texts)), most)
        return codec

    @classmethod
    def restore(cls, description: dict[str, Any], arrays: Arrays, settings: Settings) -> "Codec":
        alphabet = Alphabet.restore(description["source"], section("source", arrays), settings)
        ngrams = Ngrams(arrays["idf"]) if "idf" in arrays else None
        return cls(settings, alphabet, description["facts"], ngrams)

    def describe(self) -> tuple[dict[str, Any], Arrays]:
        source, arrays = self.alphabet.describe()
        idf = {"idf": self.ngrams.idf} if self.ngrams else {}
        return {"source": source, "facts": self.facts}, prefixed("source", arrays) | idf

    def size(self, text: str) -> int:
        """The positions that a text takes in a batch."""
        return round_up(1 + min(len(text), self.settings.labels.characters), 16)

    def batch(self, texts: Sequence[str]) -> Arrays:
        """Of texts that have been through `plain`."""
        arrays = self.ngrams.batch(texts) if self.ngrams else {}
        starts = [text[: self.settings.labels.characters] for text in texts]
        if self.settings.model.architecture == "image":
            drawn = list(map(self.typesetter.draw, starts))
            arrays["heights"] = np.array([len(picture) for picture in drawn])
            arrays["pictures"] = np.zeros((len(drawn), arrays["heights"].max(), WIDTH), np.float32)
            for canvas, picture in zip(arrays["pictures"], drawn, strict=True):
                canvas[: len(picture)] = picture
        elif self.settings.model.architecture != "none":
            arrays |= self.alphabet.batch(source=starts)
            spare = max(map(self.size, starts)) - arrays["source"].shape[1]
            arrays["source"] = np.pad(arrays["source"], ((0, 0), (0, spare)))
        return arrays

    def _as_written(self, text: str) -> str:
        text = tidy(nfc(text))
        if self.settings.model.embedding == "learned":
            return text.lower()
        return lower_first(text) if self.settings.glyphs.lower_first else text
