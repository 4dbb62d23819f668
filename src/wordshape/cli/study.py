"""The command `study`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import wordshape
from wordshape.cli.options import Threads
from wordshape.threads import limit_threads


def study(
    recipe: Path,
    /,
    *,
    out: Path,
    smoke: bool = False,
    shard: str = "1/1",
    download: Annotated[Path | None, Parameter(name="--from")] = None,
    tagger: str | None = None,
    threads: Threads | None = None,
) -> None:
    """Train and score every cell of a grid. Run it again to resume.

    Args:
        recipe: A TOML file that names the data, the grid, the seeds and the budget.
        out: The folder for the cells, results.json, results.md and results.png.
        smoke: Use the recipe's quick setting, in a subfolder of --out.
        shard: This machine's part of the cells, as in `2/3`.
        download: The folder of your own download, for data that may not be passed on.
        tagger: A shell command that prints CoNLL-U, for tests of gender and morphology.
        threads: CPU threads to use.
    """
    limit_threads(threads)
    part, _, parts = shard.partition("/")
    numbers = (int(part), int(parts)) if part.isdecimal() and parts.isdecimal() else (0, 0)
    summary = wordshape.study(
        recipe, out, smoke=smoke, shard=numbers, download=download, tagger=tagger
    )
    print(summary.markdown(), end="")
