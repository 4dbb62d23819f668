"""Retire finished sentences from a batch without copying the rest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordshape.arrays import Arrays
from wordshape.search import Ints


class Slots:
    """Arrays with one row for each sentence, in an order of their own."""

    def __init__(self, arrays: Arrays, count: int) -> None:
        self.arrays = arrays
        self.places = np.arange(count)
        """The row of each sentence."""

    def arranged(self, rows: NDArray[Any]) -> NDArray[Any]:
        """From the order of the sentences to that of the arrays."""
        result = np.empty_like(rows)
        result[self.places] = rows
        return result

    def keep(self, sentences: Ints) -> None:
        """The last rows move into the gaps."""
        if (count := len(sentences)) == len(self.places):
            return
        self.places = places = self.places[sentences]
        is_last, is_gap = places >= count, np.ones(count, dtype=bool)
        is_gap[places[~is_last]] = False
        gaps = np.flatnonzero(is_gap)
        for name, array in self.arrays.items():
            array[gaps] = array[places[is_last]]
            self.arrays[name] = array[:count]
        places[is_last] = gaps
