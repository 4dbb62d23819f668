"""Named NumPy arrays: the form of both batches and stored weights."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


def round_up(size: int, multiple: int) -> int:
    """CPU kernels are compiled anew for each shape, so training keeps to a few round sizes."""
    return -(-size // multiple) * multiple


def pad(rows: Sequence[Sequence[int]], length: int | None = None) -> NDArray[np.int64]:
    """Stack rows, filled up with zeros to `length` or to the longest."""
    lengths = np.array([len(row) for row in rows])
    padded = np.zeros((len(rows), length or lengths.max()), dtype=np.int64)
    padded[np.arange(padded.shape[1]) < lengths[:, None]] = list(chain.from_iterable(rows))
    return padded


def prefixed(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def section(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    """Undo `prefixed`."""
    start = f"{prefix}."
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}
