"""Cut a word into the symbols that a word-level model reads or writes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import regex

from wordshape.text.words import nfc, tidy

_HANGUL = re.compile("[가-힣]+")
_MODIFIERS = regex.compile(r"[\p{M}\p{Lm}]")
_WIDE = regex.compile(r"\p{East_Asian_Width=Wide}")
_SAMPLE = 5000


def are_symbols(texts: Sequence[str]) -> bool:
    """Whether texts are spelled in short symbols with spaces between: "K AE T", "t͡ʃ iː z"."""
    lines = [_MODIFIERS.sub("", text).split() for text in texts[:: 1 + len(texts) // _SAMPLE]]
    if sum(len(line) > 1 for line in lines) <= len(lines) / 10:
        return False
    # An ideograph or a syllable counts double: "山田 太郎" is two words, not two symbols.
    sizes = [len(token) + len(_WIDE.findall(token)) for line in lines for token in line]
    return sum(size > 4 for size in sizes) <= len(sizes) / 10 and sum(sizes) <= 2.3 * len(sizes)


def varies_in_case(texts: Iterable[str]) -> bool:
    """Whether more than a few texts depart from the usual one of "word", "Word" and "WORD"."""
    cased = (text for text in texts if text.lower() != text.upper() and len(text) > 1)
    patterns = Counter((text[0].isupper(), text.isupper()) for text in cased)
    return max(patterns.values(), default=0) < 0.99 * patterns.total()


def cut(text: str, *, as_symbols: bool) -> list[str]:
    """Symbols or characters, in NFC, but with Hangul syllables taken apart into their letters."""
    if as_symbols:
        return nfc(text).split()
    return list(_HANGUL.sub(lambda run: unicodedata.normalize("NFD", run[0]), tidy(nfc(text))))


def join(symbols: Iterable[str], *, as_symbols: bool) -> str:
    return nfc((" " if as_symbols else "").join(symbols))


def caseless(character: str) -> str:
    """One character for one: "ς" and "Σ" become "σ", while "ß" stays."""
    folded = character.casefold()
    return folded if len(folded) == 1 else character.lower()[0]
