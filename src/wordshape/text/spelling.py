"""Spell a batch of words for a reader: each distinct piece once, each distinct character once."""

from collections.abc import Sequence

import numpy as np

from wordshape.arrays import Arrays, pad, round_up

MARKS = 6
"""Lower case, capitalised or all capitals, each with or without a space before."""


def mark(text: str, *, follows_space: bool) -> int:
    """What a caseless spelling leaves out."""
    case = 2 if len(text) > 1 and text.isupper() else int(text[:1].isupper())
    return 2 * case + follows_space


def spell(
    sentences: Sequence[Sequence[str]], positions: int, length: int
) -> tuple[list[str], Arrays]:
    """The distinct characters of sentences of pieces, and two arrays that index them.

    `spellings`, (distinct pieces, length), counts characters from 1 and pads with 0.
    `pieces`, (sentences, positions), holds rows of `spellings`.
    """
    rows: dict[str, int] = {}
    numbered = [[rows.setdefault(piece, len(rows)) for piece in pieces] for pieces in sentences]
    code_points = np.array(list(rows), dtype=f"U{length}").view(np.uint32)
    alphabet, spellings = np.unique(np.append(code_points, 0), return_inverse=True)
    spellings = np.resize(spellings[:-1], (round_up(len(rows), 64), length))  # Rows repeat.
    arrays = {"spellings": spellings, "pieces": pad(numbered, positions)}
    return [chr(point) for point in alphabet[1:]], arrays
