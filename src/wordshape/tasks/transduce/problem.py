"""A transducer's training, as the loop sees it."""

import logging
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from wordshape.arrays import Arrays
from wordshape.errors import UserError
from wordshape.tasks.problem import MembersProblem
from wordshape.tasks.transduce.codec import Reading
from wordshape.text.pairs import Pair
from wordshape.text.words import STAND_IN

if TYPE_CHECKING:
    from wordshape.tasks.transduce.transducer import Transducer

log = logging.getLogger(__name__)

_MOST_EDITS = 60_000_000  # In one batch. Each takes about 25 bytes.
_COPY_LESSONS = 0.06  # The share of examples in which a shared symbol is replaced by the stand-in.


class Example(NamedTuple):
    source: Reading
    target: list[str]
    lengths: tuple[int, int]


class TransductionProblem(MembersProblem):
    # The mean of word and symbol accuracy. The first alone is too noisy to choose weights by.
    metric = "correct"
    hopeless = 1000.0  # One target symbol may have to pay for a long source.

    def __init__(
        self,
        model: "Transducer",
        train: Sequence[Pair],
        valid: Sequence[Pair],
        folder: Path,
        seed: int,
    ) -> None:
        super().__init__(model, _fair(valid, train), folder, seed)
        self.module, self.examples, self.codec = model.networks.module, len(train), model.codec
        self.data = [self._example(*pair) for pair in train]

    def _example(self, source: str, target: str) -> Example:
        reading, symbols = (
            self.codec.read(*self.codec.fields(source)),
            self.codec.form.target(target),
        )
        rows, columns, model = len(reading.symbols) + 1, len(symbols) + 1, self.model.settings.model
        if model.architecture == "edit":
            # With thousands of target symbols, the lattice and not the length fills a batch.
            share = rows * columns * 2 * len(self.codec.target) * model.members / _MOST_EDITS
            if share > 1:
                raise UserError(
                    f"With {len(self.codec.target):,} target symbols, {source[:30]!r}… is too long "
                    "for `edit` to hold. Lower training.max_length, or give --preset rnn."
                )
            rows = max(rows, int(share * self.tokens))
        return Example(reading, symbols, (rows, columns))

    def prepare(self, indices: list[int], seed: str) -> list[Example]:
        rng, share = Random(seed), _COPY_LESSONS * self.codec.form.copies
        examples = (self.data[index] for index in indices)
        return [_with_stand_in(e, rng) if rng.random() < share else e for e in examples]

    def collate(self, examples: Sequence[Example]) -> Arrays:
        return self.codec.batch([e.source for e in examples], [e.target for e in examples])

    def validate(self) -> dict[str, float]:
        scores = super().validate()
        return scores | {"correct": 100 - (scores["wer"] + scores["cer"]) / 2}


def _fair(valid: Sequence[Pair], train: Sequence[Pair]) -> list[Pair]:
    """Without the words that training gives only other targets.

    A lexicon that was split by row has many. They count against a model for having learned its
    data, and so would pick early weights.
    """
    sources, pairs = {pair.source for pair in train}, set(train)
    kept = [pair for pair in valid if pair in pairs or pair.source not in sources]
    if 0 < len(kept) < len(valid):
        log.info("Left out %d validation row(s) that training contradicts.", len(valid) - len(kept))
    return kept or list(valid)


def _with_stand_in(example: Example, rng: Random) -> Example:
    """Teach the network to pass on a symbol that it cannot read."""
    source, target = example.source.symbols, example.target
    shared = [s for s in source if s != " " and source.count(s) == target.count(s)]
    hidden = rng.sample(shared, min(len(shared), rng.choice((1, 1, 2))))
    source, target = ([STAND_IN if s in hidden else s for s in word] for word in (source, target))
    return example._replace(source=example.source._replace(symbols=source), target=target)
