"""Errors that people really made: read from a table, or learned from noisy and clean text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import regex

from wordshape.errors import UserError
from wordshape.noise.units import Dice, Kind, unit
from wordshape.text.files import FilePath, read_cells
from wordshape.text.pairs import Data, Layout, read_pairs
from wordshape.text.words import nfc

_WORDS = unit("words", r"\p{L}[\p{L}\p{M}]*(?:['’-]\p{L}[\p{L}\p{M}]*)*")
_JOINT = regex.compile("(['’-])")
_LEAST_SIMILARITY = 0.5  # A word that differs more has been reworded, not misspelled.
_LONGEST_STRETCH = 20


@dataclass(frozen=True)
class Misspellings:
    errors: Mapping[str, Sequence[str]]
    """For each correct word in NFC, its wrong forms. A repeated form is drawn more often."""

    @classmethod
    def read(cls, path: FilePath, encoding: str = "utf-8") -> Self:
        """Belinkov and Bisk's format: on each line a correct word, then its wrong forms."""
        found = ((word, form) for word, *forms in read_cells(path, encoding) for form in forms)
        if errors := _gathered(dict.fromkeys(found)):
            return cls(errors)
        raise UserError(f"{path} lists no errors. Give a word, then its wrong forms, on each line.")

    @classmethod
    def learn(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        """From (noisy, clean) pairs of words or sentences."""
        if errors := _gathered(found for pair in pairs for found in _aligned(*pair)):
            return cls(errors)
        raise UserError("The pairs hold no misspelled word. Give noisy text, then its clean form.")

    @classmethod
    def from_files(cls, data: Data, encoding: str = "utf-8") -> Self:
        """Learn from two aligned files, or from a table with the columns `noisy` and `clean`."""
        return cls.learn(read_pairs(data, Layout(encoding=encoding), names=("noisy", "clean")))

    @property
    def kind(self) -> Kind:
        return Kind(_WORDS, self._misspell)

    def _misspell(self, word: str, dice: Dice) -> str:
        """Look up the whole word, and failing that its parts, such as "eau" in "l'eau"."""
        if forms := self.errors.get(_normal(word)):
            return dice.pick(forms)
        parts: list[str] = _JOINT.split(word)
        if places := [at for at in range(0, len(parts), 2) if _normal(parts[at]) in self.errors]:
            at = dice.pick(places)
            parts[at] = dice.pick(self.errors[_normal(parts[at])])
        return "".join(parts)


def _gathered(found: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    errors = defaultdict(list)
    for word, form in found:
        if _normal(word) != _normal(form):
            errors[_normal(word)].append(form)
    return dict(errors)


def _aligned(noisy: str, clean: str) -> Iterator[tuple[str, str]]:
    """Each changed word of `clean`, with the word most like it in that stretch of `noisy`."""
    from rapidfuzz.distance import OSA, Levenshtein

    forms, words = (_WORDS.pattern.findall(text.replace("’", "'")) for text in (noisy, clean))
    kept = Levenshtein.opcodes(words, forms).as_matching_blocks()
    word_start = form_start = 0
    for word_end, form_end, size in kept:
        nearby = forms[form_start:form_end]
        for word in words[word_start:word_end] if 0 < len(nearby) <= _LONGEST_STRETCH else ():
            similarity, form = max(
                (OSA.normalized_similarity(word.lower(), form.lower()), form) for form in nearby
            )
            if similarity >= _LEAST_SIMILARITY:
                yield word, form
        word_start, form_start = word_end + size, form_end + size


def _normal(word: str) -> str:
    return nfc(word).replace("’", "'")
