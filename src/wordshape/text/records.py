"""The rows of tasks other than translation: words with features, labelled texts and pairs."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, cast

from wordshape.errors import UserError
from wordshape.text.pairs import UNNAMED, Data, Layout, Pair, keep_pairs, numbered_rows
from wordshape.text.tables import are_headings, unknown_header
from wordshape.text.words import fold, nfc, tidy

log = logging.getLogger(__name__)

_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?(?:[eE]-?\d+)?")
LABELLED = ("text", "label")
MATCH, NON_MATCH = "1", "0"
# Spreadsheets write their truth values in the user's language.
_YES = "1 true t yes y match same positive wahr vrai verdadero verdadeiro vero waar"
_NO = "0 -1 false f no n non-match different negative falsch faux falso onwaar"
_LABELS = dict.fromkeys(_YES.split(), MATCH) | dict.fromkeys(_NO.split(), NON_MATCH)


def joined(fields: str | Sequence[str]) -> str:
    """One line of input. A tab separates its fields, so none may stand inside one."""
    if isinstance(fields, str):
        return fields
    if not isinstance(fields, Sequence) or not all(isinstance(field, str) for field in fields):
        raise UserError(f"An input is a string or a tuple of strings, not {fields!r:.60}.")
    return "\t".join(field.replace("\t", " ") for field in fields)


def read_words(data: Data, layout: Layout | None = None, *, features: bool = True) -> list[Pair]:
    """Rows of `source`, `target` and perhaps `features`, which then follow the source.

    Without `features`, further columns are passed over.
    """
    if pairs := _already_read(data):
        return pairs
    layout = layout or Layout()
    name, found = numbered_rows(data, layout, optional="features", may_ignore=not features)
    rows = [(n, _three(name, n, row)) for n, row in found]
    has_third = any(third is not None for _, (_, _, third) in rows)
    for at in range(2 + features) if has_third and not layout.columns else ():
        if all(_NUMBER.fullmatch(str(row[at]).strip()) for _, row in rows):
            others = ",".join(str(column + 1) for column in range(3) if column != at)
            raise UserError(
                f"{name} has only numbers in column {at + 1}. Give --columns {others} to pass them "
                "by, or --columns 1,2,3 to read source, target and features."
            )
    width = 1 + (has_third and features)
    lines = (
        (number, (source and joined([source, tidy(str(third or ""))][:width]), target))
        for number, (source, target, third) in rows
    )
    return keep_pairs(name, lines)


def read_labels(data: Data, layout: Layout | None = None) -> list[Pair]:
    """Rows of `text` and `label`. Labels that differ only in case or spacing are one."""
    layout = layout or Layout()
    name, rows = numbered_rows(data, layout, names=LABELLED)
    written = ((n, [row[0], *(str("" if v is None else v) for v in row[1:])]) for n, row in rows)
    pairs = keep_pairs(name, written)
    counts, usual = Counter(pair.target for pair in pairs), dict[str, str]()
    for label, _ in counts.most_common():
        usual.setdefault(label_key(label), tidy(nfc(label)))
    texts = len({pair.source for pair in pairs})
    if len(usual) > max(texts, 2):
        raise UserError(
            f"{name} has {len(usual):,} labels for {texts:,} different texts. If its labels come "
            "first, give --columns 2,1."
        )
    first = pairs[0].target
    if not layout.columns and counts[first] == 1 and are_headings([first]) and name != UNNAMED:
        raise unknown_header(name, pairs[0])
    if merged := [label for label in counts if tidy(nfc(label)) != usual[label_key(label)]]:
        log.warning("%s: %r is read as %r.", name, merged[0], usual[label_key(merged[0])])
    return [Pair(text, usual[label_key(label)]) for text, label in pairs]


def label_key(label: str) -> str:
    return tidy(nfc(fold(label))).casefold()


def read_matches(data: Data, layout: Layout | None = None) -> list[Pair]:
    """Rows of `left`, `right` and perhaps `label`. Without labels, every pair is a match."""
    if pairs := _already_read(data):
        return pairs
    layout = layout or Layout()
    name, rows = numbered_rows(data, layout, names=("left", "right"), optional="label")

    def labelled() -> Iterator[tuple[int, tuple[str, str]]]:
        for number, row in rows:
            left, right, label = _three(name, number, row)
            if not (left and right):
                yield number, (left or right, "")
            elif known := MATCH if label is None else match_label(label):
                yield number, (joined([left, right]), known)
            else:
                raise UserError(
                    f"{name}, line {number}, has the label {label!r:.40}. Use 1 and 0, true and "
                    "false, or yes and no. If that line is a header, give its names to --columns."
                )

    return keep_pairs(name, labelled())


def match_label(label: object) -> str | None:
    key = label_key(str(label))
    with suppress(ValueError):
        key = f"{float(key.replace(',', '.')):g}"
    return _LABELS.get(key)


def _already_read(data: Data) -> list[Pair] | None:
    """Reading again would take the two fields of a source for one."""
    is_read = isinstance(data, list) and all(isinstance(row, Pair) for row in data)
    return cast(list[Pair], data) if is_read else None


def _three(name: str, number: int, row: Sequence[Any]) -> tuple[str, str, Any]:
    if len(row) not in (2, 3) or not (isinstance(row[0], str) and isinstance(row[1], str)):
        raise UserError(f"{name}: row {number} is not two strings, with at most one value more.")
    return row[0].strip(), row[1].strip(), row[2] if len(row) == 3 else None
