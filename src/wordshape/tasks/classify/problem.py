"""A classifier's training, as the loop sees it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.arrays import Arrays
from wordshape.models.batch import Batch
from wordshape.noise.mixture import TrainingNoise
from wordshape.tasks.problem import MembersProblem
from wordshape.text.pairs import Pair
from wordshape.text.records import label_key

if TYPE_CHECKING:
    from wordshape.tasks.classify.classifier import Classifier

_LEAST_BATCHES = 20  # In an epoch, so that little data still gets enough updates.


class Example(NamedTuple):
    text: str
    label: int
    lengths: tuple[int, int]


class ClassificationProblem(MembersProblem):
    # The geometric mean of the right labels' probabilities. F1 moves in steps on a few rows.
    metric = "likelihood"

    def __init__(
        self,
        model: "Classifier",
        train: Sequence[Pair],
        valid: Sequence[Pair],
        folder: Path,
        seed: int,
    ) -> None:
        super().__init__(model, valid, folder, seed)
        self.module, self.examples, self.codec = model.networks.module, len(train), model.codec
        self.train = train
        sample = train[:: 1 + len(train) // 5000]
        self.noise = TrainingNoise(model.settings.noise, Counter("".join(p.source for p in sample)))
        positions = sum(self.codec.size(pair.source) for pair in train)
        self.tokens = min(self.tokens, positions // _LEAST_BATCHES)
        self.usual = max(1, self.tokens * len(train) / positions)

    def prepare(self, indices: list[int], seed: str) -> list[Example]:
        codec, noise, dice, examples = self.codec, self.noise, self.noise.dice(seed), []
        for index in indices:
            text, label = self.train[index]
            text = noise.respace(noise.misspell(text, dice), dice)
            text = codec.plain(recase(text) if (recase := noise.casing(dice)) else text)
            examples.append(Example(text, codec.numbers[label_key(label)], (codec.size(text), 1)))
        return examples

    def collate(self, examples: Sequence[Example]) -> Arrays:
        labels = np.array([example.label for example in examples])
        return self.codec.batch([example.text for example in examples]) | {"labels": labels}

    def member_loss(self, member: nn.Module, batch: Batch) -> Tensor:
        # A sum over the usual batch size: a mean would weigh the few long texts of a batch up.
        smoothing = self.model.settings.training.label_smoothing
        logits = member(batch).float()
        total = F.cross_entropy(logits, batch["labels"], reduction="sum", label_smoothing=smoothing)
        return total / max(self.usual, len(logits) / 8)
