"""A report as one HTML page that needs no script and no other file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from wordshape.metrics import Estimate
from wordshape.metrics.scoring import ERROR_RATES, TITLES
from wordshape.reports.report import Report, Result
from wordshape.reports.templates import fill

_LEFT, _RIGHT, _TOP, _BOTTOM = 30, 226, 8, 128  # The plot's edges in a chart of 240 by 150.
_UNSEEN = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cc}]")


class Span(NamedTuple):
    text: str
    is_changed: bool


@dataclass(frozen=True)
class Chart:
    """Score against rate for one kind, in the coordinates of its SVG."""

    kind: str
    counts: str
    rates: list[float]
    curves: list[list[Estimate]]
    top: float

    def x(self, rate: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * rate / self.rates[-1], 1)

    def y(self, score: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * max(0, score) / self.top, 1)

    @property
    def ticks(self) -> list[float]:
        """The rates that have room for a label."""
        kept = [self.rates[-1]]
        for rate in reversed(self.rates):
            if self.x(kept[-1]) - self.x(rate) > 32:
                kept.append(rate)
        return kept

    def line(self, curve: Sequence[Estimate], field: str = "value") -> list[str]:
        points = zip(self.rates, curve, strict=True)
        return [f"{self.x(rate)},{self.y(getattr(score, field))}" for rate, score in points]

    def band(self, curve: Sequence[Estimate]) -> list[str]:
        return self.line(curve, "low") + self.line(curve, "high")[::-1]


def render(report: Report) -> str:
    return fill(
        "page.html",
        report=report,
        metric=TITLES[report.metric],
        is_error_rate=report.metric in ERROR_RATES,
        charts=_charts(report.systems),
        changes=changes,
    )


def _charts(systems: Sequence[Result]) -> list[Chart]:
    highest = max(score.high for s in systems for score in [s.clean, *(c.score for c in s.cells)])
    top = 100 if 80 < highest <= 100 else 10 * max(1, math.ceil(highest / 10))
    charts = []
    for kind in systems[0].sensitivity:
        rows = [[cell for cell in s.cells if cell.kind == kind and cell.rate] for s in systems]
        curves = [[s.clean, *(c.score for c in row)] for s, row in zip(systems, rows, strict=True)]
        counts = " and ".join(dict.fromkeys(tally.counts for tally in rows[0][0].achieved))
        charts.append(Chart(kind, counts, [0, *(c.rate or 0 for c in rows[0])], curves, top))
    return charts


def changes(before: str, after: str, *, by_word: bool = False) -> tuple[list[Span], list[Span]]:
    """Both texts in spans, marked where they differ. A changed invisible character shows as ◌."""
    old, new = (regex.findall(r"\w+|\W" if by_word else r"(?s).", text) for text in (before, after))
    sides: tuple[list[Span], list[Span]] = [], []
    for step in Levenshtein.opcodes(old, new):
        texts = old[step.src_start : step.src_end], new[step.dest_start : step.dest_end]
        for side, text in zip(sides, map("".join, texts), strict=True):
            if step.tag == "equal":
                side.append(Span(text, False))
            elif text:
                side.append(Span(_UNSEEN.sub("◌", text), True))
    return sides
