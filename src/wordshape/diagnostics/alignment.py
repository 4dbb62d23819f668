"""Align parallel sequences without supervision, and score other alignments against that."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from wordshape.diagnostics.finding import Findings, share

Links = set[tuple[int, int]]
Sides = tuple[Sequence[str], Sequence[str]]

_NULL, _TENSION, _ITERATIONS, _SPARSITY = 0.08, 4.0, 5, 0.01


def align(pairs: Sequence[Sides]) -> list[Links]:
    """Link each target token to at most one source token.

    This is the model of fast_align (Dyer et al. 2013), with its sparse prior and a fixed tension.
    The first half of its training ignores word order, as IBM Model 1 does.
    """
    from scipy.special import digamma

    words: dict[str | None, int] = {None: 0}
    keys, priors, sizes = [], [], []
    for source, target in pairs:
        rows, columns = (
            np.array([words.setdefault(word, len(words)) for word in side], dtype=np.int64)
            for side in (target, [None, *source])
        )
        places = [np.arange(1, 1 + len(side)) / len(side or " ") for side in (target, source)]
        closeness = np.exp(-_TENSION * np.abs(np.subtract.outer(*places)))
        closeness *= (1 - _NULL) / closeness.sum(axis=1, keepdims=True).clip(min=1e-9)
        priors.append(np.pad(closeness, ((0, 0), (1, 0)), constant_values=_NULL).ravel())
        keys.append((rows[:, None] + (columns << 32)).ravel())
        sizes += [len(columns)] * len(rows)
    entries, cells = np.unique(np.concatenate(keys), return_inverse=True)
    given, owners = entries >> 32, np.repeat(np.arange(len(sizes)), sizes)
    prior, weights = np.concatenate(priors), np.ones(len(cells))
    for iteration in range(2 * _ITERATIONS):
        counts = _SPARSITY + np.bincount(cells, weights / np.bincount(owners, weights)[owners])
        table = np.exp(digamma(counts) - digamma(np.bincount(given, counts)[given]))
        weights = table[cells] * (prior if iteration >= _ITERATIONS else 1)
    choices = (int(own.argmax()) - 1 for own in np.split(weights, np.cumsum(sizes)[:-1]))
    return [
        {(i, j) for j in range(len(target)) if (i := next(choices)) >= 0} for _, target in pairs
    ]


def symmetrized(pairs: Sequence[Sides]) -> list[Links]:
    """Both directions, joined by grow-diag-final-and (Koehn et al. 2005)."""
    backward = align([(target, source) for source, target in pairs])
    both = zip(align(pairs), backward, strict=True)
    return [_grown(ahead, {(i, j) for j, i in back}) for ahead, back in both]


def _grown(one: Links, other: Links) -> Links:
    links, offers = one & other, sorted(one ^ other)

    def unlinked(i: int, j: int) -> tuple[bool, bool]:
        return all(i != row for row, _ in links), all(j != column for _, column in links)

    def extends(i: int, j: int) -> bool:
        around = product(range(i - 1, i + 2), range(j - 1, j + 2))
        return any(unlinked(i, j)) and not links.isdisjoint(around)

    while found := next((link for link in offers if extends(*link)), None):
        links.add(found)
    for link in offers:
        if all(unlinked(*link)):
            links.add(link)
    return links


def alignment_f1(found: Sequence[Links], references: Sequence[Links]) -> Findings:
    """The mean of each pair's F1."""
    both = zip(found, references, strict=True)
    return share("alignment F1", [2 * len(a & b) / max(1, len(a) + len(b)) for a, b in both])
