"""Word and character error rates, each output against its nearest reference."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Literal

import numpy as np
from rapidfuzz.distance import Levenshtein

from wordshape.metrics.measure import Measure, References
from wordshape.metrics.overlap import is_unspaced
from wordshape.text.segments import are_symbols
from wordshape.text.words import tidy

Lines = Literal["sentences", "words", "symbols"]
"""What a line holds. `symbols` is one word, spelled in space-separated symbols: "K AE T"."""


def guess_lines(references: References) -> Lines:
    lines = [first.split() for first, *_ in references]
    if sum(len(line) > 1 for line in lines) <= len(lines) / 10:
        is_long = fmean(len(first) for first, *_ in references) > 8
        return "sentences" if is_long and is_unspaced(references) else "words"
    is_spelled = not is_unspaced(references) and are_symbols([first for first, *_ in references])
    return "symbols" if is_spelled else "sentences"


def wer(outputs: Sequence[str], references: References, lines: Lines) -> Measure:
    """Word edits over reference words. If a line is one word, the share of lines that are wrong."""
    cut = str.split if lines == "sentences" else lambda text: [tidy(text)]
    return _rate(outputs, references, cut, lines)


def cer(outputs: Sequence[str], references: References, lines: Lines) -> Measure:
    """Edits over reference length: pooled over sentences, but averaged over words, as is usual."""
    return _rate(outputs, references, str.split if lines == "symbols" else tidy, lines)


def _rate(
    outputs: Sequence[str],
    references: References,
    cut: Callable[[str], Sequence[str]],
    lines: Lines,
) -> Measure:
    def nearest(output: Sequence[str], choices: Sequence[str]) -> tuple[int, int]:
        counts = ((Levenshtein.distance(output, units), len(units)) for units in map(cut, choices))
        return min(counts, key=lambda count: count[0] / max(1, count[1]))

    rows = list(map(nearest, map(cut, outputs), references))
    edits, lengths = np.array(rows, dtype=np.float64).T
    if lines != "sentences":
        edits, lengths = edits / lengths.clip(min=1), np.ones(len(rows))
    return Measure(
        f"lines:{lines}|case:mixed|refs:nearest",
        len(rows),
        lambda weights: 100 * (weights @ edits) / max(1, weights @ lengths),
    )
