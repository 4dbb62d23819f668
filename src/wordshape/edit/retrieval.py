"""Find, among many texts, those that may match a query: by the character n-grams they share."""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numba import njit

from wordshape.edit.lattice import Floats, Ints, Packed
from wordshape.edit.threads import in_parts

_VOWELS = re.compile("[aeiouywh]+")
_LIKE_SOUNDS = str.maketrans("pvdgqcxzjl", "bftkkksskr")
_POSTINGS = 60_000
"""The most entries of the index that one query reads, so its cost does not grow with the list."""


def ngrams(text: str) -> set[str]:
    """Of a romanised text, and of its consonants, which survive most changes of script."""
    words = re.findall("[a-z0-9]+", text)
    letters = "".join(words) or text
    skeleton = re.sub(r"(.)\1+", r"\1", _VOWELS.sub("", letters).translate(_LIKE_SOUNDS)).upper()
    found = {*letters}
    for form in (letters, skeleton):
        padded = f" {form} "
        found.update(padded[at : at + n] for n in (2, 3) for at in range(len(padded) - n + 1))
    # Pairs with a gap between them survive a swap, which breaks every n-gram around it.
    return (
        found | {f"{a}_{b}" for a, b in zip(letters, letters[2:], strict=False)} | {f"={letters}"}
    )


class Index:
    """An inverted index, which ranks by the cosine of IDF-weighted n-grams."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.numbers: dict[str, int] = {}
        grams, bounds = _numbered(texts, lambda g: self.numbers.setdefault(g, len(self.numbers)))
        self.size = len(bounds) - 1
        owners = np.repeat(np.arange(self.size), np.diff(bounds))
        counts = np.bincount(grams, minlength=len(self.numbers))
        self.postings = Packed(owners[np.argsort(grams, kind="stable")], np.cumsum([0, *counts]))
        self.weights = np.log1p(self.size / counts)
        self.norms = np.sqrt(np.bincount(owners, self.weights[grams], self.size))

    def nearest(self, queries: Sequence[str], count: int, threads: int | None = None) -> Ints:
        """(queries, count) places in the list, best first, then -1 if too few are alike."""
        packed = _numbered(queries, lambda gram: self.numbers.get(gram, -1))
        found = np.full((len(queries), count), -1)
        arguments = packed, self.postings, self.weights, self.norms, found
        in_parts(lambda *part: _search(*arguments, *part), len(queries), threads)
        return found


def _numbered(texts: Iterable[str], number: Callable[[str], int]) -> Packed:
    grams, bounds = array("q"), [0]
    for text in texts:
        grams.extend(n for n in map(number, sorted(ngrams(text))) if n >= 0)
        bounds.append(len(grams))
    return Packed(np.array(grams, dtype=np.int64), np.array(bounds, dtype=np.int64))


@njit(cache=True, nogil=True)
def _search(
    queries: Packed,
    postings: Packed,
    weights: Floats,
    norms: Floats,
    found: Ints,
    first: int,
    step: int,
) -> None:
    scores, touched = np.zeros(len(norms)), np.empty(len(norms), np.int64)
    best = np.empty(found.shape[1])
    for query in range(first, len(found), step):
        grams = queries.symbols[queries.bounds[query] : queries.bounds[query + 1]]
        count, room = 0, _POSTINGS
        for gram in grams[np.argsort(-weights[grams])]:  # The rarest first.
            texts = postings.symbols[postings.bounds[gram] : postings.bounds[gram + 1]]
            if len(texts) > room and count:
                break
            room -= len(texts)
            for text in texts[:_POSTINGS]:
                if not scores[text]:
                    touched[count] = text
                    count += 1
                scores[text] += weights[gram]
        best[:] = 0
        for text in touched[:count]:
            score, scores[text] = scores[text] / norms[text], 0
            at = len(best)
            while at and score > best[at - 1]:  # An insertion sort: few scores get in at all.
                if at < len(best):
                    best[at], found[query, at] = best[at - 1], found[query, at - 1]
                at -= 1
            if at < len(best):
                best[at], found[query, at] = score, text
