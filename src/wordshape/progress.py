"""Show how far a job has come."""

import logging
from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import track

log = logging.getLogger(__name__)

T = TypeVar("T")


def counting(items: Iterable[T], total: int, name: str) -> Iterator[T]:
    """Pass items on, under a bar on a terminal and with a log line at each quarter elsewhere."""
    if (console := Console(stderr=True)).is_terminal:
        yield from track(items, escape(name), total, console=console, transient=True)
        return
    for done, item in enumerate(items, 1):
        if 4 * done // total > 4 * (done - 1) // total:
            log.info("%s: %d of %d", name, done, total)
        yield item
