"""What the models of all tasks offer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, overload

from wordshape import extras
from wordshape.arrays import Arrays, prefixed, section
from wordshape.errors import UserError
from wordshape.folder import GRAPH, write_model
from wordshape.metrics import Scores, Scoring, score
from wordshape.runtime.graphs import Graphs
from wordshape.settings import DecodingSettings, Settings, flatten
from wordshape.text.files import MAX_LINE
from wordshape.text.pairs import Data, Layout, Pair, group_references, read_pairs, split_pairs
from wordshape.text.records import joined

if TYPE_CHECKING:
    from torch import nn

    from wordshape.edit.script import Script
    from wordshape.tasks.networks import Networks
    from wordshape.training.problem import Problem

CHUNK = 1024
"""Inputs that are held, sorted and decoded together."""
MAX_NBEST = 100
MAX_ALIGNED = 300
"""The most symbols on one side of a lattice, whose cost grows with the square."""

Input = str | tuple[str, ...]
"""A line of text, or the fields of one."""


@dataclass(frozen=True)
class Alternative:
    output: str
    score: float
    probability: float | None = None


@dataclass(frozen=True)
class Prediction:
    input: str
    output: Any
    """Text, or a matcher's probability."""
    score: float
    """What ranks outputs. For text, the log-probability under the model's length penalty."""
    alternatives: tuple[Alternative, ...] = ()
    """With `nbest`: the best distinct outputs in order, `output` first."""
    warnings: tuple[str, ...] = ()
    probability: float | None = None
    """A transducer's or a classifier's probability of `output`."""
    in_lexicon: bool | None = None
    """With a lexicon: whether `output` comes from it."""
    is_match: bool | None = None
    """Whether a matcher's probability reaches its threshold."""

    def as_json(self) -> dict[str, Any]:
        """Without the fields that do not apply."""
        return asdict(
            self, dict_factory=lambda items: {k: v for k, v in items if v not in ((), None)}
        )


@dataclass(frozen=True)
class Explanation:
    source: str
    target: str
    script: "Script"
    aligner: str
    """Whose edits these are: `model`, or the `learned-edit` distance that is stored with it."""
    probability: float | None = None
    """A matcher's probability for the pair, or a transducer's for its own output."""
    warnings: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        edits = [{"operation": edit.operation, **asdict(edit)} for edit in self.script.edits]
        return {**vars(self), "script": str(self.script), "edits": edits}


class Model(ABC):
    task: ClassVar[str]
    presets: ClassVar[Path]
    """A folder of TOML files."""
    default_preset: ClassVar[str]
    metrics: ClassVar[tuple[str, ...]]
    """The task's metrics, the main one first."""
    sections: ClassVar[tuple[str, ...]]
    """The sections of the settings that the task reads."""
    held_out: ClassVar[tuple[float, int]] = 0.05, 1000
    """The share of the training pairs to validate on, and the most."""
    can_sample: ClassVar[bool] = False
    can_stream: ClassVar[bool] = False
    """Whether it trains on more pairs than memory holds."""

    settings: Settings
    provenance: dict[str, Any]
    """The command and the validation scores that made the model."""
    fields = 1
    """The tab-separated fields in a line of input."""
    graphs: Graphs | None = None
    """What an exported model runs in place of `networks`."""

    @cached_property
    def networks(self) -> "Networks":
        extras.require("A model that is not exported", "torch")
        from wordshape.tasks.networks import Networks

        return Networks(self._build())

    @property
    @abstractmethod
    def alphabet(self) -> object:
        """What gives the input's characters their vectors: a `GlyphTable`, if shapes do."""

    def load_weights(self, arrays: Arrays) -> None:
        if graphs := section(GRAPH, arrays):
            self.graphs = Graphs(graphs)
        else:
            self.networks.load(section("network", arrays))

    def inherit(self, parent: Self | None) -> None:
        """Draw the first weights, and then take over those that `parent` has."""
        networks = self.networks
        if parent:
            networks.inherit(parent.networks)

    @overload
    def predict(self, texts: str, *, beam: int | None = None) -> Any: ...
    @overload
    def predict(self, texts: Iterable[Input], *, beam: int | None = None) -> list[Any]: ...
    def predict(self, texts: str | Iterable[Input], *, beam: int | None = None) -> Any:
        """The output for one input, or the outputs for many."""
        outputs = [prediction.output for prediction in self.stream(texts, beam=beam)]
        return outputs[0] if self._is_one(texts) else outputs

    def stream(
        self, texts: Iterable[Input], *, beam: int | None = None, nbest: int | None = None
    ) -> Iterator[Prediction]:
        """Outputs with scores and warnings, in order and in constant memory."""
        if nbest is not None and not 1 <= nbest <= MAX_NBEST:
            raise UserError(f"--nbest takes a number from 1 to {MAX_NBEST}.")
        decoding = self.settings.updated({} if beam is None else {"decoding.beam": beam}).decoding
        inputs: Iterable[Any] = [texts] if self._is_one(texts) else texts
        remaining = map(joined, inputs)
        while chunk := list(islice(remaining, CHUNK)):
            if any(len(text) > MAX_LINE for text in chunk):
                raise UserError(f"An input has over {MAX_LINE:,} characters. Split it.")
            yield from self._predict(chunk, decoding, nbest)

    def check(self, line: str) -> None:  # noqa: B027 (most models take any line)
        """Refuse a line of input that the model cannot take."""

    def _is_one(self, texts: object) -> bool:
        if isinstance(texts, tuple) and len(texts) == self.fields > 1:
            return all(isinstance(field, str) and "\t" not in field for field in texts)
        return isinstance(texts, str)

    def explain(self, source: Input, target: str | None = None) -> Explanation:
        """The edits from `source` to `target`, which for a transducer is by default its output."""
        raise UserError(f"Only transducers and matchers explain. This model's task is {self.task}.")

    def with_lexicon(self, lexicon: Data, layout: Layout | None = None) -> Self:
        """A model that looks each word up first. The lexicon has the form of training data."""
        raise UserError(f"Only transducers take a lexicon. This model's task is {self.task}.")

    def abstaining(self, below: float) -> Self:
        """A model whose output is empty where no label reaches this probability."""
        raise UserError(f"Only classifiers abstain. This model's task is {self.task}.")

    def decoding(self, **changes: Any) -> Self:
        """A model that decodes otherwise, as with `method="mbr"`. These are the settings' names."""
        model, given = copy(self), {k: v for k, v in changes.items() if v is not None}
        if given and "decoding" not in self.sections:
            raise UserError(
                f"A model for '{self.task}' does not search, so it takes no {min(given)}."
            )
        model.settings = self.settings.updated({"decoding": given})
        if model.settings.decoding.method != "beam" and not self.can_sample:
            raise UserError("Only translators sample.")
        if model.settings.decoding.method == "beam" and given.keys() & {
            "samples",
            "temperature",
            "seed",
        }:
            raise UserError("--samples, --temperature and --seed need --method sample or mbr.")
        return model

    @classmethod
    def apply(cls, settings: Settings, changes: Mapping[str, Any]) -> Settings:
        """Make a user's changes, refusing those that would have no effect in this task."""
        changed = settings.updated(changes)
        if unused := [key for key in flatten(changes) if key.partition(".")[0] not in cls.sections]:
            raise UserError(
                f"The task '{cls.task}' has no use for '{unused[0]}'. It reads the sections "
                f"{', '.join(cls.sections)}."
            )
        cls.check_settings(changed)
        return changed

    @classmethod
    def check_settings(cls, settings: Settings) -> None:
        if settings.decoding.method != "beam" or settings.training.curriculum:
            raise UserError("Only translators sample, or follow a curriculum.")

    @classmethod
    def hold_out(cls, pairs: Sequence[Pair], size: int, seed: int) -> list[list[Pair]]:
        """About `size` pairs to validate on, and the rest."""
        return split_pairs(pairs, [size], seed)

    @classmethod
    def read(cls, data: Data, layout: Layout | None = None) -> list[Pair]:
        """The task's examples, each a line of input and its right output."""
        return read_pairs(data, layout)

    def evaluate(
        self,
        test: Data,
        *,
        beam: int | None = None,
        layout: Layout | None = None,
        scoring: Scoring | None = None,
    ) -> Scores:
        """Score on a table, two aligned files or rows. Rows with one source are its references."""
        return self.score(self.read(test, layout), scoring or Scoring(), beam)

    def score(self, pairs: Sequence[Pair], scoring: Scoring, beam: int | None = None) -> Scores:
        """`evaluate`, for what `read` has given."""
        references = group_references(pairs)
        return score(
            self.predict(references, beam=beam),
            list(references.values()),
            replace(scoring, metrics=scoring.metrics or self.metrics),
            sources=list(references),
        )

    def as_output(self, reference: str) -> str:
        """A right answer, spelled as the model would spell it."""
        return reference

    def validate(self, pairs: Sequence[Pair]) -> dict[str, float]:
        """Quick scores of the model as it stands in training."""
        return self.decoding(method="beam").score(pairs, Scoring(), beam=1).values

    def tuned(self, valid: Data, layout: Layout | None = None) -> Self:
        """A model with the beam and the length penalty that do best on the validation data."""
        raise UserError(f"Only translators tune their search. This model's task is {self.task}.")

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_model(folder, *self.describe())

    def describe(self) -> tuple[dict[str, Any], Arrays]:
        """What `restore` needs: JSON and arrays."""
        symbols, arrays = self._describe()
        if self.graphs:
            arrays |= prefixed(GRAPH, self.graphs.arrays)
        else:
            arrays |= prefixed("network", self.networks.weights())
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
        """An untrained model for these pairs, with the symbols of `parent` in their places."""

    @classmethod
    @abstractmethod
    def restore(cls, symbols: dict[str, Any], arrays: Arrays, settings: Settings) -> Self: ...

    @abstractmethod
    def problem(
        self, train: Sequence[Pair], valid: Sequence[Pair], folder: Path, seed: int
    ) -> "Problem | None":
        """The training of this model, for the loop to run. None if `create` has done it all."""

    @abstractmethod
    def _build(self) -> "nn.Module | list[nn.Module]": ...

    @abstractmethod
    def _describe(self) -> tuple[dict[str, Any], Arrays]:
        """All but the networks."""

    @abstractmethod
    def _predict(
        self, texts: Sequence[str], decoding: DecodingSettings, nbest: int | None
    ) -> list[Prediction]: ...


def unseen_warnings(unseen: Iterable[str]) -> tuple[str, ...]:
    """One warning that names these symbols, or none if there are none."""
    symbols = list(dict.fromkeys(unseen))
    named = ", ".join(f"{s} (U+{ord(s):04X})" if len(s) == 1 else s[:20] for s in symbols[:10])
    more = f" and {len(symbols) - 10} more" if len(symbols) > 10 else ""
    return (f"characters not seen in training: {named}{more}",) if symbols else ()
