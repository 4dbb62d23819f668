"""The glyph table, and the two controls that tell whether shape is what helps."""

from collections.abc import Mapping

import numpy as np

from wordshape.glyphs.table import GlyphTable
from wordshape.settings import Settings


def fit_table(counts: Mapping[str, int], settings: Settings) -> GlyphTable:
    """`random` has noise of the table's size. `shuffled` gives each character another's glyph."""
    table, rng = GlyphTable.fit(counts, settings.glyphs), np.random.default_rng(0)
    if settings.model.embedding == "random":
        table.vectors = rng.standard_normal(table.vectors.shape, dtype=np.float32)
    elif settings.model.embedding == "shuffled":
        table.vectors = rng.permutation(table.vectors)
    return table
