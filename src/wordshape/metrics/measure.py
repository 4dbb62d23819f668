"""One score of one system, with the bootstrap that says how far to trust it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000

Numbers = NDArray[np.float64]
References = Sequence[Sequence[str]]
"""All references of the first output, then all of the second, and so on."""


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: Numbers) -> "Estimate | None":
        """From a figure that was computed on each of `Measure.draws`. None if it is undefined."""
        if not np.isfinite(draws[0]):
            return None
        return cls(float(draws[0]), *_interval(draws[np.isfinite(draws)]))


@dataclass(frozen=True)
class Difference(Estimate):
    p: float
    """The two-sided chance of so large a difference between equally good systems."""


@dataclass(frozen=True)
class Measure:
    signature: str
    """How the score was computed, in sacreBLEU's notation."""
    size: int
    weighted: Callable[[Numbers], float]
    """The score of a corpus that holds each sentence this many times."""
    exact_interval: tuple[float, float] | None = None

    @cached_property
    def value(self) -> float:
        return float(self.weighted(np.ones(self.size)))

    @cached_property
    def draws(self) -> Numbers:
        """The value, then its resamples. All measures of one size share the resampled corpora.

        So arithmetic on the draws of several measures is a paired bootstrap.
        """
        rng, size = np.random.default_rng(0), self.size
        counts = (
            np.bincount(rng.integers(size, size=size), minlength=size) for _ in range(RESAMPLES)
        )
        return np.array([self.value, *(self.weighted(c.astype(np.float64)) for c in counts)])

    @property
    def estimate(self) -> Estimate:
        low, high = self.exact_interval or _interval(self.draws)
        return Estimate(self.value, float(low), float(high))

    def minus(self, other: "Measure") -> Difference:
        """The paired bootstrap test (Koehn 2004), with the resamples centred on no difference."""
        draws = self.draws - other.draws
        as_large = np.count_nonzero(np.abs(draws[1:] - draws[0]) >= abs(draws[0]) - 1e-9)
        # Even a win on every sentence has this chance, which the bootstrap misses on tiny sets.
        p = max((1 + int(as_large)) / len(draws), 0.5 ** (self.size - 1))
        return Difference(float(draws[0]), *_interval(draws), p)


def _interval(draws: Numbers) -> tuple[float, float]:
    low, high = np.quantile(draws, [0.025, 0.975])
    return float(low), float(high)
