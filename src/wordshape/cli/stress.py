"""The command `stress`."""

import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordshape.cli.options import (
    Files,
    Metrics,
    NoiseSources,
    Reading,
    Threads,
    listed,
)
from wordshape.errors import UserError
from wordshape.threads import limit_threads

log = logging.getLogger(__name__)


def stress(
    *models: str,
    test: Files,
    out: Path,
    command: list[str] | None = None,
    names: Files | None = None,
    kinds: Annotated[Files | None, Parameter(alias="--kind")] = None,
    rates: Annotated[Files | None, Parameter(alias="--rate")] = None,
    seed: int = 0,
    noisy: str | None = None,
    sample: int | None = None,
    fail_under: float | None = None,
    timeout: float = 600,
    resume: bool = False,
    overwrite: bool = False,
    threads: Threads | None = None,
    metrics: Metrics | None = None,
    sources: NoiseSources | None = None,
    reading: Reading | None = None,
) -> int:
    """Find out which noise breaks a system, how badly, and on which sentences.

    Args:
        models: Model folders, or the names of shipped models.
        test: One table, two line-aligned files, or one file of sources without references.
        out: The folder for report.html and report.json.
        command: A shell command that prints one line for each that it reads. May be repeated.
        names: Names for the report: first the models', then the commands'.
        kinds: Kinds of noise, as for `wordshape noise`. By default seventeen.
        rates: Rates from 0 to 1. By default 0.1, 0.2 and 0.3.
        seed: The same seed gives the same noisy copies.
        noisy: A file with a really noisy version of each source.
        sample: Use only this many sources, drawn at random.
        fail_under: Exit with status 1 if a cell keeps under this percentage of the clean score.
        timeout: Seconds that a command may take over one copy.
        resume: Trust a command's outputs in --out, without a spot check.
        overwrite: Discard the outputs in --out.
        threads: CPU threads for models.
    """
    from wordshape.reports.command import Command
    from wordshape.reports.report import as_percentage
    from wordshape.reports.stress import StressTest
    from wordshape.reports.systems import Subject
    from wordshape.reports.terminal import print_report

    as_percentage(fail_under or 0)  # Refuses a bad value before the work.
    subjects: list[Subject] = [*models, *(Command(line, timeout) for line in command or ())]
    if names and not len(set(names)) == len(names) == len(subjects):
        raise UserError(f"--names takes {len(subjects)} different names, one for each system.")
    limit_threads(threads if models else None)
    layout = (reading or Reading()).layout()
    test_run = StressTest(
        out=out,
        kinds=listed(kinds),
        rates=_numbers(listed(rates)),
        seed=seed,
        noisy=noisy,
        sample=sample,
        resume=resume,
        overwrite=overwrite,
        scoring=(metrics or Metrics()).scoring(),
        layout=layout,
        **(sources or NoiseSources()).options(layout.encoding),
    )
    with _ending_on_sigterm():
        systems = dict(zip(names, subjects, strict=True)) if names else subjects
        report = test_run.run(systems, list(map(Path, test)))
    print_report(report)
    log.info("Curves and the worst examples are in %s.", out / "report.html")
    failures = [] if fail_under is None else report.failures(fail_under)
    for failure in failures:
        log.info("failed: %s", failure)
    return 1 if failures else 0


@contextmanager
def _ending_on_sigterm() -> Iterator[None]:
    """Exit by an exception, so that a running command is stopped too."""
    previous = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _numbers(texts: list[str]) -> list[float]:
    try:
        return list(map(float, texts))
    except ValueError:
        raise UserError("--rates takes numbers from 0 to 1, as in --rates 0.1 0.3.") from None
