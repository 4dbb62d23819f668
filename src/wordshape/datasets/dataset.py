"""What describes a data set."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from wordshape.text.pairs import COLUMNS


@dataclass(frozen=True)
class Dataset:
    read: Callable[[str], list[str]]
    """From a source language to the content of each file."""
    credit: str
    languages: tuple[str, ...] = ()
    """The choices for the source language, the default first."""
    files: tuple[str, ...] = ("train.tsv", "valid.tsv", "test.tsv")


def table(rows: Iterable[Sequence[str]], header: Sequence[str] = COLUMNS) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(header)
    writer.writerows([cell.replace("\t", " ") for cell in row] for row in rows)
    return text.getvalue()
