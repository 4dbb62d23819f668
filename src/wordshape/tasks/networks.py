"""A model's networks in PyTorch. An exported model has `Graphs` in their place."""

from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from wordshape.arrays import Arrays
from wordshape.models.batch import Batch, to_tensors
from wordshape.training.hardware import best_device


class Networks:
    def __init__(self, module: nn.Module | list[nn.Module]) -> None:
        self.device = best_device()
        whole = nn.ModuleList(module) if isinstance(module, list) else module
        self.module = whole.to(self.device).eval()

    def weights(self) -> Arrays:
        return {name: weight.cpu().numpy() for name, weight in self.module.state_dict().items()}

    def load(self, weights: Arrays) -> None:
        self.module.load_state_dict({name: torch.tensor(w) for name, w in weights.items()})

    def inherit(self, parent: "Networks") -> None:
        """Only symbol tables may have grown, and only at their ends."""
        weights = self.module.state_dict()
        for name, old in parent.module.state_dict().items():
            weights[name][tuple(map(slice, old.shape))].copy_(old)

    def tensors(self, arrays: Arrays) -> Batch:
        return to_tensors(arrays, self.device)

    @torch.no_grad()
    def logits(self, arrays: Arrays) -> NDArray[np.float32]:
        """Each member's output, stacked."""
        batch = self.tensors(arrays)
        return torch.stack([member(batch) for member in self.module.children()]).cpu().numpy()

    @torch.no_grad()
    def inspect(self, part: Literal["arcs", "attention"], arrays: Arrays) -> NDArray[np.float32]:
        """That table of each pair, by the first member."""
        first = next(self.module.children())
        tables: NDArray[np.float32] = getattr(first, part)(self.tensors(arrays)).cpu().numpy()
        return tables
