"""Translate whole lines: cut them into pieces, search in sorted batches, and rejoin the results."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from wordshape.sampling import expected_chrf, sample
from wordshape.search import Hypothesis, Stepper, beam_search
from wordshape.settings import DecodingSettings
from wordshape.tasks.batching import by_size
from wordshape.tasks.model import Alternative, Prediction, unseen_warnings
from wordshape.tasks.translate.codec import Codec
from wordshape.tasks.translate.owing import Owing
from wordshape.tasks.translate.sources import Encoded
from wordshape.text.sentences import reopened
from wordshape.text.words import Word, join_words

_BATCH_POSITIONS = 12_000  # Counting every hypothesis.
_LEAST_POSITIONS = 30  # What a short piece counts as, since its output takes room too.


class Candidate(NamedTuple):
    text: str
    log_prob: float = 0.0
    tokens: int = 0


@dataclass
class Piece:
    words: list[Word]
    source: Encoded
    ending: str | None
    candidates: list[Candidate] = field(default_factory=list)
    is_cut: bool = False


def _positions(piece: Piece) -> int:
    return len(piece.source.units)


@dataclass(frozen=True)
class LineTranslator:
    codec: Codec
    start: Callable[[Sequence[Encoded]], Stepper]
    decoding: DecodingSettings
    nbest: int | None

    def translate(self, texts: Sequence[str]) -> list[Prediction]:
        lines = [list(self._pieces(text)) for text in texts]
        waiting = [piece for line in lines for piece in line if not piece.candidates]
        room = _BATCH_POSITIONS // max(self._beam, 3)  # Larger batches gain only padding.
        for batch in by_size(waiting, _positions, room, _LEAST_POSITIONS):
            self._search(batch)
        return [self._rejoin(text, line) for text, line in zip(texts, lines, strict=True)]

    @property
    def _wanted(self) -> int:
        """Different tokens can spell the same text, so an n-best list needs some spare."""
        return 2 * self.nbest if self.nbest and self.nbest > 1 else 1

    @property
    def _beam(self) -> int:
        widths = {"sample": self.nbest or 1, "mbr": self.decoding.samples}
        return widths.get(self.decoding.method) or max(self.decoding.beam, self.nbest or 1)

    def _pieces(self, text: str) -> Iterator[Piece]:
        splitter = self.codec.splitter
        for sentence in splitter.sentences(self.codec.words(text)):
            for words in splitter.pieces(sentence):
                closed, ending = splitter.closed(words)
                piece = Piece(closed, self.codec.source.encode(closed), ending)
                if not any(character.isalnum() for word in words for character in word.visible):
                    piece.candidates = [Candidate(join_words(words).strip())]
                yield piece

    def _search(self, pieces: list[Piece]) -> None:
        codec = self.codec
        for piece, hypotheses in zip(pieces, self._hypotheses(pieces), strict=True):
            piece.is_cut = all(found.is_cut for found in hypotheses)
            candidates = [
                Candidate(
                    codec.decode_target(found.tokens, piece.words, piece.source),
                    found.log_prob,
                    len(found.tokens) + (not found.is_cut),
                )
                for found in hypotheses
                if found.is_cut == piece.is_cut
            ] or [Candidate("")]
            if self.decoding.method == "mbr":
                gains = expected_chrf([candidate.text for candidate in candidates])
                by_gain = sorted(zip(gains, candidates, strict=True), key=lambda pair: -pair[0])
                candidates = list({c.text: c for _, c in by_gain}.values())
            elif self.decoding.method == "sample":
                candidates.sort(key=self._score, reverse=True)
            best = candidates[: self._wanted]
            piece.candidates = [c._replace(text=reopened(c.text, piece.ending)) for c in best]

    def _hypotheses(self, pieces: list[Piece]) -> list[list[Hypothesis]]:
        codec, decoding, sources = self.codec, self.decoding, [piece.source for piece in pieces]
        stepper, limits = self.start(sources), list(map(codec.limit, sources))
        if any(owed := [codec.owed(piece.words, piece.source) for piece in pieces]):
            stepper = Owing(stepper, owed)
        if decoding.method == "beam":
            wanted, penalty = self._wanted, decoding.length_penalty
            found = beam_search(stepper, limits, beam=self._beam, nbest=wanted, penalty=penalty)
            return [hypotheses[:wanted] for hypotheses in found]
        seeds = [[decoding.seed, *map(ord, join_words(piece.words))] for piece in pieces]
        floor = codec.settings.training.label_smoothing / len(codec.target)
        heat = decoding.temperature
        return sample(stepper, limits, seeds, count=self._beam, temperature=heat, floor=floor)

    def _rejoin(self, text: str, pieces: list[Piece]) -> Prediction:
        best = pieces[0].candidates if pieces else [Candidate("")]
        for piece in pieces[1:]:
            joined = [
                Candidate(
                    f"{left.text}{self.codec.joiner}{right.text}",
                    left.log_prob + right.log_prob,
                    left.tokens + right.tokens,
                )
                for left in best
                for right in piece.candidates
            ]
            # The join of each piece's best stays first, so that n-best never changes the output.
            others = sorted(joined[1:], key=self._score, reverse=True)
            others = [other for other in others if self._score(other) <= self._score(joined[0])]
            best = [joined[0], *others][: self._wanted]
        scores: dict[str, float] = {}
        for candidate in best:
            scores.setdefault(" ".join(candidate.text.splitlines()), self._score(candidate))
        ranked = [Alternative(output, score) for output, score in scores.items()]
        output, score = ranked[0].output, ranked[0].score
        warnings = tuple(self._warnings(pieces, output))
        return Prediction(text, output, score, tuple(ranked[: self.nbest or 0]), warnings)

    def _score(self, candidate: Candidate) -> float:
        return float(candidate.log_prob / max(1, candidate.tokens) ** self.decoding.length_penalty)

    def _warnings(self, pieces: list[Piece], output: str) -> Iterator[str]:
        words = [word for piece in pieces for word in piece.words]
        characters = dict.fromkeys(
            character
            for word in words
            for character in word.text
            if not word.is_protected or unicodedata.category(character) == "So"
        )
        yield from unseen_warnings([c for c in characters if not self.codec.source.knows(c)])
        written = set(re.findall(r"\d+", output))
        if lost := [w.text for w in words if w.text.isdecimal() and w.text not in written]:
            yield f"numbers that are not in the output: {', '.join(dict.fromkeys(lost[:10]))}"
        if len(pieces) > 1:
            yield f"split into {len(pieces)} pieces, each translated by itself"
        if any(piece.is_cut for piece in pieces):
            yield "the output was cut at the length limit"
