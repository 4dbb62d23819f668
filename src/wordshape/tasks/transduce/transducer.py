"""A trained transducer."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import torch
from torch import nn

from wordshape.arrays import Arrays, prefixed, section
from wordshape.edit.generation import Generation
from wordshape.edit.learned import LearnedEdit
from wordshape.edit.script import Script
from wordshape.errors import UserError
from wordshape.metrics import Scores, Scoring
from wordshape.models.batch import to_tensors
from wordshape.models.edit_transducer import EditTransducer
from wordshape.models.transducer import Sizes, WordNetwork, WordSeq2Seq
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
from wordshape.tasks.weights import inherit, load_weights, weights_of
from wordshape.text.pairs import Data, Layout, Pair
from wordshape.text.records import joined, read_words
from wordshape.text.words import STAND_IN, nfc, tidy
from wordshape.training.hardware import best_device

if TYPE_CHECKING:
    from wordshape.training.problem import Problem

NETWORKS: dict[str, type[WordSeq2Seq | EditTransducer]] = {
    "seq2seq": WordSeq2Seq,
    "edit": EditTransducer,
}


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
        sizes = Sizes(codec.source.size, len(codec.features), len(codec.target))
        model = self.settings.model
        build, encoders = NETWORKS.get(model.architecture), (model.encoder, model.second_encoder)
        self.members: list[WordNetwork] = [
            build(
                self.settings.updated({"model.encoder": encoders[at % 2] or model.encoder}), sizes
            )
            for at in range(model.members)
            if build
        ]
        self.device = best_device()
        self.networks = nn.ModuleList(self.members).to(self.device).eval()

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
        if target is None and len(written) <= MAX_ALIGNED:
            prediction = next(self.stream(line))
            target, probability = prediction.output, prediction.probability
        symbols = codec.form.target(target or "")
        if target is None or max(len(written), len(symbols)) > MAX_ALIGNED:
            raise UserError(f"Only texts of up to {MAX_ALIGNED} symbols are aligned.")
        reading = codec.read(written, features)
        read = [STAND_IN if symbol in reading.held else symbol for symbol in symbols]
        shown = written if len(written) == len(reading.symbols) else reading.symbols
        network = next(iter(self.members), None)
        if isinstance(network, EditTransducer):
            with torch.no_grad():
                arcs = network.arcs(to_tensors(codec.batch([reading], [read]), self.device))[0]
            rows = shown if network.is_normalized else ["", *shown]
            script = Script.best(arcs.cpu(), rows, [*symbols, ""])
        else:
            script = Script.best(self.aligner.arcs(reading.symbols, read), shown, symbols)
        aligner = "learned-edit" if isinstance(network, WordSeq2Seq) else "model"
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
    def create(cls, pairs: Sequence[Pair], settings: Settings, parent: Self | None = None) -> Self:
        require(settings, architecture=[*NETWORKS, "learned-edit"])
        if settings.model.architecture == "seq2seq":
            require(
                settings,
                encoder=["transformer", "rnn"],
                second_encoder=[None, "transformer", "rnn"],
            )
        if parent and not parent.members:
            raise UserError(
                "A `learned-edit` model cannot be fine-tuned. Train it on all the data."
            )
        codec = Codec.learn(pairs, settings, parent.codec if parent else None)
        words = [(codec.read(*codec.fields(s)).symbols, codec.form.target(t)) for s, t in pairs]
        stand_ins = [([STAND_IN], [STAND_IN])] * (1 + len(words) // 50) * codec.form.copies
        model = cls(codec, LearnedEdit.fit(words + stand_ins, threads=torch.get_num_threads()))
        if parent:
            inherit(model.networks, parent.networks)
        return model

    @classmethod
    def restore(cls, symbols: dict[str, Any], arrays: Arrays, settings: Settings) -> Self:
        codec = Codec.restore(symbols, section("source", arrays), settings)
        model = cls(codec, LearnedEdit.restore(symbols["aligner"], section("aligner", arrays)))
        load_weights(model.networks, arrays)
        return model

    def problem(
        self, train: Sequence[Pair], valid: Sequence[Pair], folder: Path, seed: int
    ) -> "Problem | None":
        from wordshape.tasks.transduce.problem import TransductionProblem

        return TransductionProblem(self, train, valid, folder, seed) if self.members else None

    def _describe(self) -> tuple[dict[str, Any], Arrays]:
        (symbols, source), (edits, table) = self.codec.describe(), self.aligner.describe()
        arrays = prefixed("source", source) | prefixed("aligner", table) | weights_of(self.networks)
        return symbols | {"aligner": edits}, arrays

    def _predict(
        self, texts: Sequence[str], decoding: DecodingSettings, nbest: int | None
    ) -> list[Prediction]:
        outputs = self.codec.target if self.members else self.aligner.target
        lines = LineTransducer(self.codec, self.start, outputs, self.lexicon, decoding, nbest)
        return lines.transduce(texts)

    def start(self, readings: Sequence[Reading]) -> Stepper:
        if not self.members:
            return Generation(self.aligner, [reading.symbols for reading in readings])
        batch = to_tensors(self.codec.batch(readings), self.device)
        return Mixture([member.start(batch) for member in self.members])
