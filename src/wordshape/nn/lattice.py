"""The edit lattice, differentiable and on any device.

`wordshape.edit.lattice` describes the layout of `arcs`, (pairs, rows, columns, 3), and is the
faster choice for bulk work without gradients.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from wordshape.constants import IMPOSSIBLE


def prefixes(arcs: Tensor, *, best: bool = False) -> Tensor:
    """log α: the weight of all paths to each cell, or of the best. (pairs, rows, columns)"""
    first, *rest = arcs.unbind(dim=2)
    columns = [close(opening(first[..., 0]), first[..., 0], best=best)]
    for column in rest:
        delete, insert, substitute = column.unbind(dim=-1)
        moves = columns[-1] + insert, shifted(columns[-1]) + substitute
        entering = torch.where(moves[0] > moves[1], *moves) if best else torch.logaddexp(*moves)
        columns.append(close(entering, delete, best=best))
    return torch.stack(columns, dim=2)


def totals(alpha: Tensor, lengths: Tensor) -> Tensor:
    """Each pair's last cell, which `lengths`, (pairs, 2), names."""
    return alpha[torch.arange(len(alpha), device=alpha.device), lengths[:, 0], lengths[:, 1]]


@torch.enable_grad()
def posteriors(arcs: Tensor, lengths: Tensor, *, best: bool = False) -> Tensor:
    """The chance that a path takes each arc, which is the gradient of the total."""
    tracked = arcs if arcs.requires_grad else arcs.detach().requires_grad_()
    total = totals(prefixes(tracked, best=best), lengths).sum()
    return torch.autograd.grad(total, tracked, create_graph=arcs.requires_grad)[0]


def close(entering: Tensor, delete: Tensor, *, best: bool = False) -> Tensor:
    """Finish a column, in which rows are axis 1: pass what enters it on down by deletions."""
    fallen = shifted(delete[:, 1:], 0.0, grow=True).cumsum(dim=1)
    levelled = entering - fallen
    return fallen + (levelled.cummax(dim=1).values if best else levelled.logcumsumexp(dim=1))


def opening(like: Tensor) -> Tensor:
    """What enters the first column: everything, in its first row."""
    return shifted(torch.full_like(like, IMPOSSIBLE), 0.0)


def shifted(x: Tensor, fill: float = IMPOSSIBLE, *, axis: int = 1, grow: bool = False) -> Tensor:
    """Move by one place along an axis. The last entry drops out, unless the axis may `grow`."""
    return F.pad(x, (0, 0) * (x.ndim - axis - 1) + (1, 0 if grow else -1), value=fill)


def real_cells(alpha: Tensor, lengths: Tensor) -> Tensor:
    rows, columns = (torch.arange(size, device=alpha.device) for size in alpha.shape[1:])
    return (rows[:, None] <= lengths[:, :1, None]) & (columns <= lengths[:, 1:, None])
