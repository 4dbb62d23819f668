"""Score the edits in every cell of a lattice."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.settings import ModelSettings


class Cells(nn.Module):
    """LayerNorm(ReLU(W[h_i; g_j])). Each half of W is applied before the two are broadcast."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.rows = nn.Linear(settings.width, settings.cell_width)
        self.columns = nn.Linear(settings.width, settings.cell_width, bias=False)

    def forward(self, rows: Tensor, target: Tensor) -> Tensor:
        """`rows` has been through `self.rows`. Returns (pairs, rows, columns, cell width)."""
        cells = torch.relu_(rows[:, :, None] + self.columns(target)[:, None])
        return F.layer_norm(cells, cells.shape[-1:])  # A linear layer follows, so it needs no gain.
