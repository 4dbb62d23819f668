"""Write targets with a learned edit distance."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import pad
from wordshape.edit.lattice import Floats, Ints
from wordshape.edit.learned import LearnedEdit, Word
from wordshape.text.symbols import CONTROLS, END


class Generation:
    """A batch on its way through a search. Implements `wordshape.search.Stepper`.

    At each source symbol, the edits that could come next are renormalised: all insertions, and
    that symbol's deletion and substitutions. After the last, insertions and stopping remain.
    A hypothesis keeps the chance of each source position, so it sums over all its scripts.

    A prefix is scored together with the best way to finish it. By its own probability, one that
    inserts vowel after vowel would crowd out those that get on. At the end the two are the same.
    """

    def __init__(self, model: LearnedEdit, sources: Sequence[Word]) -> None:
        chances = np.exp(model.table)
        chances[:, 1:CONTROLS] = 0
        ids = pad([[*model.source.encode(source), 0] for source in sources])
        is_last = np.arange(ids.shape[1]) == np.array([len(s) for s in sources])[:, None]
        self.substitute = chances[ids] * (ids > 0)[..., None]  # (words, positions, symbols)
        self.insert = np.zeros_like(self.substitute) + chances[0]
        self.insert[..., END], self.insert[..., 0] = chances[0, 0] * is_last, 0
        total = (self.insert + self.substitute).sum(axis=-1, keepdims=True)
        self.insert, self.substitute = self.insert / total, self.substitute / total
        self.delete = self.substitute[..., 0].copy()
        self.substitute[..., 0] = 0
        onward = np.maximum(self.delete, self.substitute.max(axis=-1))
        onward = np.where(ids > 0, onward, np.where(is_last, self.insert[..., END], 1))
        ahead = onward[:, ::-1].cumprod(axis=1)[:, ::-1, None]
        self.prospects = self.insert * ahead + self.substitute * np.roll(ahead, -1, axis=1)
        self.prospects[..., END] = self.insert[..., END]
        self.alpha: Floats | None = None  # (words, beam, positions)

    def step(self, tokens: Ints) -> NDArray[np.float32]:
        alpha = np.zeros((*tokens.shape, self.delete.shape[1]))
        if self.alpha is None:
            alpha[..., 0] = 1
        else:
            words = np.arange(len(tokens))[:, None]
            alpha += self.alpha * self.insert[words, :, tokens]
            alpha[..., 1:] += (self.alpha * self.substitute[words, :, tokens])[..., :-1]
            so_far = (self.alpha * self.prospects[words, :, tokens]).sum(axis=-1, keepdims=True)
            alpha /= so_far.clip(min=1e-300)
        for position in range(1, alpha.shape[-1]):
            alpha[..., position] += alpha[..., position - 1] * self.delete[:, None, position - 1]
        self.alpha = alpha
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(alpha @ self.prospects), np.float32)

    def keep(self, sentences: Ints, parents: Ints) -> None:
        assert self.alpha is not None
        self.alpha = self.alpha[sentences[:, None], parents]
        if len(sentences) < len(self.delete):
            self.insert, self.substitute = self.insert[sentences], self.substitute[sentences]
            self.delete, self.prospects = self.delete[sentences], self.prospects[sentences]
