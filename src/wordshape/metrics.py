"""Corpus scores, from 0 to 100."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import regex
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


@dataclass(frozen=True)
class Scores:
    values: dict[str, float]
    signatures: dict[str, str]
    """How each value was computed, in sacreBLEU's notation."""
    sentences: int


def score_translations(hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> Scores:
    """Cased BLEU and chrF on raw text. `references[i]` holds all references of hypothesis `i`.

    BLEU counts characters instead of words if the references are in a script without spaces.
    """
    streams = list(zip_longest(*references))
    text = "".join(first for first, *_ in references)
    is_unspaced = len(_UNSPACED.findall(text)) > len(text) / 3
    metrics = {"bleu": BLEU(tokenize="char" if is_unspaced else "13a", force=True), "chrf": CHRF()}
    values = {name: m.corpus_score(hypotheses, streams).score for name, m in metrics.items()}
    signatures = {name: str(metric.get_signature()) for name, metric in metrics.items()}
    return Scores(values, signatures, len(hypotheses))
