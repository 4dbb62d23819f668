"""The processes that train one model together, as `torchrun` starts them."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from wordshape.training.hardware import best_device
from wordshape.training.problem import Problem

T = TypeVar("T")

_PATIENCE = timedelta(hours=2)  # The others wait while the leader validates.


class Team:
    """A process that is alone leads a team of one."""

    def __init__(self) -> None:
        is_joined = distributed.is_available() and distributed.is_initialized()
        self.size = distributed.get_world_size() if is_joined else 1
        self.rank = distributed.get_rank() if is_joined else 0
        self.is_leader = self.rank == 0

    def share(self, value: T) -> T:
        """The leader's value."""
        box = [value]
        if self.size > 1:
            distributed.broadcast_object_list(box)
        return box[0]

    def total(self, values: Sequence[float]) -> list[float]:
        if self.size == 1:
            return list(values)
        tensor = torch.tensor(values, dtype=torch.float64, device=best_device())
        distributed.all_reduce(tensor)
        return list(tensor.tolist())

    def average(self, tensor: Tensor) -> None:
        if self.size > 1:
            distributed.all_reduce(tensor.div_(self.size))


class SharedLoss:
    """A problem's loss, whose gradients are averaged over the team."""

    def __init__(self, problem: Problem, team: Team) -> None:
        self.module: nn.Module = _Loss(problem.module, problem.loss)
        if team.size > 1:
            self.module = DistributedDataParallel(
                self.module, broadcast_buffers=False, find_unused_parameters=True
            )

    def holding_back(self, is_early: bool) -> AbstractContextManager[Any]:
        """Only the last batch of an update sends its gradients."""
        if is_early and isinstance(self.module, DistributedDataParallel):
            return self.module.no_sync()
        return nullcontext()


class _Loss(nn.Module):
    def __init__(self, module: nn.Module, loss: Callable[[Any], Tensor]) -> None:
        super().__init__()
        self.module, self.loss = module, loss

    def forward(self, content: Any) -> Tensor:
        return self.loss(content)


@contextmanager
def joining() -> Iterator[Team]:
    """Meet the other processes, if `torchrun` has started any."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1 or distributed.is_initialized():
        yield Team()
        return
    device = best_device()
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield Team()
    finally:
        distributed.destroy_process_group()
