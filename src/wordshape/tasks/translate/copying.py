"""Teach a translator to copy: find what a pair shares, and vary it so that it cannot be learned."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from wordshape.settings import CopySettings
from wordshape.tasks.translate.codec import Copy
from wordshape.text.pairs import Pair
from wordshape.text.words import STAND_IN, Word, split_words

_PLACEHOLDER = Word(" ", STAND_IN, is_protected=True)
_AS_PLACEHOLDER = 0.12  # Share of swapped names and numbers that become a protected span.
_DOUBLE_NAME = 0.15


@dataclass(frozen=True)
class Linked:
    """A pair whose target is text with copies of source words in between."""

    words: list[Word]
    target: list[str | Copy]


class CopyTeacher:
    def __init__(self, pairs: Sequence[Pair], settings: CopySettings) -> None:
        self.settings = settings
        self.counts, inner = Counter[str](), Counter[str]()
        for pair in pairs:
            texts = [word.text for word in split_words(pair.target)]
            self.counts.update(texts)
            inner.update(texts[1:])
        # A name is capitalised inside sentences too, and seldom written otherwise.
        self.names = {
            text
            for text, count in inner.items()
            if len(text) > 2 and text.istitle() and count > 2 * self.counts[text.lower()]
        }
        sources = {word for pair in pairs[:20_000] for word in pair.source.split()}
        stock = (word.lower() for word in sources | self.counts.keys() if word.isalpha())
        self._fragments = sorted({word for word in stock if len(word) > 2}) or ["name"]
        self._name_fragments = sorted(name.lower() for name in self.names) or self._fragments

    def link(self, words: list[Word], target: str, rng: Random) -> Linked:
        """Mark the copies in a pair, after swapping or planting some by chance."""
        swaps_names = rng.random() < self.settings.names
        swaps_numbers = rng.random() < self.settings.numbers
        shared = self._shared(words, target, with_names=swaps_names)
        if not shared:
            return self._plant(Linked(words, [f" {target}"]), rng)

        swaps: dict[int, list[Word]] = {}
        for copy in (link for _, link in shared if link):
            word = words[copy.word]
            if swaps_numbers and word.text.isdecimal():
                swaps[copy.word] = self._number(word, rng)
            elif swaps_names and word.text[: len(word.text) - copy.is_trimmed] in self.names:
                swaps[copy.word] = self._name(word, copy.is_trimmed, rng)
        new_words: list[Word] = []
        places = []
        for index, word in enumerate(words):
            swap = swaps.get(index, [word])
            places.append(range(len(new_words), len(new_words) + len(swap)))
            new_words += swap

        parts: list[str | Copy] = []
        text = ""
        for word, link in shared:
            text += word.gap
            if link is None:
                text += word.text
                continue
            for place in places[link.word]:
                is_trimmed = link.is_trimmed and place == places[link.word][-1]
                parts += [text, Copy(place, is_trimmed)]
                text = new_words[place + 1].gap if place + 1 in places[link.word] else ""
        return self._plant(Linked(new_words, [*parts, text]), rng)

    def _shared(
        self, words: list[Word], target: str, *, with_names: bool
    ) -> list[tuple[Word, Copy | None]]:
        """The target's words, each with the source word that it copies. Empty if none does."""
        offers: dict[str, list[Copy]] = {}
        for index, word in enumerate(words):
            text, stem = word.text, word.text[:-1]
            if text in target and (word.is_protected or self._is_copied(text, with_names)):
                offers.setdefault(text, []).append(Copy(index))
            elif stem in self.names and stem in target and self._is_copied(stem, with_names):
                offers.setdefault(stem, []).append(Copy(index, is_trimmed=True))
        if not offers:
            return []
        shared: list[tuple[Word, Copy | None]] = []
        for word in split_words(f" {target}"):
            copies = offers.get(word.text, [])
            # Repeats are matched in order. The last source word serves any that are left over.
            shared.append((word, copies.pop(0) if len(copies) > 1 else next(iter(copies), None)))
        return shared

    def _is_copied(self, text: str, with_names: bool) -> bool:
        """Common names are translated like any word, so that a typo in one is mended."""
        is_rare = len(text) > 2 and self.counts[text] < self.settings.rare
        return text.isdecimal() or is_rare or (with_names and text in self.names)

    def _number(self, word: Word, rng: Random) -> list[Word]:
        if rng.random() < _AS_PLACEHOLDER:
            return [_PLACEHOLDER._replace(gap=word.gap)]
        return [Word(word.gap, str(rng.randrange(10 ** rng.randint(1, 7))))]

    def _name(self, word: Word, is_inflected: bool, rng: Random) -> list[Word]:
        """One or two invented names, spliced from the starts and ends of real words."""
        if rng.random() < _AS_PLACEHOLDER and not is_inflected:
            return [_PLACEHOLDER._replace(gap=word.gap)]

        def invent() -> str:
            stock = self._name_fragments if rng.random() < 0.6 else self._fragments
            start, middle, end = (rng.choice(stock) for _ in range(3))
            parts = start[: rng.randint(1, 4)], middle[1 : rng.randint(1, 5)]
            return ("".join(parts) + end[-rng.randint(2, 4) :]).capitalize()

        last = invent() + word.text[-1] * is_inflected
        if rng.random() >= _DOUBLE_NAME:
            return [Word(word.gap, last)]
        link = [Word(" ", last)] if rng.random() < 0.8 else [Word("", "-"), Word("", last)]
        return [Word(word.gap, invent()), *link]

    def _plant(self, pair: Linked, rng: Random) -> Linked:
        """Add a span at one end, so that even a corpus with nothing to copy teaches copying."""
        if rng.random() >= self.settings.planted:
            return pair
        span = _PLACEHOLDER if rng.random() < 0.7 else self._number(_PLACEHOLDER, rng)[0]
        if rng.random() < 0.7:
            return Linked([*pair.words, span], [*pair.target, " ", Copy(len(pair.words))])
        moved = [p if isinstance(p, str) else Copy(p.word + 1, p.is_trimmed) for p in pair.target]
        first, *rest = pair.words
        return Linked([span, first._replace(gap=" "), *rest], [" ", Copy(0), *moved])
