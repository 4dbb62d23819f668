"""The edit lattice as a compiled, threaded kernel. `wordshape.nn.lattice` is its PyTorch twin.

Cell (i, j) stands for having read i source and j target symbols. `arcs[i, j]` holds the log
weights of the edits that arrive there: a deletion from (i-1, j), an insertion from (i, j-1) and a
substitution from (i-1, j-1). Those that would come from outside the table are ignored.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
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
    flows, ends = np.array(arcs, dtype=np.float64, order="C"), np.array(lengths, dtype=np.int64)
    if flows.shape[3:] != (3,) or ends.shape != (len(flows), 2):
        raise ValueError("arcs must be (pairs, rows, columns, 3), and lengths (pairs, 2)")
    if not ((ends >= 0) & (ends < flows.shape[1:3])).all():
        raise ValueError("a pair's last cell is outside its table")
    prefixes = np.full(flows.shape[:3], -np.inf)
    in_parts(lambda *part: _solve(flows, ends, prefixes, best, *part), len(flows), threads)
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
    totals = np.empty(len(sources.bounds) - 1)

    def work(first: int, step: int) -> Floats:
        counts = np.zeros(table.shape if count else (0, 0))
        _solve_table(table, sources, targets, totals, counts, best, first, step)
        return counts

    counts: Floats = np.sum(in_parts(work, len(totals), threads), axis=0)
    return totals, counts


@njit(cache=True, nogil=True)
def _forward(arcs: Floats, alpha: Floats, n: int, m: int, best: bool) -> None:
    """Fill `alpha`, and replace each arc by its share of what arrives in its cell."""
    for i in range(n + 1):
        for j in range(m + 1):
            cell = arcs[i, j]
            down = alpha[i - 1, j] + cell[DELETE] if i else -np.inf
            right = alpha[i, j - 1] + cell[INSERT] if j else -np.inf
            across = alpha[i - 1, j - 1] + cell[SUBSTITUTE] if i and j else -np.inf
            top = max(down, right, across)
            cell[:] = 0
            if top == -np.inf:
                alpha[i, j] = top if i or j else 0
            elif best:
                alpha[i, j] = top
                cell[SUBSTITUTE if across == top else DELETE if down == top else INSERT] = 1
            else:
                down, right = math.exp(down - top), math.exp(right - top)
                across = math.exp(across - top)
                total = down + right + across
                alpha[i, j] = top + math.log(total)
                cell[DELETE], cell[INSERT] = down / total, right / total
                cell[SUBSTITUTE] = across / total


@njit(cache=True, nogil=True)
def _backward(shares: Floats, n: int, m: int) -> None:
    """Turn shares into posteriors: what leaves a cell is divided among the arcs that reach it."""
    for i in range(n, -1, -1):
        for j in range(m, -1, -1):
            visits = 1.0 if i == n and j == m else 0.0
            if i < n:
                visits += shares[i + 1, j, DELETE]
            if j < m:
                visits += shares[i, j + 1, INSERT]
            if i < n and j < m:
                visits += shares[i + 1, j + 1, SUBSTITUTE]
            for edit in range(3):
                shares[i, j, edit] *= visits


@njit(cache=True, nogil=True)
def _solve(arcs: Floats, ends: Ints, alpha: Floats, best: bool, first: int, step: int) -> None:
    for pair in range(first, len(arcs), step):
        n, m = ends[pair]
        _forward(arcs[pair], alpha[pair], n, m, best)
        _backward(arcs[pair], n, m)
        arcs[pair, n + 1 :] = 0
        arcs[pair, :, m + 1 :] = 0


@njit(cache=True, nogil=True)
def _solve_table(
    table: Floats,
    sources: Packed,
    targets: Packed,
    totals: Floats,
    counts: Floats,
    best: bool,
    first: int,
    step: int,
) -> None:
    arcs, alpha = np.empty((0, 0, 3)), np.empty((0, 0))
    for pair in range(first, len(totals), step):
        x = sources.symbols[sources.bounds[pair] : sources.bounds[pair + 1]]
        y = targets.symbols[targets.bounds[pair] : targets.bounds[pair + 1]]
        n, m = len(x), len(y)
        if n >= alpha.shape[0] or m >= alpha.shape[1]:
            alpha = np.empty((max(n + 1, alpha.shape[0]), max(m + 1, alpha.shape[1])))
            arcs = np.empty((*alpha.shape, 3))
        for i in range(n + 1):
            for j in range(m + 1):
                a, b = x[i - 1] if i else 0, y[j - 1] if j else 0
                arcs[i, j, DELETE], arcs[i, j, INSERT] = table[a, 0], table[0, b]
                arcs[i, j, SUBSTITUTE] = table[a, b]
        _forward(arcs, alpha, n, m, best)
        totals[pair] = alpha[n, m]
        if counts.size:
            _backward(arcs, n, m)
            for i in range(n + 1):
                for j in range(m + 1):
                    a, b = x[i - 1] if i else 0, y[j - 1] if j else 0
                    counts[a, 0] += arcs[i, j, DELETE]
                    counts[0, b] += arcs[i, j, INSERT]
                    counts[a, b] += arcs[i, j, SUBSTITUTE]
