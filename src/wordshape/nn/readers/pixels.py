"""Overlapping windows on the picture of a sentence, after Salesky et al. (2021)."""

from collections.abc import Mapping

from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.glyphs.strips import HEIGHT, STRIDE
from wordshape.nn.readers.base import Reader
from wordshape.settings import ModelSettings

_WINDOW, _CHANNELS = 4 * STRIDE, 2


class Pixels(Reader):
    """Takes `picture`, (batch, HEIGHT, units × STRIDE) in bytes, and needs no embedding."""

    units = "pixels"

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        self.block = nn.Sequential(
            nn.Conv2d(1, _CHANNELS, 3, padding=1, bias=False), nn.BatchNorm2d(_CHANNELS), nn.ReLU()
        )
        self.projection = nn.Sequential(
            nn.Linear(_CHANNELS * HEIGHT * _WINDOW, settings.width), nn.LayerNorm(settings.width)
        )

    def forward(self, symbols: Tensor, source: Mapping[str, Tensor]) -> Tensor:
        features = self.block(F.pad(source["picture"] / 255, (0, _WINDOW - STRIDE))[:, None])
        return self.projection(features.flatten(1, 2).mT.unfold(1, _WINDOW, STRIDE).flatten(2))
