"""The text of a stress test: sources, with references and a really noisy version if there are."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from wordshape.errors import UserError
from wordshape.text.files import FilePath, display_name, read_lines
from wordshape.text.pairs import (
    COLUMNS,
    Data,
    Layout,
    Pair,
    group_references,
    keep_pairs,
    numbered_rows,
)
from wordshape.text.records import LABELLED
from wordshape.text.tables import Table, has_header, is_table, looks_like_rows
from wordshape.text.words import nfc

Rows = list[tuple[int, Sequence[str]]]


@dataclass(frozen=True)
class Sentences:
    sources: list[str]
    references: list[list[str]] | None
    noisy: list[str] | None


def read_sentences(
    test: Data,
    noisy: FilePath | Sequence[str] | None,
    layout: Layout,
    sample: int | None,
    seed: int,
) -> Sentences:
    """Each distinct source, or noisy version, once. `noisy` has a line for each row of `test`."""
    name, rows = _read_rows(test, layout)
    references = None
    if any(len(values) == 2 for _, values in rows):
        references = group_references(keep_pairs(name, rows))
    versions = [""] * len(rows) if noisy is None else _noisy_lines(noisy, name, rows, layout)
    items = list(
        dict.fromkeys(
            Pair(nfc(values[0].strip()), version.strip())
            for (_, values), version in zip(rows, versions, strict=False)
            if all(value.strip() for value in values)
        )
    )
    if noisy is not None and (blank := [source for source, version in items if not version]):
        raise UserError(f"The noisy version of {blank[0][:60]!r} is blank. Check the alignment.")
    if not items:
        raise UserError(f"{name} holds no text.")
    if sample is not None and sample < len(items):
        items = [items[at] for at in sorted(Random(seed).sample(range(len(items)), sample))]
    return Sentences(
        [_one_line(source) for source, _ in items],
        None if references is None else [references[source] for source, _ in items],
        None if noisy is None else [_one_line(version) for _, version in items],
    )


def _read_rows(test: Data, layout: Layout) -> tuple[str, Rows]:
    items = [Path(test)] if isinstance(test, str | os.PathLike) else list(test)
    texts = [item for item in items if isinstance(item, str)]
    if len(texts) == len(items) and not _are_paths(texts):
        return "The test data", [(number, [text]) for number, text in enumerate(texts, 1)]
    lines = None
    if len(items) == 1 and isinstance(path := items[0], str | os.PathLike):
        lines = list(read_lines(path, layout.encoding))
        if layout.columns and len(layout.columns) == 1:
            table = Table(path, layout.columns, default=COLUMNS, lines=lines)
            return table.name, [(row.line, row.values) for row in table]
        if not layout.columns and not (is_table(path, lines) or looks_like_rows(lines)):
            return display_name(path), [(number, [line]) for number, line in enumerate(lines, 1)]
    is_labelled = lines and has_header(lines, LABELLED) and not has_header(lines, COLUMNS)
    name, rows = numbered_rows(
        test, layout, names=LABELLED if is_labelled else COLUMNS, lines=lines
    )
    return name, list(rows)


def _are_paths(texts: list[str]) -> bool:
    """One or two strings name files if they exist, or end like file names."""
    are_names = (re.search(r"\w\.\w{1,5}$", text) or os.path.exists(text) for text in texts)  # noqa: PTH110
    return len(texts) in (1, 2) and any(are_names)


def _noisy_lines(
    noisy: FilePath | Sequence[str], name: str, rows: Rows, layout: Layout
) -> list[str]:
    is_file = isinstance(noisy, str | os.PathLike)
    lines = list(
        read_lines(noisy, layout.encoding) if isinstance(noisy, str | os.PathLike) else noisy
    )
    shortest = min(len(lines), len(rows))
    if any(text.strip() for text in [*lines[shortest:], *(row[0] for _, row in rows[shortest:])]):
        raise UserError(
            f"{noisy if is_file else 'The noisy text'} has {len(lines):,} lines, but {name} has "
            f"{len(rows):,} rows. Give one noisy line for each row, and no header."
        )
    return lines


def _one_line(text: str) -> str:
    return text.replace("\r", " ").replace("\n", " ")
