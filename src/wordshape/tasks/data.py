"""Choose the pairs that a run trains and validates on."""

import hashlib
import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from wordshape.errors import UserError
from wordshape.tasks.model import Model
from wordshape.text import corpus
from wordshape.text.pairs import Data, Layout, Pair, sentence_key, split_pairs, stream_pairs
from wordshape.text.words import fold

log = logging.getLogger(__name__)

TAG = "⇇"
"""Stands before each back-translated source (Caswell et al. 2019)."""


@dataclass(frozen=True)
class TrainingData:
    task: type[Model]
    train: Sequence[Pair]
    valid: Sequence[Pair] | None
    synthetic: Sequence[Pair]

    @classmethod
    def read(
        cls, task: type[Model], layout: Layout, train: Data, valid: Data | None, back: Data | None
    ) -> "TrainingData":
        if back is not None and task.task != "translate":
            raise UserError("Only translators take --back-translated.")
        read = stream_pairs if task.can_stream else task.read
        return cls(
            task,
            _kept(read(train, layout), task),
            None if valid is None else task.read(valid, layout),
            [] if back is None else _kept(read(back, layout), task),
        )

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for pair in chain(self.train, [None], self.valid or (), [None], self.synthetic):
            digest.update(json.dumps(pair).encode())
        return digest.hexdigest()

    def split(self, longest: int, seed: int) -> tuple[Sequence[Pair], Sequence[Pair]]:
        """The pairs to train on and those to validate on, which are never back-translated."""
        train, valid, (share, most) = self.train, self.valid, self.task.held_out
        real: Iterable[Pair] = _usable(train, longest)
        held = set()
        if valid is None:
            is_whole = isinstance(train, list)
            some = (
                list(real) if is_whole else [p for p in corpus.sample(train) if _fits(p, longest)]
            )
            valid, rest = self.task.hold_out(some, min(most, max(1, int(share * len(some)))), seed)
            if not valid:
                raise UserError("Too few sources differ for any to be held out. Give --valid.")
            held = {sentence_key(pair.source) for pair in valid}
            real = rest if is_whole else _without(real, held)
        elif len(valid) > 2 * most:
            log.warning("Validating on a sample of the %d validation pairs.", len(valid))
            valid = split_pairs(valid, [2 * most], seed)[0] or valid
        synthetic = _without(_usable(self.synthetic, longest), held)
        tagged = (Pair(f"{TAG} {source}", target) for source, target in synthetic)
        return _kept(chain(real, tagged), self.task), valid


def _kept(pairs: Iterable[Pair], task: type[Model]) -> Sequence[Pair]:
    return corpus.keep(pairs) if task.can_stream else list(pairs)


def _fits(pair: Pair, longest: int) -> bool:
    return max(map(len, pair)) <= longest and bool(fold(pair.source).strip())


def _usable(pairs: Sequence[Pair], longest: int) -> Iterator[Pair]:
    skipped = 0
    for pair in pairs:
        if _fits(pair, longest):
            yield pair
        else:
            skipped += 1
    if skipped:
        log.warning(
            "Skipped %d pair(s) with no visible source, or with a side of over %d characters "
            "(the setting training.max_length).",
            *(skipped, longest),
        )
    if pairs and skipped == len(pairs):
        raise UserError("No pair is left to train on. Split the text into shorter pieces.")


def _without(pairs: Iterable[Pair], keys: set[str]) -> Iterable[Pair]:
    return (pair for pair in pairs if sentence_key(pair.source) not in keys) if keys else pairs
