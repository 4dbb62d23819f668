"""Transduce whole lines: cut them into words, look those up or search, and rejoin the results."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from wordshape.search import Stepper, beam_search
from wordshape.settings import DecodingSettings
from wordshape.tasks.alphabet import Word
from wordshape.tasks.batching import by_size
from wordshape.tasks.model import Alternative, Prediction, unseen_warnings
from wordshape.tasks.transduce.codec import Codec, Reading
from wordshape.text.symbols import Symbols
from wordshape.text.words import STAND_IN

Key = tuple[tuple[str, ...], tuple[str, ...]]
"""A word's symbols and features."""
Lexicon = Mapping[Key, Counter[str]]

_BATCH_POSITIONS = 12_000  # Counting every hypothesis.
_LEAST_PIECE = 30


class Candidate(NamedTuple):
    text: str
    log_prob: float = 0.0
    score: float = 0.0


@dataclass
class Piece:
    reading: Reading
    follows_gap: bool
    candidates: list[Candidate] = field(default_factory=list)
    in_lexicon: bool = False
    warnings: list[str] = field(default_factory=list)


def lexicon_key(codec: Codec, symbols: Word, features: Sequence[str]) -> Key:
    return tuple(map(codec.form.cased, symbols)), tuple(features)


@dataclass(frozen=True)
class LineTransducer:
    codec: Codec
    start: Callable[[Sequence[Reading]], Stepper]
    outputs: Symbols
    """What the stepper's tokens stand for."""
    lexicon: Lexicon | None
    decoding: DecodingSettings
    nbest: int | None

    def transduce(self, texts: Sequence[str]) -> list[Prediction]:
        fields = list(map(self.codec.fields, texts))
        lines = [list(self._pieces(*line)) for line in fields]
        waiting = [piece for line in lines for piece in line if not piece.candidates]
        room = _BATCH_POSITIONS // max(self._beam, 8) // (1 + len(self.outputs) // 300)
        for batch in by_size(waiting, lambda piece: 1 + len(piece.reading.symbols), room):
            self._search(batch)
        return [
            self._rejoin(text, line, list(self._warnings(*parts, line)))
            for text, parts, line in zip(texts, fields, lines, strict=True)
        ]

    @property
    def _beam(self) -> int:
        return max(self.decoding.beam, self.nbest or 1)

    def _pieces(self, symbols: list[str], features: list[str]) -> Iterator[Piece]:
        """Words, as far as the lexicon or the model needs them apart, and parts of long ones."""
        codec, size = self.codec, max(_LEAST_PIECE, self.codec.longest * 3 // 2)
        key = lexicon_key(codec, symbols, features)
        if self.lexicon and (entries := self.lexicon.get(key)):
            shares = ((text, math.log(n / entries.total())) for text, n in entries.most_common())
            found = [Candidate(text, log_prob, log_prob) for text, log_prob in shares]
            yield Piece(Reading([], features, []), True, found, in_lexicon=True)
        elif " " in symbols and (not codec.knows(" ") or len(symbols) > size):
            for is_gap, word in groupby(symbols, " ".__eq__):
                yield from () if is_gap else self._pieces(list(word), features)
        else:
            for start in range(0, len(symbols), size):
                piece = Piece(codec.read(symbols[start : start + size], features), start == 0)
                if not any(map(codec.knows, piece.reading.symbols)):
                    piece.candidates = [Candidate("")]
                    piece.warnings.append("a word with no known character has no output")
                elif set(piece.reading.symbols) == {STAND_IN}:
                    piece.candidates = [
                        Candidate(codec.write(piece.reading.symbols, piece.reading))
                    ]
                yield piece

    def _search(self, pieces: list[Piece]) -> None:
        readings = [piece.reading for piece in pieces]
        results = beam_search(
            self.start(readings),
            list(map(self.codec.limit, readings)),
            beam=self._beam,
            nbest=self._beam if any(r.held for r in readings) else self.nbest or 1,
            penalty=self.decoding.length_penalty,
        )
        for piece, hypotheses in zip(pieces, results, strict=True):
            spelled = [(self.outputs.decode(found.tokens), found) for found in hypotheses]
            whole = [pair for pair in spelled if pair[0].count(STAND_IN) == len(piece.reading.held)]
            piece.candidates = [
                Candidate(self.codec.write(symbols, piece.reading), found.log_prob, found.score)
                for symbols, found in (whole if piece.reading.held else []) or spelled
                if found.is_cut == hypotheses[0].is_cut
            ] or [Candidate("")]
            if piece.reading.held and not whole:
                piece.warnings.append("not every unseen character was copied")
            if not hypotheses or hypotheses[0].is_cut:
                piece.warnings.append("the output was cut at the length limit")

    def _rejoin(self, text: str, pieces: list[Piece], warnings: list[str]) -> Prediction:
        best, wanted = [Candidate("")], self.nbest or 1
        for piece in pieces:
            gap = " " if piece.follows_gap or self.codec.form.writes_symbols else ""
            joined = [
                Candidate(
                    f"{a.text}{gap}{b.text}".strip(), a.log_prob + b.log_prob, a.score + b.score
                )
                for a in best
                for b in piece.candidates[: 2 * wanted]
            ]
            distinct: dict[str, Candidate] = {}
            for candidate in sorted(joined, key=lambda candidate: -candidate.score):
                distinct.setdefault(candidate.text, candidate)
            best = list(distinct.values())[:wanted]
        ranked = [Alternative(c.text, c.score, math.exp(c.log_prob)) for c in best]
        return Prediction(
            text,
            ranked[0].output,
            ranked[0].score,
            tuple(ranked[: self.nbest or 0]),
            tuple(warnings),
            probability=ranked[0].probability,
            in_lexicon=None if self.lexicon is None else {p.in_lexicon for p in pieces} == {True},
        )

    def _warnings(self, symbols: Word, features: list[str], pieces: list[Piece]) -> Iterator[str]:
        if all(piece.in_lexicon for piece in pieces):
            return
        yield from unseen_warnings(s for s in symbols if s != " " and not self.codec.knows(s))
        if self.codec.features.symbols and not features:
            yield "no features follow the word: put them after a tab"
        if unknown := [feature for feature in features if feature not in self.codec.features]:
            yield f"features not seen in training: {', '.join(unknown[:10])}"
        if len(pieces) > 1:
            yield f"split into {len(pieces)} pieces, each transduced by itself"
        yield from dict.fromkeys(warning for piece in pieces for warning in piece.warnings)
