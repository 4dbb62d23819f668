"""What every reader offers."""

from collections.abc import Mapping

from torch import Tensor, nn

from wordshape.settings import ModelSettings


class Reader(nn.Module):
    """The plainest reader: one position per symbol."""

    units = "subwords"
    """The value of `text.units` whose batches it takes."""
    factor = 1
    """Units of the source for each vector that it gives."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.symbol_width = settings.width

    def forward(self, symbols: Tensor, source: Mapping[str, Tensor]) -> Tensor:
        """Map the embedded `source["symbols"]` to (batch, units / factor, width)."""
        return symbols
