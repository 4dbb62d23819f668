"""What the training of all tasks shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from wordshape.arrays import Arrays
from wordshape.models.seq2seq import to_tensors
from wordshape.tasks.model import Model
from wordshape.text.pairs import Pair
from wordshape.text.symbols import CONTROLS, UNKNOWN
from wordshape.training.batches import bucketed
from wordshape.training.problem import Batch, Position


class ModelProblem:
    def __init__(self, model: Model, valid: Sequence[Pair], folder: Path, seed: int) -> None:
        self.model, self.valid, self.folder, self.seed = model, valid, folder, seed

    def validate(self) -> dict[str, float]:
        return self.model.validate(self.valid)

    def save(self, record: dict[str, float]) -> None:
        self.model.provenance["validation"] = record
        self.model.save(self.folder)


class WordProblem(ModelProblem, ABC):
    """Trains the members of a transducer or a matcher, all on the same batches."""

    module: nn.Module
    examples: int

    @abstractmethod
    def prepare(self, indices: list[int], seed: str) -> list[Any]: ...

    @abstractmethod
    def collate(self, examples: Sequence[Any]) -> Arrays: ...

    def batches(self, start: Position) -> Iterator[Batch]:
        tokens, epoch = self.model.settings.training.batch_tokens, range(self.examples)
        for examples, position in bucketed(
            epoch, self.prepare, tokens=tokens, seed=self.seed, start=start
        ):
            yield Batch(self.collate(examples), len(examples), position)

    def loss(self, content: Arrays) -> Tensor:
        batch = to_tensors(content, next(self.module.parameters()).device)
        members: list[Any] = list(self.module.children())
        losses = [
            member.loss({name: self._hide(name, tensor) for name, tensor in batch.items()})
            for member in members
        ]
        return torch.stack(losses).mean()

    def _hide(self, name: str, words: Tensor) -> Tensor:
        rate = self.model.settings.training.symbol_dropout
        if not rate or name not in ("source", "left", "right"):
            return words
        is_hidden = (words >= CONTROLS) & (torch.rand(words.shape, device=words.device) < rate)
        return words.masked_fill(is_hidden, UNKNOWN)
