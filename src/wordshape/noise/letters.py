"""Noise that swaps letters for others: leetspeak, accents, look-alikes and OCR errors."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

import regex

from wordshape.noise.units import LETTERS, Dice, Kind, unit

_LEET = {"a": "44@", "b": "8", "e": "3", "g": "96", "i": "11!", "l": "1|", "o": "0", "s": "55$"}
_LEET |= {"t": "77+", "z": "2"}

# Model-written. In "a/b" either is misread as the other; in "a>b" only the first as the second.
_OCR = """rn/m in>m ni>m m>in m>ni cl/d vv>w w>vv li/h ri>n ii>u ü>ii ll>U fi>h c/e c/o e>o a>o n/u
h/b f/t s>f i/l l/I l/1 i>1 I>1 t>l r>t v/y g>q g>9 o>0 O/0 O/Q O>D S/5 B/8 C/G E>F Z>2 ß>B ä>a
ö>o ü>u é>e è>e é/è à>a ç>c и/н н/п ш/щ ы>ьі ь/ъ й>и з/э л/п е/с б>6 о>0 ν/υ ο/σ"""
_ACCENT = regex.compile("[\u0300-\u036f]")


def _substitution(counts: str, table: Mapping[str, Sequence[str]]) -> Kind:
    longest_first = sorted(table, key=len, reverse=True)
    return Kind(unit(counts, "|".join(longest_first)), lambda old, dice: dice.pick(table[old]))


def _misreadings() -> dict[str, list[str]]:
    table = defaultdict(list)
    for rule in _OCR.split():
        printed, read = regex.split("[/>]", rule)
        table[printed].append(read)
        if "/" in rule and read.isalpha():  # Numbers stay as they are.
            table[read].append(printed)
    return table


def _without_accents(letter: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFD", letter))


@cache
def _accented_forms() -> dict[str, list[str]]:
    forms = defaultdict(list)
    for letter in map(chr, [*range(0xC0, 0x500), *range(0x1E00, 0x1F00)]):
        if len(parts := unicodedata.normalize("NFD", letter)) == 2:
            forms[parts[0]].append(letter)
    return forms


def _toggle_accent(letter: str, dice: Dice) -> str:
    if (plain := _without_accents(letter)) != letter:
        return plain
    return dice.pick(_accented_forms().get(letter, letter))


def lookalike(fonts: tuple[str, ...] = ()) -> Kind:
    """After Eger et al. (2019). The fonts are read at the first edit."""
    if fonts:
        from wordshape.glyphs.atlas import atlas

        atlas(fonts)  # Refuses a missing font before any output.

    def edit(letter: str, dice: Dice) -> str:
        from wordshape.glyphs.atlas import atlas

        return dice.pick(atlas(fonts).lookalikes(letter) or letter)

    return Kind(LETTERS, edit)


LEET = _substitution(
    "letters with a leet form", _LEET | {letter.upper(): _LEET[letter] for letter in _LEET}
)
OCR = _substitution("confusable letters and pairs", _misreadings())
ACCENTS = Kind(
    unit("letters", r"(?=\p{L})[\p{Latin}\p{Greek}\p{Cyrillic}][\u0300-\u036f]*"), _toggle_accent
)
