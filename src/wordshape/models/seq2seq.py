"""An encoder and a decoder that can also copy a source word by pointing at it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.models.batch import Batch, to_tensors
from wordshape.nn.embeddings import EMBEDDINGS, LearnedEmbedding, autocast
from wordshape.nn.losses import cross_entropy
from wordshape.nn.readers import READERS, Downsampler
from wordshape.nn.transformer import Decoder, Encoder, LayerCache
from wordshape.nn.two_step import TwoStepDecoder
from wordshape.settings import ModelSettings
from wordshape.text.symbols import COPY, END, PADDING


@dataclass
class Memory:
    """Encoded sentences, and what the decoder has kept so far."""

    states: Tensor
    """One for each unit of the source, however few positions the encoder had."""
    can_copy: Tensor
    is_padding: Tensor
    """By the encoder's positions."""
    caches: list[LayerCache]


class Seq2Seq(nn.Module):
    """Embedding, reader, encoder and decoder.

    An output token below `target_size` is a target symbol. Token `target_size + i` copies the
    word that starts at source unit `i`, with probability P(COPY) · P(i | COPY).
    """

    def __init__(self, settings: ModelSettings, source_size: int, target_size: int) -> None:
        super().__init__()
        self.target_size, width = target_size, settings.width
        self.reader = READERS[settings.reader](settings)
        self.embedding = EMBEDDINGS[settings.embedding](source_size, self.reader.symbol_width)
        self.encoder = Encoder(settings)
        self.target_embedding = LearnedEmbedding(target_size, width)
        self.decoder: Decoder | TwoStepDecoder
        if isinstance(self.reader, Downsampler) and settings.decoder_factor > 1:
            self.decoder = TwoStepDecoder(settings, type(self.reader)(settings, is_causal=True))
        else:
            self.decoder = Decoder(settings)
        self.pointer = nn.Linear(width, width, bias=False)
        if self.reader.factor > 1:  # These tell apart the words that start in one block.
            self.offsets = nn.Parameter(0.3 * torch.randn(self.reader.factor, width))

    @property
    def device(self) -> torch.device:
        return self.pointer.weight.device

    def read(self, source: Batch) -> Tensor:
        """The reader's vectors, before any context: (batch, positions, width)."""
        return autocast(self.reader(self.embedding(source["symbols"]), source))

    def encode(self, vectors: Tensor, source: Batch) -> Memory:
        can_copy, is_padding = source["can_copy"], source["is_padding"][:, :: self.reader.factor]
        states = self.encoder(vectors, is_padding)
        caches = self.decoder.start(states)
        if self.reader.factor > 1:
            spread = states[:, :, None] + self.offsets.to(states.dtype)
            states = spread.flatten(1, 2)[:, : can_copy.shape[1]]
        return Memory(states, can_copy, is_padding, caches)

    def loss(self, memory: Memory, target: Tensor, smoothing: float) -> Tensor:
        """Mean loss per token of `target`, (batch, length)."""
        states = self.decode(F.pad(target[:, :-1], (1, 0), value=END), memory)
        is_real, is_copy = target != PADDING, target >= self.target_size
        symbols = target.masked_fill(is_copy, COPY).flatten()
        logits = F.linear(states.flatten(0, 1), self.target_embedding.weight)
        total = cross_entropy(logits, symbols, is_real.flatten().float(), smoothing)
        pointers = self.point(states, memory)[is_copy]
        total = total + F.nll_loss(pointers, target[is_copy] - self.target_size, reduction="sum")
        return total / is_real.sum()

    def decode(self, tokens: Tensor, memory: Memory) -> Tensor:
        """States after `tokens`, (rows, length). Each sentence owns equally many adjacent rows."""
        is_copy, states = tokens >= self.target_size, memory.states
        x = self.target_embedding(tokens.masked_fill(is_copy, COPY)).to(states.dtype)
        positions = (tokens - self.target_size).clamp(min=0).view(len(states), -1)
        offsets = states.shape[1] * torch.arange(len(states), device=states.device)
        copied = F.embedding(positions + offsets[:, None], states.flatten(0, 1)).view_as(x)
        return self.decoder(x + copied * is_copy[..., None], memory.caches, memory.is_padding)

    def point(self, states: Tensor, memory: Memory) -> Tensor:
        """log P(unit | COPY): (batch, states per sentence, units)."""
        scores = self.pointer(states) @ memory.states.mT * states.shape[-1] ** -0.5
        return scores.float().masked_fill(~memory.can_copy[:, None], -math.inf).log_softmax(dim=-1)

    def start(self, source: Mapping[str, NDArray[np.generic]]) -> "Decoding":
        return Decoding(self, to_tensors(source, self.device))


class Decoding:
    """One batch on its way through a search. Implements `wordshape.search.Stepper`."""

    @torch.no_grad()
    def __init__(self, network: Seq2Seq, source: Batch) -> None:
        self.network, self.beam = network, 1
        self.memory = network.encode(network.read(source), source)
        self.barred = source["barred"]

    @torch.no_grad()
    def step(self, tokens: NDArray[np.int64]) -> NDArray[np.float32]:
        network, (sentences, self.beam) = self.network, tokens.shape
        previous = torch.as_tensor(tokens.reshape(-1, 1), device=network.device)
        states = network.decode(previous, self.memory).view(sentences, self.beam, -1)
        symbols = F.linear(states, network.target_embedding.weight).log_softmax(dim=-1)
        copies = symbols[..., COPY, None] + network.point(states, self.memory)
        symbols[..., self.barred] = -math.inf
        return torch.cat([symbols, copies], dim=-1).cpu().numpy()

    def keep(self, sentences: NDArray[np.int64], parents: NDArray[np.int64]) -> None:
        memory, rows = self.memory, (sentences[:, None] * self.beam + parents).ravel()
        if not np.array_equal(rows, np.arange(len(memory.states) * self.beam)):
            for cache in memory.caches:
                cache.keep_targets(torch.as_tensor(rows, device=self.network.device))
        if len(sentences) < len(memory.states):
            kept = torch.as_tensor(sentences, device=self.network.device)
            for cache in memory.caches:
                cache.keep_sources(kept)
            by_sentence = (x[kept] for x in (memory.states, memory.can_copy, memory.is_padding))
            memory.states, memory.can_copy, memory.is_padding = by_sentence
