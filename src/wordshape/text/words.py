"""Cut text into words as a person sees them, setting aside spans that must not change."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

STAND_IN = "\ufffc"
"""What a model reads in place of a protected span: the object replacement character."""

_PROTECTED = regex.compile(
    r"""(
      (?<!\w)(?i:(?:https?|ftp)://|www\.)
        (?:[^\s<>"()]|\([^\s<>"()]{0,200}\))+(?<![.,;:!?'“”‘’«»\]])      # URL
    | (?<![\w.+%-])[\w.+%-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}      # e-mail address
    | \{\{[^{}]{1,80}\}\} | [$%]?\{[^{}]{0,80}\}                         # {{a}} ${a} {a}
    | (?<![\w%])%(?:\(\w{1,40}\)|\d\$)?(?:\.?\d{1,2})?[sdif@](?!\w)      # %s %(a)s %1$d
    | </?[A-Za-z][\w:-]{0,40}(?:\s[^<>]{0,300})?/?>                      # markup
    | (?:(?=\p{Emoji_Presentation}|\p{Emoji}\ufe0f)\X)+                  # emoji
    | \ufffc
    )""",
    regex.VERBOSE,
)
_MAY_BE_PROTECTED = re.compile(r"[@{%<\u2300-\U0010ffff]|://|[wW]{3}\.")  # A quick first look.
_FIRST_CAPITAL = regex.compile(r"(?<![\p{L}\p{M}])\p{Lu}")
_RUN = re.compile(r"\s*\S+")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{Co}}]--[{_UNSPACED}]]"
# Signs count as part of a word, since disguised words use them as letters: "h@u$", "K!nd".
_INSIDE = rf"[{_LETTER}\p{{N}}[\p{{S}}--[\ufffc´`]]@]"
_WORD = regex.compile(
    rf"""(\s*+)(
      \p{{Sc}}(?=\d++(?!{_LETTER})) | \d++(?![\p{{S}}@]?{_LETTER})
    | [{_UNSPACED}][{_UNSPACED}\p{{M}}]*
    | (?:!(?={_LETTER}))?{_INSIDE}+(?:!{_INSIDE}+)*
    | \S
    )""",
    regex.VERBOSE | regex.VERSION1,
)
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}[\p{Cc}--\s]]", regex.VERSION1)
# Powers, fractions and spacing accents stay: NFKC would turn 10² into 102 and 3½ into 31⁄2.
_COMPATIBLE = regex.compile(r"[^\p{No}\p{Sk}\u037a]+|\p{Decomposition_Type=Circle}")


class Word(NamedTuple):
    gap: str
    """The white space before it."""
    text: str
    is_protected: bool = False

    @property
    def visible(self) -> str:
        """What a model reads."""
        return STAND_IN if self.is_protected else self.text


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def tidy(text: str) -> str:
    """With plain single spaces, and none at the ends."""
    return " ".join(text.split())


def lower_first(text: str) -> str:
    """With the first letter of each word in lower case, and as long as before."""
    return _FIRST_CAPITAL.sub(lambda found: found[0].lower()[0], text)


def fold(text: str) -> str:
    """Drop invisible characters and write fullwidth, bold or ligature forms plainly."""
    if text.isascii() and text.isprintable():
        return text
    text = _INVISIBLE.sub("", text)
    if unicodedata.is_normalized("NFKC", text):
        return text
    return _COMPATIBLE.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)


def split_words(text: str, *, folded: bool = False) -> list[Word]:
    """Words, numbers, punctuation marks and protected spans, each with the gap before it.

    Protected spans (URLs, e-mail addresses, placeholders, markup, emoji) keep their exact
    characters. The rest is normalised to NFC, and folded if asked.
    """
    words: list[Word] = []
    parts = _PROTECTED.split(text) if _MAY_BE_PROTECTED.search(text) else [text]
    for plain, protected in zip(parts[::2], [*parts[1::2], None], strict=True):
        plain = nfc(fold(plain) if folded else plain)
        body = plain.rstrip()
        for run in _RUN.findall(body):
            words += _split_common_run(run) if len(run) < 30 else _split_run(run)
        if protected:
            words.append(Word(plain[len(body) :], protected, is_protected=True))
    return words


def _split_run(run: str) -> list[Word]:
    return [Word(gap, word) for gap, word in _WORD.findall(run)]


_split_common_run = lru_cache(maxsize=50_000)(_split_run)


def join_words(words: Iterable[Word]) -> str:
    return "".join([word.gap + word.text for word in words])


def cut_word(word: str, whole: int, stride: int) -> list[str]:
    """Cut a long word into even pieces, each with one character of context on either side.

    The context at the word's ends is a space. Ideographs and syllables carry more than
    letters do, so they go two to a piece.
    """
    if unicodedata.east_asian_width(word[0]) == "W":
        whole = stride = min(stride, 2)
    count = 1 if len(word) <= whole else -(-len(word) // stride)
    edges = [len(word) * index // count for index in range(count + 1)]
    return [f" {word} "[start : end + 2] for start, end in pairwise(edges)]
