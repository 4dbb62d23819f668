"""Read a disguised word as a person does: by the shapes of its letters, and by their company."""

import math
from collections import Counter
from collections.abc import Callable, Mapping

_NGRAMS = 20_000
_SHAPE_WEIGHT = 50  # Nats per unit of similarity, so that spelling settles only near ties.
_SMOOTHING, _LETTERS = 0.3, 30


def count_ngrams(words: Mapping[str, int]) -> dict[str, int]:
    """The commonest caseless bigrams and trigrams. A word counts by the root of its frequency."""
    ngrams = Counter[str]()
    for word, count in words.items():
        padded, weight = f"  {word.lower()} ", math.isqrt(count)
        for start in range(len(padded) - 2):
            ngrams[padded[start : start + 2]] += weight
            ngrams[padded[start : start + 3]] += weight
    return dict(ngrams.most_common(_NGRAMS))


def respell(
    word: str, readings: Callable[[str], Mapping[str, float]], ngrams: Mapping[str, int]
) -> str:
    """Replace each character that has `readings`, which map known letters to their similarity.

    Greek "α" is about as near to "o" as to "a", and Cyrillic "І" to "l" as to "I".
    """
    doubts = {at: found for at, c in enumerate(word, 2) if (found := readings(c))}
    if not doubts:
        return word
    letters = [*f"  {word} "]

    def log_prob(trigram: str) -> float:
        context = ngrams.get(trigram[:2], 0) + _SMOOTHING * _LETTERS
        return math.log((ngrams.get(trigram, 0) + _SMOOTHING) / context)

    def fit(at: int, letter: str) -> float:
        around = "".join([*letters[at - 2 : at], letter, *letters[at + 1 : at + 3]]).lower()
        spelling = sum(log_prob(around[start : start + 3]) for start in range(len(around) - 2))
        return _SHAPE_WEIGHT * doubts[at][letter] + spelling

    for at, found in doubts.items():
        letters[at] = max(found, key=found.__getitem__)
    for at in [*doubts, *reversed(doubts)]:  # There and back, since neighbours may change too.
        letters[at] = max(doubts[at], key=lambda letter: fit(at, letter))
    return "".join(letters[2:-1])
