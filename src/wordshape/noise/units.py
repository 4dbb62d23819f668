"""What all noise shares: pick units of the text by chance, edit them, and leave the rest alone."""

import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple, TypeVar

import regex

T = TypeVar("T")

_FORMULA_SIGNS = ("=", "+", "-", "@")


class Dice(Random):
    """A seeded source of chance, and of the letters that typos bring in."""

    def __init__(self, seed: int | str, letters: str = string.ascii_lowercase) -> None:
        super().__init__(seed)
        self.letters = letters

    # Quicker than the inherited methods, and built on `random`, whose sequence Python keeps.
    def below(self, limit: int) -> int:
        return int(self.random() * limit)

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.random() * len(options))]


Edit = Callable[[str, Dice], str]


class Unit(NamedTuple):
    """What a rate counts."""

    name: str
    pattern: regex.Pattern[str]
    """Its one group is the whole match."""


def unit(name: str, pattern: str) -> Unit:
    return Unit(name, regex.compile(f"({pattern})"))


# In text without spaces, a stretch of eight letters counts as a word.
WORDS = unit("words", r"\p{L}[\p{L}\p{M}]{0,23}+(?![\p{L}\p{M}])|\p{L}[\p{L}\p{M}]{7}")
LETTERS = unit("letters", r"\p{L}")
SPACES = unit("spaces", r"(?<=\S) ++(?=\S)")


@dataclass(frozen=True)
class Kind:
    unit: Unit
    edit: Edit
    """Returns its input if it cannot change it."""

    def apply(self, text: str, rate: float, dice: Dice) -> tuple[str, int, int]:
        """The noisy text, the number of units that changed, and the number of units."""
        parts: list[str] = self.unit.pattern.split(text)
        changed, random, edit = 0, dice.random, self.edit
        for at in range(1, len(parts), 2):
            if random() < rate and (edited := edit(parts[at], dice)) != parts[at]:
                if at == 1 and not parts[0].strip() and edited.startswith(_FORMULA_SIGNS):
                    continue  # A spreadsheet would run the text.
                parts[at] = edited
                changed += 1
        return "".join(parts), changed, len(parts) // 2

    def __call__(self, text: str, rate: float, dice: Dice) -> str:
        return self.apply(text, rate, dice)[0]
