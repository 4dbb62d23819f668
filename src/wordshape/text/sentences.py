"""Cut a line into pieces like the ones that a model was trained on."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import regex

from wordshape.text.words import Word

_TERMINAL = regex.compile(r"[\p{Sentence_Terminal}…]")
_CLOSING = regex.compile(r"""[\p{Pe}\p{Pi}\p{Pf}"']""")
_WIDE_TERMINALS = frozenset("。！？")
_STOPS = ".。।۔։።"
_ADDED_STOP = regex.compile(rf"(?<!\.\p{{L}}|\.)[{_STOPS}]$")  # Not that of "U.S." or of "..."
_CLAUSE_ENDS = frozenset(",;:–—，、；")


@dataclass(frozen=True)
class SentenceSplitter:
    abbreviations: frozenset[str]
    """Lower-case words whose full stop does not usually end a sentence."""
    starters: frozenset[str]
    """Words that mostly stand first in a sentence, when written this way."""
    longest: int
    """The most characters in a piece, not counting spaces."""
    stop: str = ""
    """The full stop, if hardly any training source lacks a final mark. A model then needs one."""

    @classmethod
    def learn(cls, sentences: Iterable[list[Word]]) -> "SentenceSplitter":
        """Learn from training sources, in the manner of Punkt (Kiss and Strunk 2006)."""
        counts, dotted, first = Counter[str](), Counter[str](), Counter[str]()
        lengths, last = [], Counter[str]()
        for words in sentences:
            texts = [word.visible for word in words]
            counts.update(texts)
            first.update(texts[:1])
            last.update(texts[-1:])
            dotted.update(text for text, after in pairwise(texts[:-1]) if after == ".")
            lengths.append(sum(map(len, texts)))
        bare = sum(count for text, count in last.items() if text[-1].isalnum())
        stop = max(_STOPS, key=last.__getitem__)
        return cls(
            frozenset(w.lower() for w, n in dotted.items() if len(w) < 6 and n > 0.6 * counts[w]),
            frozenset(w for w, n in first.most_common(300) if n > 2 and n > counts[w] / 2),
            max(40, int(1.2 * np.quantile(lengths, 0.999))),
            stop if last[stop] and bare < 0.05 * len(lengths) else "",
        )

    @classmethod
    def restore(cls, description: dict[str, Any]) -> "SentenceSplitter":
        abbreviations, starters = description["abbreviations"], description["starters"]
        longest, stop = int(description["longest"]), description.get("stop", "")
        return cls(frozenset(abbreviations), frozenset(starters), longest, stop)

    def describe(self) -> dict[str, Any]:
        return {
            "abbreviations": sorted(self.abbreviations),
            "starters": sorted(self.starters),
            "longest": self.longest,
            "stop": self.stop,
        }

    def grown(self, other: "SentenceSplitter") -> "SentenceSplitter":
        return SentenceSplitter(
            self.abbreviations | other.abbreviations,
            self.starters | other.starters,
            max(self.longest, other.longest),
            other.stop,
        )

    def sentences(self, words: list[Word]) -> Iterator[list[Word]]:
        start = 0
        for index in range(1, len(words)):
            if self._starts_sentence(words[index], words[max(start, index - 4) : index]):
                yield words[start:index]
                start = index
        if words:
            yield words[start:]

    def pieces(self, sentence: list[Word]) -> Iterator[list[Word]]:
        """Cut an overlong sentence after a clause, else at a space, else anywhere."""
        piece: list[Word] = []
        size = 0
        for word in self._bounded(sentence):
            while size + len(word.visible) > self.longest:
                cut = _best_cut([*piece, word])
                yield piece[:cut]
                piece = piece[cut:]
                size = sum(len(kept.visible) for kept in piece)
            piece.append(word)
            size += len(word.visible)
        yield piece

    def closed(self, piece: list[Word]) -> tuple[list[Word], str | None]:
        """The piece with a full stop, if it needs one, and the ending that this stands in for."""
        last, stop = piece[-1], Word("", self.stop)
        if self.stop and (last.is_protected or last.text[-1].isalnum()):
            return [*piece, stop], ""
        if self.stop and last.text in _CLAUSE_ENDS and piece[0].text.isalnum():
            return [*piece[:-1], stop], last.gap + last.text
        return piece, None

    def _starts_sentence(self, word: Word, before: list[Word]) -> bool:
        while len(before) > 1 and not before[-1].gap and _CLOSING.fullmatch(before[-1].text):
            before = before[:-1]
        mark = before[-1].text
        if len(before) < 2 or not _TERMINAL.fullmatch(mark) or _TERMINAL.fullmatch(word.text):
            return False
        if not word.gap:
            is_wide = mark in _WIDE_TERMINALS or word.text[0] >= "\u3040"
            is_run_on = word.text in self.starters and before[-2].text.isalpha()
            return not _CLOSING.fullmatch(word.text) and (is_wide or is_run_on)
        last = before[-2].text
        is_initial = len(last) == 1 and last.lower() != last.upper()
        is_ordinal = last.isdecimal() and len(last) < 3
        if mark == "." and (is_initial or is_ordinal or last.lower() in self.abbreviations):
            return word.text in self.starters
        return True

    def _bounded(self, words: list[Word]) -> Iterator[Word]:
        for word in words:
            if len(word.visible) <= self.longest:
                yield word
                continue
            for start in range(0, len(word.text), self.longest):
                yield Word("" if start else word.gap, word.text[start : start + self.longest])


def _best_cut(words: list[Word]) -> int:
    """The best place to cut in the second half of `words`, and the latest among equals."""

    def merit(index: int) -> tuple[bool, bool, int]:
        follows_clause = words[index - 1].text in _CLAUSE_ENDS and not words[index].text.isdecimal()
        return follows_clause, bool(words[index].gap), index

    return max(range(max(1, len(words) // 2), len(words)), key=merit)


def reopened(output: str, ending: str | None) -> str:
    """Undo `SentenceSplitter.closed` in a translation."""
    return output if ending is None else _ADDED_STOP.sub("", output).rstrip() + ending
