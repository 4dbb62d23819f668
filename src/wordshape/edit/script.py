"""Edit scripts: the best path through a lattice, with the probability of each edit."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from wordshape.edit.lattice import DELETE, INSERT, SUBSTITUTE, Floats, solve


@dataclass(frozen=True)
class Edit:
    source: str
    """Empty in an insertion."""
    target: str
    """Empty in a deletion."""
    probability: float
    """The share of all the pair's scripts, by weight, that make this edit at this place."""

    @property
    def operation(self) -> str:
        return "insert" if not self.source else "substitute" if self.target else "delete"

    def __str__(self) -> str:
        source, target = (side.replace(" ", "␣") for side in (self.source, self.target))
        return f"+{target}" if not source else f"{source}→{target}" if target else f"-{source}"


@dataclass(frozen=True)
class Script:
    """Prints as `G→G -O -E L→OW`."""

    source: Sequence[str]
    """The symbols along the lattice's rows. A word boundary that the model reads is empty."""
    target: Sequence[str]
    edits: Sequence[Edit]
    path: Sequence[tuple[int, int]]
    """The cells that the best path visits."""
    posteriors: Floats = field(repr=False, compare=False)
    """Of every arc: (len(source) + 1, len(target) + 1, 3)."""

    @classmethod
    def best(cls, arcs: ArrayLike, source: Sequence[str], target: Sequence[str]) -> "Script":
        """`arcs` is one pair's lattice, (len(source) + 1, len(target) + 1, 3)."""
        batch, last = np.asarray(arcs)[None], (len(source), len(target))
        posteriors = solve(batch, [last]).posteriors[0]
        taken = np.argwhere(solve(batch, [last], best=True).posteriors[0]).tolist()
        edits = [
            Edit(
                "" if edit == INSERT else source[i - 1],
                "" if edit == DELETE else target[j - 1],
                min(1.0, float(posteriors[i, j, edit])),
            )
            for i, j, edit in taken
        ]
        path = [(0, 0), *((i, j) for i, j, _ in taken)]
        return cls(source, target, [e for e in edits if e.source or e.target], path, posteriors)

    @property
    def visits(self) -> Floats:
        """For each cell, the chance that a script passes it."""
        visits: Floats = self.posteriors.sum(axis=-1)
        visits[0, 0] = 1
        return visits

    def reversed(self) -> "Script":
        """The same script, from the target to the source."""
        edits = [Edit(edit.target, edit.source, edit.probability) for edit in self.edits]
        posteriors = self.posteriors.transpose(1, 0, 2)[..., [INSERT, DELETE, SUBSTITUTE]]
        return Script(self.target, self.source, edits, [(j, i) for i, j in self.path], posteriors)

    def __str__(self) -> str:
        return " ".join(map(str, self.edits))
