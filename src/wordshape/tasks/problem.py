"""What the training of all tasks shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from wordshape.arrays import Arrays
from wordshape.models.batch import to_tensors
from wordshape.tasks.model import Model
from wordshape.text.pairs import Pair
from wordshape.text.symbols import CONTROLS, UNKNOWN
from wordshape.training.batches import Pools
from wordshape.training.problem import Batch, Position


class ModelProblem:
    hopeless = 100.0  # Guessing among a million classes costs 14.

    def __init__(self, model: Model, valid: Sequence[Pair], folder: Path, seed: int) -> None:
        self.model, self.valid, self.folder, self.seed = model, valid, folder, seed

    def validate(self) -> dict[str, float]:
        return self.model.validate(self.valid)

    def save(self, record: dict[str, float]) -> None:
        self.model.provenance["validation"] = record
        self.model.save(self.folder)


class MembersProblem(ModelProblem, ABC):
    """Trains a model's list of networks, each by its own loss, all on the same batches."""

    module: nn.Module
    examples: int

    def __init__(self, model: Model, valid: Sequence[Pair], folder: Path, seed: int) -> None:
        super().__init__(model, valid, folder, seed)
        self.tokens = model.settings.training.batch_tokens

    @abstractmethod
    def prepare(self, indices: list[int], seed: str) -> list[Any]: ...

    @abstractmethod
    def collate(self, examples: Sequence[Any]) -> Arrays: ...

    def batches(self, start: Position, stage: int = 0) -> Iterator[Batch]:
        pools = Pools(self.examples, self.prepare, self.collate, self.tokens, self.seed)
        return pools.batches(start)

    def loss(self, content: Arrays) -> Tensor:
        batch = to_tensors(content, next(self.module.parameters()).device)
        losses = [
            self.member_loss(member, {name: self._hide(name, x) for name, x in batch.items()})
            for member in self.module.children()
        ]
        return torch.stack(losses).mean()

    def member_loss(self, member: Any, batch: Mapping[str, Tensor]) -> Tensor:
        loss: Tensor = member.loss(batch)
        return loss

    def _hide(self, name: str, words: Tensor) -> Tensor:
        rate = self.model.settings.training.symbol_dropout
        if not rate or name not in ("source", "left", "right"):
            return words
        is_hidden = (words >= CONTROLS) & (torch.rand(words.shape, device=words.device) < rate)
        return words.masked_fill(is_hidden, UNKNOWN)
