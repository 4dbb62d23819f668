"""Read a disguised word as a person does: by the shapes of its letters, and by their company."""

import math
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property

Readings = Mapping[str, float]
"""Known characters, each with its similarity to a foreign one."""

_WORDS, _LONGEST_WORD = 30_000, 30
_SHAPE_WEIGHT = 20  # Nats per unit of distance, so that spelling settles only near ties.
_KNOWN_WORD, _INNER_CAPITAL = 10, -6  # Nats.
_UNLIKE = 0.3  # How far behind the nearest reading any unlisted letter is taken to be.
_SMOOTHING, _LETTERS = 0.3, 30
_PATHS = 200


def common_words(counts: Mapping[str, int]) -> dict[str, int]:
    """The commonest words, in lower case. One that occurs once may be a slip, or private."""
    caseless = Counter[str]()
    for word, count in counts.items():
        if word.isalpha() and len(word) <= _LONGEST_WORD:
            caseless[word.lower()] += count
    return {word: count for word, count in caseless.most_common(_WORDS) if count > 1}


class Respeller:
    """Greek "α" is about as near to "o" as to "a", and Cyrillic "І" to "l" as to "I".

    `readings` gives None for a familiar character, and nothing for one that resembles none.
    """

    def __init__(
        self, words: Mapping[str, int], readings: Callable[[str], Readings | None]
    ) -> None:
        self.words, self.readings = words, readings

    def __call__(self, word: str) -> str:
        doubts = {at: found for at, c in enumerate(word) if (found := self.readings(c)) is not None}
        if not doubts:
            return word
        return self._as_known_word(word, doubts) or self._by_trigrams(word, doubts)

    def _as_known_word(self, word: str, doubts: Mapping[int, Readings]) -> str | None:
        """The likeliest common word that the shapes allow. A few letters may be illegible."""
        illegible = [word[at] for at, found in doubts.items() if not found]
        is_wide = any(unicodedata.east_asian_width(c) == "W" for c in illegible)
        if is_wide or not word.isalpha() or 2 * len(illegible) > len(word):
            return None
        paths = {"": 0.0}
        for at, character in enumerate(word):
            options = self._options(doubts[at]) if at in doubts else {character.lower()[0]: 0.0}
            longer = {
                path + letter: fit + gain
                for path, fit in paths.items()
                for letter, gain in options.items()
                if fit + gain >= self._hopeless and self._begins_word(path + letter)
            }
            paths = {p: longer[p] for p in sorted(longer, key=lambda p: -longer[p])[:_PATHS]}
        fits = ((fit + math.log(self.words[p]), p) for p, fit in paths.items() if p in self.words)
        fit, known = max(fits, default=(-math.inf, ""))
        if fit < -_KNOWN_WORD:
            return None
        return "".join(
            (letter.upper()[0] if _wants_capital(word, at, doubts, letter) else letter)
            if at in doubts
            else word[at]
            for at, letter in enumerate(known)
        )

    def _options(self, found: Readings) -> dict[str, float]:
        """Each lower-case letter, with how much worse it fits than the nearest."""
        if not found:
            return dict.fromkeys(self._alphabet, 0.0)
        best = max(found.values())
        options = dict.fromkeys(self._alphabet, _fit(best - _UNLIKE) - _fit(best))
        for letter in sorted(found, key=found.__getitem__):
            options[letter.lower()[0]] = _fit(found[letter]) - _fit(best)
        return options

    def _begins_word(self, prefix: str) -> bool:
        at = bisect_left(self._sorted, prefix)
        return at < len(self._sorted) and self._sorted[at].startswith(prefix)

    def _by_trigrams(self, word: str, doubts: Mapping[int, Readings]) -> str:
        letters, ngrams = [*f"  {word} "], self._ngrams
        legible = {at + 2: found for at, found in doubts.items() if found}
        is_capitals = word.isupper()

        def log_prob(trigram: str) -> float:
            return math.log(
                (ngrams[trigram] + _SMOOTHING) / (ngrams[trigram[:2]] + _SMOOTHING * _LETTERS)
            )

        def fit(at: int, letter: str) -> float:
            around = "".join([*letters[at - 2 : at], letter, *letters[at + 1 : at + 3]]).lower()
            spelling = sum(log_prob(around[start : start + 3]) for start in range(len(around) - 2))
            is_odd = at > 2 and letter.isupper() and not is_capitals
            return _fit(legible[at][letter]) + spelling + _INNER_CAPITAL * is_odd

        for at, found in legible.items():
            letters[at] = max(found, key=found.__getitem__)
        for at in [*legible, *reversed(legible)]:  # There and back, as neighbours change too.
            letters[at] = max(legible[at], key=lambda letter: fit(at, letter))
        return "".join(letters[2:-1])

    @cached_property
    def _hopeless(self) -> float:
        """A fit that not even the commonest word could make up for."""
        return -_KNOWN_WORD - math.log(max(self.words.values(), default=1))

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.words)

    @cached_property
    def _alphabet(self) -> list[str]:
        return [letter for letter, _ in Counter("".join(self.words)).most_common(2 * _LETTERS)]

    @cached_property
    def _ngrams(self) -> Counter[str]:
        """Bigrams and trigrams, in which a word counts by the root of its frequency."""
        ngrams = Counter[str]()
        for word, count in self.words.items():
            padded, weight = f"  {word} ", math.isqrt(count)
            for start in range(len(padded) - 2):
                ngrams[padded[start : start + 2]] += weight
                ngrams[padded[start : start + 3]] += weight
        return ngrams


def _fit(similarity: float) -> float:
    """By distance, not cosine, so that an exact likeness is hard to overrule."""
    return -_SHAPE_WEIGHT * math.sqrt(max(0, 2 - 2 * similarity))


def _wants_capital(word: str, at: int, doubts: Mapping[int, Readings], letter: str) -> bool:
    """A first letter has the case that it looks to have; the others that of the word."""
    found = doubts[at]
    if at == 0 and (letter in found or letter.upper() in found):
        return found.get(letter.upper(), 0) > found.get(letter, 0)
    return word.isupper() or (at == 0 and word[0].isupper())
