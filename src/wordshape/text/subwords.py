"""Byte-pair encoding (Sennrich et al. 2016) over characters.

Subwords join back into the exact text, with no stand-in for the space. The merge list is plain
data that can grow for fine-tuning, and dropout is seeded, which the usual libraries do not offer.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from random import Random
from typing import Any

import regex

from wordshape.text.symbols import Symbols

Merge = tuple[str, str]

# Merges stay inside one of these: a run of letters, or any other character, after its space.
_CHUNKS = regex.compile(r" ?[\p{L}\p{M}]{1,30}| ?\S|\s")


class Subwords:
    def __init__(self, symbols: Iterable[str], merges: Iterable[Sequence[str]]) -> None:
        self.symbols = Symbols(symbols)
        self.merges = [(left, right) for left, right in merges]
        self._ranks = {merge: rank for rank, merge in enumerate(self.merges)}
        self._parents = {left + right: (left, right) for left, right in self.merges}
        self._split = lru_cache(maxsize=100_000)(self._split_chunk)

    @classmethod
    def learn(cls, texts: Counter[str], size: int, min_count: int) -> "Subwords":
        """Every character, and up to `size` merges that each occur at least `min_count` times."""
        chunks = Counter[str]()
        for text, count in texts.items():
            for chunk in _CHUNKS.findall(text):
                chunks[chunk] += count
        merges = _learn_merges(chunks, size, min_count)
        return cls([*sorted(set("".join(chunks))), *map("".join, merges)], merges)

    def __len__(self) -> int:
        return len(self.symbols)

    def encode(self, text: str, dropout: float = 0.0, rng: Random | None = None) -> list[int]:
        """Given `rng`, undo merges by chance, as in BPE-dropout (Provilkov et al. 2020)."""
        subwords = [subword for chunk in _CHUNKS.findall(text) for subword in self._split(chunk)]
        if rng and dropout:
            pending, subwords = subwords[::-1], []
            while pending:
                subword = pending.pop()
                if subword in self._parents and rng.random() < dropout:
                    pending += self._parents[subword][::-1]
                else:
                    subwords.append(subword)
        return self.symbols.encode(subwords)

    def decode(self, ids: Iterable[int]) -> str:
        return "".join(self.symbols.decode(ids))

    def grown(self, other: "Subwords") -> "Subwords":
        """Add the characters that only `other` has, and the merges that involve them.

        Text in the old characters is cut as before, so its trained vectors stay useful.
        """
        symbols = dict.fromkeys(self.symbols.symbols)
        new = {symbol for symbol in other.symbols.symbols if len(symbol) == 1} - set(symbols)
        symbols |= dict.fromkeys(sorted(new))
        merges = list(self.merges)
        for left, right in other.merges:
            if left in symbols and right in symbols and not new.isdisjoint(left + right):
                merges.append((left, right))
                symbols[left + right] = None
        return Subwords(symbols, merges)

    def limited(self, merges: int) -> "Subwords":
        """With the first merges only. Every symbol keeps its number, in use or not."""
        return Subwords(self.symbols.symbols, self.merges[:merges])

    @cached_property
    def retired(self) -> list[int]:
        """The symbols that no merge makes any more."""
        made = self._parents
        return self.symbols.encode(s for s in self.symbols.symbols if len(s) > 1 and s not in made)

    def describe(self) -> dict[str, Any]:
        """The constructor's arguments, ready for JSON."""
        return {"symbols": self.symbols.symbols, "merges": self.merges}

    def _split_chunk(self, chunk: str) -> list[str]:
        parts = list(chunk)
        while ranks := [self._ranks[pair] for pair in pairwise(parts) if pair in self._ranks]:
            parts = _merged(parts, self.merges[min(ranks)])
        return parts


def _merged(parts: list[str], merge: Merge) -> list[str]:
    result = parts[:1]
    for part in parts[1:]:
        if (result[-1], part) == merge:
            result[-1] += part
        else:
            result.append(part)
    return result


def _learn_merges(chunks: Counter[str], size: int, min_count: int) -> list[Merge]:
    """Merge the commonest pair again and again, recounting only the chunks that hold it."""
    parts = {chunk: list(chunk) for chunk in chunks}
    counts = Counter[Merge]()
    holders: dict[Merge, set[str]] = defaultdict(set)

    def tally(chunk: str, sign: int) -> list[Merge]:
        pairs = list(pairwise(parts[chunk]))
        for pair in pairs:
            counts[pair] += sign * chunks[chunk]
            holders[pair].add(chunk)
        return pairs

    changed = {pair for chunk in chunks for pair in tally(chunk, +1)}
    queue: list[tuple[int, Merge]] = []
    merges: list[Merge] = []
    while len(merges) < size:
        for pair in changed:
            if counts[pair] >= min_count:
                heapq.heappush(queue, (-counts[pair], pair))
        while queue and -queue[0][0] != counts[queue[0][1]]:
            heapq.heappop(queue)  # Its count is out of date.
        if not queue:
            break
        merges.append(heapq.heappop(queue)[1])
        changed = set()
        for chunk in list(holders[merges[-1]]):
            changed.update(tally(chunk, -1))
            parts[chunk] = _merged(parts[chunk], merges[-1])
            changed.update(tally(chunk, +1))
    return merges
