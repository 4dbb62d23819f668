"""Networks that score two words: neural string edit distance, STANCE and a plain Transformer."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.constants import IMPOSSIBLE, SINKHORN_STEPS
from wordshape.models.batch import Batch
from wordshape.nn import lattice
from wordshape.nn.cells import Cells
from wordshape.nn.edit_losses import em_loss, interpretability_loss
from wordshape.nn.embeddings import SymbolEmbedding, autocast
from wordshape.nn.encoders import ENCODERS
from wordshape.nn.lattice import shifted
from wordshape.settings import Settings
from wordshape.text.symbols import END, PADDING


class PairNetwork(nn.Module):
    """Maps a batch of `symbols`, `left` and `right` to logits. Training adds `labels`."""

    def __init__(self, settings: Settings, size: int) -> None:
        super().__init__()
        self.settings, model = settings, settings.model
        self.embedding = SymbolEmbedding(model.embedding, size, model.width)
        self.encoder = ENCODERS[model.encoder](model)

    def loss(self, batch: Batch) -> Tensor:
        return F.binary_cross_entropy_with_logits(self(batch), batch["labels"].float())

    def encode(self, batch: Batch) -> list[tuple[Tensor, Tensor]]:
        """For each side, the states between two boundary symbols, and where they are padding."""
        words = [F.pad(batch[side], (1, 0), value=END) for side in ("left", "right")]
        sides = zip(self.embedding(batch["symbols"], *words), words, strict=True)
        return [(self.encoder(x, word == PADDING), word == PADDING) for x, word in sides]


class EditMatcher(PairNetwork):
    """Libovický and Fraser (2022). In each cell, three arriving edits compete with "no match"."""

    def __init__(self, settings: Settings, size: int) -> None:
        super().__init__(settings, size)
        self.cells = Cells(settings.model)
        self.heads = nn.Linear(settings.model.cell_width, 4)

    def forward(self, batch: Batch) -> Tensor:
        log_probs, lengths = self._operations(batch)
        total = _below_one(lattice.totals(lattice.prefixes(log_probs[..., :3]), lengths))
        return total - (-total.expm1()).log()

    def arcs(self, batch: Batch) -> Tensor:
        return self._operations(batch)[0][..., :3]

    def loss(self, batch: Batch) -> Tensor:
        weights, is_match = self.settings.edit, batch["labels"]
        log_probs, lengths = self._operations(batch)
        alpha = lattice.prefixes(arcs := log_probs[..., :3])
        if_match = weights.em * em_loss(arcs, alpha)
        if weights.interpretability:
            if_match = if_match + weights.interpretability * interpretability_loss(alpha)
        if_not = -weights.non_match * log_probs[..., 3]
        by_cell = torch.where(is_match[:, None, None], if_match, if_not)
        total = _below_one(lattice.totals(alpha, lengths))
        by_pair = -torch.where(is_match, total, (-total.expm1()).log())
        is_real = lattice.real_cells(alpha, lengths)
        return by_cell[is_real].mean() + weights.cross_entropy * by_pair.mean()

    def _operations(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Log-probabilities of delete, insert, substitute and no match, and the last cells."""
        (left, left_padding), (right, right_padding) = self.encode(batch)
        logits = self.heads(self.cells(self.cells.rows(left), right)).float()
        delete, insert, substitute, no_match = logits.unbind(dim=-1)
        arriving = [shifted(delete), shifted(insert, axis=2), shifted(shifted(substitute, axis=2))]
        lengths = torch.stack([(~p).sum(dim=1) - 1 for p in (left_padding, right_padding)], dim=1)
        # A softmax over the first axis is vectorised. One over four adjacent numbers is not.
        return torch.stack([*arriving, no_match]).log_softmax(dim=0).permute(1, 2, 3, 0), lengths


def _below_one(log_prob: Tensor) -> Tensor:
    return log_prob.clamp(max=-1e-6)


class Stance(PairNetwork):
    """Tam et al. (2019): similarities, weighted by their transport plan and scored by a CNN."""

    def __init__(self, settings: Settings, size: int) -> None:
        super().__init__(settings, size)
        self.convolution = nn.Conv2d(1, settings.model.cell_width, 7, padding=3)
        self.output = nn.Linear(settings.model.cell_width, 1)

    def forward(self, batch: Batch) -> Tensor:
        left, right = self.encode(batch)
        return self._score(*left, *right)

    def loss(self, batch: Batch) -> Tensor:
        """Each match makes a triple with the right side of the next pair, taken not to match."""
        (left, right), is_match = self.encode(batch), batch["labels"]
        scores = self._score(*left, *right)
        others = self._score(*(x[is_match] for x in left), *(x.roll(1, 0)[is_match] for x in right))
        ranking = F.softplus(others - scores[is_match]).sum() / len(scores)
        return ranking + F.binary_cross_entropy_with_logits(scores, is_match.float())

    def _score(self, left: Tensor, no_row: Tensor, right: Tensor, no_column: Tensor) -> Tensor:
        is_real = ~(no_row[:, :, None] | no_column[:, None])
        similarities = (left @ right.mT).float() * left.shape[-1] ** -0.5
        plan = transport(similarities, no_row, no_column)
        weighted = similarities * plan * is_real * (~no_row).sum(dim=1)[:, None, None]
        features = self.convolution(weighted[:, None]).relu() * is_real[:, None]
        pooled, is_used = (
            F.max_pool2d(x, 2, ceil_mode=True) for x in (features, is_real[:, None].float())
        )
        return self.output(pooled.sum(dim=(2, 3)) / is_used.sum(dim=(2, 3)))[:, 0].float()


def transport(similarities: Tensor, no_row: Tensor, no_column: Tensor) -> Tensor:
    """Sinkhorn's plan with uniform marginals over the real rows and columns, in log space."""
    rows, columns = (
        torch.where(padding, IMPOSSIBLE, -(~padding).sum(dim=1, keepdim=True).log())
        for padding in (no_row, no_column)
    )
    v = columns
    for _ in range(SINKHORN_STEPS):
        u = rows - (similarities + v[:, None]).logsumexp(dim=2)
        v = columns - (similarities + u[:, :, None]).logsumexp(dim=1)
    return (similarities + u[:, :, None] + v[:, None]).exp()


class JointClassifier(PairNetwork):
    """Reads both words as one sequence, and classifies its first state, the [CLS] position."""

    def __init__(self, settings: Settings, size: int) -> None:
        super().__init__(settings, size)
        self.segments = nn.Embedding(2, settings.model.width)
        self.output = nn.Linear(settings.model.width, 1)

    def forward(self, batch: Batch) -> Tensor:
        left = F.pad(batch["left"], (1, 0), value=END)
        both = torch.cat([left, batch["right"]], dim=1)
        order = (both == PADDING).int().argsort(dim=1, stable=True)  # Padding goes to the end.
        both = both.gather(1, order)
        (x,) = self.embedding(batch["symbols"], both)
        x = x + autocast(self.segments((order >= left.shape[1]).long()))
        return self.output(self.encoder(x, both == PADDING)[:, 0])[:, 0].float()
