"""The learned edit distance of Ristad and Yianilos (1998)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wordshape.arrays import Arrays
from wordshape.edit.lattice import Floats, Packed, solve_table
from wordshape.text.symbols import CONTROLS, UNKNOWN, Symbols

Word = Sequence[str]

_PRIOR_ODDS = 10
MOST_SYMBOLS = 2000
"""On each side, since the table grows with their product. Rarer ones count as one unknown."""


@dataclass
class LearnedEdit:
    """One distribution over all substitutions, deletions and insertions, and stopping."""

    source: Symbols
    target: Symbols
    table: Floats
    """Log-probabilities by source and target symbol. 0 is nothing, and [0, 0] is to stop."""
    likelihoods: list[float] = field(default_factory=list)
    """The mean log-probability of a training pair before each step of EM."""

    @classmethod
    def fit(
        cls,
        pairs: Sequence[tuple[Word, Word]],
        *,
        iterations: int = 30,
        smoothing: float = 1.0,
        threads: int | None = None,
    ) -> "LearnedEdit":
        """Learn from matching pairs by EM. `smoothing` is the count that each row gets for free."""
        source, target = (_commonest(pair[side] for pair in pairs) for side in (0, 1))
        uniform = np.ones((len(source), len(target)))
        unused = [control for control in range(1, CONTROLS) if control != UNKNOWN]
        uniform[unused] = uniform[:, unused] = 0
        identity = np.zeros_like(uniform)
        shared = [symbol for symbol in source.symbols if symbol in target]
        identity[source.encode(shared), target.encode(shared)] = 1 / max(1, len(shared))
        model = cls(source, target, _normalized(uniform / uniform.sum() + identity))
        packed, history = model._packed(pairs), model.likelihoods
        for _ in range(iterations):
            totals, counts = solve_table(model.table, *packed, count=True, threads=threads)
            history.append(float(totals.mean() + model.table[0, 0]))
            counts[0, 0] = len(pairs)
            model.table = _normalized(counts + uniform * smoothing / len(target))
            if len(history) > 5 and history[-1] - history[-2] < 1e-3:
                break
        # As it will be saved, so that a loaded model gives the same results.
        model.table = model.table.astype(np.float32).astype(np.float64)
        return model

    @classmethod
    def restore(cls, description: dict[str, Any], arrays: Arrays) -> "LearnedEdit":
        source, target = Symbols(description["source"]), Symbols(description["target"])
        if arrays["table"].shape != (len(source), len(target)):
            raise ValueError("the table of edits does not match its symbols")
        return cls(source, target, arrays["table"].astype(np.float64))

    def describe(self) -> tuple[dict[str, Any], Arrays]:
        description = {"source": self.source.symbols, "target": self.target.symbols}
        return description, {"table": self.table.astype(np.float32)}

    def log_probs(
        self, pairs: Sequence[tuple[Word, Word]], *, best: bool = False, threads: int | None = None
    ) -> Floats:
        """log p(x, y), over all scripts or by the best: the negated learned distance."""
        totals, _ = solve_table(self.table, *self._packed(pairs), best=best, threads=threads)
        return totals + float(self.table[0, 0])

    def log_odds(self, pairs: Sequence[tuple[Word, Word]], threads: int | None = None) -> Floats:
        """log p(x, y) / p(x) p(y). Unlike p(x, y), it does not mostly measure length.

        Two rare symbols are both so unlikely that any edit between them would look telling. So
        each edit gets one count's worth of a prior: for it if it keeps a symbol, else against.
        """
        chances = np.exp(self.table)
        rows, columns = (chances.sum(axis=axis) for axis in (1, 0))
        rows, columns = rows / rows[1:].sum(), columns / columns[1:].sum()
        rows[0] = columns[0] = 1
        count = chances[chances > 0].min() * len(self.target)  # Smoothing spread one over each row.
        prior = np.full_like(chances, 1 / _PRIOR_ODDS)
        shared = [symbol for symbol in self.source.symbols if symbol in self.target]
        prior[self.source.encode(shared), self.target.encode(shared)] = _PRIOR_ODDS
        odds = np.log((chances + count * prior) / (np.outer(rows, columns) + count))
        return solve_table(odds, *self._packed(pairs), threads=threads)[0]

    def arcs(self, source: Word, target: Word) -> Floats:
        """The pair's lattice."""
        x = np.array([0, *self.source.encode(source)])[:, None]
        y = np.array([0, *self.target.encode(target)])[None]
        edits = np.broadcast_arrays(self.table[x, 0], self.table[0, y], self.table[x, y])
        arcs: Floats = np.stack(edits, axis=-1)
        return arcs

    def _packed(self, pairs: Sequence[tuple[Word, Word]]) -> tuple[Packed, Packed]:
        return (
            Packed.of([self.source.encode(source) for source, _ in pairs]),
            Packed.of([self.target.encode(target) for _, target in pairs]),
        )


def _commonest(words: Iterable[Word]) -> Symbols:
    counts = Counter(symbol for word in words for symbol in word)
    return Symbols(sorted(symbol for symbol, _ in counts.most_common(MOST_SYMBOLS)))


def _normalized(counts: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(counts / counts.sum()))
