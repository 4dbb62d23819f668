"""Time several jobs against each other."""

import time
from collections.abc import Callable, Mapping
from statistics import median


def taking_turns(jobs: Mapping[str, Callable[[], object]], rounds: int = 3) -> dict[str, float]:
    """The median seconds of each, so that a drift in the machine's speed falls on all alike."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            began = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - began)
    return {name: median(own) for name, own in times.items()}
