"""Encoders for the symbols of a word, each also in a causal form that can go step by step.

All are called as the Transformer's `Encoder` and `Decoder` are.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.nn.convolution import windows
from wordshape.nn.dropout import Dropout
from wordshape.nn.transformer import (
    Decoder,
    Encoder,
    LayerCache,
    SourceAttention,
    add_positions,
    attention_bias,
)
from wordshape.settings import ModelSettings


class Convolutions(nn.Module):
    """Gated convolutions of width 3. With no layer, a symbol knows only itself and its place."""

    def __init__(self, settings: ModelSettings, layers: int) -> None:
        super().__init__()
        width = settings.width
        self.layers = nn.ModuleList(nn.Linear(3 * width, 2 * width) for _ in range(layers))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layers + 1))
        self.dropout = Dropout()

    def convolve(self, depth: int, x: Tensor, wider: Tensor) -> Tensor:
        """`wider` is `x` with two more positions."""
        gated = F.glu(self.layers[depth](windows(wider, 3)))
        return self.norms[depth + 1](x + self.dropout(gated))


class ConvolutionalEncoder(Convolutions):
    def forward(self, x: Tensor, is_padding: Tensor) -> Tensor:
        x = self.dropout(self.norms[0](add_positions(x)))
        for depth in range(len(self.layers)):
            x = self.convolve(depth, x, F.pad(x * ~is_padding[..., None], (0, 0, 1, 1)))
        return x


class ConvolutionalDecoder(Convolutions):
    def start(self, memory: Tensor) -> list[LayerCache]:
        return [LayerCache() for _ in self.norms]

    def forward(self, x: Tensor, caches: list[LayerCache], is_padding: Tensor) -> Tensor:
        x = self.dropout(self.norms[0](add_positions(x, caches[0].length)))
        caches[0].length += x.shape[1]
        for depth, cache in enumerate(caches[1:]):
            wider = torch.cat([*cache.target, x], 1) if cache.target else F.pad(x, (0, 0, 2, 0))
            cache.target = (wider[:, -2:],)
            x = self.convolve(depth, x, wider)
        return x


class RecurrentEncoder(nn.Module):
    """GRU layers in both directions, summed."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        depth = range(settings.encoder_layers)
        self.forwards = nn.ModuleList(_gru(settings) for _ in depth)
        self.backwards = nn.ModuleList(_gru(settings) for _ in depth)
        self.norms = nn.ModuleList(nn.LayerNorm(settings.width) for _ in depth)
        self.dropout = Dropout()

    def forward(self, x: Tensor, is_padding: Tensor) -> Tensor:
        # Each word is reversed in front of its padding, which is faster than packing.
        places = torch.arange(is_padding.numel(), device=x.device).view_as(is_padding)
        lasts = places[:, :1] + (~is_padding).sum(dim=1, keepdim=True) - 1
        mirror = torch.where(is_padding, places, lasts + places[:, :1] - places).flatten()

        def reverse(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, mirror).view_as(states)

        for ahead, back, norm in zip(self.forwards, self.backwards, self.norms, strict=True):
            dropped = self.dropout(x)
            x = norm(x + self.dropout(ahead(dropped)[0] + reverse(back(reverse(dropped))[0])))
        return x


class RecurrentDecoderLayer(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.gru, self.gru_norm = _gru(settings), nn.LayerNorm(settings.width)
        self.attention, self.norm = SourceAttention(settings), nn.LayerNorm(settings.width)
        self.dropout = Dropout()

    def forward(self, x: Tensor, cache: LayerCache, source_bias: Tensor) -> Tensor:
        states, last = self.gru(self.dropout(x), cache.target[0][None] if cache.target else None)
        cache.target = (last[0],)
        x = self.gru_norm(x + self.dropout(states))
        return self.norm(x + self.dropout(self.attention(x, *cache.source, source_bias)))


class RecurrentDecoder(nn.Module):
    """GRU layers, each followed by attention to the source."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        depth = range(settings.decoder_layers)
        self.layers = nn.ModuleList(RecurrentDecoderLayer(settings) for _ in depth)

    def start(self, memory: Tensor) -> list[LayerCache]:
        layers = [layer for layer in self.layers if isinstance(layer, RecurrentDecoderLayer)]
        return [LayerCache(layer.attention.remember(memory)) for layer in layers]

    def forward(self, x: Tensor, caches: list[LayerCache], is_padding: Tensor) -> Tensor:
        source_bias = attention_bias(is_padding[:, None, None], x.dtype)
        for layer, cache in zip(self.layers, caches, strict=True):
            x = layer(x, cache, source_bias)
        return x


def _gru(settings: ModelSettings) -> nn.GRU:
    return nn.GRU(settings.width, settings.width, batch_first=True)


_DEPTHS = {"unigram": 0, "cnn": 1, "deep-cnn": 3}
ENCODERS: dict[str, Callable[[ModelSettings], nn.Module]] = {
    "transformer": Encoder,
    "rnn": RecurrentEncoder,
    **{name: partial(ConvolutionalEncoder, layers=depth) for name, depth in _DEPTHS.items()},
}
DECODERS: dict[
    str, Callable[[ModelSettings], Decoder | RecurrentDecoder | ConvolutionalDecoder]
] = {
    "transformer": Decoder,
    "rnn": RecurrentDecoder,
    **{name: partial(ConvolutionalDecoder, layers=depth) for name, depth in _DEPTHS.items()},
}
