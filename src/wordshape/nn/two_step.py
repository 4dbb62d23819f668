"""A decoder whose Transformer runs once for each block of characters (Libovický et al. 2022)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from wordshape.arrays import round_up
from wordshape.nn.readers.downsampler import REACH, Downsampler
from wordshape.nn.transformer import Decoder, LayerCache
from wordshape.settings import ModelSettings

_SLICE, _SPELLER = 64, 128


class TwoStepDecoder(nn.Module):
    """Called as `Decoder` is. The Transformer sees finished blocks, and an LSTM spells the next."""

    def __init__(self, settings: ModelSettings, downsampler: Downsampler) -> None:
        super().__init__()
        self.downsampler, self.factor, width = downsampler, downsampler.factor, settings.width
        self.reach = round_up(REACH, self.factor)
        self.narrow = nn.Linear(width, downsampler.symbol_width, bias=False)
        self.transformer = Decoder(settings)
        self.slices, self.letter = nn.Linear(width, self.factor * _SLICE), nn.Linear(width, _SLICE)
        self.speller = nn.LSTM(2 * _SLICE, _SPELLER, batch_first=True)
        self.output = nn.Sequential(nn.Linear(_SPELLER + _SLICE, width), nn.LayerNorm(width))

    def start(self, memory: Tensor) -> list[LayerCache]:
        return [*self.transformer.start(memory), LayerCache()]

    def forward(self, x: Tensor, caches: list[LayerCache], is_padding: Tensor) -> Tensor:
        *layers, own = caches
        letters = self.narrow(x)
        past, slices, *state = own.target or self._opening(letters[:, :1])
        past = torch.cat([past, letters], dim=1)
        if whole := (past.shape[1] - self.reach) // self.factor * self.factor:
            seen, past = past[:, : self.reach + whole], past[:, whole:]
            blocks = self.downsampler.shorten(
                seen, torch.ones_like(seen[..., :1], dtype=torch.bool)
            )
            states = self.transformer(blocks[:, self.reach // self.factor :], layers, is_padding)
            slices = torch.cat([slices, self.slices(states).view(len(x), whole, _SLICE)], dim=1)
        due, slices = slices[:, : x.shape[1]], slices[:, x.shape[1] :]
        inputs = torch.cat([due, self.letter(x)], dim=-1)
        spelled, state = self.speller(inputs, tuple(s[None] for s in state) or None)
        own.target = (past, slices, *(s[0] for s in state))
        return self.output(torch.cat([spelled, due], dim=-1))

    def _opening(self, start: Tensor) -> tuple[Tensor, Tensor]:
        """The start symbol fills a whole first block. A shift by one would reveal the answers."""
        past = F.pad(start.expand(-1, self.factor - 1, -1), (0, 0, self.reach, 0))
        return past, start.new_empty(len(start), 0, _SLICE)
