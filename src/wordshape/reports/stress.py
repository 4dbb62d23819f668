"""Run systems on noisy copies of a test set, and report what breaks them."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from wordshape.errors import UserError
from wordshape.metrics import Scoring
from wordshape.metrics.measure import References
from wordshape.metrics.overlap import is_unspaced
from wordshape.noise import Keyboard, Misspellings, Noise
from wordshape.progress import counting
from wordshape.reports.analysis import Analysis
from wordshape.reports.copies import DEFAULT_KINDS, Copy, make_copies
from wordshape.reports.outputs import Outputs
from wordshape.reports.page import render
from wordshape.reports.report import Report
from wordshape.reports.sentences import Sentences, read_sentences
from wordshape.reports.systems import Subjects, System, as_systems
from wordshape.text.files import FilePath, write_text
from wordshape.text.pairs import Data, Layout

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class StressTest:
    """The options of `wordshape.stress`."""

    out: FilePath | None = None
    """The folder for the reports and the outputs. By default nothing is written."""
    kinds: Sequence[str] = ()
    """By default all that differ in nature, and `natural` if there are `errors`."""
    rates: Sequence[float] = ()
    seed: int = 0
    noisy: FilePath | Sequence[str] | None = None
    """A really noisy version of each source."""
    sample: int | None = None
    """Use only this many sources, drawn at random."""
    resume: bool = False
    """Trust the outputs in `out`, even of a command or function."""
    overwrite: bool = False
    """Discard the outputs in `out`."""
    scoring: Scoring = field(default_factory=Scoring)
    layout: Layout = field(default_factory=Layout)
    keyboard: Keyboard | FilePath | None = None
    errors: Misspellings | FilePath | None = None
    fonts: Sequence[str] = ()

    def __post_init__(self) -> None:
        if len(self.scoring.metrics) > 1:
            raise UserError("A stress test has one metric. Give one --metric.")
        if self.sample is not None and self.sample < 1:
            raise UserError("--sample takes a number from 1 up.")

    def run(self, subjects: Subjects, test: Data) -> Report:
        sentences = read_sentences(test, self.noisy, self.layout, self.sample, self.seed)
        copies, systems = self._copies(sentences), as_systems(subjects)
        out = None if self.out is None else Path(self.out).expanduser()
        stores = [Outputs(system, out) for system in systems]
        results, metric, signature = [], "", ""
        for system, store in zip(systems, stores, strict=True):
            work = store.collect(copies, trust=self.resume, discard=self.overwrite)
            outputs = list(counting(work, len(copies), system.name))
            metric = metric or self._metric(
                systems, sentences.references or [[o] for o in outputs[0]]
            )
            references = sentences.references
            if system.model and references:
                references = [list(map(system.model.as_output, some)) for some in references]
            analysis = Analysis(copies, outputs, references, metric, self.scoring)
            results.append(analysis.result(system.name))
            signature = analysis.clean.signature
        has_references = sentences.references is not None
        report = Report(
            metric, signature, len(sentences.sources), has_references, self.seed, results
        )
        if out:
            write_text(
                out / "report.json", json.dumps(asdict(report), ensure_ascii=False, indent=1)
            )
            write_text(out / "report.html", render(report))
        for store in stores:
            store.finish()
        _warn(report, copies)
        return report

    def _copies(self, sentences: Sentences) -> list[Copy]:
        errors = self.errors
        if errors is not None and not isinstance(errors, Misspellings):
            errors = Misspellings.read(errors)
        asked = [self.kinds] if isinstance(self.kinds, str) else self.kinds
        kinds = asked or [*DEFAULT_KINDS, *["natural"] * bool(errors)]
        noise = partial(Noise, keyboard=self.keyboard, errors=errors, fonts=self.fonts)
        names = list(dict.fromkeys(kind.strip().lower() for kind in kinds))
        if fixed := [name for name in names if all(":" in part for part in name.split("+"))]:
            raise UserError(f"'{fixed[0]}' leaves no rate to vary. Give its rate with --rates.")
        return make_copies(sentences, names, np.ravel(self.rates).tolist(), self.seed, noise)

    def _metric(self, systems: list[System], references: References) -> str:
        """The one asked for, else a model's own, else one that suits the references' length."""
        if chosen := [*self.scoring.metrics, *["comet"] * bool(self.scoring.comet)]:
            return chosen[0]
        if models := [system.model for system in systems if system.model]:
            return models[0].metrics[0]
        words = fmean(len(first.split()) for first, *_ in references)
        if words >= 4 or is_unspaced(references):
            return "bleu"
        return "chrf" if words >= 1.5 else "accuracy"


def stress(systems: Subjects, test: Data, **options: Any) -> Report:
    """Stress one system, a list of them, or a dictionary of them by name.

    `test` is a table, two aligned files or pairs; or sources alone, in a file or a list.
    `StressTest` lists the options.

    >>> report = wordshape.stress(["de-en", my_function], "test.tsv", out="report")
    """
    return StressTest(**options).run(systems, test)


def _warn(report: Report, copies: Sequence[Copy]) -> None:
    if not report.has_references:
        log.warning(
            "There are no references, so each system is scored against its own clean output. "
            "That measures consistency, not quality."
        )
    for system in report.systems:
        if system.ignores_input:
            log.warning("%s gives one output for nearly every source.", system.name)
    effective = {copy.kind for copy in copies if copy.sources != copies[0].sources}
    if idle := sorted({copy.kind for copy in copies[1:]} - effective):
        log.warning("This noise changed nothing in the text: %s.", ", ".join(idle))
