"""Source and target pairs: read them, group their references, and split them without leaks."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from random import Random
from typing import Any, NamedTuple

from wordshape.errors import UserError
from wordshape.text.files import FilePath, display_name, read_lines
from wordshape.text.tables import Row, Table
from wordshape.text.words import fold, nfc

log = logging.getLogger(__name__)

COLUMNS = ("source", "target")
UNNAMED = "The data"
_IDENTIFIER = re.compile(r"(?i)(?:^|[\W_])id$")


class Pair(NamedTuple):
    source: str
    """One line of input to a model. Where that has two fields, a tab separates them."""
    target: str


Data = FilePath | Sequence[FilePath] | Sequence[tuple[Any, ...]]
"""One table, two line-aligned files, or rows as tuples."""
Rows = Iterable[tuple[int, Sequence[str]]]
"""Line numbers, each with a source and a target."""


@dataclass(frozen=True)
class Layout:
    """How to read a user's files."""

    columns: Sequence[str] | None = None
    """A table's columns in the task's order, by name or by number from 1."""
    encoding: str = "utf-8"


def read_pairs(
    data: Data, layout: Layout | None = None, names: Sequence[str] = COLUMNS
) -> list[Pair]:
    """The pairs, stripped of outer white space. Those with a blank side are dropped and counted."""
    return keep_pairs(*numbered_rows(data, layout or Layout(), names=names))


def stream_pairs(data: Data, layout: Layout | None = None) -> Iterator[Pair]:
    """`read_pairs`, in constant memory."""
    return _kept(*numbered_rows(data, layout or Layout()))


def keep_pairs(name: str, rows: Rows) -> list[Pair]:
    return list(_kept(name, rows))


def _kept(name: str, rows: Rows) -> Iterator[Pair]:
    kept = dropped = first_dropped = 0
    for number, row in rows:
        if len(row) != 2 or not (isinstance(row[0], str) and isinstance(row[1], str)):
            raise UserError(
                f"Pair {number} is not two strings. Repeat a source for each reference."
            )
        pair = Pair(row[0].strip(), row[1].strip())
        if all(pair):
            kept += 1
            yield pair
        elif any(pair):
            dropped, first_dropped = dropped + 1, first_dropped or number
    if dropped:
        log.warning(
            "%s: dropped %d pair(s) with a blank side, the first on line %d.",
            *(name, dropped, first_dropped),
        )
    if not kept:
        raise UserError(f"{name}: found no pair with text on both sides.")


def read_aligned(paths: Sequence[FilePath], encoding: str) -> list[list[str]]:
    """The lines of files that must be equally long."""
    rows = list(_aligned_rows(paths, encoding))
    return [[row[at] for row in rows] for at in range(len(paths))]


def _aligned_rows(paths: Sequence[FilePath], encoding: str) -> Iterator[tuple[str, ...]]:
    counts, has_more = [0] * len(paths), False
    for row in zip_longest(*(read_lines(path, encoding) for path in paths)):
        counts = [count + (line is not None) for count, line in zip(counts, row, strict=True)]
        if None in row:
            has_more |= any(line and line.strip() for line in row)
        else:
            yield row
    if has_more:
        sizes = (f"{display_name(p)} has {n:,}" for p, n in zip(paths, counts, strict=True))
        raise UserError(f"Aligned files need equally many lines, but {' and '.join(sizes)}.")


def numbered_rows(
    data: Data,
    layout: Layout,
    *,
    names: Sequence[str] = COLUMNS,
    optional: str | None = None,
    may_ignore: bool = False,
    lines: list[str] | None = None,
) -> tuple[str, Rows]:
    """The data's name in messages, and its rows. `lines` are a table's, if they have been read."""
    items = [data] if isinstance(data, str | os.PathLike) else list(data)
    paths = [item for item in items if isinstance(item, str | os.PathLike)]
    if not paths:
        return UNNAMED, enumerate((i for i in items if not isinstance(i, str | os.PathLike)), 1)
    name = " and ".join(map(display_name, paths))
    if len(paths) == 2:
        return name, enumerate(_aligned_rows(paths, layout.encoding), 1)
    if len(paths) > 2:
        raise UserError(f"Give one table or two line-aligned files, not {len(paths)} files.")
    if len(columns := layout.columns or names) not in (2, 2 + bool(optional)):
        third = f", then perhaps the {optional} column" if optional else ""
        raise UserError(
            f"--columns takes the {names[0]} column and the {names[1]} column{third}: "
            "by name, as in de,en, or by number, as in 2,3."
        )
    table = Table(
        paths[0],
        columns,
        default=names,
        optional=None if layout.columns else optional,
        encoding=layout.encoding,
        lines=lines,
    )
    return name, _table_rows(table, may_ignore)


def _table_rows(table: Table, may_ignore: bool) -> Rows:
    for row in table:
        if table.optional and not may_ignore and len(row.values) == 2:
            _refuse_unread_column(table, row)
        yield row.line, row.values


def _refuse_unread_column(table: Table, row: Row) -> None:
    """A third column under another name may be the optional one, and would change the task."""
    names = table.header or list(row.whole)
    others = [name for at, name in enumerate(names) if at not in table.positions and name.strip()]
    if unread := [name for name in others if not _IDENTIFIER.search(name.strip())]:
        chosen = ",".join(table.columns)
        raise UserError(
            f"{table.name} has the column '{unread[0]}', and none named '{table.optional}'. Give "
            f"--columns {chosen},{unread[0]} to use it so, or --columns {chosen} to pass it by."
        )


def group_references(pairs: Iterable[Pair]) -> dict[str, list[str]]:
    """Each distinct source with all of its targets, in NFC, as models write."""
    references: dict[str, list[str]] = {}
    for source, target in dict.fromkeys(Pair(*map(nfc, pair)) for pair in pairs):
        references.setdefault(source, []).append(target)
    return references


def split_pairs(
    pairs: Sequence[Pair], sizes: Sequence[int], seed: int, *, by_target: bool = False
) -> list[list[Pair]]:
    """Random parts of about `sizes` pairs each, then the rest.

    No source's first field is in two parts, even in another case or punctuation. With
    `by_target`, neither is any target.
    """
    roots: dict[str, str] = {}

    def root(key: str) -> str:
        while roots.setdefault(key, key) != key:
            roots[key] = roots[roots[key]]
            key = roots[key]
        return key

    keys = ["<" + sentence_key(pair.source.partition("\t")[0]) for pair in pairs]
    if by_target:
        for key, pair in zip(keys, pairs, strict=True):
            roots[root(key)] = root(f">{sentence_key(pair.target)}")
    groups: dict[str, list[Pair]] = {}
    for key, pair in zip(keys, pairs, strict=True):
        groups.setdefault(root(key), []).append(pair)

    remaining = list(groups.values())
    Random(seed).shuffle(remaining)
    parts: list[list[Pair]] = [[] for _ in sizes]
    for part, size in zip(parts, sizes, strict=True):
        while len(part) < size and len(remaining) > 1:
            part += remaining.pop()
    return [*parts, [pair for group in remaining for pair in group]]


def sentence_key(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text).casefold())) or text
