"""Lemmas and features of words, from any tagger that writes CoNLL-U or from a lemmatiser."""

import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from wordshape import extras
from wordshape.errors import UserError
from wordshape.text.files import FilePath, display_name, read_lines
from wordshape.text.words import nfc, split_words, tidy


class Token(NamedTuple):
    form: str
    lemma: str
    tags: frozenset[str] = frozenset()
    """The part of speech, and each feature with one value: `NOUN`, `Case=Acc`, `Case=Nom`."""

    def values(self, feature: str) -> set[str]:
        return {tag.partition("=")[2] for tag in self.tags if tag.startswith(f"{feature}=")}


Sentence = list[Token]
Analyser = Callable[[Sequence[str]], list[Sentence]]
"""Gives the tokens of each line."""


@dataclass(frozen=True)
class Lemmatiser:
    """simplemma's dictionaries. They give no features."""

    language: str

    def __post_init__(self) -> None:
        extras.require("--language", "simplemma")
        try:
            self(["a"])
        except ValueError:
            raise UserError(
                f"simplemma has no language '{self.language}'. Give a code such as de, or --tagger."
            ) from None

    def __call__(self, lines: Sequence[str]) -> list[Sentence]:
        from simplemma import lemmatize

        return [
            [Token(word.text, lemmatize(word.text, self.language)) for word in split_words(line)]
            for line in lines
        ]


@dataclass(frozen=True)
class Tagger:
    """A shell command that reads UTF-8 lines and prints CoNLL-U."""

    command: str

    def __call__(self, lines: Sequence[str]) -> list[Sentence]:
        distinct = list(dict.fromkeys(filter(None, map(tidy, lines))))
        given = "".join(f"{line}\n" for line in distinct).encode()
        with TemporaryDirectory() as folder, Path(folder, "tagger output").open("wb") as file:
            status = subprocess.run(self.command, shell=True, input=given, stdout=file).returncode
            if status:
                raise UserError(f"The tagger failed with status {status}.")
            try:
                found = dict(zip(distinct, read_analyses(file.name, distinct), strict=True))
            except UserError as error:
                raise UserError(str(error).replace(file.name, "The tagger's output")) from None
        return [found.get(tidy(line), []) for line in lines]


def read_analyses(path: FilePath, lines: Sequence[str]) -> list[Sentence]:
    """The tokens of each line, matched by their letters, however the tagger split sentences."""
    words, sentences = _words(read_lines(path), display_name(path)), []
    for line in lines:
        left, sentence = "".join(nfc(line).split()), Sentence()
        while left:
            written, tokens = next(words, ("", []))
            if not written or not left.startswith(written):
                found = f"has {written[:30]!r}" if written else "ends"
                raise UserError(
                    f"The CoNLL-U {found} where {line[:60]!r} goes on with {left[:30]!r}. "
                    "It must hold every line, in order and with its letters unchanged."
                )
            left = left.removeprefix(written)
            sentence += tokens
        sentences.append(sentence)
    return sentences


def _words(lines: Iterable[str], name: str) -> Iterator[tuple[str, list[Token]]]:
    """Each written word with its tokens, of which "zum" has two."""
    written, last, tokens = "", "", Sentence()
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("#"):
            continue
        if len(fields := nfc(line).split("\t")) != 10:
            raise UserError(f"{name}, line {number}, is not CoNLL-U: it lacks ten columns.")
        index, form, lemma, part, _, features = fields[:6]
        if "-" in index:
            written, last = form, index.partition("-")[2]
        elif "." not in index and form.strip():
            pairs = (feature.partition("=") for feature in features.split("|") if "=" in feature)
            tags = {f"{key}={value}" for key, _, values in pairs for value in values.split(",")}
            tokens.append(Token(form, form if lemma == "_" else lemma, frozenset({part, *tags})))
            if last in ("", index):
                yield "".join((written or form).split()), tokens
                written, last, tokens = "", "", []
