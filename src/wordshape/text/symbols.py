"""Number the symbols of a text. Control symbols have numbers only, so no text can collide."""

from collections.abc import Iterable

PADDING, END, UNKNOWN, COPY, TRIM = range(5)
CONTROLS = 5


class Symbols:
    """A table of strings, numbered after the control symbols in order of first appearance."""

    def __init__(self, symbols: Iterable[str]) -> None:
        self.symbols = list(dict.fromkeys(symbols))
        self._ids = {symbol: index for index, symbol in enumerate(self.symbols, CONTROLS)}

    def __len__(self) -> int:
        return CONTROLS + len(self.symbols)

    def __contains__(self, symbol: str) -> bool:
        return symbol in self._ids

    def encode(self, symbols: Iterable[str]) -> list[int]:
        return [self._ids.get(symbol, UNKNOWN) for symbol in symbols]

    def decode(self, ids: Iterable[int]) -> list[str]:
        return [self.symbols[index - CONTROLS] for index in ids if index >= CONTROLS]

    def grown(self, symbols: Iterable[str]) -> "Symbols":
        """A larger table in which every present symbol keeps its number."""
        return Symbols([*self.symbols, *symbols])
