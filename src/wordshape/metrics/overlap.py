"""BLEU and chrF, through sacreBLEU."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np
import regex

from wordshape.metrics.measure import Measure, References

if TYPE_CHECKING:  # sacreBLEU is slow to import, and prediction does without it.
    from sacrebleu.metrics.base import Metric

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


def is_unspaced(references: References) -> bool:
    """Whether the references are in a script that is written without spaces."""
    text = "".join(first for first, *_ in references)
    return len(_UNSPACED.findall(text)) > len(text) / 3


def bleu(outputs: Sequence[str], references: References) -> Measure:
    """Cased, on raw text. In scripts without spaces it counts characters instead of words."""
    from sacrebleu.metrics.bleu import BLEU

    metric = BLEU(tokenize="char" if is_unspaced(references) else "13a", force=True)
    return _measure(metric, outputs, references)


def chrf(outputs: Sequence[str], references: References, beta: float = 2) -> Measure:
    from sacrebleu.metrics.chrf import CHRF

    metric = CHRF(beta=beta)  # type: ignore[arg-type]
    return _measure(metric, outputs, references, f"beta:{beta:g}|")


def sentence_chrf(output: str, references: Sequence[str]) -> float:
    """Unlike the corpus score, this counts spaces, so that it notices any damage."""
    from sacrebleu.metrics.chrf import CHRF

    return float(CHRF(whitespace=True).sentence_score(output, references).score)


def _measure(
    metric: "Metric", outputs: Sequence[str], references: References, prefix: str = ""
) -> Measure:
    # These are the two halves of `corpus_score`, as sacreBLEU's own bootstrap calls them.
    rows = metric._extract_corpus_statistics(outputs, list(zip_longest(*references)))
    statistics = np.array(rows, dtype=np.float64)
    return Measure(
        f"{prefix}{metric.get_signature()}",
        len(outputs),
        lambda weights: metric._compute_score_from_stats((weights @ statistics).tolist()).score,
    )
