"""Neural string edit distance for transduction (Libovický and Fraser 2022)."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.constants import IMPOSSIBLE
from wordshape.models.batch import Batch
from wordshape.models.transducer import Context, Sizes, Steps, WordNetwork
from wordshape.nn import lattice
from wordshape.nn.cells import Cells
from wordshape.nn.edit_losses import em_loss, interpretability_loss
from wordshape.nn.lattice import shifted
from wordshape.nn.transformer import LayerCache, SourceAttention, attention_bias
from wordshape.settings import Settings
from wordshape.text.symbols import CONTROLS, END, PADDING


class Moves(NamedTuple):
    """Log-probabilities of the edits that leave each cell: (words, rows, columns, symbols)."""

    insert: Tensor
    substitute: Tensor
    """To substitute `PADDING` is to delete."""

    @property
    def arriving_deletions(self) -> Tensor:
        return shifted(self.substitute[..., PADDING], 0.0)

    def writing(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """The insertion and the substitution of each column's token, by the row they reach."""
        index = tokens[:, None, :, None].expand(-1, self.insert.shape[1], -1, -1)
        insert, substitute = (edits.gather(-1, index)[..., 0] for edits in self)
        return insert, shifted(substitute)


class EditTransducer(WordNetwork):
    """Cell (i, j) sees the source's state i, and the target's state after j symbols.

    Normalised, one softmax covers the edits that leave a cell, only the last row may end the word,
    and a lattice's total is exactly p(target | source). As published, one softmax covers the edits
    that arrive, and the next symbol has a distribution of its own.
    """

    def __init__(self, settings: Settings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        model = settings.model
        self.is_normalized = model.normalized
        self.cells, self.attention = Cells(model), SourceAttention(model)
        # Both heads read the cell, the source's state, and the target's with what it attends to.
        self.spans = [model.cell_width, model.width, 2 * model.width]
        self.heads = nn.Parameter(torch.zeros(sizes.target, 2, sum(self.spans)))

    def encode(self, batch: Batch) -> Context:
        if not self.is_normalized:
            batch = {**batch, "source": F.pad(batch["source"], (1, 0), value=END)}
        context = super().encode(batch)
        memory = context.memory
        by_row = F.linear(memory, self._heads()[1]) + self._forbidden(_is_last(context))
        source = (self.cells.rows(memory), by_row, *self.attention.remember(memory))
        context.extra = LayerCache(source)
        return context

    def logits(self, states: Tensor, context: Context) -> Tensor:
        """(words, rows, columns, 2 × symbols), where `states` has one for each column."""
        rows, by_row, *remembered = context.extra.source
        of_cell, _, of_column = self._heads()
        bias = attention_bias(context.is_padding[:, None, None], states.dtype)
        attended = self.attention(states, *remembered, bias)
        by_column = F.linear(torch.cat([states, attended], dim=-1), of_column)
        by_cell = F.linear(self.cells(rows, states), of_cell)
        return by_row[:, :, None] + by_cell + by_column[:, None]

    def moves(self, logits: Tensor) -> Moves:
        if self.is_normalized:
            return Moves(*logits.log_softmax(dim=-1).chunk(2, dim=-1))
        insert, substitute = logits.chunk(2, dim=-1)
        arriving = insert.logsumexp(-1, True).logaddexp(shifted(substitute.logsumexp(-1, True)))
        return Moves(insert - arriving, substitute - F.pad(arriving, (0, 0, 0, 0, -1, 1)))

    def next_symbol(self, logits: Tensor, moves: Moves, alpha: Tensor, context: Context) -> Tensor:
        """Log weights, (words, columns, symbols), given α of the same columns."""
        insert, substitute = moves
        if not self.is_normalized:
            insert, substitute = logits.chunk(2, dim=-1)
            substitute = F.pad(substitute[..., 1:].log_softmax(-1), (1, 0), value=IMPOSSIBLE)
            insert = insert.log_softmax(dim=-1)
            substitute = substitute.masked_fill(_is_last(context)[..., None, None], IMPOSSIBLE)
        alpha = alpha.masked_fill(context.is_padding[..., None], IMPOSSIBLE)
        return (alpha[..., None] + insert.logaddexp(substitute)).logsumexp(dim=1)

    def arcs(self, batch: Batch) -> Tensor:
        """The lattice of the batch's pairs. The end symbol is the last of each target."""
        context, states = self.teach(batch)
        return self._arcs(self.moves(self.logits(states, context)), batch["target"])

    def loss(self, batch: Batch) -> Tensor:
        target, weights = batch["target"], self.settings.edit
        context, states = self.teach(batch)
        logits = self.logits(states, context)
        arcs = self._arcs(moves := self.moves(logits), target)
        alpha, is_symbol = lattice.prefixes(arcs), target != PADDING
        lengths = torch.stack([(~context.is_padding).sum(dim=1) - 1, is_symbol.sum(dim=1)], dim=1)
        is_real, totals = lattice.real_cells(alpha, lengths), lattice.totals(alpha, lengths)
        loss = weights.interpretability * interpretability_loss(alpha)[is_real].mean()
        if self.is_normalized:  # The other three losses then have one and the same gradient.
            weight = max(weights.em, weights.next_symbol, weights.alpha)
            return loss - weight * totals.sum() / is_symbol.sum()
        following = self.next_symbol(logits, moves, alpha[..., :-1], context)
        return (
            loss
            + weights.em * em_loss(arcs, alpha)[is_real].mean()
            + weights.next_symbol * F.cross_entropy(following[is_symbol], target[is_symbol])
            - weights.alpha * totals.sum() / is_symbol.sum()
        )

    def start(self, batch: Batch) -> Steps:
        return EditSteps(self, batch)

    def _arcs(self, moves: Moves, target: Tensor) -> Tensor:
        # As published, a deletion is read one column back, so it never sees the symbol it meets.
        delete = F.pad(moves.arriving_deletions, (0, 1) if self.is_normalized else (1, 0))
        writing = (shifted(edits, axis=2, grow=True) for edits in moves.writing(target))
        return torch.stack([delete, *writing], dim=-1)

    def _heads(self) -> list[Tensor]:
        # Scaled down, as each logit sums hundreds of inputs and Adam moves every weight alike.
        return list((self.heads.transpose(0, 1).flatten(0, 1) / 4).split(self.spans, dim=1))

    def _forbidden(self, is_last: Tensor) -> Tensor:
        """A bias against the edits that cannot leave each row: (words, rows, 2 × symbols)."""
        bias = torch.zeros(*is_last.shape, 2, len(self.heads), device=is_last.device)
        bias[..., END + 1 : CONTROLS] = bias[..., 0, PADDING] = IMPOSSIBLE
        if self.is_normalized:
            bias[..., END] = IMPOSSIBLE
            bias[is_last, 0, END], bias[is_last, 1] = 0, IMPOSSIBLE
        return bias.flatten(2)


def _is_last(context: Context) -> Tensor:
    return F.pad(context.is_padding, (-1, 1), value=True)


class EditSteps(Steps):
    """Each hypothesis keeps one column of α, and the edits that leave it."""

    network: EditTransducer
    alpha: Tensor
    moves: Moves | None = None

    def predict(self, states: Tensor, latest: Tensor) -> Tensor:
        network, before = self.network, self.moves
        logits = network.logits(states, self.context)
        self.moves = network.moves(logits)
        delete = self.moves.arriving_deletions
        if before is None:
            entering = lattice.opening(delete)
        else:
            insert, substitute = before.writing(latest)
            entering = (self.alpha + insert).logaddexp(shifted(self.alpha) + substitute)
        if not network.is_normalized:
            delete = torch.zeros_like(delete) if before is None else before.arriving_deletions
        self.alpha = lattice.close(entering, delete)
        return network.next_symbol(logits, self.moves, self.alpha, self.context)

    def keep(self, sentences: NDArray[np.int64], parents: NDArray[np.int64]) -> None:
        super().keep(sentences, parents)
        assert self.moves is not None
        self.alpha, insert, substitute = (
            kept[sentences[:, None], :, parents].transpose(1, 2)
            for kept in (self.alpha, *self.moves)
        )
        self.moves = Moves(insert, substitute)
