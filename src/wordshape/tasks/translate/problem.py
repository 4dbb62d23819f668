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
from wordshape.training.batches import POOL, Pools
from wordshape.training.hardware import spare_cores
from wordshape.training.problem import Batch, Position

if TYPE_CHECKING:
    from wordshape.tasks.translate.translator import Translator

_TOKEN = 4  # Characters.
_BATCHES_PER_EPOCH, _SMALLEST_BATCH = 30, 400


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
        self.examples = self.data.epoch
        self.clean_word_loss = CleanWordLoss(
            len(self.data.clean_words) + 1, model.settings.model.width
        )
        self.module: nn.Module = nn.ModuleDict(
            {"network": model.network, "clean_word_loss": self.clean_word_loss}
        )
        self.module.to(model.network.device)

    def batches(self, start: Position, stage: int = 0) -> Iterator[Batch]:
        data, settings = self.data, self.model.settings
        if stage:
            merges = settings.training.curriculum[stage - 1]
            data.codec = self.model.codec = data.codec.limited(merges, data.pairs)
        is_spelled = settings.text.target == "characters" or stage
        fitting = data.characters // (_BATCHES_PER_EPOCH * (1 if is_spelled else _TOKEN))
        tokens = min(settings.training.batch_tokens, max(fitting, _SMALLEST_BATCH))
        workers = settings.training.workers
        if workers is None:
            workers = spare_cores(self.model.network.device) if self.examples > POOL else 0
        pools = Pools(data.epoch, data.prepare, data.collate, tokens, self.seed)
        return pools.batches(start, workers)

    def loss(self, content: Arrays) -> Tensor:
        network, settings = self.model.network, self.model.settings.training
        batch = to_tensors(content, network.device)
        vectors = network.read(batch)
        memory = network.encode(vectors, batch)
        loss = network.loss(memory, batch["target"], settings.label_smoothing)
        if "asked" in batch:
            for states in (vectors, memory.states):
                asked = states.flatten(0, 1).index_select(0, batch["asked"])
                naming = self.clean_word_loss(asked, batch["candidates"], batch["answers"])
                loss = loss + settings.clean_word_loss * naming
        return loss
