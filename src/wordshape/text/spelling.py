"""Spell a batch of words for a reader: each distinct piece once, each distinct character once."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from wordshape.folder import Arrays



MARKS = 6
"""Lower case, capitalised or all capitals, each with or without a space before."""


def mark(text: str, *, follows_space: bool) -> int:
    """What a caseless spelling leaves out."""
    case = 2 if len(text) > 1 and text.isupper() else int(text[:1].isupper())
    return 2 * case + follows_space


def pad(rows: Sequence[Sequence[int]], length: int | None = None) -> NDArray[np.int64]:
    """Stack rows, filled up with zeros to `length` or to the longest."""
    lengths = np.array([len(row) for row in rows])
    padded = np.zeros((len(rows), length or lengths.max()), dtype=np.int64)
    padded[np.arange(padded.shape[1]) < lengths[:, None]] = list(chain.from_iterable(rows))
    return padded


def spell(sentences: Sequence[Sequence[str]], length: int) -> tuple[list[str], Arrays]:
    """The distinct characters of sentences of pieces, and two arrays that index them.

    `spellings`, (distinct pieces, length), counts characters from 1 and pads with 0.
    `pieces`, (sentences, positions), holds rows of `spellings`.
    """
    rows: dict[str, int] = {}
    pieces = pad([[rows.setdefault(piece, len(rows)) for piece in row] for row in sentences])
    code_points = np.array(list(rows), dtype=f"U{length}").view(np.uint32)
    alphabet, spellings = np.unique(np.append(code_points, 0), return_inverse=True)
    # Repeats fill the last block of rows: CPU kernels are compiled anew for each new shape.
    spellings = np.resize(spellings[:-1], (-(-len(rows) // 64) * 64, length))
    return [chr(point) for point in alphabet[1:]], {"spellings": spellings, "pieces": pieces}
