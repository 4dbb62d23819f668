"""Networks that turn a word into another: what they share, and plain sequence to sequence."""

import math
from abc import ABC, abstractmethod
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.models.batch import Batch
from wordshape.nn.embeddings import LearnedEmbedding, SymbolEmbedding, autocast
from wordshape.nn.encoders import DECODERS, ENCODERS
from wordshape.nn.losses import cross_entropy
from wordshape.nn.transformer import LayerCache, SourceAttention
from wordshape.settings import Settings
from wordshape.text.symbols import CONTROLS, END, PADDING


class Sizes(NamedTuple):
    source: int
    features: int
    target: int


@dataclass
class Context:
    """The encoded words of a batch, and what the decoder has kept so far."""

    memory: Tensor
    is_padding: Tensor
    features: Tensor
    """The sum of each word's feature vectors, (words, 1, width)."""
    caches: list[LayerCache]
    extra: LayerCache = field(default_factory=LayerCache)
    """For the layers that follow the decoder."""

    def keep(self, words: Tensor, rows: Tensor) -> None:
        is_fewer = len(words) < len(self.memory)
        for cache in (*self.caches, self.extra):
            cache.keep_targets(rows)
            if is_fewer:
                cache.keep_sources(words)
        if is_fewer:
            self.memory, self.features = self.memory[words], self.features[words]
            self.is_padding = self.is_padding[words]


class WordNetwork(nn.Module, ABC):
    """An encoder of the source, and a causal encoder of the target so far.

    A batch has `symbols` and `source` as `SymbolEmbedding` takes them, `features`, and in
    training `target`.
    """

    def __init__(self, settings: Settings, sizes: Sizes) -> None:
        super().__init__()
        self.settings, model = settings, settings.model
        self.embedding = SymbolEmbedding(model.embedding, sizes.source, model.width)
        self.features = nn.Embedding(sizes.features, model.width, padding_idx=PADDING)
        self.encoder = ENCODERS[model.encoder](model)
        self.target_embedding = LearnedEmbedding(sizes.target, model.width)
        self.decoder = DECODERS[model.encoder](model)

    def encode(self, batch: Batch) -> Context:
        (vectors,) = self.embedding(batch["symbols"], batch["source"])
        features = autocast(self.features(batch["features"]).sum(dim=1, keepdim=True) / 2)
        is_padding = batch["source"] == PADDING
        memory = self.encoder(vectors + features, is_padding)
        return Context(memory, is_padding, features, self.decoder.start(memory))

    def follow(self, tokens: Tensor, context: Context) -> Tensor:
        """States after `tokens`, (rows, length). Each word owns equally many adjacent rows."""
        x = autocast(self.target_embedding(tokens))
        x = (x.view(len(context.memory), -1, x.shape[-1]) + context.features).view_as(x)
        return self.decoder(x, context.caches, context.is_padding)

    def teach(self, batch: Batch) -> tuple[Context, Tensor]:
        """The state before each symbol of the true target."""
        context = self.encode(batch)
        return context, self.follow(F.pad(batch["target"], (1, -1), value=END), context)

    @abstractmethod
    def loss(self, batch: Batch) -> Tensor: ...

    @abstractmethod
    def start(self, batch: Batch) -> "Steps": ...


class Steps:
    """One batch on its way through a search. Implements `wordshape.search.Stepper`."""

    @torch.no_grad()
    def __init__(self, network: WordNetwork, batch: Batch) -> None:
        self.network, self.context, self.beam = network, network.encode(batch), 1

    @torch.no_grad()
    def step(self, tokens: NDArray[np.int64]) -> NDArray[np.float32]:
        words, self.beam = tokens.shape
        latest = torch.as_tensor(tokens.copy(), device=self.context.memory.device)
        states = self.network.follow(latest.view(-1, 1), self.context).reshape(words, self.beam, -1)
        log_probs = self.predict(states, latest)
        log_probs[..., [control for control in range(CONTROLS) if control != END]] = -math.inf
        return log_probs.log_softmax(dim=-1).cpu().numpy()

    def predict(self, states: Tensor, latest: Tensor) -> Tensor:
        """The log weight of each next symbol: (words, beam, symbols)."""
        chances = F.linear(states, self.network.target_embedding.weight).softmax(dim=-1)
        # Label smoothing taught a floor under every symbol, which is no belief of the model's.
        floor = self.network.settings.training.label_smoothing / chances.shape[-1]
        return torch.maximum(chances - floor, chances / 100).clamp(min=1e-30).log()

    def keep(self, sentences: NDArray[np.int64], parents: NDArray[np.int64]) -> None:
        rows, device = (
            (sentences[:, None] * self.beam + parents).ravel(),
            self.context.memory.device,
        )
        self.context.keep(*(torch.as_tensor(kept, device=device) for kept in (sentences, rows)))


class WordSeq2Seq(WordNetwork):
    """The output layer is the target embedding."""

    def loss(self, batch: Batch) -> Tensor:
        target = batch["target"].flatten()
        logits = F.linear(self.teach(batch)[1].flatten(0, 1), self.target_embedding.weight)
        is_real = (target != PADDING).float()
        smoothing = self.settings.training.label_smoothing
        return cross_entropy(logits.float(), target, is_real / is_real.sum(), smoothing)

    def start(self, batch: Batch) -> Steps:
        return Steps(self, batch)

    def attention(self, batch: Batch) -> Tensor:
        """The mean of all heads and layers, on the true target: (words, source, target)."""
        layers = []

        def note(layer: SourceAttention, inputs: tuple[Tensor, ...]) -> None:
            x, keys, _, bias = inputs
            layers.append(layer.shares(x, keys, bias))

        with ExitStack() as hooks:
            for layer in self.decoder.modules():
                if isinstance(layer, SourceAttention):
                    hooks.enter_context(layer.register_forward_pre_hook(note))
            self.teach(batch)
        return torch.stack(layers).mean(dim=(0, 2)).mT
