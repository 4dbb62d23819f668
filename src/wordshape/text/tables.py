"""Read TSV, CSV and JSON Lines as people save them, and write rows back in the same form."""

import csv
import json
import logging
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

import regex

from wordshape.errors import UserError
from wordshape.text.files import MAX_LINE, FilePath, display_name, read_lines

log = logging.getLogger(__name__)

_HEAD = 50  # Rows that settle the delimiter, the width and the place of the header.
_QUOTED = regex.compile(r'"(?:[^"]|"")*"')
_USUAL_NAMES = {"id", "source", "target", "text", "label", "sentence", "translation", "reference"}
_HEADINGS = """
word words name names text lemma form features tags label labels category class sentiment intent
topic review message comment gender pronunciation phones phonemes ipa spelling latin english
arabic native original romanization transliteration normalized input output source target left
translation right match city town place country company title alias id
"""
_HEADING_WORDS = frozenset(_HEADINGS.split())
_SYNONYMS = {
    "source": {"source", "word", "lemma", "spelling", "input", "original"},
    "target": {
        "target",
        "pronunciation",
        "phones",
        "phonemes",
        "ipa",
        "form",
        "output",
        "translation",
    },
    "text": {"text", "message", "review", "comment"},
    "label": {"label", "category", "class", "sentiment", "intent", "topic"},
}
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_JSON_OBJECT = regex.compile(r'(?!.*\t)\s*\{\s*"[^"]*"\s*:')
_FORMULA = regex.compile(r"[=+\-@\t\r](?![\d.,]*$)")


class Row(NamedTuple):
    line: int
    values: list[str]
    """The chosen columns."""
    whole: list[str] | dict[str, Any]


class Table:
    """The chosen columns of a table, one row at a time. Empty rows are passed over.

    `columns` holds names, matched in any case, or numbers from 1. A table without a header
    is taken to have the columns `default`. The column `optional` is chosen too where there is
    one. A caller that has read the file passes its `lines`.
    """

    def __init__(
        self,
        path: FilePath,
        columns: Sequence[str],
        *,
        default: Sequence[str] = (),
        optional: str | None = None,
        encoding: str = "utf-8",
        lines: Iterable[str] | None = None,
    ) -> None:
        self.name, self.columns, self.default = display_name(path), list(columns), list(default)
        self.optional = optional
        self.header: list[str] | None = None
        self.delimiter, self.is_quoted = "\t", False
        self.positions: list[int] = []
        """Where the chosen columns are in the latest row."""
        self._suffix = _suffix(path)
        self._lines = read_lines(path, encoding) if lines is None else lines

    def __iter__(self) -> Iterator[Row]:
        # Telling how a table is quoted takes a whole pass, and a pipe can be read only once.
        with TemporaryFile("w+", encoding="utf-8", newline="\n") as copy:
            copy.writelines(f"{line}\n" for line in self._lines)
            copy.seek(0)
            first = next((line for line in copy if line.strip()), "")
            is_json = self._suffix in _JSON_SUFFIXES or _JSON_OBJECT.match(first)
            yield from self._objects(copy) if is_json else self._records(copy)

    def write(self, stream: IO[str], whole: list[str] | dict[str, Any], output: str) -> None:
        """Write a row with one more column, which no spreadsheet will run as a formula."""
        if isinstance(whole, dict):
            key = "output"
            while key in whole:
                key = f"new_{key}"
            print(json.dumps({**whole, key: output}, ensure_ascii=False), file=stream)
            return
        cells = [*whole, inert(output)]
        if self.is_quoted:
            csv.writer(stream, delimiter=self.delimiter, lineterminator="\n").writerow(cells)
        else:
            print(*(cell.replace("\t", " ") for cell in cells), sep="\t", file=stream)

    def _objects(self, file: IO[str]) -> Iterator[Row]:
        file.seek(0)
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            place = f"{self.name}, line {number},"
            try:
                record = json.loads(line)
                json.dumps(record, ensure_ascii=False).encode()  # Refuses lone surrogates.
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise UserError(f"{place} is not a JSON object. JSON Lines has one on each line.")
            positions = self._positions(list(record))
            if positions is None:
                raise self._no_such_columns(place, list(record))
            self.positions = positions
            values = [list(record.values())[position] for position in positions]
            if any(isinstance(value, list | dict) for value in values):
                raise UserError(f"{place} has a list or an object where text belongs.")
            yield Row(number, ["" if value is None else str(value) for value in values], record)

    def _records(self, file: IO[str]) -> Iterator[Row]:
        self._find_dialect(file)
        records = self._split(file, self.delimiter, self.is_quoted)
        head = list(islice(records, _HEAD))
        if not head:
            return
        start, positions = self._find_header(head)
        self.positions = positions
        width = len(self.header) if self.header else _usual_width(head)
        for number, cells in chain(head[start:], records):
            if len(cells) <= max(positions) or _width(cells) > max(width, max(positions) + 1):
                raise UserError(
                    f"{self.name}, line {number}, has {len(cells)} column(s) where "
                    f"{max(width, max(positions) + 1)} are expected, separated by "
                    f"{self.delimiter!r}. Mend the line, or give a header to a table with a title."
                )
            cells += [""] * (width - len(cells))
            yield Row(number, [cells[position] for position in positions], cells)

    def _find_dialect(self, file: IO[str]) -> None:
        def support(delimiter: str) -> tuple[bool, bool, int]:
            head = list(islice(self._split(file, delimiter, True, strict=False), _HEAD))
            widths = Counter(len(cells) for _, cells in head if len(cells) > 1)
            headers = [len(cells) for _, cells in head if self._is_header(cells)]
            splits_one_column = headers[:1] == [1] and bool(widths)
            return bool(headers), not splits_one_column, max(widths.values(), default=0)

        file.seek(0)
        head = [line for line in islice(file, _HEAD) if line.strip()]
        has_tabs = 2 * sum("\t" in line for line in head) >= len(head)
        if self._suffix == ".csv" and not has_tabs:
            self.delimiter = max(",;\t|", key=support)
        elif self._suffix == ".csv" or not has_tabs:
            # Here only a header tells CSV from text with commas in it.
            self.delimiter = max("\t,;|", key=lambda delimiter: support(delimiter)[0])
        self.is_quoted = self.delimiter != "\t" or self._is_quoted_tsv(file)

    def _is_quoted_tsv(self, file: IO[str]) -> bool:
        """Whether the quotation marks are a spreadsheet's, rather than part of the text."""
        widths, is_headed = set(), False
        quoted = doubled = stray = plain = 0
        for number, cells in self._split(file, "\t", False):
            widths.add(len(cells))
            is_headed |= number <= _HEAD and self._is_header([c.strip('"') for c in cells])
            for cell in cells:
                if _QUOTED.fullmatch(cell):
                    quoted, doubled = quoted + 1, doubled + ('""' in cell[1:-1])
                else:
                    stray, plain = stray + ('"' in cell), plain + 1
        if not stray:
            return bool(doubled or (quoted and is_headed) or (quoted > 4 and not plain))
        try:  # Quotes that look stray may enclose a tab or a line break.
            return len(widths) > 1 and len({len(c) for _, c in self._split(file, "\t", True)}) == 1
        except UserError:
            return False

    def _split(
        self, file: IO[str], delimiter: str, is_quoted: bool, *, strict: bool = True
    ) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not empty, with the line on which it starts."""
        file.seek(0)
        csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))
        reader = csv.reader(file, delimiter=delimiter, strict=strict, skipinitialspace=True)
        number = 1
        try:
            for cells in reader if is_quoted else (line[:-1].split(delimiter) for line in file):
                if _width(cells):
                    yield number, cells
                number = 1 + (reader.line_num if is_quoted else number)
        except csv.Error as error:
            if strict:
                raise UserError(
                    f"{self.name}, line {number}, breaks the rules of CSV ({error}). Enclose the "
                    "field in quotation marks and double those inside it, or save the file as TSV."
                ) from None

    def _find_header(self, head: list[tuple[int, list[str]]]) -> tuple[int, list[int]]:
        """The index of the first row of data, and the positions of the chosen columns."""
        for index, (number, cells) in enumerate(head):
            if self._is_header(cells):
                if index:
                    log.warning(
                        "%s: skipped what is above the header on line %d.", self.name, number
                    )
                self.header = cells
                return index + 1, self._positions(cells) or []
            if index > 8:
                break
        number, first = next(row for row in head if _width(row[1]) >= _usual_width(head))
        is_numbered = all(column.isdecimal() for column in self.columns)
        names = self.default
        if self.optional and _usual_width(head) > len(names) and not _are_usual_names(first):
            names = [*names, self.optional]
        positions = self._positions(first if is_numbered else names)
        if positions is None or (not is_numbered and _width(first) != len(names)):
            raise self._no_such_columns(f"{self.name}, line {number},", first)
        is_heading = _width(first) > 1 and are_headings(first)
        if is_heading and not is_numbered:  # Which column is which would be a guess.
            raise unknown_header(self.name, first)
        if is_numbered and (_are_usual_names(first) or is_heading):
            self.header = first
            return head.index((number, first)) + 1, positions
        if _looks_like_names([cells for _, cells in head]):
            log.warning(
                "%s, line %d (%s), is read as data. If it is a header, choose the columns by name.",
                *(self.name, number, ", ".join(first)),
            )
        return 0, positions

    def _is_header(self, cells: list[str]) -> bool:
        names = [column for column in self.columns if not column.isdecimal()] or self.default
        found = set(self._keys(cells))
        return bool(names) and {*map(_key, names)} <= found and bool(self._positions(cells))

    def _keys(self, cells: list[str]) -> list[str]:
        """Where one cell each has another word for a default column, that column's name."""
        keys = list(map(_key, cells))
        if {*map(_key, self.columns)} != {*self.default} or {*keys} >= {*self.default}:
            return keys
        words = [{*regex.findall(r"\p{L}+", key)} for key in keys]
        for name in self.default:
            offers = _SYNONYMS.get(name, set())
            places = [at for at, own in enumerate(words) if own & offers and own <= _HEADING_WORDS]
            if len(places) == 1:
                keys[places[0]] = name
        return keys

    def _positions(self, names: list[str]) -> list[int] | None:
        known = {key: position for position, key in reversed(list(enumerate(self._keys(names))))}
        known |= {str(position + 1): position for position in range(len(names))}
        positions = [known.get(_key(column), -1) for column in self.columns]
        if self.optional in known:
            positions.append(known[self.optional])
        return None if -1 in positions else positions

    def _no_such_columns(self, place: str, found: list[str]) -> UserError:
        shown = ", ".join(repr(cell[:30]) for cell in found[:8])
        return UserError(
            f"{place} has {len(found)} column(s), {shown}, and not {' and '.join(self.columns)}. "
            "Choose columns by name or number with --columns (in predict and link, --column). "
            "They are separated by tabs, or in a .csv file by commas or semicolons."
        )


def unknown_header(name: str, row: Sequence[str]) -> UserError:
    return UserError(
        f"{name} seems to begin with a header. Put its names in the task's order, as in --columns "
        f"{shlex.quote(','.join(row))}, or rename them: source and target, text and label, or left "
        "and right. If that line is data, put such a header above it."
    )


def inert(cell: str) -> str:
    """The cell, marked as text if a spreadsheet would run it as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def is_table(path: FilePath, lines: Sequence[str]) -> bool:
    """Whether a file's name, or a header in its first line, leaves no doubt that it is a table."""
    return _suffix(path) in (".tsv", ".csv", *_JSON_SUFFIXES) or _has_field_names(lines)


def are_headings(cells: Sequence[str]) -> bool:
    """Whether each cell is like the name of a column: `Review Text`, `name_a`, `city`."""
    named = [regex.findall(r"\p{L}+", cell.lower()) for cell in cells if cell.strip()]
    return bool(named) and all(len(w) <= 3 and not _HEADING_WORDS.isdisjoint(w) for w in named)


def has_header(lines: Sequence[str], names: Sequence[str]) -> bool:
    """Whether a table's first lines name these columns."""
    head = [line.replace('"', "") for line in lines[:10]]
    rows = (regex.split(r"[\t,;|{:]", line) for line in head)
    return any({*map(_key, cells)} >= {*names} for cells in rows)


def looks_like_rows(lines: Sequence[str]) -> bool:
    """Whether lines have a header, or mostly have tabs inside."""
    head = [line.strip() for line in lines[:_HEAD] if line.strip()]
    return _has_field_names(head) or 2 * sum("\t" in line for line in head) > len(head)


def _has_field_names(lines: Sequence[str]) -> bool:
    first = next((line for line in lines if line.strip()), "")
    return bool(_JSON_OBJECT.match(first)) or _are_usual_names(regex.split("[\t,;|]", first))


def _are_usual_names(cells: list[str]) -> bool:
    found = {_key(cell).strip('"') for cell in cells} & _USUAL_NAMES
    return len(cells) > 1 and (len(found) > 1 or "id" in found)


def _suffix(path: FilePath) -> str:
    return Path(display_name(path).lower().removesuffix(".gz")).suffix


def _key(name: str) -> str:
    return name.strip().casefold()


def _width(cells: list[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return max((index for index, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _usual_width(rows: Iterable[tuple[int, list[str]]]) -> int:
    """The widest row among those with the commonest number of cells."""
    rows = list(rows)
    counts = Counter(len(cells) for _, cells in rows)
    usual = max(counts, key=lambda length: (counts[length], length))
    return max(_width(cells) for _, cells in rows if len(cells) == usual)


def _looks_like_names(rows: list[list[str]]) -> bool:
    """Whether the first row holds bare words, above rows that mostly hold sentences."""
    is_bare = [all(regex.fullmatch(r"\s*[\w-]*\s*", cell) for cell in row) for row in rows]
    return is_bare[0] and sum(is_bare) < len(rows) / 2
