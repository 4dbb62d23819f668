"""Let other processes work ahead."""

import multiprocessing
import signal
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from itertools import count, cycle
from multiprocessing.connection import Connection
from typing import TypeVar

T = TypeVar("T")


def ahead(make: Callable[[int], T], first: int, workers: int) -> Generator[T]:
    """`make(first)`, `make(first + 1)` and so on. Each worker keeps one result ready.

    Workers are forked, so `make` need not be pickled. Where there is no fork, there are none.
    """
    can_fork = "fork" in multiprocessing.get_all_start_methods()
    if not (workers and can_fork) or multiprocessing.current_process().daemon:
        yield from map(make, count(first))
        return
    context, readers, processes = multiprocessing.get_context("fork"), [], []
    try:
        for worker in range(workers):
            reader, writer = context.Pipe(duplex=False)
            readers.append(reader)
            arguments = make, count(first + worker, workers), writer, readers
            process = context.Process(target=_work, args=arguments, daemon=True)
            process.start()
            processes.append(process)
            writer.close()
        for number, reader in enumerate(cycle(readers), first):
            try:
                yield reader.recv()
            except (EOFError, OSError):  # The worker has died. If it met an error, so will this.
                yield make(number)
    finally:
        for process in processes:
            process.kill()
            process.join()


def _work(
    make: Callable[[int], T],
    numbers: "count[int]",
    writer: Connection,
    readers: Sequence[Connection],
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for reader in readers:  # With these closed, a write fails once the parent is gone.
        reader.close()
    with suppress(Exception):
        for number in numbers:
            writer.send(make(number))
