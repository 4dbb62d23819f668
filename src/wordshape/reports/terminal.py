"""A report as tables in the terminal."""

from dataclasses import astuple

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from wordshape.metrics import Estimate
from wordshape.metrics.scoring import TITLES
from wordshape.reports.report import Cell, Report


def print_report(report: Report) -> None:
    console = Console(markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 1000
    basis = "" if report.has_references else ", against each system's own clean output"
    console.print(
        f"{TITLES[report.metric]} on {report.sentences:,} texts{basis}, "
        "± half its 95% interval, and the share kept"
    )
    console.print(_cells(report), _summary(report), sep="\n")


def _cells(report: Report) -> Table:
    table = _table(report, "Noise", "Achieved")
    table.add_row("clean", "", *(f"{_score(system.clean)}      " for system in report.systems))
    for cells in zip(*(system.cells for system in report.systems), strict=True):
        achieved = " + ".join(f"{tally.rate:.1%}" for tally in cells[0].achieved)
        table.add_row(cells[0].label, achieved, *map(_cell, cells))
    return table


def _summary(report: Report) -> Table:
    table, systems = _table(report, "Summary"), report.systems
    for kind in systems[0].sensitivity:
        table.add_row(f"sensitivity to {kind}", *(_score(s.sensitivity[kind], 2) for s in systems))
    if systems[0].sampled_chrf:
        table.add_row("chrF under sampled noise", *(_score(s.sampled_chrf) for s in systems))
    if rows := [astuple(s.five_scores) for s in systems if s.five_scores]:
        for name, *values in zip(("clean", "natural", "p", "2p", "3p", "STD"), *rows, strict=True):
            table.add_row(
                f"Wang et al.: {name}", *("–" if v is None else f"{v:.2f}" for v in values)
            )
    return table


def _table(report: Report, first: str, *others: str) -> Table:
    heads = [*others, *(system.name for system in report.systems)]
    columns = (Column(Text(head), justify="right", overflow="fold") for head in heads)
    return Table(Column(first, overflow="fold"), *columns, box=box.SIMPLE_HEAD, pad_edge=False)


def _cell(cell: Cell) -> Text:
    if cell.kept is None:
        return Text(f"{_score(cell.score)}     –")
    colour = "red" if cell.kept.value < 70 else "yellow" if cell.kept.value < 90 else ""
    return Text(f"{_score(cell.score)}  {cell.kept.value:3.0f}%", colour)


def _score(score: Estimate | None, digits: int = 1) -> str:
    if score is None:
        return "–"
    return f"{score.value:.{digits}f} ±{(score.high - score.low) / 2:.{digits}f}"
