"""The command `evaluate`."""

import json as json_format
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from wordshape.cli.diagnose import Diagnostics
from wordshape.cli.options import Files, Input, Metrics, Reading, Search, Threads, load
from wordshape.errors import UserError
from wordshape.threads import limit_threads

if TYPE_CHECKING:
    from wordshape.diagnostics.finding import Findings
    from wordshape.metrics import Estimate, Scores


def evaluate(
    model: str | None = None,
    /,
    *,
    test: Files | None = None,
    domain: list[str] | None = None,
    hypotheses: Input | None = None,
    references: Files | None = None,
    sources: str | None = None,
    against: str | None = None,
    json: bool = False,
    beam: int | None = None,
    lexicon: str | None = None,
    threads: Threads | None = None,
    metrics: Metrics | None = None,
    search: Search | None = None,
    diagnostics: Diagnostics | None = None,
    reading: Reading | None = None,
) -> None:
    """Score a model on test data, or a file of outputs against references.

    Args:
        model: A model folder, or the name of a shipped model.
        test: One table, or two line-aligned files.
        domain: One of several test sets for one table: `news=news.tsv` or `news=a.en,a.de`.
            Without a model, `news=OUTPUTS,REFERENCES`. May be repeated.
        hypotheses: Outputs to score instead of a model, one on each line.
        references: One or more files aligned with --hypotheses.
        sources: The inputs behind --hypotheses. Only COMET reads them.
        against: A second model or file of outputs, for a paired test.
        json: Print one JSON object.
        beam: The width of the search. By default the model's own.
        lexicon: A table of words and outputs, which a transducer consults first.
        threads: CPU threads to use.
    """
    from wordshape.cli.subjects import Outputs, Trained

    limit_threads(threads)
    layout, scoring = (reading or Reading()).layout(), (metrics or Metrics()).scoring()
    asked, data = diagnostics or Diagnostics(), test if model else references
    domains = _named(domain or [], least=1 if model else 2)
    has_job = bool(data or asked.winomt or asked.suite)
    is_mixed = (hypotheses or references) if model else (test or has_job != bool(hypotheses))
    if is_mixed or not (has_job or domains):
        raise UserError("Give MODEL --test DATA, or --hypotheses FILE --references FILE.")
    if against and (domain or not data):
        raise UserError("--against compares on one test set: --test or --references.")
    asked.check(has_test=bool(data), has_hypotheses=bool(hypotheses))
    names = [name for name in (model or hypotheses, against) if name]
    subject: Trained | Outputs = Outputs(names, sources, scoring, layout)
    if model:
        models = [load(name, lexicon, layout.encoding, search) for name in names]
        subject = Trained(models, beam, scoring, layout)
    findings = asked.run(subject, data, layout)
    by_domain = {name: subject.domain(files) for name, files in domains.items()}
    (_print_json if json else _print_text)(
        subject.scores(data) if data else [], by_domain, findings
    )


def _named(domains: list[str], least: int) -> dict[str, list[str]]:
    named = {name: files.split(",") for name, _, files in (d.partition("=") for d in domains)}
    is_whole = all(name and all(files) and len(files) >= least for name, files in named.items())
    if len(named) < len(domains) or not is_whole:
        form = "FILE[,FILE]" if least == 1 else "OUTPUTS,REFERENCES"
        raise UserError(f"--domain takes NAME={form}, with another name each time.")
    return named


def _print_json(results: list["Scores"], domains: dict[str, "Scores"], found: "Findings") -> None:
    fields = _as_json(*results) if results else {}
    if domains:
        fields["domains"] = {name: _as_json(scores) for name, scores in domains.items()}
    if found:
        fields["diagnostics"] = {name: asdict(finding) for name, finding in found.items()}
    print(json_format.dumps(fields))


def _print_text(results: list["Scores"], domains: dict[str, "Scores"], found: "Findings") -> None:
    if results:
        print(_as_text(*results))
    width = 2 + max(map(len, [*domains, *found]), default=0)
    for name, scores in domains.items():
        cells = (f"{metric} {_with_interval(e)}" for metric, e in scores.estimates.items())
        print(f"{name:<{width}}{scores.sentences:>7,} lines", *cells, sep="  ")
    for name, finding in found.items():
        print(f"{name:<{width}}{_with_interval(finding)}  of {finding.count:,}")


def _with_interval(estimate: "Estimate") -> str:
    interval = f"({estimate.low:.2f} to {estimate.high:.2f})"
    return f"{estimate.value:6.2f}  {interval:<18}"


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
        lines.append(f"{name:<9}{_with_interval(e)}  {scores.signatures[name]}")
        if other:
            d = differences[name]
            lines.append(
                f"  against{other.values[name]:6.2f}  difference {d.value:+.2f} "
                f"({d.low:+.2f} to {d.high:+.2f}), p = {d.p:.3f}"
            )
    return "\n".join(lines)
