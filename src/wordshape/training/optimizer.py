"""Muon for the hidden matrices, AdamW for everything else, and a moving average of the weights."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import Tensor, nn

_MOMENTUM, _ITERATIONS = 0.95, 4
_QUINTIC = (3.4445, -4.7750, 2.0315)  # Jordan et al. (2024)


class Optimizer:
    """Unlike `torch.optim.Muon`, this batches matrices of one shape and can work in float32.

    On a CPU without bfloat16 instructions, that is dozens of times faster.
    """

    def __init__(self, module: nn.Module, weight_decay: float, dtype: torch.dtype) -> None:
        self.weight_decay, self.dtype = weight_decay, dtype
        layers = [layer for layer in module.modules() if isinstance(layer, nn.Linear | nn.RNNBase)]
        hidden = {weight for layer in layers for weight in layer.parameters() if weight.ndim == 2}
        self.groups: dict[tuple[int, ...], list[Tensor]] = defaultdict(list)
        self.others: list[Tensor] = []
        for weight in module.parameters():
            is_hidden = weight in hidden and min(weight.shape) >= 16
            (self.groups[tuple(weight.shape)] if is_hidden else self.others).append(weight)
        self.momenta = [torch.stack(group).detach().zero_() for group in self.groups.values()]
        self.adam = torch.optim.AdamW(self.others, betas=(0.9, 0.98), weight_decay=0, fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for (shape, group), momenta in zip(self.groups.items(), self.momenta, strict=True):
            updates = torch.empty_like(momenta, dtype=self.dtype)
            for weight, momentum, update in zip(group, momenta, updates, strict=True):
                gradient = torch.zeros_like(weight) if weight.grad is None else weight.grad
                momentum.lerp_(gradient, 1 - _MOMENTUM)
                update.copy_(gradient.lerp_(momentum, _MOMENTUM))
            # Scaled to the size of an AdamW update (Liu et al. 2025), so one rate serves both.
            size = rate * 0.2 * max(shape) ** 0.5
            for weight, update in zip(group, orthogonalize(updates), strict=True):
                weight.mul_(1 - rate * self.weight_decay).sub_(update, alpha=size)
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()

    def state(self) -> dict[str, Tensor]:
        state = {f"muon.{index}": momenta for index, momenta in enumerate(self.momenta)}
        for index, moments in self.adam.state_dict()["state"].items():
            state |= {f"adam.{index}.{name}": value for name, value in moments.items()}
        return state

    def restore(self, state: Mapping[str, Tensor]) -> None:
        moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, value in state.items():
            kind, index, *name = key.split(".")
            if kind == "muon":
                self.momenta[int(index)].copy_(value)
            else:
                moments[int(index)][name[0]] = value
        self.adam.load_state_dict({**self.adam.state_dict(), "state": moments})


def orthogonalize(matrices: Tensor) -> Tensor:
    """Push the singular values of each matrix towards 1, by Newton–Schulz iteration."""
    is_tall = matrices.shape[1] > matrices.shape[2]
    x: Tensor = matrices.mT.contiguous() if is_tall else matrices
    gram = x @ x.mT
    # This bounds the largest singular value more tightly than the norm of x does, which saves
    # one iteration.
    bound = gram.float().norm(dim=(1, 2), keepdim=True).clamp(min=1e-20).to(x.dtype)
    x, gram = x * bound.rsqrt(), gram / bound
    factor = _polynomial(gram)
    if x.dtype == torch.float32 and x.shape[2] >= 2 * x.shape[1]:
        product = factor  # An oblong matrix is cheaper to multiply once, by all factors together.
        for _ in range(_ITERATIONS - 1):
            factor = _polynomial(gram := factor @ gram @ factor)
            product = factor @ product
        x = product @ x
    else:
        x = factor @ x
        for _ in range(_ITERATIONS - 1):
            x = _polynomial(x @ x.mT) @ x
    return x.mT.contiguous() if is_tall else x


def _polynomial(gram: Tensor) -> Tensor:
    a, b, c = _QUINTIC
    result: Tensor = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
    result.diagonal(dim1=1, dim2=2).add_(a)
    return result


class Average:
    """A moving average of a module's weights whose window grows with the run."""

    def __init__(self, module: nn.Module, share: float) -> None:
        self.share = share
        self.live = {k: v for k, v in module.state_dict().items() if v.is_floating_point()}
        self.weights = {name: weight.clone() for name, weight in self.live.items()}

    def update(self, step: int) -> None:
        for name, weight in self.weights.items():
            weight.lerp_(self.live[name], 1 / max(1, self.share * step))

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Put the averaged weights into the module for the length of the block."""
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def _swap(self) -> None:
        for name, weight in self.weights.items():
            held = weight.clone()
            weight.copy_(self.live[name])
            self.live[name].copy_(held)
