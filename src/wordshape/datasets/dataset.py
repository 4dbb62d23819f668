"""What describes a data set."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from wordshape.errors import UserError
from wordshape.text.pairs import COLUMNS


@dataclass(frozen=True)
class Request:
    source: str
    """The source language, where there is a choice."""
    download: Path | None

    def own(self, pattern: str) -> list[Path]:
        """The files with such a name, in or under the folder of the user's own download."""
        if self.download is None:
            raise UserError(
                "This data may not be passed on. Download and unpack it yourself, and name its "
                "folder with --from."
            )
        if not (paths := sorted(self.download.rglob(pattern))):
            raise UserError(f"{self.download} holds no file named {pattern}. Unpack it there.")
        return paths


@dataclass(frozen=True)
class Dataset:
    read: Callable[[Request], list[str]]
    """Gives the content of each file."""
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
