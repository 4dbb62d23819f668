"""A list of texts: plain lines, or one column of a table whose other columns are kept."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from wordshape.errors import UserError
from wordshape.text.files import FilePath, display_name, read_lines
from wordshape.text.tables import Table, has_header, is_table, looks_like_rows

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
    if column is None:
        column = next((name for name in _USUAL_COLUMNS if _has_header(path, head, name)), None)
    if column is None and not (is_table(path, head) or looks_like_rows(head)):
        numbered = ((number, line.strip()) for number, line in enumerate(lines, 1))
        yield from (Entry(number, text, {"text": text}) for number, text in numbered)
        return
    table = Table(path, [column or "1"], encoding=encoding, lines=lines)
    for row in table:
        if isinstance(row.whole, dict):
            cells = {name: _as_text(value) for name, value in row.whole.items()}
        else:
            cells = dict(zip(_distinct(table.header, len(row.whole)), row.whole, strict=True))
        if column is None and sum(map(bool, cells.values())) > 1:
            raise UserError(
                f"{display_name(path)} is a table with no column 'name'. Choose the one to link, "
                "by name or number, with --column, or with --left-column and --right-column."
            )
        yield Entry(row.line, row.values[0].strip(), cells)


def _has_header(path: FilePath, head: list[str], name: str) -> bool:
    """In a plain list, only the very first line can be a header: "Word" may well be a name."""
    if not (is_table(path, head) or looks_like_rows(head)):
        return any(line.strip().casefold() == name for line in head[:1])
    return has_header(head, [name])


def _distinct(header: list[str] | None, width: int) -> list[str]:
    names = [name.strip() for name in [*(header or ()), *[""] * width][:width]]
    return [
        name if name and name not in names[:at] else f"{name}{at + 1}"
        for at, name in enumerate(names)
    ]


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)
