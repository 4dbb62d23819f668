"""Shuffle, prepare and bucket examples so that any batch can be reached again after a restart."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Protocol, TypeVar

import numpy as np

from wordshape.training.problem import Position

_POOL = 16_000  # Examples that are prepared and sorted together.


class Measured(Protocol):
    @property
    def lengths(self) -> tuple[int, int]:
        """Positions on the source side and on the target side."""


E = TypeVar("E", bound=Measured)


def bucketed(
    indices: Sequence[int],
    prepare: Callable[[list[int], str], list[E]],
    *,
    tokens: int,
    seed: int,
    start: Position,
) -> Iterator[tuple[list[E], Position]]:
    """Endless batches of similar lengths, each with the position that follows it.

    `prepare` turns indices and a seed into examples. It runs again in every epoch, before
    sorting, so that fresh noise adds no padding.
    """
    first_pool, skip = start or (0, 0)
    pools = -(-len(indices) // _POOL)
    for pool in count(first_pool):
        epoch, part = divmod(pool, pools)
        order = np.random.default_rng([seed, 0, epoch]).permutation(indices)
        examples = prepare(np.array_split(order, pools)[part].tolist(), f"{seed}/{pool}")
        batches = _cut(examples, tokens)
        shuffled = np.random.default_rng([seed, 1, pool]).permutation(len(batches))
        for done, index in enumerate(shuffled[skip:], skip + 1):
            yield batches[index], (pool, done)
        skip = 0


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
