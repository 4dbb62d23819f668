"""Keyboard layouts, and the slip of a finger to the next key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from wordshape.errors import UserError
from wordshape.noise.units import WORDS, Dice, Kind
from wordshape.text.files import FilePath, read_cells

# Each row lies half a key to the right of the row above it.
LAYOUTS = {
    "qwerty": ["qwertyuiop", "asdfghjkl", "zxcvbnm"],
    "qwertz": ["1234567890ß", "qwertzuiopü", "asdfghjklöä", "yxcvbnm"],
    "azerty": ["&é\"'(-è_çà", "azertyuiop", "qsdfghjklmù", "wxcvbn"],
    "czech": ["+ěščřžýáíé", "qwertzuiopú", "asdfghjklů", "yxcvbnm"],
    "russian": ["йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю"],
}
_AROUND = ((0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0))


@dataclass(frozen=True)
class Keyboard:
    neighbours: Mapping[str, Sequence[str]]
    """For each lower-case letter, the keys beside it."""

    @classmethod
    def load(cls, name: FilePath | None = None, encoding: str = "utf-8") -> Self:
        """A layout by name or from a file. The default is QWERTY, and for Cyrillic the Russian."""
        if name is None:
            return cls.from_rows([*LAYOUTS["qwerty"], "", *LAYOUTS["russian"]])
        if str(name).lower() in LAYOUTS:
            return cls.from_rows(LAYOUTS[str(name).lower()])
        if not Path(name).exists():
            raise UserError(f"'{name}' is neither a file nor a keyboard ({', '.join(LAYOUTS)}).")
        return cls.read(name, encoding)

    @classmethod
    def from_rows(cls, rows: Sequence[str]) -> Self:
        """Only letters count as neighbours, so that a slip never cuts a word in two."""
        keys = {(y, x): key for y, row in enumerate(rows) for x, key in enumerate(row)}
        letters = {place: key for place, key in keys.items() if key.isalpha()}
        around = {
            key: [letters[y + dy, x + dx] for dy, dx in _AROUND if (y + dy, x + dx) in letters]
            for (y, x), key in letters.items()
        }
        return cls(around)

    @classmethod
    def read(cls, path: FilePath, encoding: str = "utf-8") -> Self:
        """Each line is a row of keys, or each line is a key followed by its neighbours."""
        lines = ["".join(cells).lower() for cells in read_cells(path, encoding)]
        letters = [key for line in lines for key in line if key.isalpha()]
        if len(set(letters)) == len(letters):
            keyboard = cls.from_rows(lines)
        else:
            keyboard = cls({line[0]: line[1:] for line in lines})
        is_list = len(keyboard.neighbours) > len(set(letters)) / 3
        if not (is_list and any(keyboard.neighbours.values())):
            raise UserError(
                f"{path} is not a keyboard. Give one row of keys on each line, with no letter "
                "twice, or one key and then its neighbours on each line."
            )
        return keyboard

    @property
    def kind(self) -> Kind:
        return Kind(WORDS, self._slip)

    def _slip(self, word: str, dice: Dice) -> str:
        at = dice.below(len(word))
        if not self.neighbours.get(word[at].lower()):
            places = [at for at, letter in enumerate(word) if self.neighbours.get(letter.lower())]
            if not places:
                return word
            at = dice.pick(places)
        key = dice.pick(self.neighbours[word[at].lower()])
        if word[at].isupper() and len(key.upper()) == 1:
            key = key.upper()
        return word[:at] + key + word[at + 1 :]
