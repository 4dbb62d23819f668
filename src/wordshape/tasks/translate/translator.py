"""A trained translator."""

import logging
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from wordshape.arrays import Arrays, pad, prefixed, section
from wordshape.errors import UserError
from wordshape.metrics import Scoring
from wordshape.runtime.translating import PieceCache, Translating
from wordshape.search import Stepper
from wordshape.settings import DecodingSettings, Settings, flatten
from wordshape.tasks.model import Model, Prediction
from wordshape.tasks.presets import require
from wordshape.tasks.translate.codec import Codec
from wordshape.tasks.translate.lines import LineTranslator
from wordshape.tasks.translate.sources import Encoded, SpelledSource
from wordshape.text.pairs import Data, Layout, Pair

if TYPE_CHECKING:
    from torch import nn

    from wordshape.models.seq2seq import Seq2Seq
    from wordshape.training.problem import Problem

log = logging.getLogger(__name__)

_BEAMS, _PENALTIES = (1, 2, 5, 10), (1.0, 0.6, 1.4, 0.2)
_NOT_WORTH_IT = 0.1  # The gain in chrF that does not pay for a wider beam.


class Translator(Model):
    task = "translate"
    presets = Path(__file__).parent / "presets"
    default_preset = "robust"
    can_sample = can_stream = True
    metrics = ("bleu", "chrf")
    sections = ("text", "glyphs", "noise", "copying", "model", "training", "decoding")

    def __init__(self, codec: Codec) -> None:
        self.codec, self.settings, self.provenance = codec, codec.settings, {}
        self._pieces = PieceCache()

    @property
    def network(self) -> "Seq2Seq":
        return cast("Seq2Seq", self.networks.module)

    @property
    def alphabet(self) -> object:
        return source.alphabet if isinstance(source := self.codec.source, SpelledSource) else None

    def _build(self) -> "nn.Module":
        from wordshape.models.seq2seq import Seq2Seq

        return Seq2Seq(self.settings.model, self.codec.source.size, len(self.codec.target))

    def start(self, sources: Sequence[Encoded]) -> Stepper:
        source = self.codec.source
        if self.graphs and isinstance(source, SpelledSource):
            pieces = [sentence.units for sentence in sources]
            vectors = self._pieces.vectors(pieces, self.graphs, source.spelled)
            marks = pad([sentence.marks for sentence in sources])
            given: Arrays = {"vectors": vectors, "marks": marks, **source.masks(sources)}
            return Translating(self.graphs, given, self.codec.barred)
        return self.network.start(self.codec.batch(sources))

    @classmethod
    def apply(cls, settings: Settings, changes: Mapping[str, Any]) -> Settings:
        from wordshape.nn.readers import READERS, Downsampler

        changed = super().apply(settings, changes)
        is_asked = "model.factor" in flatten(changes) and changed.model.factor > 1
        if is_asked and not issubclass(READERS[changed.model.reader], Downsampler):
            raise UserError("model.factor needs the reader lee, canine or charformer.")
        return changed

    @classmethod
    def check_settings(cls, settings: Settings) -> None:
        _check_parts(settings)

    @classmethod
    def create(cls, pairs: Sequence[Pair], settings: Settings, parent: Self | None = None) -> Self:
        return cls(Codec.learn(pairs, settings, parent.codec if parent else None))

    @classmethod
    def restore(cls, symbols: dict[str, Any], arrays: Arrays, settings: Settings) -> Self:
        return cls(Codec.restore(symbols, section("source", arrays), settings))

    def tuned(self, valid: Data, layout: Layout | None = None) -> Self:
        """By chrF: first the penalty, at the present beam, and then the beam."""
        pairs = self.read(valid, layout)

        @cache
        def chrf(beam: int, penalty: float) -> float:
            model = self.decoding(method="beam", beam=beam, length_penalty=penalty)
            value = model.score(pairs, Scoring(metrics=["chrf"])).values["chrf"]
            log.info("beam %d  length penalty %.1f  chrf %.2f", beam, penalty, value)
            return value

        penalty = max(_PENALTIES, key=partial(chrf, max(2, self.settings.decoding.beam)))
        best = max(chrf(beam, penalty) for beam in _BEAMS)
        beam = next(beam for beam in _BEAMS if chrf(beam, penalty) >= best - _NOT_WORTH_IT)
        return self.decoding(beam=beam, length_penalty=penalty)

    def problem(
        self, train: Sequence[Pair], valid: Sequence[Pair], folder: Path, seed: int
    ) -> "Problem":
        from wordshape.tasks.translate.problem import TranslationProblem

        return TranslationProblem(self, train, valid, folder, seed)

    def _describe(self) -> tuple[dict[str, Any], Arrays]:
        symbols, arrays = self.codec.describe()
        return symbols, prefixed("source", arrays)

    def _predict(
        self, texts: Sequence[str], decoding: DecodingSettings, nbest: int | None
    ) -> list[Prediction]:
        return LineTranslator(self.codec, self.start, decoding, nbest).translate(texts)


def _check_parts(settings: Settings) -> None:
    from wordshape.nn.readers import READERS, Downsampler

    require(settings, architecture=["seq2seq"], encoder=["transformer"], members=[1])
    reader, units = settings.model.reader, settings.text.units
    if reader not in READERS:
        raise UserError(f"There is no reader '{reader}'. Choose from: {', '.join(READERS)}.")
    if READERS[reader].units != units:
        raise UserError(f"The reader '{reader}' needs text.units={READERS[reader].units}.")
    if units in ("subwords", "pixels") and settings.model.has_glyph_table:
        raise UserError(f"With text.units={units}, set model.embedding=learned.")
    if units in ("characters", "pixels") and settings.training.clean_word_loss:
        raise UserError(f"With text.units={units}, set training.clean_word_loss=0.")
    if settings.model.decoder_factor > 1 and not issubclass(READERS[reader], Downsampler):
        raise UserError("model.decoder_factor needs the reader lee, canine or charformer.")
    stages = list(settings.training.curriculum)
    if stages and units != "subwords" and settings.text.target != "subwords":
        raise UserError("training.curriculum needs subwords on at least one side.")
    if stages != sorted(set(stages), reverse=True):
        raise UserError("training.curriculum takes falling numbers of merges, as in [250, 0].")
