"""Sum up a study's cells in JSON, a Markdown table and a plot."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from wordshape.metrics import Estimate
from wordshape.metrics.scoring import TITLES
from wordshape.studies.recipe import Cell, Recipe
from wordshape.text.files import write_text

_FACTS = {
    "parameters": ("M parameters", 1e6),
    "examples": ("k examples seen", 1e3),
    "minutes": ("minutes trained", 1),
    "speed": ("inputs/s", 1),
}
_MARKUP = re.compile(r"[\\`*\[\]<>|&]|(?<![^\W_])_|_(?![^\W_])")


@dataclass(frozen=True)
class Row:
    labels: Mapping[str, str]
    seeds: list[int]
    """Those that have finished."""
    scores: dict[str, dict[str, Estimate]]
    """By test and metric."""
    spread: float | None
    """The standard deviation of the first metric over the recipe's `spread`."""
    seconds: float | None
    """To train and test one cell."""
    facts: dict[str, float]
    """By the title of their column."""
    hardware: list[str]
    """What its models were trained on."""


@dataclass(frozen=True)
class Summary:
    title: str
    rows: list[Row]
    missing: int
    """Cells that have not finished."""
    plots: Sequence[tuple[str, str]] = ()

    @property
    def columns(self) -> dict[str, tuple[str, str]]:
        """Each test and metric, by a title that leaves out what all have in common."""
        keys = dict.fromkeys((t, m) for row in self.rows for t in row.scores for m in row.scores[t])
        tests, metrics = {test for test, _ in keys}, {metric for _, metric in keys}
        titles = {}
        for test, metric in keys:
            name = TITLES.get(metric, metric)
            if metric in TITLES and len(tests) > 1:
                name = test if len(metrics & TITLES.keys()) == 1 else f"{test} {name}"
            titles[f"{test} {name}" if name in titles else name] = test, metric
        return titles

    def markdown(self) -> str:
        axes = list(dict.fromkeys(axis for row in self.rows for axis in row.labels))
        columns, has_spread = self.columns, any(row.spread is not None for row in self.rows)
        facts = list(dict.fromkeys(fact for row in self.rows for fact in row.facts))
        titles = [*columns, *["STD"] * has_spread, *facts, "seconds"]
        lines = [
            [*map(_plain, axes), *map(_plain, titles)],
            ["---"] * len(axes) + ["---:"] * len(titles),
        ]
        for row in self.rows:
            found = (row.scores.get(test, {}).get(metric) for test, metric in columns.values())
            lines.append(
                [
                    *(_plain(row.labels.get(axis, "")) for axis in axes),
                    *(f"{e.value:.1f} ±{(e.high - e.low) / 2:.1f}" if e else "" for e in found),
                    *["" if row.spread is None else f"{row.spread:.1f}"] * has_spread,
                    *(f"{row.facts[fact]:,.4g}" if fact in row.facts else "" for fact in facts),
                    "not run" if row.seconds is None else f"{row.seconds:.0f}",
                ]
            )
        metrics = ", ".join(dict.fromkeys(TITLES.get(m, m) for _, m in columns.values()))
        seeds = max(len(row.seeds) for row in self.rows)
        note = f"{metrics} with 95% intervals, from {seeds} seed(s)." if seeds else ""
        if hardware := sorted({name for row in self.rows for name in row.hardware}):
            note += f" Trained with {_plain(' and with '.join(hardware))}."
        if len(hardware) > 1:
            note += " The hardware differs, so equal times are not equal work."
        if self.missing:
            note += f" {self.missing} cell(s) have not finished."
        table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        return f"# {_plain(self.title)}\n\n{note.strip()}\n\n{table}"

    def write(self, folder: Path) -> None:
        write_text(folder / "results.json", json.dumps(asdict(self), ensure_ascii=False, indent=1))
        write_text(folder / "results.md", self.markdown())
        if self.columns:
            from wordshape.studies.plots import plot_columns, plot_pairs

            plot_columns(self, folder / "results.png")
            if self.plots:
                plot_pairs(self, folder / "plots.png")


def summarize(
    recipe: Recipe, cells: Sequence[Cell], results: Sequence[dict[str, Any] | None]
) -> Summary:
    rows = []
    for labels, group in groupby(zip(cells, results, strict=True), lambda both: both[0].labels):
        done = [result for _, result in group if result]
        found: dict[str, dict[str, list[Estimate]]] = {}
        for result in done:  # A figure may be undefined for some seeds.
            for test, figures in result["scores"].items():
                for name, figure in figures.items():
                    found.setdefault(test, {}).setdefault(name, []).append(Estimate(**figure))
        scores = {test: {m: pooled(all_) for m, all_ in own.items()} for test, own in found.items()}
        is_spread = scores.keys() >= {*recipe.spread}
        firsts = [next(iter(scores[test].values())).value for test in recipe.spread if is_spread]
        seconds = fmean(result["seconds"] for result in done) if done else None
        seeds = [result["seed"] for result in done]
        facts = {
            title: fmean(result["facts"][fact] for result in done) / unit
            for fact, (title, unit) in _FACTS.items()
            if fact in recipe.facts and done and all(fact in result["facts"] for result in done)
        }
        hardware = sorted({name for result in done for name in result.get("hardware", ())})
        spread = stdev(firsts) if firsts else None
        rows.append(Row(labels, seeds, scores, spread, seconds, facts, hardware))
    return Summary(recipe.title, rows, sum(result is None for result in results), recipe.plots)


def pooled(estimates: Sequence[Estimate]) -> Estimate:
    """The mean over seeds. Its interval adds Student's t over them to that of the test sample."""
    from scipy.stats import t

    values, count = [estimate.value for estimate in estimates], len(estimates)
    seeds = t.ppf(0.975, count - 1) * stdev(values) / math.sqrt(count) if count > 1 else 0
    below = math.hypot(seeds, fmean(estimate.value - estimate.low for estimate in estimates))
    above = math.hypot(seeds, fmean(estimate.high - estimate.value for estimate in estimates))
    return Estimate(fmean(values), fmean(values) - below, fmean(values) + above)


def _plain(text: str) -> str:
    """Text that Markdown shows as it is."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
