"""The compiled loops of `wordshape.edit.lattice`, apart since Numba is slow to import."""

import math

import numpy as np
from numba import njit

from wordshape.edit.lattice import DELETE, INSERT, SUBSTITUTE, Floats, Ints, Packed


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
def solve(arcs: Floats, ends: Ints, alpha: Floats, best: bool, first: int, step: int) -> None:
    for pair in range(first, len(arcs), step):
        n, m = ends[pair]
        _forward(arcs[pair], alpha[pair], n, m, best)
        _backward(arcs[pair], n, m)
        arcs[pair, n + 1 :] = 0
        arcs[pair, :, m + 1 :] = 0


@njit(cache=True, nogil=True)
def solve_table(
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
