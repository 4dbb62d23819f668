"""Compose kinds of noise, seed them, and count what they did."""

import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import regex

from wordshape.errors import UserError
from wordshape.noise.keyboards import Keyboard
from wordshape.noise.kinds import KINDS
from wordshape.noise.letters import lookalike
from wordshape.noise.misspellings import Misspellings
from wordshape.noise.units import Dice, Kind
from wordshape.text.files import FilePath

_NOT_LATIN = regex.compile(r"[^\P{L}\p{Latin}]")


@dataclass
class Achieved:
    """What one kind has done. A chosen unit may be impossible to change, as "a" is to delete."""

    kind: str
    asked: float | None
    counts: str
    """The unit of the rate."""
    changed: int
    units: int
    rate: float = field(init=False)

    def __post_init__(self) -> None:
        self.rate = self.changed / max(1, self.units)

    def __str__(self) -> str:
        return (
            f"{self.kind}: changed {self.changed:,} of {self.units:,} {self.counts}, "
            f"an achieved rate of {self.rate:.1%}"
        )


@dataclass
class _Step:
    name: str
    kind: Kind
    rate: float
    dice: Dice
    changed: int = 0
    units: int = 0


class Noise:
    """Corrupts one line after another, with fresh chance for each.

    `kind` is a name from `KINDS`, or several joined by `+`, which apply in that order. Each may
    have a rate of its own: `"keyboard+lookalike:0.05"`.
    """

    def __init__(
        self,
        kind: str,
        rate: float = 0.1,
        seed: int = 0,
        *,
        keyboard: Keyboard | FilePath | None = None,
        errors: Misspellings | FilePath | None = None,
        fonts: Sequence[str] = (),
    ) -> None:
        own = _own_kinds(keyboard, errors, tuple(fonts))
        self._steps: list[_Step] = []
        for index, part in enumerate(regex.split("[+,]", kind)):
            name, asked = parse_kind(part, rate)
            if name == "natural" and name not in own:
                raise UserError(
                    "The kind 'natural' needs a table of errors (--errors; `wordshape data typos` "
                    "fetches some) or noisy and clean text to learn one from (--pairs)."
                )
            dice = Dice(f"{seed}/{index}/{name}")
            self._steps.append(_Step(name, own.get(name, KINDS[name]), asked, dice))

    def __call__(self, line: str) -> str:
        letters = _letters_for(line)
        for step in self._steps:
            step.dice.letters = letters
            line, changed, units = step.kind.apply(line, step.rate, step.dice)
            step.changed += changed
            step.units += units
        return line

    @property
    def achieved(self) -> list[Achieved]:
        """The counts over all lines so far, for each kind in order."""
        return [Achieved(s.name, s.rate, s.kind.unit.name, s.changed, s.units) for s in self._steps]


@overload
def corrupt(text: str, kind: str, rate: float = 0.1, seed: int = 0, **options: Any) -> str: ...
@overload
def corrupt(
    text: Iterable[str], kind: str, rate: float = 0.1, seed: int = 0, **options: Any
) -> list[str]: ...
def corrupt(
    text: str | Iterable[str], kind: str, rate: float = 0.1, seed: int = 0, **options: Any
) -> str | list[str]:
    """A noisy copy of a text or of lines. It depends on the arguments, `Noise`'s, alone."""
    noise = Noise(kind, rate, seed, **options)
    if isinstance(text, str):
        return "\n".join(map(noise, text.split("\n")))
    return list(map(noise, text))


def parse_kind(part: str, default_rate: float) -> tuple[str, float]:
    name, has_rate, written = part.strip().lower().partition(":")
    if name not in KINDS:
        raise UserError(f"There is no kind of noise '{name}'. Choose from: {', '.join(KINDS)}.")
    try:
        if 0 <= (rate := float(written) if has_rate else default_rate) <= 1:
            return name, rate
    except ValueError:
        pass
    raise UserError(
        f"A rate is a share from 0 to 1, not '{written if has_rate else default_rate}'."
    )


def _own_kinds(
    keyboard: Keyboard | FilePath | None,
    errors: Misspellings | FilePath | None,
    fonts: tuple[str, ...],
) -> dict[str, Kind]:
    if not isinstance(keyboard, Keyboard):
        keyboard = Keyboard.load(keyboard)
    kinds = {"keyboard": keyboard.kind, "lookalike": lookalike(fonts)}
    if errors is not None:
        table = errors if isinstance(errors, Misspellings) else Misspellings.read(errors)
        kinds["natural"] = table.kind
    return kinds


def _letters_for(line: str) -> str:
    """The letters that typos bring in: a to z, or the line's own if it is in another script."""
    others = [] if line.isascii() else _NOT_LATIN.findall(line.lower())
    if others and 2 * len(others) > sum(map(str.isalpha, line)):
        return "".join(sorted(set(others)))
    return string.ascii_lowercase
