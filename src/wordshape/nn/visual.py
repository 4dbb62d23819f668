"""Glyph layers for other people's models."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.glyphs.table import GlyphTable
from wordshape.nn.convolution import FilterNorm, strongest, windows
from wordshape.settings import Settings
from wordshape.text.words import lower_first, nfc

Vocabulary = Iterable[str] | Mapping[str, int]

_MOST_COMPONENTS = 128
_UNSEEN = 2**30  # The id of an unseen character is this plus its code point.
_PRINTABLE = "".join(map(chr, range(32, 127)))


class VisualEmbedding(nn.Module):
    """Takes the place of `torch.nn.Embedding` in a character model.

    >>> embedding = VisualEmbedding(["<pad>", *"abcdefg "], 32, padding_idx=0)
    >>> embedding(embedding.encode(["a bag", "а bаg"])).shape  # The second has Cyrillic letters.
    torch.Size([2, 5, 32])

    Args:
        vocabulary: The symbols in the order of their ids, or a mapping to their ids. Each single
            character is embedded by its frozen glyph. Others, such as `<pad>`, are learned.
        embedding_dim: The size of the output, which a learned linear map makes of the glyph
            vector. With None, the output is the frozen vector itself.
        padding_idx: The id whose vector is zero.
        glyphs: Settings of the section `glyphs`, such as `fonts`, `dimension` and `lower_first`.
    """

    table: Tensor
    is_glyph: Tensor
    mean: Tensor
    basis: Tensor

    def __init__(
        self,
        vocabulary: Vocabulary,
        embedding_dim: int | None = None,
        padding_idx: int | None = None,
        **glyphs: Any,
    ) -> None:
        super().__init__()
        if isinstance(vocabulary, int):
            raise TypeError("give the vocabulary itself, not its size: its characters are drawn")
        symbols = vocabulary.items() if isinstance(vocabulary, Mapping) else None
        numbered = [(n, s) for s, n in symbols] if symbols else list(enumerate(vocabulary))
        self.num_embeddings = 1 + max((number for number, _ in numbered), default=0)
        self.padding_idx = None if padding_idx is None else range(self.num_embeddings)[padding_idx]
        drawn = {n: s for n, s in numbered if len(s) == 1 and n != self.padding_idx}
        if len(set(drawn.values())) < 2:
            raise ValueError("the vocabulary needs at least two single characters")
        self.ids = {character: number for number, character in drawn.items()}
        self.settings = Settings().updated({"glyphs": {"variance": 1, **glyphs}}).glyphs
        # The width depends on the arguments alone, so that a state_dict loads with any fonts.
        width = self.settings.dimension or min(len(self.ids), _MOST_COMPONENTS)
        basis = self._glyphs.basis
        projection = (basis.components.T * basis.scale)[:, :width]
        table = np.zeros((self.num_embeddings, projection.shape[1]), np.float32)
        table[list(drawn)] = [self._glyphs.project(c)[:width] for c in drawn.values()]
        for name, array in (("table", table), ("basis", projection)):
            self.register_buffer(name, F.pad(torch.tensor(array), (0, width - array.shape[1])))
        self.register_buffer("mean", torch.tensor(basis.mean))
        self.register_buffer("is_glyph", torch.tensor([n in drawn for n in range(len(table))]))
        self.embedding_dim = embedding_dim or width
        self.special = nn.Parameter(torch.randn(len(table) - len(drawn), width))
        self.projection = nn.Linear(width, embedding_dim, bias=False) if embedding_dim else None
        if self.projection:
            nn.init.normal_(self.projection.weight, std=width**-0.5)

    @property
    def weight(self) -> Tensor:
        """The vector of each id, as in `torch.nn.Embedding`."""
        return self(torch.arange(self.num_embeddings, device=self.table.device))

    def encode(self, texts: str | Sequence[str]) -> Tensor:
        """Ids, (texts, length) or (length,). An unseen character's lies far past the vocabulary."""
        if isinstance(texts, str):
            return self.encode([texts])[0]
        read = [lower_first(t) if self.settings.lower_first else t for t in map(nfc, texts)]
        longest = max(map(len, read), default=0)
        if self.padding_idx is None and any(len(text) < longest for text in read):
            raise ValueError("texts of different lengths need a padding_idx")
        rows = [
            [self.ids.get(c, _UNSEEN + ord(c)) for c in text]
            + [self.padding_idx] * (longest - len(text))
            for text in read
        ]
        return torch.tensor(rows, dtype=torch.long, device=self.table.device).view(
            len(rows), longest
        )

    def forward(self, input: Tensor) -> Tensor:
        table = self.table.index_put((~self.is_glyph,), self.special)
        if self.padding_idx is not None:
            table = (
                table * (torch.arange(len(table), device=table.device) != self.padding_idx)[:, None]
            )
        is_unseen = input >= _UNSEEN
        if is_unseen.any():
            points, rows = (input[is_unseen] - _UNSEEN).unique(return_inverse=True)
            table = torch.cat([table, torch.stack([self._unseen(chr(p)) for p in points.tolist()])])
            input = input.masked_scatter(is_unseen, (rows + self.num_embeddings).to(input.dtype))
        return F.embedding(input, self.projection(table) if self.projection else table)

    def _unseen(self, character: str) -> Tensor:
        """Its own shape, pulled towards the known character that it resembles."""
        image = torch.tensor(self._glyphs.renderer.draw(character)).to(self.mean)
        own, anchor = (image - self.mean) @ self.basis, self._glyphs.anchor(character)
        known = self.ids.get(anchor, self.ids.get(anchor.swapcase()))
        return own if known is None else own.lerp(self.table[known], self.settings.pull)

    @cached_property
    def _glyphs(self) -> GlyphTable:
        return GlyphTable.fit(dict.fromkeys(self.ids, 1), self.settings)

    def __getstate__(self) -> dict[str, Any]:
        """Open fonts and caches cannot be copied, and are made again when needed."""
        return {name: value for name, value in super().__getstate__().items() if name != "_glyphs"}


class WordReader(nn.Module):
    """Strings in, vectors out: a CNN over the glyphs of each word, to train with your model.

    >>> WordReader(64)(["harbour", "hаrbоur"]).shape
    torch.Size([2, 64])
    """

    def __init__(
        self,
        width: int = 256,
        *,
        alphabet: str = _PRINTABLE,
        filters: int = 384,
        filter_width: int = 4,
        **glyphs: Any,
    ) -> None:
        super().__init__()
        self.filter_width = filter_width
        self.embedding = VisualEmbedding(["<pad>", *dict.fromkeys(f" {alphabet}")], 48, 0, **glyphs)
        self.convolution = nn.Linear(48 * filter_width, filters, bias=False)
        self.norm = FilterNorm(filters)
        self.projection = nn.Linear(filters, width)

    def forward(self, words: Sequence[str]) -> Tensor:
        """(words, width). Each distinct word is read once."""
        if isinstance(words, str):
            raise TypeError("give a list of words")
        rows = {word: row for row, word in enumerate(dict.fromkeys(["", " ", *words]))}
        ids = self.embedding.encode([f" {word} " for word in rows])
        # Every word has a window of pure padding, so its neighbours' lengths change nothing.
        letters = self.embedding(F.pad(ids, (0, self.filter_width)))
        features = self.norm(strongest(self.convolution(windows(letters, self.filter_width))))
        return self.projection(features)[[rows[word] for word in words]]
