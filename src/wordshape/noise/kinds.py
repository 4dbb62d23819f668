"""The kinds of noise. Each changes what its rate counts and leaves every other character alone."""

import string
from collections.abc import Callable
from random import Random

import regex

# In text without spaces, a stretch of eight letters counts as a word.
_WORD = regex.compile(r"[\p{L}\p{M}]{1,24}(?![\p{L}\p{M}])|[\p{L}\p{M}]{8}")
_INNER_SPACE = regex.compile(r"(?<=\S) (?=\S)")
_LEET = {"a": "44@", "b": "8", "e": "3", "g": "96", "i": "11!", "l": "1|", "o": "0", "s": "55$"}
_LEET |= {"t": "77+", "z": "2"}
_LEET_LETTER = regex.compile(f"[{''.join(_LEET)}{''.join(_LEET).upper()}]")


class Dice(Random):
    """A seeded source of chance, and of the letters that typos bring in."""

    def __init__(self, seed: int | str, letters: str = string.ascii_lowercase) -> None:
        super().__init__(seed)
        self.letters = letters


Edit = Callable[[str, Dice], str]
Kind = Callable[[str, float, Dice], str]


def _delete(word: str, dice: Dice) -> str:
    at = dice.randrange(len(word))
    return word[:at] + word[at + 1 :] or word


def _insert(word: str, dice: Dice) -> str:
    at = dice.randrange(len(word) + 1)
    return word[:at] + dice.choice(dice.letters) + word[at:]


def _replace(word: str, dice: Dice) -> str:
    at = dice.randrange(len(word))
    return word[:at] + dice.choice(dice.letters) + word[at + 1 :]


def _swap(word: str, dice: Dice) -> str:
    if len(word) < 2:
        return word
    at = dice.randrange(len(word) - 1)
    return word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def _typo(word: str, dice: Dice) -> str:
    """One of the four edits, anywhere in the word. An edit that changes nothing is redrawn."""
    while (edited := dice.choice((_delete, _insert, _replace, _swap))(word, dice)) == word:
        pass
    return edited


def _split(word: str, dice: Dice) -> str:
    if len(word) < 2:
        return word
    at = dice.randrange(1, len(word))
    return f"{word[:at]} {word[at:]}"


def _each(unit: regex.Pattern[str], edit: Edit) -> Kind:
    def corrupt(text: str, rate: float, dice: Dice) -> str:
        return unit.sub(lambda hit: edit(hit[0], dice) if dice.random() < rate else hit[0], text)

    return corrupt


KINDS: dict[str, Kind] = {
    "typo": _each(_WORD, _typo),
    "split": _each(_WORD, _split),
    "join": _each(_INNER_SPACE, lambda space, dice: ""),
    "leet": _each(_LEET_LETTER, lambda letter, dice: dice.choice(_LEET[letter.lower()])),
}
"""`KINDS[name](text, rate, dice)`. The rate counts words, spaces, or letters with a leet form."""
