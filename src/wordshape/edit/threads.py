"""Spread a compiled kernel over threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from wordshape.threads import thread_limit

T = TypeVar("T")

_LEAST = 256  # Fewer items are not worth a thread.


def in_parts(work: Callable[[int, int], T], count: int, threads: int | None = None) -> list[T]:
    """Call `work(first, step)` side by side. Each call takes `range(first, count, step)`."""
    parts = max(1, min(threads or thread_limit(), count // _LEAST))
    if parts == 1:
        return [work(0, 1)]
    with ThreadPoolExecutor(parts) as pool:
        return list(pool.map(work, range(parts), [parts] * parts))
