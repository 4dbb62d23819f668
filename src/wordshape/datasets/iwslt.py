"""TED talks, from the user's own download of an IWSLT release."""

import html
import logging
import re
from pathlib import Path

from wordshape.datasets.dataset import Dataset, Request, table
from wordshape.errors import UserError
from wordshape.text.files import read_lines
from wordshape.text.pairs import Pair, keep_pairs, read_aligned

log = logging.getLogger(__name__)

# The releases have bare ampersands here and there, which an XML parser would refuse.
_SEGMENT = re.compile(r"<seg\b[^>]*>(.*?)</seg>", re.DOTALL)
_METADATA = re.compile(r"\s*</?[a-z]+[ >]")


def _iwslt(request: Request) -> list[str]:
    """Validation is the earliest development set, and the test is the latest test set."""
    pair, source = f"{request.source}-en", request.source
    development, tests = (
        sorted(request.own(f"IWSLT*.TED.{kind}20??.{pair}.{source}.xml"), key=lambda p: p.suffixes)
        for kind in ("dev", "tst")
    )
    tagged = tests[-1].with_name(f"train.tags.{pair}.{source}")
    if tagged.exists():
        rows = zip(*read_aligned([tagged, tagged.with_suffix(".en")], "utf-8"), strict=True)
        text = ((n, [*map(html.unescape, row)]) for n, row in enumerate(rows, 1) if _is_text(row))
        train = keep_pairs(str(tagged), text)
    else:
        log.warning("%s is missing, so the training part holds only the older test sets.", tagged)
        train = [pair for path in tests if path.name != tests[-1].name for pair in _segments(path)]
    return [table(part) for part in (train, _segments(development[0]), _segments(tests[-1]))]


def _is_text(row: tuple[str, ...]) -> bool:
    return not all(map(_METADATA.match, row))


def _segments(path: Path) -> list[Pair]:
    sources, targets = (
        [html.unescape(text) for text in _SEGMENT.findall(" ".join(read_lines(file)))]
        for file in (path, path.with_suffix("").with_suffix(".en.xml"))
    )
    if len(sources) != len(targets):
        raise UserError(f"{path} has {len(sources)} segments, and its English {len(targets)}.")
    return keep_pairs(str(path), enumerate(zip(sources, targets, strict=True), 1))


DATASETS = {
    "iwslt": Dataset(
        _iwslt,
        "The talks are © TED Conference LLC, prepared by Cettolo, Girardi and Federico (2012). "
        "CC BY-NC-ND 3.0.",
        ("de", "fr", "cs", "ar"),
    )
}
