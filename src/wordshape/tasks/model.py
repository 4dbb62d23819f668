"""What the models of all tasks offer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, overload

from wordshape.arrays import Arrays
from wordshape.errors import UserError
from wordshape.folder import write_model
from wordshape.metrics import Scores, Scoring, score
from wordshape.settings import DecodingSettings, Settings
from wordshape.text.files import MAX_LINE
from wordshape.text.pairs import Data, Layout, Pair, group_references, read_pairs

if TYPE_CHECKING:
    from wordshape.training.problem import Problem

CHUNK = 1024
"""Inputs that are held, sorted and decoded together."""
MAX_NBEST = 100


@dataclass(frozen=True)
class Alternative:
    output: str
    score: float


@dataclass(frozen=True)
class Prediction:
    input: str
    output: str
    score: float
    """The mean log-probability per output token, under the default length penalty."""
    alternatives: tuple[Alternative, ...] = ()
    """With `nbest`: the best distinct outputs in order, `output` first."""
    warnings: tuple[str, ...] = ()


class Model(ABC):
    task: ClassVar[str]
    presets: ClassVar[Path]
    """A folder of TOML files."""
    default_preset: ClassVar[str]
    metrics: ClassVar[tuple[str, ...]]
    """The task's metrics, the main one first."""

    settings: Settings
    provenance: dict[str, Any]
    """The command and the validation scores that made the model."""

    @overload
    def predict(self, texts: str, *, beam: int | None = None) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, texts: Iterable[str], *, beam: int | None = None) -> list[str]: ...
    def predict(self, texts: str | Iterable[str], *, beam: int | None = None) -> str | list[str]:
        """The output for one text, or the outputs for many."""
        if isinstance(texts, str):
            return self.predict([texts], beam=beam)[0]
        return [prediction.output for prediction in self.stream(texts, beam=beam)]

    def stream(
        self, texts: Iterable[str], *, beam: int | None = None, nbest: int | None = None
    ) -> Iterator[Prediction]:
        """Outputs with scores and warnings, in order and in constant memory."""
        if nbest is not None and not 1 <= nbest <= MAX_NBEST:
            raise UserError(f"--nbest takes a number from 1 to {MAX_NBEST}.")
        decoding = self.settings.updated({} if beam is None else {"decoding.beam": beam}).decoding
        remaining = iter([texts] if isinstance(texts, str) else texts)
        while chunk := list(islice(remaining, CHUNK)):
            if any(len(text) > MAX_LINE for text in chunk):
                raise UserError(f"An input has over {MAX_LINE:,} characters. Split it.")
            yield from self._predict(chunk, decoding, nbest)

    def evaluate(
        self,
        test: Data,
        *,
        beam: int | None = None,
        layout: Layout | None = None,
        scoring: Scoring | None = None,
    ) -> Scores:
        """Score on a table, two aligned files or pairs. Rows with one source are its references."""
        references = group_references(read_pairs(test, layout))
        scoring = scoring or Scoring()
        return score(
            self.predict(references, beam=beam),
            list(references.values()),
            replace(scoring, metrics=scoring.metrics or self.metrics),
            sources=list(references),
        )

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_model(folder, *self.describe())

    def describe(self) -> tuple[dict[str, Any], Arrays]:
        """What `restore` needs: JSON and arrays."""
        symbols, arrays = self._describe()
        description = {
            "task": self.task,
            "provenance": self.provenance,
            "settings": self.settings.model_dump(mode="json"),
            "symbols": symbols,
        }
        return description, arrays

    @classmethod
    @abstractmethod
    def create(cls, pairs: Sequence[Pair], settings: Settings, parent: Self | None = None) -> Self:
        """An untrained model for these pairs, or `parent` grown to cover them."""

    @classmethod
    @abstractmethod
    def restore(cls, symbols: dict[str, Any], arrays: Arrays, settings: Settings) -> Self: ...

    @abstractmethod
    def problem(
        self, train: Sequence[Pair], valid: Sequence[Pair], folder: Path, seed: int
    ) -> "Problem":
        """The training of this model, for the loop to run."""

    @abstractmethod
    def _describe(self) -> tuple[dict[str, Any], Arrays]: ...

    @abstractmethod
    def _predict(
        self, texts: Sequence[str], decoding: DecodingSettings, nbest: int | None
    ) -> list[Prediction]: ...
