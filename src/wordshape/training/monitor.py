"""Show a run: a progress bar, a metrics log and a learning curve."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from wordshape.folder import CURVE, METRICS
from wordshape.text.files import replacing, write_text
from wordshape.training.schedule import Schedule

log = logging.getLogger(__name__)

_BOOKKEEPING = ("step", "epoch", "examples", "seconds", "learning_rate", "stage", "loss")


@contextmanager
def progress_bar(schedule: Schedule, *, is_shown: bool) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the latest loss. The bar appears on terminals only."""
    console = Console(stderr=True)
    columns = BarColumn(), TextColumn("{task.description}")
    with Progress(
        *columns, console=console, transient=True, disable=not (is_shown and console.is_terminal)
    ) as bar:
        task = bar.add_task("starting", total=None)

        def update(loss: float) -> None:
            done = schedule.progress()
            text = f"step {schedule.state.step:,}  loss {loss:.2f}  {_time_left(schedule)}"
            bar.update(task, description=text, total=1 if done else None, completed=done)

        yield update


def report(schedule: Schedule, folder: Path) -> None:
    """Announce the latest validation, and rewrite the log and the plot."""
    history = schedule.state.history
    record = history[-1]
    scores = [name for name in record if name not in _BOOKKEEPING]
    log.info(
        "step %d  epoch %.1f  %s  %s",
        record["step"],
        record["epoch"],
        "  ".join(f"{name} {record[name]:.2f}" for name in ["loss", *scores] if name in record),
        _time_left(schedule),
    )
    write_text(folder / METRICS, "".join(f"{json.dumps(line)}\n" for line in history))
    _plot(history, scores, folder / CURVE)


def _time_left(schedule: Schedule) -> str:
    done = schedule.progress()
    if not done:
        return "running until validation stops improving"
    return f"{timedelta(seconds=round(schedule.state.seconds * max(0, 1 - done) / done))} left"


def _plot(history: list[dict[str, float]], scores: list[str], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.5))
    figure.subplots_adjust(left=0.07, right=0.98, bottom=0.15)
    panels = {"Training loss": ["loss"], "Validation": scores}
    for axes, (title, names) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for name in names:
            points = [record for record in history if name in record]
            axes.plot([p["step"] for p in points], [p[name] for p in points], ".-", label=name)
        axes.set(title=title, xlabel="step")
        axes.grid(alpha=0.3)
        axes.legend()
    with replacing(path) as scratch:
        figure.savefig(scratch, format="png")
