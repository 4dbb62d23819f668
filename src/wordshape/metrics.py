"""Corpus scores, from 0 to 100."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import regex
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from wordshape.errors import UserError
from wordshape.text.files import FilePath
from wordshape.text.pairs import read_aligned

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
    if not hypotheses or len(hypotheses) != len(references):
        raise UserError(f"Cannot score {len(hypotheses)} outputs against {len(references)}.")
    streams = list(zip_longest(*references))
    text = "".join(first for first, *_ in references)
    is_unspaced = len(_UNSPACED.findall(text)) > len(text) / 3
    metrics = {"bleu": BLEU(tokenize="char" if is_unspaced else "13a", force=True), "chrf": CHRF()}
    values = {name: m.corpus_score(hypotheses, streams).score for name, m in metrics.items()}
    signatures = {name: str(metric.get_signature()) for name, metric in metrics.items()}
    return Scores(values, signatures, len(hypotheses))


def score_files(
    hypotheses: FilePath, references: Sequence[FilePath], encoding: str = "utf-8"
) -> Scores:
    """Score a file of outputs against line-aligned files of references."""
    outputs, *streams = read_aligned([hypotheses, *references], encoding)
    return score_translations(outputs, list(zip(*streams, strict=True)))
