"""Lean a search towards copying the numbers and protected spans that it has not yet written."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordshape.search import Ints, Stepper
from wordshape.text.symbols import END

ODDS = 20.0
"""How much likelier a copy that is owed becomes. The network can still overrule that."""
END_COST = 3.0
"""Nats that it costs to end while a copy is owed."""


class Owing:
    """A `Stepper` around another. `owed[i]` holds the tokens that sentence `i` should write."""

    def __init__(self, stepper: Stepper, owed: Sequence[Sequence[int]]) -> None:
        self.stepper = stepper
        self.tokens = np.unique([token for tokens in owed for token in tokens]).astype(np.int64)
        # (sentences, beam, tokens)
        self.is_owed = np.array([[np.isin(self.tokens, tokens)] for tokens in owed])

    def step(self, tokens: Ints) -> NDArray[np.float32]:
        log_probs = self.stepper.step(tokens)
        self.is_owed = self.is_owed & (tokens[:, :, None] != self.tokens)
        rows, slots = np.nonzero(self.is_owed.any(axis=2))
        owing, is_owed = log_probs[rows, slots], self.is_owed[rows, slots]
        mass = (np.exp(owing[:, self.tokens]) * is_owed).sum(axis=1, keepdims=True)
        owing[:, self.tokens] += np.log(ODDS) * is_owed
        owing[:, END] -= END_COST
        log_probs[rows, slots] = owing - np.log1p((ODDS - 1) * mass)
        return log_probs

    def keep(self, sentences: Ints, parents: Ints) -> None:
        self.stepper.keep(sentences, parents)
        self.is_owed = self.is_owed[sentences[:, None], parents]
