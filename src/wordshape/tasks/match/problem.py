"""A matcher's training, as the loop sees it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wordshape.arrays import Arrays
from wordshape.noise import Dice
from wordshape.noise.kinds import KINDS
from wordshape.tasks.alphabet import Word
from wordshape.tasks.match.codec import ordered
from wordshape.tasks.match.negatives import with_negatives
from wordshape.tasks.problem import WordProblem
from wordshape.text.pairs import Pair
from wordshape.text.records import MATCH

if TYPE_CHECKING:
    from wordshape.tasks.match.matcher import Matcher


class Example(NamedTuple):
    left: Word
    right: Word
    is_match: bool

    @property
    def lengths(self) -> tuple[int, int]:
        return len(self.left) + 2, len(self.right) + 2


class MatchingProblem(WordProblem):
    metric = "f1"

    def __init__(
        self,
        model: "Matcher",
        train: Sequence[Pair],
        valid: Sequence[Pair],
        folder: Path,
        seed: int,
    ) -> None:
        self.codec, self.wish = model.codec, model.settings.matching
        super().__init__(model, with_negatives(valid, self.wish.negatives), folder, seed)
        read = cache(self.codec.read)
        self.data = [
            Example(read(left), read(right), label == MATCH)
            for line, label in with_negatives(train, self.wish.negatives, seed)
            for left, _, right in [line.partition("\t")]
        ]
        self.module, self.examples = model.networks, len(self.data)
        self.letters = "".join(filter(str.isalpha, self.codec.alphabet.symbols.symbols))

    def prepare(self, indices: list[int], seed: str) -> list[Example]:
        dice = Dice(seed, self.letters or "x")
        return [self._varied(self.data[index], dice) for index in indices]

    def collate(self, examples: Sequence[Example]) -> Arrays:
        arrays = self.codec.batch([(example.left, example.right) for example in examples])
        return arrays | {"labels": np.array([example.is_match for example in examples])}

    def _varied(self, example: Example, dice: Dice) -> Example:
        left, right, is_match = example
        if dice.random() < self.wish.typos and isinstance(left, str):
            left, right, is_match = left, KINDS["typo"](left, 0.6, dice), True
        return Example(*ordered(left, right), is_match)
