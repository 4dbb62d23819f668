"""A pre-norm Transformer. Caches belong to the caller, never to the layers."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.nn.dropout import Dropout
from wordshape.settings import ModelSettings

_SPARE = 8  # Positions by which a full cache grows.


def add_positions(x: Tensor, start: int = 0) -> Tensor:
    """Add sinusoidal positions to (batch, length, width)."""
    length, width = x.shape[1:]
    frequencies = torch.logspace(0, -3, width // 2, device=x.device)
    angles = torch.arange(start, start + length, device=x.device)[:, None] * frequencies
    return x + torch.cat([angles.sin(), angles.cos()], dim=-1).to(x.dtype)


def attention_bias(is_hidden: Tensor, dtype: torch.dtype) -> Tensor:
    return torch.zeros_like(is_hidden, dtype=dtype).masked_fill_(is_hidden, -math.inf)


class Attention(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.heads = settings.heads
        self.query, self.key, self.value, self.output = (
            nn.Linear(settings.width, settings.width, bias=False) for _ in range(4)
        )

    def remember(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """Keys and values, each (batch, heads, length, head width)."""
        return self._split(self.key(x)), self._split(self.value(x))

    def forward(self, x: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None) -> Tensor:
        queries = self._split(self.query(x))
        if queries.is_cpu and self.training:
            # On sentences, the fused CPU kernel's backward pass is several times slower than this.
            mixed = _shares(queries, keys, bias) @ values
        else:
            mixed = F.scaled_dot_product_attention(queries, keys, values, bias)
        return self.output(mixed.transpose(1, 2).flatten(2))

    def shares(self, x: Tensor, keys: Tensor, bias: Tensor | None) -> Tensor:
        """How `forward` weighs the values: (batch, heads, queries, keys)."""
        return _shares(self._split(self.query(x)), keys, bias)

    def _split(self, x: Tensor) -> Tensor:
        return x.view(*x.shape[:2], self.heads, -1).transpose(1, 2).contiguous()


def _shares(queries: Tensor, keys: Tensor, bias: Tensor | None) -> Tensor:
    scores = queries @ keys.mT * queries.shape[-1] ** -0.5
    return (scores if bias is None else scores + bias).softmax(dim=-1)


@dataclass
class LayerCache:
    """What one decoder layer keeps between steps. For attention, that is keys and values."""

    source: tuple[Tensor, ...] = ()
    """With one row for each sentence."""
    target: tuple[Tensor, ...] = ()
    """With one row for each hypothesis."""
    length: int = 0
    """The positions so far. Keys and values have room for more, which is filled in place."""

    def extend(self, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        start, self.length = self.length, self.length + keys.shape[2]
        if not start:
            self.target = keys, values
            return keys, values
        if (lack := self.length - self.target[0].shape[2]) > 0:
            self.target = tuple(F.pad(kept, (0, 0, 0, lack + _SPARE)) for kept in self.target)
        for kept, new in zip(self.target, (keys, values), strict=True):
            kept[:, :, start : self.length] = new
        return self.target[0][:, :, : self.length], self.target[1][:, :, : self.length]

    def keep_sources(self, sentences: Tensor) -> None:
        self.source = tuple(tensor[sentences] for tensor in self.source)

    def keep_targets(self, rows: Tensor) -> None:
        self.target = tuple(tensor.index_select(0, rows) for tensor in self.target)


class SourceAttention(Attention):
    def forward(self, x: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None) -> Tensor:
        """`x` is (rows, length, width). All hypotheses of a sentence query one copy of it."""
        queries = x.reshape(len(keys), -1, x.shape[-1])
        return super().forward(queries, keys, values, bias).view_as(x)


class EncoderLayer(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(settings.width)
        self.attention = Attention(settings)
        self.feed_forward = feed_forward(settings.width, settings.feed_forward)
        self.dropout = Dropout()

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        normed = self.attention_norm(x)
        x = x + self.dropout(self.attention(normed, *self.attention.remember(normed), bias))
        return x + self.dropout(self.feed_forward(x))


class DecoderLayer(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(settings.width)
        self.attention = Attention(settings)
        self.source_norm = nn.LayerNorm(settings.width)
        self.source_attention = SourceAttention(settings)
        self.feed_forward = feed_forward(settings.width, settings.feed_forward)
        self.dropout = Dropout()

    def forward(
        self, x: Tensor, cache: LayerCache, bias: Tensor | None, source_bias: Tensor
    ) -> Tensor:
        """`x` is (rows, length, width), where each sentence owns equally many adjacent rows."""
        normed = self.attention_norm(x)
        past = cache.extend(*self.attention.remember(normed))
        x = x + self.dropout(self.attention(normed, *past, bias))
        x = x + self.dropout(self.source_attention(self.source_norm(x), *cache.source, source_bias))
        return x + self.dropout(self.feed_forward(x))


class Encoder(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.layers = nn.ModuleList(EncoderLayer(settings) for _ in range(settings.encoder_layers))
        self.norm = nn.LayerNorm(settings.width)
        self.dropout = Dropout()

    def forward(self, x: Tensor, is_padding: Tensor) -> Tensor:
        bias = attention_bias(is_padding[:, None, None], x.dtype)
        x = self.dropout(add_positions(x))
        for layer in self.layers:
            x = layer(x, bias)
        return self.norm(x)


class Decoder(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.layers = nn.ModuleList(DecoderLayer(settings) for _ in range(settings.decoder_layers))
        self.norm = nn.LayerNorm(settings.width)
        self.dropout = Dropout()

    def start(self, memory: Tensor) -> list[LayerCache]:
        layers = [layer for layer in self.layers if isinstance(layer, DecoderLayer)]
        return [LayerCache(layer.source_attention.remember(memory)) for layer in layers]

    def forward(self, x: Tensor, caches: list[LayerCache], is_padding: Tensor) -> Tensor:
        """Continue the cached prefix with `x`. `is_padding` describes the source."""
        length, start = x.shape[1], caches[0].length
        is_later = torch.ones(length, start + length, dtype=torch.bool, device=x.device)
        bias = attention_bias(is_later.triu(start + 1), x.dtype) if length > 1 else None
        source_bias = attention_bias(is_padding[:, None, None], x.dtype)
        x = self.dropout(add_positions(x, start))
        for layer, cache in zip(self.layers, caches, strict=True):
            x = layer(x, cache, bias, source_bias)
        return self.norm(x)


def feed_forward(width: int, inner: int) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(width),
        nn.Linear(width, inner, bias=False),
        nn.ReLU(inplace=True),
        nn.Linear(inner, width, bias=False),
    )
