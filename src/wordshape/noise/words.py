"""Edits of one word. None empties it.

The four single edits follow Karpukhin et al. (2019), the shuffles Belinkov and Bisk (2018).
"""

import unicodedata

import regex

from wordshape.noise.units import Dice, Edit

_VOWELS = "aeiouyаеёиоуыэюяαεηιουω"
_MARKED = regex.compile(r"\p{L}\p{M}+")
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060"


def by_letter(edit: Edit) -> Edit:
    """Keep each letter together with its combining marks, by standing one character in for them."""

    def edit_letters(word: str, dice: Dice) -> str:
        if word.isalpha():
            return edit(word, dice)
        marked = dict.fromkeys(_MARKED.findall(word))
        stand_ins = {letter: chr(0xE000 + at) for at, letter in enumerate(marked)}
        edited = edit(_MARKED.sub(lambda hit: stand_ins[hit[0]], word), dice)
        return edited.translate({ord(stand_in): letter for letter, stand_in in stand_ins.items()})

    return edit_letters


def delete(word: str, dice: Dice) -> str:
    at = dice.below(len(word))
    return word[:at] + word[at + 1 :] or word


def insert(word: str, dice: Dice) -> str:
    at = dice.below(len(word) + 1)
    return word[:at] + dice.pick(dice.letters) + word[at:]


def replace(word: str, dice: Dice) -> str:
    at = dice.below(len(word))
    return word[:at] + dice.pick(dice.letters.replace(word[at], "") or word[at]) + word[at + 1 :]


def _exchange(word: str, dice: Dice) -> str:
    places = [at for at in range(len(word) - 1) if word[at] != word[at + 1]]
    if not places:
        return word
    at = dice.pick(places)
    return word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def scramble(word: str, dice: Dice) -> str:
    return "".join(sorted(word, key=lambda letter: dice.random()))


def _inside(edit: Edit) -> Edit:
    """Spare the first and last letters."""
    return lambda word, dice: word[0] + edit(word[1:-1], dice) + word[-1] if word[3:] else word


def _one_of(*edits: Edit) -> Edit:
    """An edit that changes nothing is redrawn. An insertion always changes something."""

    def edit(word: str, dice: Dice) -> str:
        while (edited := dice.pick((insert, *edits))(word, dice)) == word:
            pass
        return edited

    return edit


swap, middle = _inside(_exchange), _inside(scramble)
mixed, typo = _one_of(delete, replace, swap), _one_of(delete, replace, _exchange)


def recase(word: str, dice: Dice) -> str:
    forms = {word.upper(), word.lower(), word.capitalize()} - {word}
    return dice.pick(sorted(forms) or [word])


def elongate(word: str, dice: Dice) -> str:
    """Repeat a vowel, or else the last letter, two to five more times."""
    vowels = [
        at for at, c in enumerate(word) if unicodedata.normalize("NFD", c.lower())[0] in _VOWELS
    ]
    at = dice.pick(vowels or [len(word) - 1])
    return word[:at] + word[at] * (2 + dice.below(4)) + word[at:]


def split(word: str, dice: Dice, wedge: str = " ") -> str:
    if len(word) < 2:
        return word
    at = 1 + dice.below(len(word) - 1)
    return word[:at] + wedge + word[at:]


def hide(word: str, dice: Dice) -> str:
    return split(word, dice, dice.pick(_INVISIBLE))
