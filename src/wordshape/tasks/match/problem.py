"""A matcher's training, as the loop sees it."""

import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wordshape.arrays import Arrays
from wordshape.tasks.alphabet import Word
from wordshape.tasks.match.codec import ordered
from wordshape.tasks.match.negatives import with_negatives
from wordshape.tasks.problem import MembersProblem
from wordshape.text.pairs import Pair
from wordshape.text.records import MATCH

if TYPE_CHECKING:
    from wordshape.tasks.match.matcher import Matcher

log = logging.getLogger(__name__)


class Example(NamedTuple):
    left: Word
    right: Word
    is_match: bool

    @property
    def lengths(self) -> tuple[int, int]:
        return len(self.left) + 2, len(self.right) + 2


class MatchingProblem(MembersProblem):
    metric = "likelihood"  # The geometric mean of the right labels' chances. F1 is noisier.
    hopeless = 5000.0  # A pair's loss sums over all its symbols.

    def __init__(
        self,
        model: "Matcher",
        train: Sequence[Pair],
        valid: Sequence[Pair],
        folder: Path,
        seed: int,
    ) -> None:
        self.codec, count = model.codec, model.settings.matching.negatives
        super().__init__(model, with_negatives(valid, count), folder, seed)
        if len(kept := model.fitting(train)) < len(train):
            log.warning(
                "Skipped %d pair(s) that are too long once romanised.", len(train) - len(kept)
            )
        read = cache(self.codec.read)
        self.data = [
            Example(*ordered(read(left), read(right)), label == MATCH)
            for line, label in with_negatives(kept, count, seed)
            for left, _, right in [line.partition("\t")]
        ]
        self.module, self.examples = model.networks.module, len(self.data)

    def prepare(self, indices: list[int], seed: str) -> list[Example]:
        return [self.data[index] for index in indices]

    def collate(self, examples: Sequence[Example]) -> Arrays:
        arrays = self.codec.batch([(example.left, example.right) for example in examples])
        return arrays | {"labels": np.array([example.is_match for example in examples])}
