"""One thread does all the work, and takes like requests together."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any

from wordshape.server import limits

_LINGERING = 10  # Milliseconds.


class Busy(Exception):
    """The queue is full."""


@dataclass(eq=False)
class Job:
    kind: Hashable
    """Jobs of one kind have the same `function`."""
    function: Callable[[list[Any]], Sequence[Any]]
    """Gives one result for each input."""
    inputs: Sequence[Any]
    work: int


class Batcher:
    """A batch is what gathered while the last one ran. A lone client never waits for company."""

    def __init__(self) -> None:
        self.waiting: dict[Job, asyncio.Future[list[Any]]] = {}
        self._thread = ThreadPoolExecutor(1)
        self._draining: asyncio.Task[None] | None = None

    async def submit(self, job: Job) -> list[Any]:
        work = job.work + sum(other.work for other in self.waiting)
        if len(self.waiting) >= limits.QUEUE_REQUESTS or work > limits.QUEUE_WORK:
            raise Busy
        future: asyncio.Future[list[Any]] = asyncio.get_running_loop().create_future()
        self.waiting[job] = future
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await future

    async def _drain(self) -> None:
        while self.waiting:
            kind, work, jobs = next(iter(self.waiting)).kind, 0, list[Job]()
            for job in self.waiting:
                if job.kind == kind and (not jobs or work + job.work <= limits.REQUEST_WORK):
                    jobs.append(job)
                    work += job.work
            futures = [self.waiting.pop(job) for job in jobs]
            outcomes = await asyncio.get_running_loop().run_in_executor(self._thread, _run, jobs)
            for future, outcome in zip(futures, outcomes, strict=True):
                if future.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    future.set_exception(outcome)
                else:
                    future.set_result(outcome)
            # Clients that were just answered may ask again. Left out, they would halve each batch.
            expected = len(jobs) + len(self.waiting)
            for _ in range(_LINGERING if expected > 1 else 0):
                if len(self.waiting) < expected:
                    await asyncio.sleep(0.001)


def _run(jobs: list[Job]) -> list[list[Any] | Exception]:
    try:
        results = iter(jobs[0].function([given for job in jobs for given in job.inputs]))
    except Exception as error:  # One request's fault must not fail the others.
        return [error] if len(jobs) == 1 else [_run([job])[0] for job in jobs]
    return [list(islice(results, len(job.inputs))) for job in jobs]
