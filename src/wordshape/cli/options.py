"""Options that several commands share."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal

from cyclopts import Parameter, validators

import wordshape

Files = Annotated[list[str], Parameter(consume_multiple=True, allow_leading_hyphen=False)]
Input = Annotated[str, Parameter(allow_leading_hyphen=True)]
Threads = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=1024))]


@Parameter(name="*")
@dataclass(frozen=True)
class Reading:
    _: KW_ONLY
    columns: str | None = None
    """A table's columns in the task's order, by name or number: `de,en` or `2,3`."""
    encoding: str = "utf-8"
    """The encoding of the input files."""

    def layout(self) -> "wordshape.Layout":
        return wordshape.Layout(self.columns.split(",") if self.columns else None, self.encoding)


@Parameter(name="*")
@dataclass(frozen=True)
class Search:
    _: KW_ONLY
    method: Literal["beam", "sample", "mbr"] | None = None
    """How a translator chooses: beam search, sampling, or minimum Bayes risk among samples."""
    samples: int | None = None
    """Samples for `mbr`; 20 by default."""
    temperature: float | None = None
    """Below 1, samples keep closer to the likeliest output."""
    seed: int | None = None
    """The seed of the samples."""
    length_penalty: float | None = None
    """Higher favours longer outputs. By default the model's own."""


@Parameter(name="*")
@dataclass(frozen=True)
class Metrics:
    _: KW_ONLY
    metric: Files | None = None
    """`bleu`, `chrf`, `wer`, `cer`, `accuracy`, `f1` or `comet`."""
    beta: float = 2
    """How much more chrF weighs recall than precision."""
    lines: Literal["sentences", "words", "symbols"] | None = None
    """What a line holds, for WER and CER. By default it is told from the references."""
    positive: str | None = None
    """Give the F1 of this label alone, not the mean over all labels."""
    comet: str | None = None
    """A COMET checkpoint that you trust: loading one can run code."""

    def scoring(self) -> "wordshape.Scoring":
        names = [name.lower() for name in listed(self.metric)]
        return wordshape.Scoring(
            metrics=names,
            beta=self.beta,
            lines=self.lines,
            positive=self.positive,
            comet=self.comet,
        )


@Parameter(name="*")
@dataclass(frozen=True)
class NoiseSources:
    _: KW_ONLY
    keyboard: str | None = None
    """For `keyboard`: `qwerty`, `qwertz`, `azerty`, `czech`, `russian`, or a file."""
    errors: str | None = None
    """For `natural`: a file with a correct word and its wrong forms on each line."""
    pairs: Files | None = None
    """For `natural`: noisy and clean text to learn from, as a table or two aligned files."""
    font: list[str] | None = None
    """For `lookalike`: a font to try before the built-in ones. May be repeated."""

    def options(self, encoding: str) -> dict[str, Any]:
        from wordshape.noise import Keyboard, Misspellings

        if self.errors and self.pairs:
            raise wordshape.UserError("Give --errors or --pairs, not both.")
        options = {"keyboard": Keyboard.load(self.keyboard, encoding), "fonts": self.font or ()}
        if self.pairs:
            return options | {"errors": Misspellings.from_files(self.pairs, encoding)}
        return options | {"errors": self.errors and Misspellings.read(self.errors, encoding)}


def listed(values: list[str] | None) -> list[str]:
    """Values that were separated by spaces or by commas."""
    return [part.strip() for value in values or () for part in value.split(",") if part.strip()]


def load(
    model: str, lexicon: str | None, encoding: str, search: Search | None = None
) -> "wordshape.Model":
    loaded = wordshape.load(model).decoding(**vars(search or Search()))
    if lexicon is None:
        return loaded
    return loaded.with_lexicon(lexicon, wordshape.Layout(encoding=encoding))
