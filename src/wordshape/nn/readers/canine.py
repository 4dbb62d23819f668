"""Attention inside short chunks, then a strided convolution, after CANINE (Clark et al. 2021)."""

import torch
from torch import Tensor, nn

from wordshape.nn.readers.downsampler import Downsampler, filled
from wordshape.nn.transformer import EncoderLayer, attention_bias
from wordshape.settings import ModelSettings


class Canine(Downsampler):
    def __init__(self, settings: ModelSettings, *, is_causal: bool = False) -> None:
        super().__init__(settings, is_causal=is_causal)
        width = settings.width
        self.chunk = self.factor * (1 if is_causal else 4)
        # Attention never leaves a chunk, so places within one are all that it needs.
        self.places = nn.Parameter(0.5 * torch.randn(self.chunk, width))
        self.local = EncoderLayer(settings.model_copy(update={"feed_forward": 2 * width}))
        self.convolution = nn.Sequential(
            nn.Linear(self.factor * width, width), nn.GELU(), nn.LayerNorm(width)
        )

    def shorten(self, x: Tensor, is_real: Tensor) -> Tensor:
        batch, length, width = x.shape
        chunks = filled(x, self.chunk).reshape(-1, self.chunk, width) + self.places.to(x.dtype)
        is_hidden = ~filled(is_real, self.chunk).reshape(-1, 1, 1, self.chunk)
        is_hidden[..., 0] = False  # A chunk that is all padding must still attend to something.
        attended = self.local(chunks, attention_bias(is_hidden, x.dtype))
        x = attended.view(batch, -1, width)[:, :length] * is_real
        return self.convolution(x.reshape(batch, -1, self.factor * width))
