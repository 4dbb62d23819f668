"""Plain string similarities, which need no training and so hold far from the training data."""

import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import OSA, JaroWinkler
from rapidfuzz.process import cpdist

from wordshape.edit.lattice import Floats
from wordshape.glyphs.romanizing import romanize

_NUMBER = re.compile(r"[1-9]\d*")
_SCORERS = (OSA.normalized_similarity, JaroWinkler.similarity, fuzz.token_sort_ratio)


def similarities(pairs: Sequence[tuple[str, str]], *, are_symbols: bool) -> Floats:
    """(pairs, 5), of the romanised texts. The last two: at most a typo apart; no numbers clash."""
    plain = {text: romanize(text) for text in {text for pair in pairs for text in pair}}
    if are_symbols:
        plain = {text: "".join(filter(str.isalpha, form)) for text, form in plain.items()}
    left, right = ([plain[pair[side]] for pair in pairs] for side in (0, 1))
    columns = [cpdist(left, right, scorer=scorer, dtype=np.float64) for scorer in _SCORERS]
    numbers = {text: {*_NUMBER.findall(text)} for text in plain.values()}
    both = ((numbers[a], numbers[b]) for a, b in zip(left, right, strict=True))
    agree = np.array([a <= b or b <= a for a, b in both])
    is_typo = (cpdist(left, right, scorer=OSA.distance) <= 1) & (columns[0] > 0.5) & agree
    return np.stack([*columns, is_typo, agree], axis=1)
