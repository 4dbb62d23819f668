"""The command `noise`."""

import io
import logging
import sys
from itertools import islice
from pathlib import Path

from wordshape.cli.options import Input, NoiseSources
from wordshape.errors import UserError

log = logging.getLogger(__name__)


def noise(
    file: Input = "-",
    /,
    *,
    kind: list[str],
    rate: float = 0.1,
    seed: int = 0,
    column: str | None = None,
    encoding: str = "utf-8",
    sources: NoiseSources | None = None,
) -> None:
    """Print a noisy copy of a text, and report the rate achieved.

    Args:
        file: The input; `-` is standard input.
        kind: delete, insert, replace, swap, mixed, typo, middle, scramble, keyboard, natural,
            lookalike, accents, leet, ocr, case, upper, lower, elongate, join, split or invisible.
            Compose them as in `keyboard+lookalike:0.05`.
        rate: The chance, from 0 to 1, that a word, letter or space is changed.
        seed: The same seed gives the same noise.
        column: Corrupt only this column of a table, by name or number.
        encoding: The encoding of the input. The output is UTF-8.
    """
    from wordshape.noise import Noise
    from wordshape.text.files import read_lines
    from wordshape.text.rewriting import rewrite_column, rewrite_lines
    from wordshape.text.tables import is_table

    corrupt = Noise("+".join(kind), rate, seed, **(sources or NoiseSources()).options(encoding))
    is_rereadable = Path(file).is_file() and column is None
    if is_rereadable and is_table(file, list(islice(read_lines(file, encoding), 5))):
        raise UserError(
            f"{file} is a table. Name the column to corrupt with --column, or give it on standard "
            "input to corrupt whole lines."
        )
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")
    if column is None:
        sys.stdout.writelines(rewrite_lines(file, corrupt, encoding))
    else:
        sys.stdout.writelines(rewrite_column(file, column, corrupt, encoding))
    sys.stdout.flush()
    for tally in corrupt.achieved:
        log.info("%s", tally)
