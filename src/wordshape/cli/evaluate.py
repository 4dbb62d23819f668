"""The command `evaluate`."""

import json as json_format
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from wordshape.cli.options import Files, Input, Metrics, Reading, Threads, limit_threads, load
from wordshape.errors import UserError

if TYPE_CHECKING:
    from wordshape.metrics import Scores


def evaluate(
    model: str | None = None,
    /,
    *,
    test: Files | None = None,
    hypotheses: Input | None = None,
    references: Files | None = None,
    sources: str | None = None,
    against: str | None = None,
    json: bool = False,
    beam: int | None = None,
    lexicon: str | None = None,
    threads: Threads | None = None,
    metrics: Metrics | None = None,
    reading: Reading | None = None,
) -> None:
    """Score a model on test data, or a file of outputs against references.

    Args:
        model: A model folder, or the name of a shipped model.
        test: One table, or two line-aligned files.
        hypotheses: Outputs to score instead of a model, one on each line.
        references: One or more files aligned with --hypotheses.
        sources: The inputs behind --hypotheses. Only COMET reads them.
        against: A second model or file of outputs, for a paired test.
        json: Print one JSON object.
        beam: The width of the search. By default the model's own.
        lexicon: A table of words and outputs, which a transducer consults first.
        threads: CPU threads to use.
    """
    from wordshape.metrics import score_files

    layout, scoring = (reading or Reading()).layout(), (metrics or Metrics()).scoring()
    if model and test and not (hypotheses or references):
        limit_threads(threads)
        models = [load(name, lexicon, layout.encoding) for name in (model, against) if name]
        if len({each.task for each in models}) > 1:
            raise UserError("A paired test needs two models of one task.")
        pairs = models[0].read(test, layout)
        results = [each.score(pairs, scoring, beam) for each in models]
    elif hypotheses and references and not (model or test):
        files = [file for file in (hypotheses, against) if file]
        results = score_files(files, references, scoring, sources=sources, encoding=layout.encoding)
    else:
        raise UserError("Give MODEL --test DATA, or --hypotheses FILE --references FILE.")
    print(json_format.dumps(_as_json(*results)) if json else _as_text(*results))


def _as_json(scores: "Scores", other: "Scores | None" = None) -> dict[str, Any]:
    fields = {
        **scores.values,
        "sentences": scores.sentences,
        "intervals": {name: [e.low, e.high] for name, e in scores.estimates.items()},
        "signatures": scores.signatures,
    }
    if other:
        differences = {name: asdict(found) for name, found in scores.minus(other).items()}
        fields |= {"against": _as_json(other), "differences": differences}
    return fields


def _as_text(scores: "Scores", other: "Scores | None" = None) -> str:
    lines, differences = [], scores.minus(other) if other else {}
    for name, e in scores.estimates.items():
        interval = f"({e.low:.2f} to {e.high:.2f})"
        lines.append(f"{name:<9}{e.value:6.2f}  {interval:<18}  {scores.signatures[name]}")
        if other:
            d = differences[name]
            lines.append(
                f"  against{other.values[name]:6.2f}  difference {d.value:+.2f} "
                f"({d.low:+.2f} to {d.high:+.2f}), p = {d.p:.3f}"
            )
    return "\n".join(lines)
