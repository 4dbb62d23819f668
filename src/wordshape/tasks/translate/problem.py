"""A translator's training, as the loop sees it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from torch import Tensor, nn

from wordshape.arrays import Arrays
from wordshape.models.batch import to_tensors
from wordshape.nn.losses import CleanWordLoss
from wordshape.tasks.problem import ModelProblem
from wordshape.tasks.translate.examples import Examples
from wordshape.text.pairs import Pair
from wordshape.training.batches import bucketed
from wordshape.training.problem import Batch, Position

if TYPE_CHECKING:
    from wordshape.tasks.translate.translator import Translator

_CHARACTERS_PER_TOKEN, _BATCHES_PER_EPOCH, _SMALLEST_BATCH = 4, 30, 400


class TranslationProblem(ModelProblem):
    # chrF moves before BLEU leaves zero, and needs no word boundaries.
    metric = "chrf"
    model: "Translator"

    def __init__(
        self,
        model: "Translator",
        train: Sequence[Pair],
        valid: Sequence[Pair],
        folder: Path,
        seed: int,
    ) -> None:
        super().__init__(model, valid, folder, seed)
        self.data = Examples(train, model.codec)
        self.examples = len(self.data.epoch)
        self.clean_word_loss = CleanWordLoss(
            len(self.data.clean_words) + 1, model.settings.model.width
        )
        self.module: nn.Module = nn.ModuleDict(
            {"network": model.network, "clean_word_loss": self.clean_word_loss}
        )
        self.module.to(model.network.device)

    def batches(self, start: Position) -> Iterator[Batch]:
        data = self.data
        fitting = data.characters // (_CHARACTERS_PER_TOKEN * _BATCHES_PER_EPOCH)
        tokens = min(self.model.settings.training.batch_tokens, max(fitting, _SMALLEST_BATCH))
        buckets = bucketed(data.epoch, data.prepare, tokens=tokens, seed=self.seed, start=start)
        for examples, position in buckets:
            yield Batch(data.collate(examples), len(examples), position)

    def loss(self, content: Arrays) -> Tensor:
        network, settings = self.model.network, self.model.settings.training
        batch = to_tensors(content, network.device)
        vectors = network.read(batch)
        memory = network.encoder(vectors, batch["is_padding"])
        loss = network.loss(memory, batch, batch["target"], settings.label_smoothing)
        if "asked" in batch:
            asked = [x.flatten(0, 1).index_select(0, batch["asked"]) for x in (vectors, memory)]
            naming = sum(
                self.clean_word_loss(x, batch["candidates"], batch["answers"]) for x in asked
            )
            loss = loss + settings.clean_word_loss * naming
        return loss
