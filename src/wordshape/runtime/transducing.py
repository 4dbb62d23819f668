"""An exported edit transducer's side of a search."""

import numpy as np

from wordshape.arrays import Arrays
from wordshape.runtime.graphs import Graphs
from wordshape.runtime.slots import Slots
from wordshape.search import Floats, Ints
from wordshape.text.symbols import CONTROLS, END, PADDING

_LEAST = np.float32(1e-35)


class Transducing:
    """A `Stepper`. The graph gives the edits that leave each cell, and this keeps α.

    A column of α is scaled to sum to 1, so that it can do without logarithms.
    """

    def __init__(self, graphs: Graphs, member: int, batch: Arrays) -> None:
        self.graphs, self.name, self.position = graphs, f"step{member}", 0
        self.slots = Slots(graphs.run(f"encode{member}", batch), count := len(batch["source"]))
        shapes = {k: shape for k, shape in graphs.inputs[self.name].items() if "state" in k}
        self.states = {k: np.zeros((count, 1, shape[2]), np.float32) for k, shape in shapes.items()}
        self.alpha = np.zeros((count, 1, batch["source"].shape[1]), dtype=np.float32)
        self.alpha[..., 0] = 1
        self.moves: Floats = np.empty(0, dtype=np.float32)
        """(words, beam, rows, insertions and substitutions)"""
        self.owners: tuple[Ints, Ints] | None = None
        """For each hypothesis, where its parent is in `moves` and `alpha`."""

    def step(self, tokens: Ints) -> Floats:
        tokens = self.slots.arranged(tokens)
        alpha = self._entering(self.owners, tokens) if self.owners else self.alpha
        given: Arrays = {"tokens": tokens, "position": np.array([self.position], dtype=np.float32)}
        self.states = self.graphs.run(self.name, self.slots.arrays | self.states | given)
        self.moves, self.position = self.states.pop("moves"), self.position + 1
        size = self.moves.shape[3] // 2
        deletions = self.moves[..., size + PADDING]
        for row in range(1, alpha.shape[2]):
            alpha[..., row] += alpha[..., row - 1] * deletions[..., row - 1]
        self.alpha = alpha / alpha.sum(axis=2, keepdims=True).clip(min=_LEAST)
        leaving = (self.alpha[:, :, None] @ self.moves)[self.slots.places, :, 0]
        chances = (leaving[..., :size] + leaving[..., size:]).clip(min=_LEAST)
        chances[..., [control for control in range(CONTROLS) if control != END]] = 0
        with np.errstate(divide="ignore"):
            log_probs: Floats = np.log(chances / chances.sum(axis=2, keepdims=True))
        return log_probs

    def keep(self, sentences: Ints, parents: Ints) -> None:
        before = self.slots.places[sentences]
        self.slots.keep(sentences)
        self.owners = self.slots.arranged(before)[:, None], self.slots.arranged(parents)
        self.states = {name: state[self.owners] for name, state in self.states.items()}

    def _entering(self, owners: tuple[Ints, Ints], tokens: Ints) -> Floats:
        before, size = self.alpha[owners], self.moves.shape[3] // 2
        alpha: Floats = before * self.moves[*owners, :, tokens]
        alpha[..., 1:] += (before * self.moves[*owners, :, size + tokens])[..., :-1]
        return alpha
