"""A trained translator."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import torch

from wordshape.arrays import Arrays, prefixed, section
from wordshape.errors import UserError
from wordshape.models.seq2seq import Seq2Seq
from wordshape.nn.readers import READERS
from wordshape.settings import DecodingSettings, Settings
from wordshape.tasks.model import Model, Prediction
from wordshape.tasks.translate.codec import Codec
from wordshape.tasks.translate.lines import LineTranslator
from wordshape.text.pairs import Pair
from wordshape.training.hardware import best_device

if TYPE_CHECKING:
    from wordshape.training.problem import Problem


class Translator(Model):
    task = "translate"
    presets = Path(__file__).parent / "presets"
    default_preset = "robust"
    metrics = ("bleu", "chrf")

    def __init__(self, codec: Codec) -> None:
        self.codec, self.settings, self.provenance = codec, codec.settings, {}
        self.network = Seq2Seq(self.settings.model, codec.source.size, len(codec.target))
        self.network.to(best_device()).eval()

    @classmethod
    def create(cls, pairs: Sequence[Pair], settings: Settings, parent: Self | None = None) -> Self:
        _check_parts(settings)
        model = cls(Codec.learn(pairs, settings, parent.codec if parent else None))
        if parent:
            weights = model.network.state_dict()
            for name, old in parent.network.state_dict().items():
                # Only symbol tables have grown, and only by rows at their end.
                (weights[name][: len(old)] if old.ndim else weights[name]).copy_(old)
        return model

    @classmethod
    def restore(cls, symbols: dict[str, Any], arrays: Arrays, settings: Settings) -> Self:
        model = cls(Codec.restore(symbols, section("source", arrays), settings))
        weights = section("network", arrays)
        model.network.load_state_dict({name: torch.tensor(w) for name, w in weights.items()})
        return model

    def problem(
        self, train: Sequence[Pair], valid: Sequence[Pair], folder: Path, seed: int
    ) -> "Problem":
        from wordshape.tasks.translate.problem import TranslationProblem

        return TranslationProblem(self, train, valid, folder, seed)

    def _describe(self) -> tuple[dict[str, Any], Arrays]:
        symbols, arrays = self.codec.describe()
        weights = {name: w.cpu().numpy() for name, w in self.network.state_dict().items()}
        return symbols, prefixed("source", arrays) | prefixed("network", weights)

    def _predict(
        self, texts: Sequence[str], decoding: DecodingSettings, nbest: int | None
    ) -> list[Prediction]:
        return LineTranslator(self.codec, self.network.start, decoding, nbest).translate(texts)


def _check_parts(settings: Settings) -> None:
    reader, units = settings.model.reader, settings.text.units
    if reader not in READERS:
        raise UserError(f"There is no reader '{reader}'. Choose from: {', '.join(READERS)}.")
    if READERS[reader].units != units:
        raise UserError(f"The reader '{reader}' needs text.units={READERS[reader].units}.")
    if units == "subwords" and settings.model.embedding == "glyph":
        raise UserError("Subwords have no glyphs. Set model.embedding=learned.")
