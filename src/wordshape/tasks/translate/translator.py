"""A trained translator."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from wordshape.arrays import Arrays, prefixed, section
from wordshape.errors import UserError
from wordshape.models.seq2seq import Seq2Seq
from wordshape.nn.readers import READERS
from wordshape.settings import DecodingSettings, Settings
from wordshape.tasks.model import Model, Prediction
from wordshape.tasks.presets import require
from wordshape.tasks.translate.codec import Codec
from wordshape.tasks.translate.lines import LineTranslator
from wordshape.tasks.weights import inherit, load_weights, weights_of
from wordshape.text.pairs import Pair
from wordshape.training.hardware import best_device

if TYPE_CHECKING:
    from wordshape.training.problem import Problem


class Translator(Model):
    task = "translate"
    presets = Path(__file__).parent / "presets"
    default_preset = "robust"
    metrics = ("bleu", "chrf")
    sections = ("text", "glyphs", "noise", "copying", "model", "training", "decoding")

    def __init__(self, codec: Codec) -> None:
        self.codec, self.settings, self.provenance = codec, codec.settings, {}
        self.network = Seq2Seq(self.settings.model, codec.source.size, len(codec.target))
        self.network.to(best_device()).eval()

    @classmethod
    def create(cls, pairs: Sequence[Pair], settings: Settings, parent: Self | None = None) -> Self:
        _check_parts(settings)
        model = cls(Codec.learn(pairs, settings, parent.codec if parent else None))
        if parent:
            inherit(model.network, parent.network)
        return model

    @classmethod
    def restore(cls, symbols: dict[str, Any], arrays: Arrays, settings: Settings) -> Self:
        model = cls(Codec.restore(symbols, section("source", arrays), settings))
        load_weights(model.network, arrays)
        return model

    def problem(
        self, train: Sequence[Pair], valid: Sequence[Pair], folder: Path, seed: int
    ) -> "Problem":
        from wordshape.tasks.translate.problem import TranslationProblem

        return TranslationProblem(self, train, valid, folder, seed)

    def _describe(self) -> tuple[dict[str, Any], Arrays]:
        symbols, arrays = self.codec.describe()
        return symbols, prefixed("source", arrays) | weights_of(self.network)

    def _predict(
        self, texts: Sequence[str], decoding: DecodingSettings, nbest: int | None
    ) -> list[Prediction]:
        return LineTranslator(self.codec, self.network.start, decoding, nbest).translate(texts)


def _check_parts(settings: Settings) -> None:
    require(settings, architecture=["seq2seq"], encoder=["transformer"], members=[1])
    reader, units = settings.model.reader, settings.text.units
    if reader not in READERS:
        raise UserError(f"There is no reader '{reader}'. Choose from: {', '.join(READERS)}.")
    if READERS[reader].units != units:
        raise UserError(f"The reader '{reader}' needs text.units={READERS[reader].units}.")
    if units == "subwords" and settings.model.has_glyph_table:
        raise UserError("Subwords have no glyphs. Set model.embedding=learned.")
