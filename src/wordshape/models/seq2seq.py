"""An encoder and a decoder that can also copy a source word by pointing at it."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.models.batch import Batch, to_tensors
from wordshape.nn.embeddings import EMBEDDINGS, LearnedEmbedding, autocast
from wordshape.nn.losses import cross_entropy
from wordshape.nn.readers import READERS
from wordshape.nn.transformer import Decoder, Encoder, LayerCache
from wordshape.settings import ModelSettings
from wordshape.text.symbols import COPY, END, PADDING, UNKNOWN


class Seq2Seq(nn.Module):
    """Embedding, reader, encoder and decoder.

    An output token below `target_size` is a target symbol. Token `target_size + i` copies the
    word at source position `i`, with probability P(COPY) · P(i | COPY).
    """

    def __init__(self, settings: ModelSettings, source_size: int, target_size: int) -> None:
        super().__init__()
        self.target_size = target_size
        self.reader = READERS[settings.reader](settings)
        self.embedding = EMBEDDINGS[settings.embedding](source_size, self.reader.symbol_width)
        self.encoder = Encoder(settings)
        self.target_embedding = LearnedEmbedding(target_size, settings.width)
        self.decoder = Decoder(settings)
        self.pointer = nn.Linear(settings.width, settings.width, bias=False)

    @property
    def device(self) -> torch.device:
        return self.pointer.weight.device

    def read(self, source: Batch) -> Tensor:
        """The reader's vectors, before any context: (batch, positions, width)."""
        return autocast(self.reader(self.embedding(source["symbols"]), source))

    def loss(self, memory: Tensor, source: Batch, target: Tensor, smoothing: float) -> Tensor:
        """Mean loss per token of `target`, (batch, length), given the encoder's output."""
        previous = F.pad(target[:, :-1], (1, 0), value=END)
        states = self.decode(previous, memory, self.decoder.start(memory), source["is_padding"])
        is_real, is_copy = target != PADDING, target >= self.target_size
        symbols = target.masked_fill(is_copy, COPY).flatten()
        logits = F.linear(states.flatten(0, 1), self.target_embedding.weight)
        total = cross_entropy(logits, symbols, is_real.flatten().float(), smoothing)
        pointers = self.point(states, memory, source["can_copy"])[is_copy]
        total = total + F.nll_loss(pointers, target[is_copy] - self.target_size, reduction="sum")
        return total / is_real.sum()

    def decode(
        self, tokens: Tensor, memory: Tensor, caches: list[LayerCache], is_padding: Tensor
    ) -> Tensor:
        """States after `tokens`, (rows, length). Each sentence owns equally many adjacent rows."""
        is_copy = tokens >= self.target_size
        x = self.target_embedding(tokens.masked_fill(is_copy, COPY)).to(memory.dtype)
        positions = (tokens - self.target_size).clamp(min=0).view(len(memory), -1)
        offsets = memory.shape[1] * torch.arange(len(memory), device=memory.device)
        copied = F.embedding(positions + offsets[:, None], memory.flatten(0, 1)).view_as(x)
        return self.decoder(x + copied * is_copy[..., None], caches, is_padding)

    def point(self, states: Tensor, memory: Tensor, can_copy: Tensor) -> Tensor:
        """log P(position | COPY): (batch, states per sentence, positions)."""
        scores = self.pointer(states) @ memory.mT * memory.shape[-1] ** -0.5
        return scores.float().masked_fill(~can_copy[:, None], -math.inf).log_softmax(dim=-1)

    def start(self, source: Mapping[str, NDArray[np.generic]]) -> "Decoding":
        return Decoding(self, to_tensors(source, self.device))


class Decoding:
    """One batch on its way through a search. Implements `wordshape.search.Stepper`."""

    @torch.no_grad()
    def __init__(self, network: Seq2Seq, source: Batch) -> None:
        self.network = network
        self.is_padding, self.can_copy = source["is_padding"], source["can_copy"]
        self.memory = network.encoder(network.read(source), self.is_padding)
        self.caches = network.decoder.start(self.memory)
        self.beam = 1

    @torch.no_grad()
    def step(self, tokens: NDArray[np.int64]) -> NDArray[np.float32]:
        network, (sentences, self.beam) = self.network, tokens.shape
        previous = torch.as_tensor(tokens.reshape(-1, 1), device=network.device)
        states = network.decode(previous, self.memory, self.caches, self.is_padding)
        states = states.view(sentences, self.beam, -1)
        symbols = F.linear(states, network.target_embedding.weight).log_softmax(dim=-1)
        copies = symbols[..., COPY, None] + network.point(states, self.memory, self.can_copy)
        symbols[..., [PADDING, UNKNOWN, COPY]] = -math.inf
        return torch.cat([symbols, copies], dim=-1).cpu().numpy()

    def keep(self, sentences: NDArray[np.int64], parents: NDArray[np.int64]) -> None:
        rows = (sentences[:, None] * self.beam + parents).ravel()
        for cache in self.caches:
            cache.keep_targets(torch.as_tensor(rows, device=self.network.device))
        if len(sentences) < len(self.memory):
            kept = torch.as_tensor(sentences, device=self.network.device)
            self.memory = self.memory[kept]
            self.is_padding, self.can_copy = self.is_padding[kept], self.can_copy[kept]
            for cache in self.caches:
                cache.keep_sources(kept)
