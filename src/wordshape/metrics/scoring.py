"""Choose metrics and apply them to outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wordshape.errors import UserError
from wordshape.metrics import error_rates, labels, overlap
from wordshape.metrics.comet import comet, load_comet
from wordshape.metrics.error_rates import Lines, guess_lines
from wordshape.metrics.measure import Difference, Estimate, Measure, References
from wordshape.text.files import FilePath
from wordshape.text.pairs import read_aligned
from wordshape.text.tables import looks_like_rows
from wordshape.text.words import nfc

TITLES = {t.lower(): t for t in ("BLEU", "chrF", "WER", "CER", "Accuracy", "F1", "COMET")}
ERROR_RATES = ("wer", "cer")


@dataclass(frozen=True, kw_only=True)
class Scoring:
    metrics: Sequence[str] = ()
    """From `TITLES`. By default those of the model's task, or all that suit the references."""
    beta: float = 2
    """How much more chrF weighs recall than precision."""
    lines: Lines | None = None
    """What a line holds, for WER and CER. By default it is told from the references."""
    positive: str | None = None
    """Give the F1 of this label alone, not the mean over all labels."""
    comet: FilePath | None = None
    """A COMET checkpoint. Naming one adds the metric."""

    def __post_init__(self) -> None:
        if unknown := [name for name in self.metrics if name not in TITLES]:
            raise UserError(f"There is no metric '{unknown[0]}'. Choose from: {', '.join(TITLES)}.")
        if "comet" in self.metrics and self.comet is None:
            raise UserError("The metric 'comet' needs a checkpoint. Name one with --comet.")
        if self.comet is not None:
            load_comet(
                Path(self.comet).expanduser()
            )  # So that it fails before the work, if at all.
        if not 0 <= self.beta <= 1000:
            raise UserError("--beta takes a number from 0 to 1000.")

    def measure(
        self,
        name: str,
        outputs: Sequence[str],
        references: References,
        sources: Sequence[str] | None = None,
    ) -> Measure:
        outputs = list(map(nfc, outputs))
        references = [list(map(nfc, choices)) for choices in references]
        match name:
            case "chrf":
                return overlap.chrf(outputs, references, self.beta)
            case "wer" | "cer":
                rate = error_rates.wer if name == "wer" else error_rates.cer
                return rate(outputs, references, self.lines or guess_lines(references))
            case "f1":
                return labels.f1(outputs, references, self.positive)
            case "comet":
                if sources is None or self.comet is None:
                    raise UserError("COMET reads the sources too. Give them with --sources.")
                return comet(outputs, references, sources, Path(self.comet).expanduser())
        return {"bleu": overlap.bleu, "accuracy": labels.accuracy}[name](outputs, references)


@dataclass(frozen=True)
class Scores:
    measures: dict[str, Measure]
    sentences: int

    @property
    def values(self) -> dict[str, float]:
        return {name: measure.value for name, measure in self.measures.items()}

    @property
    def signatures(self) -> dict[str, str]:
        return {name: measure.signature for name, measure in self.measures.items()}

    @property
    def estimates(self) -> dict[str, Estimate]:
        return {name: measure.estimate for name, measure in self.measures.items()}

    def minus(self, other: "Scores") -> dict[str, Difference]:
        """A paired test against another system's scores on the same sentences."""
        if self.sentences != other.sentences or self.signatures != other.signatures:
            raise UserError("A paired test needs the same test data and metrics for both systems.")
        return {name: m.minus(other.measures[name]) for name, m in self.measures.items()}


def score(
    outputs: Sequence[str],
    references: Sequence[str | Sequence[str]],
    scoring: Scoring | None = None,
    *,
    sources: Sequence[str] | None = None,
) -> Scores:
    """Score outputs. `references[i]` is the reference of output `i`, or a list of them."""
    if isinstance(outputs, str) or isinstance(references, str):
        raise UserError("Give a list of outputs and a list of references.")
    if not len(outputs) or len(outputs) != len(references):
        raise UserError(f"Cannot score {len(outputs)} outputs against {len(references)}.")
    scoring = scoring or Scoring()
    # A blank reference beside others is a missing one.
    lists = [[r] if isinstance(r, str) else [t for t in r if t.strip()] or [""] for r in references]
    names = [*(scoring.metrics or _suitable(lists)), *["comet"] * bool(scoring.comet)]
    measures = {n: scoring.measure(n, outputs, lists, sources) for n in dict.fromkeys(names)}
    return Scores(measures, len(outputs))


def score_files(
    systems: Sequence[FilePath],
    references: Sequence[FilePath],
    scoring: Scoring | None = None,
    *,
    sources: FilePath | None = None,
    encoding: str = "utf-8",
) -> list[Scores]:
    """Score each file of outputs against line-aligned files of references."""
    files = read_aligned([*systems, *references, *filter(None, [sources])], encoding)
    for path, lines in zip(references, files[len(systems) :], strict=False):
        if looks_like_rows(lines) and not looks_like_rows(files[0]):
            raise UserError(f"{path} is a table. Give its references alone, one on each line.")
    source_lines = files.pop() if sources else None
    rows = list(zip(*files[len(systems) :], strict=True))
    return [score(lines, rows, scoring, sources=source_lines) for lines in files[: len(systems)]]


def _suitable(references: References) -> list[str]:
    """F1 makes sense only for labels, which repeat."""
    firsts = [first.strip() for first, *_ in references]
    are_labels = guess_lines(references) == "words" or len(set(firsts)) <= len(firsts) / 2
    has_f1 = are_labels and len(set(firsts)) < len(firsts)
    return ["bleu", "chrf", "wer", "cer", "accuracy", *["f1"] * has_f1]
