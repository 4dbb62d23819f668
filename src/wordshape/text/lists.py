"""A list of texts: plain lines, or one column of a table whose other columns are kept."""

import json
import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from wordshape.errors import UserError
from wordshape.text.files import FilePath, display_name, read_lines
from wordshape.text.tables import Table, are_headings, has_header, is_table, looks_like_rows

_USUAL_COLUMNS = ("name", "text", "word")


class Entry(NamedTuple):
    line: int
    text: str
    cells: dict[str, str]
    """The whole row by column name, or by number where there is no header."""


def read_list(path: FilePath, column: str | None, encoding: str) -> Iterator[Entry]:
    """Without `column`, a table gives its column `name`, `text` or `word`, or its only one."""
    lines = read_lines(path, encoding)
    head = list(islice(lines, 50))
    lines = chain(head, lines)
    is_tabular = is_table(path, head) or looks_like_rows(head)
    top = next((line.strip().strip('"') for line in head if line.strip()), "")
    is_titled = not re.search("[\t,;|{]", top) and not looks_like_rows(head) and _is_heading(top)
    if column is None and is_titled and not any(has_header(head[1:], [n]) for n in _USUAL_COLUMNS):
        yield from _lines(lines, top, is_quoted=is_tabular)
        return
    if column is None and not is_tabular:
        yield from _lines(lines, None, is_quoted=False)
        return
    column = column or next((name for name in _USUAL_COLUMNS if has_header(head, [name])), None)
    table = Table(path, [column or "1"], encoding=encoding, lines=lines)
    for row in table:
        if isinstance(row.whole, dict):
            cells = {name: _as_text(value) for name, value in row.whole.items()}
        else:
            cells = dict(zip(_distinct(table.header, len(row.whole)), row.whole, strict=True))
        if column is None and sum(map(bool, cells.values())) > 1:
            raise UserError(
                f"{display_name(path)} is a table with no column 'name'. Choose the one to link, "
                "by name or number, with --column, or with --left-column and --right-column. "
                "If each whole line is a name, save the file as .txt."
            )
        yield Entry(row.line, row.values[0].strip(), cells)


def _is_heading(line: str) -> bool:
    """True of `City` and `city name`, but not of `Mexico City`."""
    return all(are_headings([word]) for word in line.split() or [""])


def _lines(lines: Iterator[str], heading: str | None, *, is_quoted: bool) -> Iterator[Entry]:
    """One column, so a comma is part of the text whether or not it is in quotation marks."""
    numbered: Iterator[tuple[int, str]] = enumerate(map(str.strip, lines), 1)
    if heading:
        numbered = islice(dropwhile(lambda line: not line[1], numbered), 1, None)
    for number, text in numbered:
        if is_quoted and len(text) > 1 and text[0] == text[-1] == '"':
            text = text[1:-1].replace('""', '"')
        if text or not is_quoted:
            yield Entry(number, text, {heading or "text": text})


def _distinct(header: list[str] | None, width: int) -> list[str]:
    names = [name.strip() for name in [*(header or ()), *[""] * width][:width]]
    return [
        name if name and name not in names[:at] else f"{name}{at + 1}"
        for at, name in enumerate(names)
    ]


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)
