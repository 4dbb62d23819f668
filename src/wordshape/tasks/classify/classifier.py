"""A trained classifier."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from wordshape.arrays import Arrays
from wordshape.errors import UserError
from wordshape.metrics import Scores, Scoring, score
from wordshape.settings import DecodingSettings, Settings
from wordshape.tasks.batching import by_size
from wordshape.tasks.calibration import Calibration, Floats
from wordshape.tasks.classify.codec import Codec
from wordshape.tasks.model import Alternative, Model, Prediction, unseen_warnings
from wordshape.tasks.presets import require
from wordshape.text.pairs import Data, Layout, Pair, split_pairs
from wordshape.text.records import label_key, read_labels

if TYPE_CHECKING:
    from torch import nn

    from wordshape.training.problem import Problem

log = logging.getLogger(__name__)

MAX_LABELS = 2000
_BATCH_CHARACTERS = 4000


class Classifier(Model):
    task = "classify"
    presets = Path(__file__).parent / "presets"
    default_preset = "blend"
    metrics = ("f1", "accuracy")
    sections = ("glyphs", "noise", "labels", "model", "training")
    held_out = 0.15, 3000

    def __init__(self, codec: Codec) -> None:
        self.codec, self.settings, self.provenance = codec, codec.settings, {}
        self.labels, model = codec.labels, self.settings.model
        self.count = model.members * (model.architecture != "none") + bool(codec.ngrams)
        """Of networks, the n-gram model included."""
        self.calibration = Calibration([1.0] * self.count, [0.0] * len(self.labels))

    @property
    def alphabet(self) -> object:
        return self.codec.alphabet.parts

    def _build(self) -> list["nn.Module"]:
        from wordshape.models.classifiers import CharacterCNN, CnnLstm, ImageCNN, NgramModel

        codec, model, labels = self.codec, self.settings.model, len(self.labels)
        kinds: dict[str, Callable[[], nn.Module]] = {
            "cnn": lambda: CharacterCNN(model, codec.alphabet.size, labels),
            "cnn-lstm": lambda: CnnLstm(
                model, codec.alphabet.size, labels, codec.facts["is_short"]
            ),
            "image": lambda: ImageCNN(model, labels),
        }
        build = kinds.get(model.architecture)
        members = [build() for _ in range(model.members)] if build else []
        return [*members, NgramModel(len(codec.ngrams.idf), labels)] if codec.ngrams else members

    def abstaining(self, below: float) -> Self:
        model = copy(self)
        model.settings = self.settings.updated({"labels.abstain": below})
        return model

    def probabilities(self, texts: Sequence[str]) -> Floats:
        """(texts, labels), in the order of `labels`."""
        texts = [texts] if isinstance(texts, str) else texts
        return np.exp(self.calibration.log_probs(self._logits(list(map(self.codec.plain, texts)))))

    def score(self, pairs: Sequence[Pair], scoring: Scoring, beam: int | None = None) -> Scores:
        """Each row counts, repeated or not. To abstain is to be wrong."""
        outputs, truths = self.predict([p.source for p in pairs]), [p.target for p in pairs]
        truths = list(map(self.as_output, truths))
        if unknown := sorted(set(truths).difference(self.labels)):
            log.warning("The model has no label %r, so those rows count as wrong.", unknown[0])
        positive = scoring.positive and self.as_output(scoring.positive)
        if positive and positive not in self.labels:
            raise UserError(
                f"The model has no label '{positive}', only {', '.join(self.labels[:20])}."
            )
        metrics = scoring.metrics or self.metrics
        return score(outputs, truths, replace(scoring, metrics=metrics, positive=positive))

    def validate(self, pairs: Sequence[Pair]) -> dict[str, float]:
        """Calibrate on these rows, and then score them."""
        numbers = self.codec.numbers
        if not (pairs := [pair for pair in pairs if label_key(pair.target) in numbers]):
            raise UserError("No label of the validation data is in the training data.")
        logits = self._logits([self.codec.plain(pair.source) for pair in pairs])
        truths = np.array([numbers[label_key(pair.target)] for pair in pairs])
        self.calibration = Calibration.fit(logits, truths)
        log_probs = self.calibration.log_probs(logits)
        given, true = ([self.labels[n] for n in some] for some in (log_probs.argmax(1), truths))
        likelihood = 100 * math.exp(log_probs[np.arange(len(truths)), truths].mean())
        return score(given, true, Scoring(metrics=self.metrics)).values | {"likelihood": likelihood}

    def as_output(self, reference: str) -> str:
        number = self.codec.numbers.get(label_key(reference))
        return reference if number is None else self.labels[number]

    def _logits(self, texts: Sequence[str]) -> Floats:
        logits = np.empty((self.count, len(texts), len(self.labels)))
        batches = by_size(range(len(texts)), lambda at: len(texts[at]), _BATCH_CHARACTERS, 16)
        for rows in batches if self.count else ():
            batch = self.codec.batch([texts[row] for row in rows])
            logits[:, rows] = (self.graphs or self.networks).logits(batch)
        return logits

    @classmethod
    def read(cls, data: Data, layout: Layout | None = None) -> list[Pair]:
        return read_labels(data, layout)

    @classmethod
    def hold_out(cls, pairs: Sequence[Pair], size: int, seed: int) -> list[list[Pair]]:
        """The same share of each label. None loses its last text."""
        groups = defaultdict(list)
        for pair in pairs:
            groups[pair.target].append(pair)
        sizes = {label: round(size * len(group) / len(pairs)) for label, group in groups.items()}
        if not any(sizes.values()):
            sizes = dict.fromkeys(groups, 1)
        splits = [split_pairs(groups[label], [sizes[label]], seed) for label in groups]
        rest = [pair for _, kept in splits for pair in kept]
        seen = {pair.source for pair in rest}
        held = [pair for some, _ in splits for pair in some]
        return [
            [p for p in held if p.source not in seen],
            rest + [p for p in held if p.source in seen],
        ]

    @classmethod
    def create(cls, pairs: Sequence[Pair], settings: Settings, parent: Self | None = None) -> Self:
        require(settings, architecture=["cnn", "cnn-lstm", "image", "none"])
        labels = {*map(label_key, [*(p.target for p in pairs), *(parent.labels if parent else ())])}
        if not 2 <= len(labels) <= MAX_LABELS:
            raise UserError(
                f"The data has {len(labels):,} label(s), and a classifier takes 2 to "
                f"{MAX_LABELS:,}. Check that the columns are text and label, or give --columns."
            )
        counts = Counter(pair.target for pair in pairs).most_common()
        if rare := [label for label, count in counts if count == 1]:
            log.warning("%d label(s) have only one row, such as %r.", len(rare), rare[-1])
        return cls(Codec.learn(pairs, settings, parent.codec if parent else None))

    @classmethod
    def restore(cls, symbols: dict[str, Any], arrays: Arrays, settings: Settings) -> Self:
        model = cls(Codec.restore(symbols, arrays, settings))
        model.calibration = Calibration(**symbols["calibration"])
        return model

    def problem(
        self, train: Sequence[Pair], valid: Sequence[Pair], folder: Path, seed: int
    ) -> "Problem | None":
        from wordshape.tasks.classify.problem import ClassificationProblem

        return ClassificationProblem(self, train, valid, folder, seed) if self.count else None

    def _describe(self) -> tuple[dict[str, Any], Arrays]:
        symbols, arrays = self.codec.describe()
        return symbols | {"calibration": asdict(self.calibration)}, arrays

    def _predict(
        self, texts: Sequence[str], decoding: DecodingSettings, nbest: int | None
    ) -> list[Prediction]:
        plain = list(map(self.codec.plain, texts))
        log_probs = self.calibration.log_probs(self._logits(plain))
        ranks = np.argsort(-log_probs, axis=1, kind="stable")[:, : nbest or 1]
        scores = np.take_along_axis(log_probs, ranks, axis=1).tolist()
        predictions = []
        for text, read, numbers, row in zip(texts, plain, ranks.tolist(), scores, strict=True):
            best = [
                Alternative(self.labels[n], s, math.exp(s))
                for n, s in zip(numbers, row, strict=True)
            ]
            is_sure = read and math.exp(row[0]) >= self.settings.labels.abstain
            output, alternatives = best[0].output if is_sure else "", tuple(best[: nbest or 0])
            warnings = self._warnings(read)
            predictions.append(
                Prediction(text, output, row[0], alternatives, warnings, math.exp(row[0]))
            )
        return predictions

    def _warnings(self, text: str) -> tuple[str, ...]:
        unseen = sorted(c for c in set(text).difference(self.codec.alphabet.known) if c != " ")
        warnings = list(unseen_warnings(unseen))
        limit = self.settings.labels.characters
        if len(text) > limit and self.settings.model.architecture != "none":
            warnings.append(f"the network read only the first {limit:,} characters")
        return tuple(warnings)
