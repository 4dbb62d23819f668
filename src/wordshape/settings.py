"""Every setting, declared once with its default and its help."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError, model_validator
from pydantic import NonNegativeFloat as Weight
from pydantic import PositiveInt as Count

from wordshape.errors import UserError

Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(ge=0, le=0.9)]
Encoder = Literal["transformer", "rnn", "deep-cnn", "cnn", "unigram"]

SHAPING = ("model", "glyphs", "text", "words")
"""The sections that shape the weights and the symbol tables."""


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )


class TextSettings(Section):
    units: Literal["words", "subwords", "characters", "pixels"] = "words"
    """What the source is cut into: spelled words, subwords, characters or strips of its picture."""
    target: Literal["subwords", "characters"] = "subwords"
    """What a translator writes."""
    normalization: Literal["NFC"] = "NFC"
    """The Unicode normal form of everything that the model reads and writes."""
    fold: bool = True
    """Drop invisible characters from the source and read compatibility forms as plain ones."""
    whole_word: Count = 10
    """Words up to this many characters get one vector."""
    stride: Count = 6
    """Characters per vector in longer words and in text without spaces."""
    subwords: NonNegativeInt = 8000
    """The most merges to learn for one side."""
    subword_count: Count = 25
    """How often a subword must occur to be learned."""
    subword_dropout: Rate = 0.0
    """Chance that a source subword is split in two during training."""


class WordSettings(Section):
    source: Literal["auto", "characters", "symbols"] = "auto"
    """Whether inputs are characters, or symbols separated by spaces. `auto` looks at the data."""
    target: Literal["auto", "characters", "symbols"] = "auto"
    """The same for a transducer's outputs."""
    case: Literal["auto", "ignore", "keep"] = "auto"
    """`auto` keeps the case of inputs only where the case of the outputs varies too."""
    romanize: bool = False
    """Write a matcher's inputs in ASCII first, unless they are symbols."""


class GlyphSettings(Section):
    fonts: tuple[str, ...] = ()
    """Font names or files, tried in order before the built-in fallbacks."""
    size: Annotated[int, Field(ge=8, le=64)] = 20
    """Side of each character's image, in pixels."""
    variance: Annotated[float, Field(gt=0, le=1)] = 0.99
    """Keep the fewest principal components that explain this share of the variance."""
    dimension: Count | None = None
    """Keep this many components instead."""
    whitening: Share = 0.5
    """How far the components are evened out: 0 is plain PCA, and 1 erases likeness of shape."""
    lower_first: bool = False
    """Lower-case the first letter of each word, for the embeddings that read case."""
    pull: Share = 0.75
    """How far an unfamiliar character moves towards the familiar one that it resembles."""
    respell: bool = True
    """Replace foreign letters by the look-alikes that suit the rest of their word."""


class NoiseSettings(Section):
    """A share is that of the training sentences that get this noise in an epoch."""

    typo: Share = 0.5
    """Deleted, inserted, replaced and swapped letters."""
    typo_peak: Weight = 1.2
    """A sentence's rate of typos per word is drawn from 0 to this. From 1 on, each word has one."""
    fixed: str = ""
    """Noise for every sentence, as `wordshape noise` names it: `delete:0.1`."""
    join: Share = 0.1
    """Up to half of the spaces removed."""
    split: Share = 0.08
    """Up to half of the words split."""
    leet: Share = 0.06
    """Up to 60% of letters written as digits or signs."""
    case: Share = 0.15
    """The whole sentence in capitals or in lower case."""


class CopySettings(Section):
    rare: Annotated[int, Field(ge=0)] = 10
    """A word on both sides of a pair is copied if the targets hold it fewer times than this."""
    names: Share = 0.25
    """Chance that the names shared by a pair are swapped for invented ones."""
    numbers: Share = 0.7
    """Chance that the numbers shared by a pair are swapped for random ones."""
    planted: Share = 0.01
    """Chance that a placeholder or number is added to one end of both sides."""


class EditSettings(Section):
    """The weights of the losses of neural string edit distance. Zero switches one off."""

    em: Weight = 1.0
    """Each cell's operations, against their expected share."""
    next_symbol: Weight = 1.0
    """Transduction: the next target symbol."""
    alpha: Weight = 1.0
    """Transduction: the total probability of the pair."""
    cross_entropy: Weight = 1.0
    """Matching: the total probability, against the label."""
    non_match: Weight = 1.0
    """Matching: the non-match class in each cell of an unrelated pair."""
    interpretability: Weight = 0.0
    """Probability that strays from the diagonal."""


class MatchSettings(Section):
    similarities: bool = False
    """Weigh plain string similarities together with the model's own score."""
    negatives: Annotated[int, Field(ge=1, le=20)] = 2
    """Unrelated pairs to draw for each given pair, where all given pairs match."""
    typos: Share = 0.0
    """Calibrate also on this share of the validation texts, each matched with a mistyped copy."""


class LabelSettings(Section):
    ngrams: bool = False
    """Add a linear model of character and word n-grams to the network, if there is one."""
    characters: Count = 1024
    """How much of a text the network reads. The n-grams read all of it."""
    abstain: Share = 0.0
    """Give no label where the best has a lower probability than this."""


class ModelSettings(Section):
    architecture: Literal[
        "seq2seq", "edit", "learned-edit", "levenshtein", "stance", "cls",
        "cnn", "cnn-lstm", "image", "none",
    ] = "seq2seq"  # fmt: skip
    """The kind of model. The presets of each task show which it has."""
    encoder: Encoder = "transformer"
    """What puts a word's symbols in context. Translators take only `transformer`."""
    second_encoder: Encoder | None = None
    """For transducers: the encoder of every second member, since unlike members err apart."""
    normalized: bool = True
    """For `edit` transducers: one softmax over the edits that leave a cell, not that arrive."""
    cell_width: Count = 128
    """For `edit`: size of the vector of each cell of the lattice."""
    members: Annotated[int, Field(ge=1, le=16)] = 1
    """Except in translators: networks that are trained side by side and averaged."""
    embedding: Literal["glyph", "learned", "visual", "one-hot", "random", "shuffled"] = "glyph"
    """How a source symbol becomes a vector. The last four are a frozen table and its controls."""
    reader: str = "word-cnn"
    """What turns symbols into encoder positions: see [Architectures](architectures.md)."""
    factor: Annotated[int, Field(ge=1, le=32)] = 3
    """Characters per encoder position in the readers `lee`, `canine` and `charformer`."""
    decoder_factor: Annotated[int, Field(ge=1, le=32)] = 1
    """Characters per decoder position. Above 1, an LSTM spells them out."""
    character_width: Count = 48
    """Size of a character's vector."""
    filters: Count = 384
    """Convolution filters in a word reader or a classifier."""
    filter_width: Count = 4
    """Characters that one filter sees."""
    width: Count = 256
    """Size of the encoder's and the decoder's vectors."""
    heads: Count = 4
    """Attention heads."""
    feed_forward: Count = 768
    """Inner size of the feed-forward sublayers."""
    encoder_layers: Annotated[int, Field(ge=1, le=64)] = 4
    """Transformer or recurrent layers that read."""
    decoder_layers: Annotated[int, Field(ge=1, le=64)] = 2
    """Transformer or recurrent layers that write."""

    @property
    def has_glyph_table(self) -> bool:
        return self.embedding not in ("learned", "one-hot")

    @property
    def member_encoders(self) -> list[Encoder]:
        both = self.encoder, self.second_encoder or self.encoder
        return [both[at % 2] for at in range(self.members)]

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError("width must be a multiple of twice the number of heads")
        return self


class TrainingSettings(Section):
    batch_tokens: Count = 2400
    """Positions per batch on each side. Small data sets get smaller batches."""
    accumulate: Count = 1
    """Batches that each process adds up for one update."""
    workers: Annotated[int, Field(ge=0, le=64)] | None = None
    """Processes that prepare a translator's batches. By default one, where a core is to spare."""
    learning_rate: Annotated[float, Field(gt=0)] = 4e-3
    """Peak rate. Fine-tuning starts from a quarter of its parent's."""
    weight_decay: Weight = 0.1
    """Decoupled decay of the weight matrices."""
    warmup_steps: Count = 50
    """Steps over which the rate rises."""
    cooldown: Annotated[float, Field(gt=0, le=1)] = 0.6
    """Last share of the budget, over which the rate falls to zero."""
    dropout: Rate = 0.25
    """Dropout at its full strength."""
    dropout_epochs: Weight = 12
    """Epochs over which dropout rises from zero, in each stage, so that short runs get little."""
    symbol_dropout: Rate = 0.0
    """Except in translators: chance that an input symbol is hidden."""
    label_smoothing: Rate = 0.1
    """Probability spread over all outputs."""
    clean_word_loss: Weight = 0.5
    """Weight of the loss that names the clean word from its noisy vector and from its context."""
    averaging: Share = 0.1
    """The saved weights are a moving average over about this share of the steps so far."""
    patience: Count = 5
    """Without a budget, cool down and stop after this many validations with no gain."""
    max_epochs: Annotated[float, Field(gt=0)] | None = None
    """End by this epoch even if minutes are left. `--steps` overrides it."""
    curriculum: tuple[NonNegativeInt, ...] = ()
    """For translators: later stages, each with only so many merges. 0 is characters."""
    first_stage: Annotated[float, Field(gt=0, lt=1)] = 0.4
    """The share of the budget before the curriculum. Its stages share the rest evenly."""
    max_length: Count = 1000
    """Pairs with more characters than this on either side are skipped, and counted."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """`auto` trains in bfloat16 where the hardware has instructions for it."""
    checkpoint_seconds: Weight = 60
    """Time between checkpoints."""


class DecodingSettings(Section):
    beam: Annotated[int, Field(ge=1, le=100)] = 5
    """Hypotheses kept at each step."""
    length_penalty: Weight = 1.0
    """A score is the log-probability divided by the length to this power."""
    method: Literal["beam", "sample", "mbr"] = "beam"
    """For translators: beam search, one sample, or the sample of minimum Bayes risk by chrF."""
    samples: Annotated[int, Field(ge=2, le=100)] = 20
    """Samples that `mbr` chooses among."""
    temperature: Annotated[float, Field(ge=0.01, le=10)] = 1.0
    """Below 1, samples keep closer to the likeliest output."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    """With one seed, a sentence gets the same samples whatever its neighbours."""


class Settings(Section):
    text: TextSettings = TextSettings()
    words: WordSettings = WordSettings()
    glyphs: GlyphSettings = GlyphSettings()
    noise: NoiseSettings = NoiseSettings()
    copying: CopySettings = CopySettings()
    edit: EditSettings = EditSettings()
    matching: MatchSettings = MatchSettings()
    labels: LabelSettings = LabelSettings()
    model: ModelSettings = ModelSettings()
    training: TrainingSettings = TrainingSettings()
    decoding: DecodingSettings = DecodingSettings()

    def updated(self, changes: Mapping[str, Any]) -> "Settings":
        """A copy with changes given as `{"model.width": 128}` or `{"model": {"width": 128}}`."""
        values = self.model_dump()
        for key, value in flatten(changes).items():
            section, _, name = key.partition(".")
            if name not in values.get(section, {}):
                choices = flatten({section: values[section]}) if section in values else values
                raise UserError(f"There is no setting '{key}'. Choose from: {', '.join(choices)}.")
            values[section][name] = value
        try:
            return Settings.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            key = ".".join(map(str, problem["loc"]))
            raise UserError(f"Setting '{key}': {problem['msg']}.") from None


def flatten(sections: Mapping[str, Any]) -> dict[str, Any]:
    """Turn `{"model": {"width": 128}}` into `{"model.width": 128}`."""
    flat: dict[str, Any] = {}
    for key, value in sections.items():
        if isinstance(value, Mapping):
            flat |= {f"{key}.{name}": inner for name, inner in value.items()}
        else:
            flat[key] = value
    return flat


def read_config(path: Path) -> dict[str, Any]:
    """The settings in a TOML file, by dotted key."""
    return flatten(read_toml(path))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None
    except ValueError as error:
        raise UserError(f"{path} is not TOML in UTF-8: {error}.") from None


@dataclass(frozen=True)
class Budget:
    """How long to train. It is false if neither limit is set."""

    minutes: float | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        if self.minutes is not None and self.steps is not None:
            raise UserError("Give --minutes or --steps, not both.")
        if any(n is not None and not 0 < n < math.inf for n in (self.minutes, self.steps)):
            raise UserError("--minutes and --steps take a number above zero.")

    def __bool__(self) -> bool:
        return bool(self.minutes or self.steps)
