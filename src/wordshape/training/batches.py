"""Shuffle, prepare and bucket examples so that any batch can be reached again after a restart."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from wordshape.training.prefetch import ahead
from wordshape.training.problem import Batch, Position

POOL = 16_000
"""Examples that are prepared and sorted together."""
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Measured(Protocol):
    @property
    def lengths(self) -> tuple[int, int]:
        """Positions on the source side and on the target side."""


E = TypeVar("E", bound=Measured)


@dataclass(frozen=True)
class Pools(Generic[E]):
    """`prepare` turns indices below `count` and a seed into examples.

    It runs again in every epoch, before sorting, so that fresh noise adds no padding.
    """

    count: int
    prepare: Callable[[list[int], str], list[E]]
    collate: Callable[[Sequence[E]], Any]
    tokens: int
    seed: int

    def batches(self, start: Position, workers: int = 0) -> Iterator[Batch]:
        """Endless batches of similar lengths. `workers` prepare them, and change nothing."""
        first, skip = start or (0, 0)
        make = (lambda pool: list(self._pool(pool))) if workers else self._pool
        with closing(ahead(make, first, workers)) as pools:
            for batches in pools:
                yield from (batch for batch in batches if batch.next > (first, skip))

    def _pool(self, pool: int) -> Iterator[Batch]:
        parts = -(-self.count // POOL)
        epoch, part = divmod(pool, parts)
        places = np.arange(self.count * part // parts, self.count * (part + 1) // parts)
        indices = shuffled(places, self.count, [self.seed, 0, epoch])
        batches = _cut(self.prepare(indices.tolist(), f"{self.seed}/{pool}"), self.tokens)
        order = np.random.default_rng([self.seed, 1, pool]).permutation(len(batches))
        for done, index in enumerate(order, 1):
            yield Batch(self.collate(batches[index]), len(batches[index]), (pool, done))


def shuffled(places: NDArray[np.int64], count: int, seed: Sequence[int]) -> NDArray[np.int64]:
    """What stands at these places in a random order of `range(count)`, which is never built.

    A Feistel network permutes the numbers of an even bit length. Those that land past the end
    go through it again (Black and Rogaway 2002).
    """
    half = np.uint64(max(1, -(-(count - 1).bit_length() // 2)))
    keys = np.random.default_rng(seed).integers(2**63, size=6, dtype=np.uint64)
    values, is_pending = places.astype(np.uint64), np.ones(len(places), dtype=bool)
    while is_pending.any():
        left, right = np.divmod(values[is_pending], np.uint64(1) << half)
        for key in keys:
            mixed = (right ^ key) * _MIX
            mixed = (mixed ^ (mixed >> np.uint64(32))) * _MIX
            left, right = right, left ^ (mixed >> (np.uint64(64) - half))
        values[is_pending] = (left << half) | right
        is_pending = values >= count
    return values.astype(np.int64)


def _cut(examples: list[E], tokens: int) -> list[list[E]]:
    """Batches with at most `tokens` padded positions on their longer side."""

    def bucket(example: E) -> tuple[int, int]:
        source, target = example.lengths
        longer = max(source, target)
        # The direction alternates, so that a batch that spans two lengths stays alike.
        return longer, (source - target) * (-1) ** longer

    batches: list[list[E]] = [[]]
    for example in sorted(examples, key=bucket):
        if batches[-1] and (len(batches[-1]) + 1) * max(example.lengths) > tokens:
            batches.append([])
        batches[-1].append(example)
    return batches
