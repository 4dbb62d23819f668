"""Group inputs for prediction."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def by_size(
    items: Sequence[T], size: Callable[[T], int], room: int, least: int = 1
) -> Iterator[list[T]]:
    """Batches of similar items that fit `room` when padded. None counts as smaller than `least`."""
    items, start = sorted(items, key=size, reverse=True), 0
    while start < len(items):
        count = max(1, room // max(least, size(items[start])))
        yield items[start : start + count]
        start += count
