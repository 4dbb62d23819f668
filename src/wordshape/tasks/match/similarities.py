"""Plain string similarities, which need no training and so hold far from the training data."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import OSA, JaroWinkler
from rapidfuzz.process import cpdist

from wordshape.edit.lattice import Floats
from wordshape.glyphs.romanizing import romanize

_SCORERS = (OSA.normalized_similarity, JaroWinkler.similarity, fuzz.token_sort_ratio)


def similarities(pairs: Sequence[tuple[str, str]], *, are_symbols: bool) -> Floats:
    """(pairs, 4), of the romanised texts. The last tells whether one edit or none parts them."""
    plain = {text: romanize(text) for text in {text for pair in pairs for text in pair}}
    if are_symbols:
        plain = {text: "".join(filter(str.isalpha, form)) for text, form in plain.items()}
    left, right = ([plain[pair[side]] for pair in pairs] for side in (0, 1))
    columns = [cpdist(left, right, scorer=scorer, dtype=np.float64) for scorer in _SCORERS]
    return np.stack([*columns, cpdist(left, right, scorer=OSA.distance) <= 1], axis=1)
