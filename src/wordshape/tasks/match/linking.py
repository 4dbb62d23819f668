"""Link two lists: retrieve a few candidates for each text, and let a matcher rank them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from wordshape.errors import UserError
from wordshape.glyphs.romanizing import romanize

if TYPE_CHECKING:
    from wordshape.tasks.match.matcher import Matcher

MAX_CANDIDATES = 1000
_CHUNK = 20_000  # Pairs that are held and scored together.


@dataclass(frozen=True)
class Link:
    index: int
    """The place of `text` in the right list."""
    text: str
    probability: float
    is_match: bool


def link(
    model: "Matcher", left: Iterable[str], right: Sequence[str], top: int, candidates: int
) -> Iterator[list[Link]]:
    """Memory holds the right list with its index, and one chunk of the left."""
    from wordshape.edit.retrieval import Index

    if not 1 <= top <= candidates <= MAX_CANDIDATES:
        raise UserError(f"--top and --candidates take a number from 1 to {MAX_CANDIDATES:,}.")
    if isinstance(left, str) or isinstance(right, str):
        raise UserError("Give two lists of texts to link.")
    places: dict[str, list[int]] = {}  # Repeats of a text must not crowd out other candidates.
    for place, text in enumerate(right):
        if text in places or model.checked(text):
            places.setdefault(text, []).append(place)
    texts = list(places)
    index, remaining = Index(map(romanize, texts)), iter(left)
    while chunk := list(islice(remaining, _CHUNK // candidates)):
        keys = [romanize(text) if model.checked(text) else "" for text in chunk]
        nearest = index.nearest(keys, candidates).tolist()
        offers = [
            [texts[at] for at in row if at >= 0 and key]
            for key, row in zip(keys, nearest, strict=True)
        ]
        pairs = [(text, offer) for text, row in zip(chunk, offers, strict=True) for offer in row]
        chances = iter(model.probabilities(pairs).tolist() if pairs else ())
        for text, row in zip(chunk, offers, strict=True):
            yield _best(model, text, {offer: next(chances) for offer in row}, places, top)


def _best(
    model: "Matcher", text: str, chances: dict[str, float], places: dict[str, list[int]], top: int
) -> list[Link]:
    # The very same text comes first, then those that differ only in case, accents or script.
    plain = romanize(text)
    ranked = sorted(chances, key=lambda c: (c != text, romanize(c) != plain, -chances[c]))
    links = (
        Link(place, offer, chances[offer], chances[offer] >= model.threshold)
        for offer in ranked
        for place in places[offer]
    )
    return list(islice(links, top))
