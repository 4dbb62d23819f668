"""The edit lattice as a compiled, threaded kernel. `wordshape.nn.lattice` is its PyTorch twin.

Cell (i, j) stands for having read i source and j target symbols. `arcs[i, j]` holds the log
weights of the edits that arrive there: a deletion from (i-1, j), an insertion from (i, j-1) and a
substitution from (i-1, j-1). Those that would come from outside the table are ignored.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordshape.edit.threads import in_parts

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

DELETE, INSERT, SUBSTITUTE = range(3)


class Solution(NamedTuple):
    totals: Floats
    """(pairs,) The log weight of all paths together, or of the best."""
    prefixes: Floats
    """(pairs, rows, columns) The same for each pair of prefixes."""
    posteriors: Floats
    """Like `arcs`: the chance that a path takes each arc. For the best path, 1 or 0."""


class Packed(NamedTuple):
    """Words end to end. Word k is `symbols[bounds[k]:bounds[k + 1]]`."""

    symbols: Ints
    bounds: Ints

    @classmethod
    def of(cls, words: Sequence[Sequence[int]]) -> "Packed":
        symbols = np.fromiter((symbol for word in words for symbol in word), np.int64)
        return cls(symbols, np.cumsum([0, *map(len, words)], dtype=np.int64))


def solve(
    arcs: ArrayLike, lengths: ArrayLike, *, best: bool = False, threads: int | None = None
) -> Solution:
    """`arcs` is (pairs, rows, columns, 3). `lengths`, (pairs, 2), names each pair's last cell."""
    from wordshape.edit import kernels

    flows, ends = np.array(arcs, dtype=np.float64, order="C"), np.array(lengths, dtype=np.int64)
    if flows.shape[3:] != (3,) or ends.shape != (len(flows), 2):
        raise ValueError("arcs must be (pairs, rows, columns, 3), and lengths (pairs, 2)")
    if not ((ends >= 0) & (ends < flows.shape[1:3])).all():
        raise ValueError("a pair's last cell is outside its table")
    prefixes = np.full(flows.shape[:3], -np.inf)
    in_parts(lambda *part: kernels.solve(flows, ends, prefixes, best, *part), len(flows), threads)
    return Solution(prefixes[np.arange(len(ends)), *ends.T], prefixes, flows)


def solve_table(
    table: Floats,
    sources: Packed,
    targets: Packed,
    *,
    best: bool = False,
    count: bool = False,
    threads: int | None = None,
) -> tuple[Floats, Floats]:
    """Totals where the weight of an edit is `table[source, target]`, and symbol 0 is nothing.

    With `count`, the second result has the expected uses of each entry. No batch of lattices is
    ever held, so memory does not grow with the number of pairs.
    """
    from wordshape.edit import kernels

    totals = np.empty(len(sources.bounds) - 1)

    def work(first: int, step: int) -> Floats:
        counts = np.zeros(table.shape if count else (0, 0))
        kernels.solve_table(table, sources, targets, totals, counts, best, first, step)
        return counts

    counts: Floats = np.sum(in_parts(work, len(totals), threads), axis=0)
    return totals, counts
