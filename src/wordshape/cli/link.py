"""The command `link`."""

import csv
import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import TYPE_CHECKING

import wordshape
from wordshape.cli.options import Input, Threads
from wordshape.errors import UserError
from wordshape.threads import limit_threads

if TYPE_CHECKING:
    from wordshape.tasks.match.linking import Link
    from wordshape.text.lists import Entry

log = logging.getLogger(__name__)

Linked = Iterable[tuple["Entry", list["Link"]]]


def link(
    model: str,
    left: Input,
    right: str,
    /,
    *,
    top: int = 1,
    candidates: int = 20,
    column: str | None = None,
    left_column: str | None = None,
    right_column: str | None = None,
    json: bool = False,
    encoding: str = "utf-8",
    threads: Threads | None = None,
) -> None:
    """For each row of one list, find the best candidates in another.

    Args:
        model: A matcher's folder, or the shipped model `places`.
        left: The texts to find partners for: one on each line, or a table.
        right: The texts to search among.
        top: Give this many candidates for each text.
        candidates: Let the model score this many for each text. More are slower and miss less.
        column: The column of both tables, by name or number. By default `name`.
        left_column: The column of the left table.
        right_column: The column of the right table.
        json: Print JSON Lines, one for each left row.
        encoding: The encoding of both files.
        threads: CPU threads to use.
    """
    from wordshape.tasks.match.matcher import Matcher
    from wordshape.tasks.model import unseen_warnings
    from wordshape.text.files import at_line
    from wordshape.text.lists import read_list

    limit_threads(threads)
    matcher = wordshape.load(model)
    if not isinstance(matcher, Matcher):
        raise UserError(f"{model} is a model for '{matcher.task}'. Linking needs one for 'match'.")

    def read(file: str, own_column: str | None) -> Iterator["Entry"]:
        for entry in read_list(file, own_column or column, encoding):
            with at_line(file, entry.line):
                unseen.update(set(matcher.checked(entry.text)) - matcher.codec.alphabet.known)
            yield entry

    unseen: set[str] = set()
    others = list(read(right, right_column))
    if not any(other.text for other in others):
        raise UserError(f"{right} holds no text to link to.")
    entries, queries = tee(read(left, left_column))
    texts = [other.text for other in others]
    found = matcher.link((query.text for query in queries), texts, top=top, candidates=candidates)
    linked = ((entry, links) for links, entry in zip(found, entries, strict=True))
    (_print_json if json else _print_table)(linked, others)
    for warning in unseen_warnings(sorted(unseen)):
        log.warning("%s", warning)


def _print_json(linked: Linked, others: Sequence["Entry"]) -> None:
    from wordshape.cli.printing import print_json

    for entry, links in linked:
        candidates = [
            {
                "output": each.text,
                "probability": each.probability,
                "is_match": each.is_match,
                "line": others[each.index].line,
                "row": others[each.index].cells,
            }
            for each in links
        ]
        print_json(
            {"input": entry.text, "line": entry.line, "row": entry.cells, "links": candidates}
        )


def _print_table(linked: Linked, others: Sequence["Entry"]) -> None:
    from wordshape.text.tables import inert

    writer = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    writer.writerows(map(inert, row) for row in _rows(linked, others))


def _rows(linked: Linked, others: Sequence["Entry"]) -> Iterator[list[str]]:
    """A header, and a row for each link. A text with no candidate keeps one row."""
    lefts: list[str] = []
    rights = list(dict.fromkeys(name for other in others for name in other.cells))
    for entry, links in linked:
        if not lefts:
            lefts = list(entry.cells)
            yield [*_titled("left", lefts), *_titled("right", rights), "probability", "is_match"]
        if any(cell for name, cell in entry.cells.items() if name not in lefts):
            raise UserError(f"Line {entry.line} has fields that the first lacks. Add --json.")
        own = [entry.cells.get(name, "") for name in lefts]
        for each in links:
            theirs = [others[each.index].cells.get(name, "") for name in rights]
            yield [*own, *theirs, f"{each.probability:.4f}", str(int(each.is_match))]
        if not links:
            yield [*own, *[""] * len(rights), "0.0000", "0"]


def _titled(side: str, names: Sequence[str]) -> list[str]:
    return [side] if len(names) == 1 else [f"{side}_{name}" for name in names]
