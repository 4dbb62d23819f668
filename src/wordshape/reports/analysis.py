"""From one system's outputs on all copies to its part of the report."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, stdev

import numpy as np

from wordshape.metrics import Estimate, Measure, Scoring
from wordshape.metrics.measure import Numbers, References
from wordshape.metrics.overlap import sentence_chrf
from wordshape.metrics.scoring import ERROR_RATES
from wordshape.reports.copies import DEFAULT_RATES, SAMPLED, Copy
from wordshape.reports.report import Cell, Example, FiveScores, Result

_SINGLE_EDITS = ("delete", "insert", "replace", "swap")
_EXAMPLES_PER_KIND = 3


@dataclass(frozen=True)
class Analysis:
    copies: Sequence[Copy]
    outputs: Sequence[list[str]]
    given_references: References | None
    metric: str
    scoring: Scoring

    def result(self, name: str) -> Result:
        cells = [self._cell(at) for at in self._grid]
        return Result(
            name,
            self.clean.estimate,
            cells,
            {kind: self._sensitivity(places) for kind, places in self._curves.items()},
            self._sampled_chrf(),
            five_scores(self.clean.value, cells),
            sorted(self._worst(), key=lambda example: -example.chrf_lost),
            self._ignores_input(),
        )

    @cached_property
    def clean(self) -> Measure:
        return self._measure(self.metric, 0)

    @cached_property
    def _references(self) -> References:
        return self.given_references or [[output] for output in self.outputs[0]]

    @cached_property
    def _grid(self) -> dict[int, Measure]:
        places = [at for at, copy in enumerate(self.copies) if at and copy.kind != SAMPLED]
        return {at: self._measure(self.metric, at) for at in places}

    @cached_property
    def _curves(self) -> dict[str, list[int]]:
        curves = defaultdict(list)
        for at in self._grid:
            if self.copies[at].rate:
                curves[self.copies[at].kind].append(at)
        return curves

    def _measure(self, metric: str, at: int) -> Measure:
        outputs = self.outputs[at]
        return self.scoring.measure(metric, outputs, self._references, self.copies[0].sources)

    def _goodness(self, measure: Measure) -> Numbers:
        """Draws of the score, turned so that higher is better."""
        return (100 - measure.draws if self.metric in ERROR_RATES else measure.draws).clip(min=0)

    def _cell(self, at: int) -> Cell:
        copy, measure = self.copies[at], self._grid[at]
        kept = _ratio(self._goodness(measure), self._goodness(self.clean), 100)
        return Cell(copy.kind, copy.rate, copy.achieved, measure.estimate, kept)

    def _sensitivity(self, places: list[int]) -> Estimate | None:
        rates = [0, *(self.copies[at].rate or 0 for at in places)]
        scores = [self._goodness(m) for m in (self.clean, *(self._grid[at] for at in places))]
        return sensitivity(rates, scores)

    def _sampled_chrf(self) -> Estimate | None:
        places = [at for at, copy in enumerate(self.copies) if copy.kind == SAMPLED]
        draws = [self._measure("chrf", at).draws for at in places]
        return Estimate.of(np.mean(draws, axis=0)) if draws else None

    def _worst(self) -> Iterator[Example]:
        """For each kind, the sentences that lost the most chrF, each at its worst rate."""
        clean = list(map(sentence_chrf, self.outputs[0], self._references))
        losses: dict[str, dict[int, tuple[float, int]]] = defaultdict(dict)
        for at in self._grid:
            worst = losses[self.copies[at].kind]
            for row, output in enumerate(self.outputs[at]):
                if output != self.outputs[0][row]:
                    lost = clean[row] - sentence_chrf(output, self._references[row])
                    if lost > worst.get(row, (0, 0))[0]:
                        worst[row] = lost, at
        for worst in losses.values():
            for row in sorted(worst, key=lambda row: -worst[row][0])[:_EXAMPLES_PER_KIND]:
                yield self._example(row, *worst[row])

    def _example(self, row: int, lost: float, at: int) -> Example:
        copy = self.copies[at]
        return Example(
            kind=copy.kind,
            rate=copy.rate,
            source=self.copies[0].sources[row],
            noisy_source=copy.sources[row],
            reference=self.given_references[row][0] if self.given_references else None,
            output=self.outputs[0][row],
            noisy_output=self.outputs[at][row],
            chrf_lost=lost,
        )

    def _ignores_input(self) -> bool:
        def is_uniform(texts: Sequence[str]) -> bool:
            return max(Counter(texts).values()) > 0.99 * len(texts)

        expected = [first for first, *_ in self.given_references or ()] or self.copies[0].sources
        return is_uniform(self.outputs[0]) and not is_uniform(expected)


def sensitivity(
    rates: Sequence[float], scores: Sequence[Numbers], scale: float = 1
) -> Estimate | None:
    """The slope of a line through the draws of the scores, over its intercept."""
    slope, intercept = np.polyfit(rates, scores, 1)
    return _ratio(slope, intercept, scale)


def five_scores(clean: float, cells: Sequence[Cell]) -> FiveScores | None:
    """None unless the cells hold all four single edits at all three rates."""
    scores = {(cell.kind, cell.rate): cell.score.value for cell in cells}
    try:
        p, p2, p3 = (fmean(scores[kind, r] for kind in _SINGLE_EDITS) for r in DEFAULT_RATES)
    except KeyError:
        return None
    natural = scores.get(("natural", 1))
    row = [score for score in (clean, natural, p, p2, p3) if score is not None]
    return FiveScores(clean, natural, p, p2, p3, stdev(row))


def _ratio(above: Numbers, below: Numbers, scale: float = 1) -> Estimate | None:
    return Estimate.of(above / np.where(below > 1e-9, below, np.nan) * scale)
