"""Draw a study's results."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from wordshape.metrics.scoring import TITLES
from wordshape.studies.summary import Row, Summary
from wordshape.text.files import replacing

log = logging.getLogger(__name__)

_COLORS, _MARKERS, _LEGEND_ROWS = 10, "o^sD", 24


def plot_columns(summary: Summary, path: Path) -> None:
    """One panel for each column, with every row's interval."""
    columns, rows = summary.columns, summary.rows
    size = min(40, 2.5 + 2 * len(columns)), min(100, 1.2 + 0.25 * len(rows))
    with _drawing(summary.title, size, path) as figure:
        panels = figure.subplots(1, len(columns), sharey=True, squeeze=False)[0]
        for axes, (title, (test, metric)) in zip(panels, columns.items(), strict=True):
            for at, row in enumerate(rows):
                if found := row.scores.get(test, {}).get(metric):
                    axes.plot([found.low, found.high], [at, at], color="C0")
                    axes.plot(found.value, at, "o", color="C0", markersize=4)
            axes.set(title=title, xlabel=TITLES.get(metric, metric))
        panels[0].set_yticks(range(len(rows)), [", ".join(row.labels.values()) for row in rows])
        panels[0].invert_yaxis()


def plot_pairs(summary: Summary, path: Path) -> None:
    """One column against another. Against an axis of numbers, the other axes make curves."""
    legend: dict[str, Line2D] = {}
    with _drawing(summary.title, (1.5 + 5 * len(summary.plots), 4.5), path) as figure:
        panels = figure.subplots(1, len(summary.plots), squeeze=False)[0]
        for axes, (across, up) in zip(panels, summary.plots, strict=True):
            curves = defaultdict(list)
            for row in summary.rows:
                x, y = _value(summary, row, across), _value(summary, row, up)
                if x is not None and y is not None:
                    name = ", ".join(text for axis, text in row.labels.items() if axis != across)
                    curves[name].append((x, y))
            for name, points in curves.items():
                at = [*legend, name].index(name)  # The same look in every panel.
                look = f"C{at % _COLORS}{_MARKERS[at // _COLORS % len(_MARKERS)]}-"
                (legend[name],) = axes.plot(*zip(*sorted(points), strict=True), look)
            axes.set(xlabel=across, ylabel=up)
            if not curves:
                log.warning("No row has both '%s' and '%s' to plot.", across, up)
        if any(legend):
            columns = 1 + len(legend) // _LEGEND_ROWS
            figure.legend(
                legend.values(), legend, loc="outside right upper", ncols=columns, fontsize=8
            )


def _value(summary: Summary, row: Row, title: str) -> float | None:
    if title in row.labels:
        try:
            return float(row.labels[title])
        except ValueError:
            return None
    test, metric = summary.columns.get(title, ("", ""))
    found = row.scores.get(test, {}).get(metric)
    return found.value if found else row.facts.get(title)


@contextmanager
def _drawing(title: str, size: tuple[float, float], path: Path) -> Iterator[Figure]:
    style = rc_context({"text.parse_math": False, "axes.grid": True, "grid.alpha": 0.3})
    with style, replacing(path) as scratch:
        figure = Figure(figsize=size, layout="constrained")
        yield figure
        figure.suptitle(title)
        figure.savefig(scratch, format="png")
