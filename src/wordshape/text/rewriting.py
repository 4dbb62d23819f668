"""Change the text in a file, or in one column of a table, and keep every other character."""

import json
import logging
from collections.abc import Callable, Iterator
from itertools import chain, islice
from tempfile import TemporaryFile

import regex

from wordshape.text.files import BOM, FilePath, read_lines
from wordshape.text.pairs import COLUMNS
from wordshape.text.tables import Row, Table

log = logging.getLogger(__name__)

Change = Callable[[str], str]


def rewrite_lines(path: FilePath, change: Change, encoding: str = "utf-8") -> Iterator[str]:
    """The changed lines, each with its own line end."""
    for line in read_lines(path, encoding, raw=True):
        start, text, end = _unwrap(line)
        yield start + change(text) + end


def rewrite_column(
    path: FilePath, column: str, change: Change, encoding: str = "utf-8"
) -> Iterator[str]:
    """The table, piece by piece, with its title, header, quoting and line ends as they were."""
    with TemporaryFile("w+", encoding="utf-8", newline="\n") as raw:
        raw.writelines(read_lines(path, encoding, raw=True))
        raw.seek(0)
        table = Table(path, [column], default=COLUMNS, lines=(_unwrap(line)[1] for line in raw))
        rows = iter(table)
        first = list(islice(rows, 1))  # By now the table has read all its lines.
        if first and isinstance(first[0].whole, list) and not table.header:
            log.info("%s has no header that names the column, so every row is changed.", table.name)
        raw.seek(0)
        done = 0
        for row in chain(first, rows):
            yield from islice(raw, row.line - 1 - done)
            breaks = sum(c.count("\n") for c in row.whole) if isinstance(row.whole, list) else 0
            start, record, end = _unwrap("".join(islice(raw, 1 + breaks)))
            yield start + _rewrite_record(record, row, table, change) + end
            done = row.line + breaks
        yield from raw


def _unwrap(line: str) -> tuple[str, str, str]:
    start = BOM if line.startswith(BOM) else ""
    text = line.rstrip("\r\n")
    return start, text[len(start) :], line[len(text) :]


def _rewrite_record(record: str, row: Row, table: Table, change: Change) -> str:
    (position,) = table.positions
    if isinstance(row.whole, dict):
        return _rewrite_json(record, list(row.whole)[position], change)
    delimiter = table.delimiter
    quoted = r' *"(?:[^"]|"")*+"|' if table.is_quoted else ""
    fields = regex.findall(f"[{delimiter}]({quoted}[^{delimiter}]*)", delimiter + record)
    fields[position] = _rewrite_field(fields[position], table, change)
    return delimiter.join(fields)


def _rewrite_field(field: str, table: Table, change: Change) -> str:
    if not table.is_quoted:
        return change(field)
    body = field.lstrip(" ")
    was_quoted = body.startswith('"')
    old = body[1:-1].replace('""', '"') if was_quoted else body
    new = change(old)
    if was_quoted or table.delimiter in new or new.count('"') > old.count('"'):
        new = '"' + new.replace('"', '""') + '"'
    return field.removesuffix(body) + new


def _rewrite_json(record: str, key: str, change: Change) -> str:
    decode, spans = json.JSONDecoder().raw_decode, {}

    def next_token(at: int) -> int:
        while record[at] in " \t\r:,":
            at += 1
        return at

    end = record.index("{") + 1
    while record[start := next_token(end)] != "}":
        name, end = decode(record, start)
        value, end = decode(record, start := next_token(end))
        spans[name] = value, start, end
    value, start, end = spans[key]
    if not isinstance(value, str) or (new := change(value)) == value:
        return record
    is_escaped = record.isascii() and "\\u" in record
    return record[:start] + json.dumps(new, ensure_ascii=is_escaped) + record[end:]
