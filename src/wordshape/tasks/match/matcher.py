"""A trained matcher."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from rapidfuzz.distance import Levenshtein

from wordshape.arrays import Arrays, prefixed, section
from wordshape.edit import levenshtein
from wordshape.edit.lattice import Floats
from wordshape.edit.learned import LearnedEdit
from wordshape.edit.script import Script
from wordshape.errors import UserError
from wordshape.metrics import Scores, Scoring, score
from wordshape.noise import Dice
from wordshape.noise.words import typo
from wordshape.settings import DecodingSettings, Settings
from wordshape.tasks.alphabet import Word
from wordshape.tasks.batching import by_size
from wordshape.tasks.match import similarities
from wordshape.tasks.match.codec import Codec, ordered
from wordshape.tasks.match.decision import Decision
from wordshape.tasks.match.linking import Link, link
from wordshape.tasks.match.negatives import with_negatives
from wordshape.tasks.model import (
    MAX_ALIGNED,
    Explanation,
    Input,
    Model,
    Prediction,
    unseen_warnings,
)
from wordshape.tasks.presets import require
from wordshape.text.pairs import Data, Layout, Pair, split_pairs
from wordshape.text.records import MATCH, NON_MATCH, joined, match_label, read_matches

if TYPE_CHECKING:
    from torch import nn

    from wordshape.training.problem import Problem

_NEURAL = ("edit", "stance", "cls")
_BATCH_CELLS = 60_000
_SURE = 4  # A logit.


class Matcher(Model):
    """Scores of a pair, and the decision that turns them into a probability."""

    task = "match"
    presets = Path(__file__).parent / "presets"
    default_preset = "blend"
    metrics = ("f1", "accuracy")
    sections = ("words", "glyphs", "edit", "matching", "model", "training")
    held_out = 0.15, 20_000
    fields = 2

    def __init__(self, codec: Codec, aligner: LearnedEdit) -> None:
        self.codec, self.aligner, self.settings = codec, aligner, codec.settings
        self.provenance, self.architecture = {}, self.settings.model.architecture
        self.decision = Decision([])
        self.is_neural = self.architecture in _NEURAL

    @property
    def alphabet(self) -> object:
        return self.codec.alphabet.parts

    def _build(self) -> list["nn.Module"]:
        from wordshape.models.matchers import EditMatcher, JointClassifier, Stance

        kinds = {"edit": EditMatcher, "stance": Stance, "cls": JointClassifier}
        members = range(self.settings.model.members if self.is_neural else 0)
        return [kinds[self.architecture](self.settings, self.codec.alphabet.size) for _ in members]

    @property
    def threshold(self) -> float:
        """The least probability of a match: that with the best F1 on the validation pairs."""
        return self.decision.threshold

    def link(
        self, left: Iterable[str], right: Sequence[str], *, top: int = 1, candidates: int = 20
    ) -> Iterator[list[Link]]:
        """For each left text, its best right ones. Only so many `candidates` each are scored."""
        return link(self, left, right, top, max(top, candidates))

    def probabilities(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        return self.decision.probabilities(self._scores(pairs))

    def checked(self, text: str) -> Word:
        """The symbols that the model reads."""
        if not isinstance(text, str):
            raise UserError(f"A matcher takes strings, not {text!r:.40}.")
        if len(text) > 8 * MAX_ALIGNED or len(word := self.codec.read(text)) > MAX_ALIGNED:
            raise UserError(
                f"A matcher takes texts of up to {MAX_ALIGNED} symbols, and one is longer: "
                f"{text[:40]!r}…. Shorten it, or leave it out."
            )
        return word

    def check(self, line: str) -> None:
        for text in _two(line) if line.strip() else ():
            self.checked(text)

    def fitting(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Those that are short enough as the model reads them, which may be longer than written."""
        sizes = (max(len(self.codec.read(text)) for text in _two(pair.source)) for pair in pairs)
        return [pair for pair, size in zip(pairs, sizes, strict=True) if size <= MAX_ALIGNED]

    def explain(self, source: Input, target: str | None = None) -> Explanation:
        if target is None and "\t" not in joined(source):
            raise UserError("A matcher explains two texts. Give the second too.")
        (prediction,) = self.stream(joined(source if target is None else [joined(source), target]))
        texts = _two(prediction.input)
        given = self.checked(texts[0]), self.checked(texts[1])
        left, right = ordered(*given)
        aligner = "model"
        if self.architecture == "edit":
            arcs = self.networks.inspect("arcs", self.codec.batch([(left, right)]))[0]
            script = Script.best(arcs, [*left, ""], [*right, ""])
        elif self.architecture == "levenshtein":
            script = levenshtein.script([*left], [*right])
        else:
            script = Script.best(self.aligner.arcs(left, right), [*left], [*right])
            aligner = "learned-edit" if self.is_neural else "model"
        script = script if left == given[0] else script.reversed()
        return Explanation(*texts, script, aligner, prediction.output, prediction.warnings)

    def score(self, pairs: Sequence[Pair], scoring: Scoring, beam: int | None = None) -> Scores:
        pairs = with_negatives(pairs, self.settings.matching.negatives)
        return self._judge(self._scores([_two(pair.source) for pair in pairs]), pairs, scoring)

    def validate(self, pairs: Sequence[Pair]) -> dict[str, float]:
        """Calibrate on these pairs, and then score them."""
        pairs = with_negatives(self.fitting(pairs), self.settings.matching.negatives)
        texts, dice = [_two(pair.source) for pair in pairs], Dice(0)
        chosen = dice.sample(texts, int(self.settings.matching.typos * len(texts)))
        mistyped = [(text, typo(text, dice)) for text, _ in chosen]
        scores, invented = np.split(self._scores(texts + mistyped), [len(texts)])
        is_match = np.array([pair.target == MATCH for pair in pairs])
        self.decision = Decision.fit(scores, is_match, invented)
        against = np.where(is_match, -1, 1) * self.decision.logits(scores)
        likelihood = 100 * float(np.exp(-np.logaddexp(0, against).mean()))
        return self._judge(scores, pairs, Scoring()).values | {"likelihood": likelihood}

    def _judge(self, scores: Floats, pairs: Sequence[Pair], scoring: Scoring) -> Scores:
        are_matches = self.decision.probabilities(scores) >= self.threshold
        labels = [MATCH if is_match else NON_MATCH for is_match in are_matches]
        metrics, positive = scoring.metrics or self.metrics, match_label(scoring.positive or MATCH)
        if positive is None:
            raise UserError("For a matcher, --positive is 1 or 0.")
        scoring = replace(scoring, metrics=metrics, positive=positive)
        return score(labels, [pair.target for pair in pairs], scoring)

    def _scores(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """What the decision weighs: (pairs, scores)."""
        read = {text: self.checked(text) for text in dict.fromkeys(t for p in pairs for t in p)}
        words = [ordered(read[left], read[right]) for left, right in pairs]
        columns, blends = [], self.settings.matching.similarities
        if self.is_neural:
            columns.append(self._logits(words))
        if self.architecture == "levenshtein":
            columns.append(np.array([Levenshtein.normalized_similarity(*pair) for pair in words]))
        if self.architecture == "learned-edit" or blends:
            odds = self.aligner.log_odds(words)
            columns.append(odds / np.array([1 + len(left) + len(right) for left, right in words]))
        if blends:
            columns += list(
                similarities.similarities(pairs, are_symbols=self.codec.reads_symbols).T
            )
        return np.stack(columns, axis=1)

    def _logits(self, words: Sequence[tuple[Word, Word]]) -> Floats:
        logits = np.empty(len(words))
        cells = [(2 + len(longer)) ** 2 for longer, _ in words]
        for rows in by_size(range(len(words)), cells.__getitem__, _BATCH_CELLS):
            batch = self.codec.batch([words[row] for row in rows])
            logits[rows] = (self.graphs or self.networks).logits(batch).mean(axis=0)
        # To a network all unseen symbols are alike. Where they prevail, plain similarity stands in.
        known = self.codec.alphabet.known
        for row, pair in enumerate(words):
            if any(
                2 * sum(s in known for s in w) < len(w) for w in pair if not known.issuperset(w)
            ):
                logits[row] = _SURE * (2 * Levenshtein.normalized_similarity(*pair) - 1)
        return logits

    @classmethod
    def read(cls, data: Data, layout: Layout | None = None) -> list[Pair]:
        return read_matches(data, layout)

    @classmethod
    def hold_out(cls, pairs: Sequence[Pair], size: int, seed: int) -> list[list[Pair]]:
        """Draws again until both parts have both labels."""
        labels = {pair.target for pair in pairs}
        for attempt in range(50):
            parts = split_pairs(pairs, [max(size, min(6, len(pairs) // 2))], seed + attempt)
            if all({pair.target for pair in part} == labels for part in parts):
                return parts
        raise UserError("One label is too rare for any validation pairs to be held out. Add more.")

    @classmethod
    def create(cls, pairs: Sequence[Pair], settings: Settings, parent: Self | None = None) -> Self:
        require(settings, architecture=[*_NEURAL, "learned-edit", "levenshtein"])
        if parent and not parent.is_neural:
            raise UserError("Only a neural matcher can be fine-tuned. Train anew on all the data.")
        texts = [text for pair in pairs for text in _two(pair.source)]
        codec = Codec.learn(texts, settings, parent.codec if parent else None)
        read = {text: codec.read(text) for text in set(texts)}
        sides = zip(texts[::2], texts[1::2], pairs, strict=True)
        matches = [ordered(read[a], read[b]) for a, b, pair in sides if pair.target == MATCH]
        if not matches:
            raise UserError("None of the training pairs is a match. Some of them have to be.")
        return cls(codec, LearnedEdit.fit(matches))

    @classmethod
    def restore(cls, symbols: dict[str, Any], arrays: Arrays, settings: Settings) -> Self:
        codec = Codec.restore(symbols, section("source", arrays), settings)
        model = cls(codec, LearnedEdit.restore(symbols["aligner"], section("aligner", arrays)))
        model.decision = Decision(**symbols["decision"])
        return model

    def problem(
        self, train: Sequence[Pair], valid: Sequence[Pair], folder: Path, seed: int
    ) -> "Problem | None":
        from wordshape.tasks.match.problem import MatchingProblem

        return MatchingProblem(self, train, valid, folder, seed) if self.is_neural else None

    def _describe(self) -> tuple[dict[str, Any], Arrays]:
        (symbols, source), (edits, table) = self.codec.describe(), self.aligner.describe()
        arrays = prefixed("source", source) | prefixed("aligner", table)
        return symbols | {"aligner": edits, "decision": asdict(self.decision)}, arrays

    def _predict(
        self, texts: Sequence[str], decoding: DecodingSettings, nbest: int | None
    ) -> list[Prediction]:
        if nbest:
            raise UserError("A matcher gives one probability, so --nbest is of no use.")
        pairs = [_two(text) if text.strip() else ("", "") for text in texts]
        predictions = []
        for text, pair, found in zip(texts, pairs, self.probabilities(pairs).tolist(), strict=True):
            words, known = [self.codec.read(side) for side in pair], self.codec.alphabet.symbols
            warnings = unseen_warnings(s for word in words for s in word if s not in known)
            if not all(words):
                found, warnings = 0.0, ("a blank text matches nothing",)
            is_match = all(words) and found >= self.threshold
            predictions.append(Prediction(text, found, found, (), warnings, is_match=is_match))
        return predictions


def _two(line: str) -> tuple[str, str]:
    left, tab, right = line.partition("\t")
    if not tab or "\t" in right.rstrip():
        raise UserError(
            f"A matcher takes two texts with one tab between them, not {line!r:.60}. "
            "For a table, name the two columns: --column left,right."
        )
    return left, right
