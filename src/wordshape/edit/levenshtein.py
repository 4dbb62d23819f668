"""Levenshtein's table and edit script. For the bare distance, RapidFuzz is far faster."""

from collections.abc import Sequence

import numpy as np

from wordshape.edit.lattice import SUBSTITUTE, Floats, Ints, solve
from wordshape.edit.script import Script

_SHARPNESS = 60  # Nats per edit, which leaves no weight to any but the shortest scripts.


def table(source: Sequence[str], target: Sequence[str]) -> Ints:
    """The distance between each prefix of `source` and each prefix of `target`."""
    solution = solve(-_costs(source, target)[None], [(len(source), len(target))], best=True)
    distances: Ints = (-solution.prefixes[0]).astype(np.int64)
    return distances


def script(source: Sequence[str], target: Sequence[str]) -> Script:
    """A shortest script. An edit's probability is the share of shortest scripts that make it."""
    return Script.best(-_SHARPNESS * _costs(source, target), source, target)


def _costs(source: Sequence[str], target: Sequence[str]) -> Floats:
    costs = np.ones((len(source) + 1, len(target) + 1, 3))
    costs[1:, 1:, SUBSTITUTE] = np.array([*source], object)[:, None] != np.array([*target], object)
    return costs
