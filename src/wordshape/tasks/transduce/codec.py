"""Everything between a transducer's text and its network's numbers."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from wordshape.arrays import Arrays, pad
from wordshape.errors import UserError
from wordshape.settings import Settings, WordSettings
from wordshape.tasks.alphabet import Alphabet, Word
from wordshape.text.pairs import Pair
from wordshape.text.segments import are_symbols, caseless, cut, join, varies_in_case
from wordshape.text.symbols import END, PADDING, Symbols
from wordshape.text.words import STAND_IN, fold

log = logging.getLogger(__name__)

_FEATURE = re.compile(r"[^;,|\s]+")


@dataclass(frozen=True)
class Form:
    """What the training data turned out to be."""

    reads_symbols: bool
    writes_symbols: bool
    ignores_case: bool
    copies: bool
    """Whether targets mostly repeat their source's characters, as in inflection."""

    @classmethod
    def of(cls, sources: Sequence[str], targets: Sequence[str], wish: WordSettings) -> "Form":
        reads, writes = (
            are_symbols(texts) if kind == "auto" else kind == "symbols"
            for kind, texts in ((wish.source, sources), (wish.target, targets))
        )
        case_matters = reads or (not writes and varies_in_case(sources) and varies_in_case(targets))
        ignores_case = not case_matters if wish.case == "auto" else wish.case == "ignore"
        pairs = zip(map(str.lower, sources), map(str.lower, targets), strict=True)
        repeated = sum(character in source for source, target in pairs for character in target)
        copies = reads == writes and repeated > 0.75 * sum(map(len, targets))
        return cls(reads, writes, ignores_case, copies)

    def source(self, text: str) -> list[str]:
        return cut(fold(text), as_symbols=self.reads_symbols)

    def target(self, text: str) -> list[str]:
        return cut(text, as_symbols=self.writes_symbols)

    def cased(self, symbol: str) -> str:
        return _caseless(symbol) if self.ignores_case else symbol


class Reading(NamedTuple):
    """One input, as the network gets it."""

    symbols: list[str]
    features: list[str]
    held: list[str]
    """The unseen symbols for which `symbols` has a stand-in, to be copied."""

    def masking(self, target: Word) -> list[str]:
        """`target` as the network would write it."""
        return [STAND_IN if symbol in self.held else symbol for symbol in target]


@dataclass(frozen=True)
class Codec:
    settings: Settings
    form: Form
    source: Alphabet
    features: Symbols
    target: Symbols
    longest: int
    """The most symbols in a training source."""
    growth: tuple[float, int]
    """No training target is longer than its source times the first, plus the second."""

    @classmethod
    def learn(
        cls, pairs: Sequence[Pair], settings: Settings, parent: "Codec | None" = None
    ) -> "Codec":
        """Learn from training pairs. All symbols of `parent` keep their numbers."""
        words, _, bundles = zip(*(pair.source.partition("\t") for pair in pairs), strict=True)
        written = [pair.target for pair in pairs]
        found = Form.of(words, written, settings.words)
        form = parent.form if parent else found
        if (form.reads_symbols, form.writes_symbols) != (found.reads_symbols, found.writes_symbols):
            raise UserError(
                "The model and this data differ in which side is symbols parted by spaces. "
                "Train without --from."
            )
        log.info(
            "Reading %s%s, and writing %s (the settings words.source, words.case, words.target).",
            "symbols" if form.reads_symbols else "characters",
            " in either case" if form.ignores_case else "",
            "symbols" if form.writes_symbols else "characters",
        )
        sources, targets = list(map(form.source, words)), list(map(form.target, written))
        counts = Counter([STAND_IN] * form.copies)
        for symbol, count in Counter(symbol for word in sources for symbol in word).items():
            counts[form.cased(symbol)] += count
        features = {feature for bundle in set(bundles) for feature in _features(bundle)}
        if features:
            log.info("Reading %d features, such as %s.", len(features), min(features))
        outputs = {symbol for word in targets for symbol in word} | {*STAND_IN * form.copies}
        ratio = 1.5 * max(1, sum(map(len, targets)) / sum(map(len, sources)))
        slack = max(len(t) - ratio * len(s) for s, t in zip(sources, targets, strict=True))
        growth = ratio, max(4, 2 + int(slack))
        return cls(
            settings,
            form,
            Alphabet.learn(counts, settings, parent.source if parent else None),
            (parent.features if parent else Symbols([])).grown(sorted(features)),
            (parent.target if parent else Symbols([])).grown(sorted(outputs)),
            max(parent.longest if parent else 0, *map(len, sources)),
            growth,
        )

    @classmethod
    def restore(cls, description: dict[str, Any], arrays: Arrays, settings: Settings) -> "Codec":
        ratio, slack = description["growth"]
        return cls(
            settings,
            Form(**description["form"]),
            Alphabet.restore(description["source"], arrays, settings),
            Symbols(description["features"]),
            Symbols(description["target"]),
            int(description["longest"]),
            (float(ratio), int(slack)),
        )

    def describe(self) -> tuple[dict[str, Any], Arrays]:
        source, arrays = self.source.describe()
        description = {
            "form": asdict(self.form),
            "source": source,
            "features": self.features.symbols,
            "target": self.target.symbols,
            "longest": self.longest,
            "growth": self.growth,
        }
        return description, arrays

    def fields(self, line: str) -> tuple[list[str], list[str]]:
        """The symbols of a line as it was written, and its features."""
        if not self.features.symbols or not line.strip():
            return self.form.source(line), []
        word, _, bundle = line.partition("\t")
        return self.form.source(word), _features(bundle)

    def knows(self, symbol: str) -> bool:
        return self.form.cased(symbol) in self.source.symbols

    def read(self, written: Word, features: list[str]) -> Reading:
        """Put a known symbol in the place of each unseen one, where there is a fitting one."""
        symbols, held = [], []
        for symbol in written:
            if symbol != STAND_IN and self.knows(symbol):
                symbols.append(self.form.cased(symbol))
            elif self.form.copies and symbol != " ":
                symbols.append(STAND_IN)
                held.append(symbol)
            elif not unicodedata.category(symbol[0]).startswith("M"):
                like = self.source.likeness(symbol)
                choices = (symbol.swapcase(), symbol.upper(), symbol.lower(), like, like.swapcase())
                symbols.append(self.form.cased(next(filter(self.knows, choices), symbol)))
        return Reading(symbols, features, held)

    def limit(self, reading: Reading) -> int:
        """The most symbols to write for this source."""
        return int(self.growth[0] * len(reading.symbols)) + self.growth[1]

    def batch(self, readings: Sequence[Reading], targets: Sequence[Word] = ()) -> Arrays:
        arrays = self.source.batch(source=[reading.symbols for reading in readings])
        known = ([f for f in reading.features if f in self.features] for reading in readings)
        arrays["features"] = pad(
            [self.features.encode(features) or [PADDING] for features in known]
        )
        if targets:
            arrays["target"] = pad([[*self.target.encode(target), END] for target in targets])
        return arrays

    def write(self, symbols: Word, reading: Reading) -> str:
        held = iter(reading.held)
        filled = (next(held, "") if symbol == STAND_IN else symbol for symbol in symbols)
        return join(filter(None, filled), as_symbols=self.form.writes_symbols).strip()


@lru_cache(maxsize=20_000)
def _caseless(symbol: str) -> str:
    return "".join(map(caseless, symbol))


def _features(bundle: str) -> list[str]:
    return sorted(set(_FEATURE.findall(bundle.upper())))
