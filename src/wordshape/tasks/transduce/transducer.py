"""A trained transducer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from wordshape.arrays import Arrays, prefixed, section
from wordshape.edit.generation import Generation
from wordshape.edit.learned import LearnedEdit
from wordshape.edit.script import Script
from wordshape.errors import UserError
from wordshape.metrics import Scores, Scoring
from wordshape.runtime.transducing import Transducing
from wordshape.search import Mixture, Stepper
from wordshape.settings import DecodingSettings, Settings
from wordshape.tasks.model import (
    MAX_ALIGNED,
    Explanation,
    Input,
    Model,
    Prediction,
    unseen_warnings,
)
from wordshape.tasks.presets import require
from wordshape.tasks.transduce.codec import Codec, Reading
from wordshape.tasks.transduce.lines import Key, Lexicon, LineTransducer, lexicon_key
from wordshape.text.pairs import Data, Layout, Pair
from wordshape.text.records import joined, read_words
from wordshape.text.words import STAND_IN, nfc, tidy

if TYPE_CHECKING:
    from torch import nn

    from wordshape.models.transducer import WordNetwork
    from wordshape.training.problem import Problem


class Transducer(Model):
    """Networks, and a learned edit distance. That aligns for those that cannot, or stands alone."""

    task = "transduce"
    presets = Path(__file__).parent / "presets"
    default_preset = "edit"
    metrics = ("wer", "cer")
    sections = ("words", "glyphs", "edit", "model", "training", "decoding")
    held_out = 0.08, 1000

    def __init__(self, codec: Codec, aligner: LearnedEdit) -> None:
        self.codec, self.aligner, self.settings = codec, aligner, codec.settings
        self.provenance, self.fields = {}, 1 + bool(codec.features.symbols)
        self.lexicon: Lexicon | None = None
        self.architecture = self.settings.model.architecture
        self.is_neural = self.architecture != "learned-edit"

    @property
    def members(self) -> list["WordNetwork"]:
        return cast(list["WordNetwork"], list(self.networks.module.children()))

    @property
    def alphabet(self) -> object:
        return self.codec.source.parts

    def _build(self) -> list["nn.Module"]:
        from wordshape.models.edit_transducer import EditTransducer
        from wordshape.models.transducer import Sizes, WordSeq2Seq

        codec, model = self.codec, self.settings.model
        sizes = Sizes(codec.source.size, len(codec.features), len(codec.target))
        build = EditTransducer if self.architecture == "edit" else WordSeq2Seq
        encoders = model.member_encoders if self.is_neural else []
        return [build(self.settings.updated({"model.encoder": e}), sizes) for e in encoders]

    def with_lexicon(self, lexicon: Data, layout: Layout | None = None) -> Self:
        entries: dict[Key, Counter[str]] = {}
        for source, target in read_words(lexicon, layout, features=self.fields > 1):
            key = lexicon_key(self.codec, *self.codec.fields(source))
            entries.setdefault(key, Counter())[tidy(nfc(target))] += 1
        model = copy(self)
        model.lexicon = entries
        return model

    def explain(self, source: Input, target: str | None = None) -> Explanation:
        codec, line, probability = self.codec, joined(source), None
        written, features = codec.fields(line)
        if "\t" in line and self.fields == 1:
            raise UserError("This model takes no features.")
        check_alignable(len(written))
        if target is None:
            prediction = next(self.stream(line))
            target, probability = prediction.output, prediction.probability
        symbols = codec.form.target(target)
        check_alignable(len(symbols))
        reading = codec.read(written, features)
        read = reading.masking(symbols)
        shown = written if len(written) == len(reading.symbols) else reading.symbols
        has_edits = self.architecture == "edit" and not self.graphs
        if has_edits:
            arcs = self.networks.inspect("arcs", codec.batch([reading], [read]))[0]
            rows = shown if self.settings.model.normalized else ["", *shown]
            script = Script.best(arcs, rows, [*symbols, ""])
        else:
            script = Script.best(self.aligner.arcs(reading.symbols, read), shown, symbols)
        aligner = "model" if has_edits or not self.is_neural else "learned-edit"
        unseen = [symbol for symbol in written if not codec.knows(symbol)]
        unseen += [symbol for symbol in read if symbol not in codec.target]
        return Explanation(line, target, script, aligner, probability, unseen_warnings(unseen))

    def score(self, pairs: Sequence[Pair], scoring: Scoring, beam: int | None = None) -> Scores:
        lines = scoring.lines or ("symbols" if self.codec.form.writes_symbols else "words")
        if not self.codec.features.symbols and any(p.source.partition("\t")[2] for p in pairs):
            raise UserError("The model takes no features. Pass that column by with --columns 1,2.")
        return super().score(pairs, replace(scoring, lines=lines), beam)

    @classmethod
    def read(cls, data: Data, layout: Layout | None = None) -> list[Pair]:
        return read_words(data, layout)

    @classmethod
    def apply(cls, settings: Settings, changes: Mapping[str, Any]) -> Settings:
        if _stops_early(super().apply(settings, changes)) and not _stops_early(settings):
            settings = settings.updated({"decoding.length_penalty": 1})
        return super().apply(settings, changes)

    @classmethod
    def create(cls, pairs: Sequence[Pair], settings: Settings, parent: Self | None = None) -> Self:
        require(settings, architecture=["seq2seq", "edit", "learned-edit"])
        if settings.model.architecture == "seq2seq":
            require(
                settings,
                encoder=["transformer", "rnn"],
                second_encoder=[None, "transformer", "rnn"],
            )
        if parent and not parent.is_neural:
            raise UserError(
                "A `learned-edit` model cannot be fine-tuned. Train it on all the data."
            )
        codec = Codec.learn(pairs, settings, parent.codec if parent else None)
        words = [(codec.read(*codec.fields(s)).symbols, codec.form.target(t)) for s, t in pairs]
        stand_ins = [([STAND_IN], [STAND_IN])] * (1 + len(words) // 50) * codec.form.copies
        return cls(codec, LearnedEdit.fit(words + stand_ins))

    @classmethod
    def restore(cls, symbols: dict[str, Any], arrays: Arrays, settings: Settings) -> Self:
        codec = Codec.restore(symbols, section("source", arrays), settings)
        return cls(codec, LearnedEdit.restore(symbols["aligner"], section("aligner", arrays)))

    def problem(
        self, train: Sequence[Pair], valid: Sequence[Pair], folder: Path, seed: int
    ) -> "Problem | None":
        from wordshape.tasks.transduce.problem import TransductionProblem

        return TransductionProblem(self, train, valid, folder, seed) if self.is_neural else None

    def _describe(self) -> tuple[dict[str, Any], Arrays]:
        (symbols, source), (edits, table) = self.codec.describe(), self.aligner.describe()
        arrays = prefixed("source", source) | prefixed("aligner", table)
        return symbols | {"aligner": edits}, arrays

    def _predict(
        self, texts: Sequence[str], decoding: DecodingSettings, nbest: int | None
    ) -> list[Prediction]:
        outputs = self.codec.target if self.is_neural else self.aligner.target
        lines = LineTransducer(self.codec, self.start, outputs, self.lexicon, decoding, nbest)
        return lines.transduce(texts)

    def start(self, readings: Sequence[Reading]) -> Stepper:
        if not self.is_neural:
            return Generation(self.aligner, [reading.symbols for reading in readings])
        arrays, members = self.codec.batch(readings), range(self.settings.model.members)
        if self.graphs:
            return Mixture([Transducing(self.graphs, member, arrays) for member in members])
        batch = self.networks.tensors(arrays)
        return Mixture([member.start(batch) for member in self.members])


def check_alignable(symbols: int) -> None:
    if symbols > MAX_ALIGNED:
        raise UserError(f"Only texts of up to {MAX_ALIGNED} symbols are aligned.")


def _stops_early(settings: Settings) -> bool:
    """Whether a beam with no length penalty would often find the empty word best."""
    return not (settings.model.normalized or settings.edit.em)
