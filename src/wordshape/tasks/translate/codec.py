"""Everything between a translator's text and its network's numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any
from unicodedata import east_asian_width

import numpy as np

from wordshape.arrays import Arrays
from wordshape.settings import Settings
from wordshape.tasks.translate.sources import SOURCES, Encoded, Source, SubwordSource
from wordshape.text.corpus import Corpus, sample
from wordshape.text.pairs import Pair
from wordshape.text.sentences import SentenceSplitter
from wordshape.text.subwords import Subwords
from wordshape.text.symbols import COPY, END, PADDING, TRIM, UNKNOWN
from wordshape.text.words import Word, nfc, split_words


@dataclass(frozen=True)
class Copy:
    """A place in a target that repeats a source word."""

    word: int
    is_trimmed: bool = False
    """Without its last letter, as when "Annas" becomes "Anna's"."""


@dataclass(frozen=True)
class Codec:
    settings: Settings
    source: Source
    target: Subwords
    splitter: SentenceSplitter
    length_ratio: float
    """Target tokens per source unit that hardly any training pair exceeds."""
    joiner: str
    """What stands between two target sentences."""

    @classmethod
    def learn(
        cls, pairs: Sequence[Pair], settings: Settings, parent: "Codec | None" = None
    ) -> "Codec":
        """Learn from training pairs. All symbols of `parent` keep their numbers."""
        text, counts, some = settings.text, Counter[Word](), sample(pairs)

        def sentences() -> Iterable[list[Word]]:
            for pair in some:
                words = split_words(f" {pair.source}", folded=text.fold)
                counts.update(words)
                yield words

        splitter = SentenceSplitter.learn(sentences())
        targets = Counter(nfc(f" {pair.target}") for pair in some)
        is_wide = sum(n for t, n in targets.items() if east_asian_width(t[-1]) in "WF")
        if isinstance(pairs, Corpus):  # A character that the sample missed still needs a symbol.
            counts.update(split_words(" ".join(sorted(pairs.source_characters)), folded=text.fold))
            targets.update(sorted(pairs.target_characters))
        source = SOURCES[text.units].learn(counts, settings, parent.source if parent else None)
        merges = text.subwords if text.target == "subwords" else 0
        target = Subwords.learn(targets, merges, text.subword_count)
        if parent:
            target, splitter = parent.target.grown(target), parent.splitter.grown(splitter)
        joiner, ratio = " " * (is_wide <= len(some) / 2), parent.length_ratio if parent else 1.0
        return cls(settings, source, target, splitter, ratio, joiner)._measured(some)

    def limited(self, merges: int, pairs: Sequence[Pair]) -> "Codec":
        """With only the first merges of each side that has any."""
        source = self.source
        if isinstance(source, SubwordSource):
            source = SubwordSource(source.subwords.limited(merges), self.settings)
        return replace(self, source=source, target=self.target.limited(merges))._measured(pairs)

    def _measured(self, pairs: Sequence[Pair]) -> "Codec":
        ratios = [
            len(self.target.encode(nfc(f" {target}")))
            / len(self.source.encode(self.words(source)).units)
            for source, target in sample(pairs, 5000)
        ]
        return replace(self, length_ratio=max(float(np.quantile(ratios, 0.995)), self.length_ratio))

    @classmethod
    def restore(cls, description: dict[str, Any], arrays: Arrays, settings: Settings) -> "Codec":
        return cls(
            settings,
            SOURCES[settings.text.units].restore(description["source"], arrays, settings),
            Subwords(**description["target"]),
            SentenceSplitter.restore(description["sentences"]),
            float(description["length_ratio"]),
            description["joiner"],
        )

    def describe(self) -> tuple[dict[str, Any], Arrays]:
        source, arrays = self.source.describe()
        description = {
            "source": source,
            "target": self.target.describe(),
            "sentences": self.splitter.describe(),
            "length_ratio": self.length_ratio,
            "joiner": self.joiner,
        }
        return description, arrays

    def words(self, text: str) -> list[Word]:
        return split_words(text, folded=self.settings.text.fold)

    def batch(self, sources: Sequence[Encoded]) -> Arrays:
        """What a search starts from."""
        return self.source.batch(sources) | {"barred": np.array(self.barred)}

    @property
    def barred(self) -> list[int]:
        """The tokens that are never written."""
        return [PADDING, UNKNOWN, COPY, *self.target.retired]

    def limit(self, source: Encoded) -> int:
        """The most tokens to write for this source."""
        return 12 + int(self.length_ratio * len(source.units))

    def owed(self, words: Sequence[Word], source: Encoded) -> list[int]:
        """The tokens that copy the source's numbers and protected spans."""
        starts = zip(words, source.starts, strict=True)
        return [len(self.target) + at for w, at in starts if w.is_protected or w.text.isdecimal()]

    def encode_target(self, parts: Iterable[str | Copy], source: Encoded) -> list[int]:
        tokens = []
        for part in parts:
            if isinstance(part, str):
                tokens += self.target.encode(part)
            else:
                tokens += [len(self.target) + source.starts[part.word]] + [TRIM] * part.is_trimmed
        return [*tokens, END]

    def decode_target(self, tokens: Sequence[int], words: Sequence[Word], source: Encoded) -> str:
        """The text, with each protected span of the source in it exactly once.

        A span that the network left out is put before the rest if it began the source, and
        after it otherwise.
        """
        owed = {index for index, word in enumerate(words) if word.is_protected}
        text = ""
        for token, following in zip(tokens, [*tokens[1:], END], strict=False):
            if token < len(self.target):
                text += "".join(self.target.decode([token]))
                continue
            index = source.starts.index(token - len(self.target))
            word = words[index]
            if not word.is_protected:
                is_trimmed = following == TRIM and word.text[1:].isalpha()
                written = self.source.undisguised(word.text)
                text += written[:-1] if is_trimmed else written
            elif index in owed:
                text += word.text
                owed.remove(index)
            else:
                text = text.removesuffix(" ")
        first = next(index for index, word in enumerate(words) if not word.is_protected)
        before = [words[i].text + words[i + 1].gap for i in sorted(owed) if i < first]
        after = [(words[i].gap or " ") + words[i].text for i in sorted(owed) if i > first]
        return "".join([*before, text.strip(), *after]).strip()
