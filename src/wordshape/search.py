"""Beam search over any model that can take one step at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from wordshape.text.symbols import END

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]


class Stepper(Protocol):
    """A batch of encoded sentences, each with equally many hypotheses."""

    def step(self, tokens: Ints) -> NDArray[np.float32]:
        """Append `tokens`, (sentences, beam). Return new log-probabilities for each."""

    def keep(self, sentences: Ints, parents: Ints) -> None:
        """Go on with these sentences only, and with these hypotheses of each, (kept, beam)."""


@dataclass(frozen=True)
class Mixture:
    """Several steppers as one, which gives the mean of their probabilities."""

    members: Sequence[Stepper]

    def step(self, tokens: Ints) -> NDArray[np.float32]:
        log_probs = [member.step(tokens) for member in self.members]
        total: NDArray[np.float32] = reduce(np.logaddexp, log_probs)
        return total - math.log(len(log_probs))

    def keep(self, sentences: Ints, parents: Ints) -> None:
        for member in self.members:
            member.keep(sentences, parents)


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]
    """Without the end symbol."""
    log_prob: float
    score: float
    """The log-probability over the length to the power of the penalty. The end symbol counts."""
    is_cut: bool = False
    """Whether the length limit ended it."""


def beam_search(
    stepper: Stepper, limits: Sequence[int], *, beam: int, nbest: int = 1, penalty: float = 1.0
) -> list[list[Hypothesis]]:
    """Each sentence's finished hypotheses, best first, with at most `limits[i]` tokens.

    A sentence is retired once no live hypothesis could still reach its `nbest` best.
    """
    finished: list[list[Hypothesis]] = [[] for _ in limits]
    active, limit = np.arange(len(limits)), np.asarray(limits)
    to_beat = np.full(len(limits), -np.inf)
    history = np.full((len(limits), 1, 1), END)  # (sentences, beam, length)
    totals = np.zeros((len(limits), 1), dtype=np.float32)

    def finish(row: int, tokens: Ints, total: float, *, is_cut: bool) -> None:
        found = finished[active[row]]
        score = total / (len(tokens) + (not is_cut)) ** penalty
        found.append(Hypothesis(tokens.tolist(), total, score, is_cut))
        found.sort(key=lambda hypothesis: (hypothesis.is_cut, -hypothesis.score))
        if len(found) >= nbest:
            to_beat[active[row]] = found[nbest - 1].score

    while len(active):
        log_probs = stepper.step(history[:, :, -1])
        endings = log_probs[:, :, END] + totals
        log_probs[:, :, END] = -np.inf
        totals, parents, tokens = _best(log_probs, totals, beam)
        # A hypothesis may end only if ending is among the sentence's `beam` best moves.
        floor = np.sort(np.hstack([totals, endings]), axis=1)[:, -totals.shape[1], None]
        for row, slot in np.argwhere((endings >= floor) & np.isfinite(endings)):
            finish(row, history[row, slot, 1:], float(endings[row, slot]), is_cut=False)

        history = np.take_along_axis(history, parents[:, :, None], axis=1)
        history = np.concatenate([history, tokens[:, :, None]], axis=2)
        # Totals only fall, so the best case is to lose nothing more and run to the limit.
        is_hopeful = totals[:, 0] / limit[active] ** penalty > to_beat[active]
        if beam == 1:
            is_hopeful &= endings[:, 0] < totals[:, 0]
        is_full = history.shape[2] > limit[active]
        for row in np.flatnonzero(is_hopeful & is_full):
            finish(int(row), history[row, 0, 1:], float(totals[row, 0]), is_cut=True)

        kept = np.flatnonzero(is_hopeful & ~is_full)
        active, history, totals = active[kept], history[kept], totals[kept]
        stepper.keep(kept, parents[kept])
    return finished


def _best(log_probs: Floats, totals: Floats, beam: int) -> tuple[Floats, Ints, Ints]:
    """The highest new totals of each sentence, in order, with their parents and tokens."""
    rows, tops = np.arange(len(log_probs)), log_probs.argmax(axis=2)
    offers = np.take_along_axis(log_probs, tops[..., None], axis=2)[..., 0] + totals
    picks = []
    # Each hypothesis offers its best token, and only the one whose offer is taken looks again.
    for left in reversed(range(beam)):
        parents = offers.argmax(axis=1)
        taken = rows, parents
        picks.append((offers[taken], parents, tops[taken]))
        if left:
            log_probs[rows, parents, tops[taken]] = -np.inf
            tops[taken] = log_probs[taken].argmax(axis=1)
            offers[taken] = log_probs[rows, parents, tops[taken]] + totals[taken]
    new_totals, parents, tokens = (np.stack(column, axis=1) for column in zip(*picks, strict=True))
    return new_totals, parents, tokens
