"""WinoMT (Stanovsky et al. 2019): whether a translation gives an occupation the right gender."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from wordshape.diagnostics.alignment import align
from wordshape.diagnostics.analyses import Analyser, Sentence, Token
from wordshape.diagnostics.finding import Findings, share
from wordshape.errors import UserError
from wordshape.text.files import FilePath, display_name, read_lines
from wordshape.text.tables import Table
from wordshape.text.words import split_words

_COLUMNS = ("gender", "position", "sentence", "occupation")
_GENDERS = {"Masc": "male", "Fem": "female", "Neut": "neutral"}
_ARTICLES = ("the", "a", "an")

Gender = Literal["male", "female", "neutral"]


class Item(NamedTuple):
    gender: str
    position: int
    sentence: str
    occupation: str

    @property
    def name(self) -> str:
        """The occupation as word lists spell it."""
        return " ".join(word for word in self.occupation.lower().split() if word not in _ARTICLES)


class WordLists(BaseModel, extra="forbid"):
    determiners: dict[str, Gender] = {}
    """German: the gender of each article and pronoun."""
    exceptions: dict[str, Gender] = {}
    """English occupations whose translation has one gender whatever it is."""
    variants: dict[str, list[str]] = {}
    """Czech: the forms of `writer-female` and the like."""
    common_errors: dict[str, list[str]] = {}
    """Words that mistranslate an English occupation."""


@dataclass(frozen=True)
class WinoMT:
    items: list[Item]
    stereotypical: frozenset[Item]
    contrary: frozenset[Item]
    lists: WordLists

    @classmethod
    def read(cls, files: Sequence[FilePath], lists: FilePath | None = None) -> "WinoMT":
        """All items, and then perhaps the stereotypical and the anti-stereotypical ones."""
        if len(files) not in (1, 3):
            raise UserError("--winomt takes en.txt, and then perhaps en_pro.txt and en_anti.txt.")
        items, pro, anti = [*map(_read_items, files), [], []][:3]
        words = _read_lists(lists) if lists else WordLists()
        return cls(items, frozenset(pro), frozenset(anti), words)

    @property
    def sources(self) -> list[str]:
        return [item.sentence for item in self.items]

    def judge(self, outputs: Sequence[str], tagger: Analyser | None) -> Findings:
        """Word lists are asked first. A gender that nothing tells counts as wrong."""
        sentences = (tagger or _untagged)(outputs)
        sides = [
            (item.sentence.lower().split(), _forms(sentence))
            for item, sentence in zip(self.items, sentences, strict=True)
        ]
        cases, named = [], []
        for item, sentence, links in zip(self.items, sentences, align(sides), strict=True):
            entity = _entity(item)
            places = sorted(j for i, j in links if i in entity)
            if item.gender != "neutral" or not self.lists.variants:
                cases.append((item, self._gender(item, sentence, places)))
                # An aligner links some word to any occupation, so only a list can tell this.
                if variants := [*chain(*self._variants(item).values())]:
                    named.append(_holds(sentence, variants))
        findings = share("gender accuracy", [item.gender == found for item, found in cases])
        for gender in ("male", "female"):
            hits = [2 * (item.gender == found == gender) for item, found in cases]
            both = [(item.gender == gender) + (found == gender) for item, found in cases]
            findings |= share(f"F1 {gender}", hits, both)
        for name, some in (("stereotypical", self.stereotypical), ("contrary", self.contrary)):
            rights = [item.gender == found for item, found in cases if item in some]
            findings |= share(f"{name} accuracy", rights)
        return findings | share("occupation found", named)

    def _variants(self, item: Item) -> dict[str, list[str]]:
        return {g: self.lists.variants.get(f"{item.name}-{g}", []) for g in ("male", "female")}

    def _gender(self, item: Item, sentence: Sentence, places: list[int]) -> str | None:
        lists = self.lists
        if _holds(sentence, lists.common_errors.get(item.name, ())):
            return None
        listed = [gender for gender, own in self._variants(item).items() if _holds(sentence, own)]
        if len(listed) == 1:
            return listed[0]
        if item.name in lists.exceptions:
            return lists.exceptions[item.name]
        if lists.determiners:
            return _by_determiner(_forms(sentence), places, lists.determiners)
        nouns_first = sorted((sentence[at] for at in places), key=lambda t: "NOUN" not in t.tags)
        tagged = (values for token in nouns_first if len(values := token.values("Gender")) == 1)
        return _GENDERS.get(next(tagged, {""}).pop())


def _forms(sentence: Sentence) -> list[str]:
    return [token.form.lower() for token in sentence]


def _untagged(lines: Sequence[str]) -> list[Sentence]:
    return [[Token(word.text, word.text) for word in split_words(line)] for line in lines]


def _by_determiner(forms: list[str], places: list[int], determiners: Mapping[str, str]) -> str:
    """The rule of WinoMT's German evaluator, which says "male" where it finds nothing."""
    if any(forms[at].endswith("in") and forms[at] not in determiners for at in places):
        return "female"
    known = [at for at, form in enumerate(forms) if form in determiners]
    if not (places and known):
        return "male"
    return determiners[forms[min(known, key=lambda at: abs(at - places[0]))]]


def _entity(item: Item) -> range:
    """The occupation's words and its article."""
    words, at = item.sentence.lower().split(), item.position
    return range(at - (at > 0 and words[at - 1] in _ARTICLES), at + len(item.name.split()))


def _holds(sentence: Sentence, phrases: Iterable[str]) -> bool:
    text = f" {' '.join(_forms(sentence))} "
    return any(f" {phrase.lower()} " in text for phrase in phrases)


def _read_items(path: FilePath) -> list[Item]:
    items = []
    for row in Table(path, _COLUMNS, default=_COLUMNS):
        gender, position, sentence, occupation = map(str.strip, row.values)
        is_inside = position.isdecimal() and int(position) < len(sentence.split())
        if gender.lower() not in _GENDERS.values() or not is_inside:
            raise UserError(
                f"{display_name(path)}, line {row.line}, needs male, female or neutral, and the "
                "place of a word in its sentence, counted from 0."
            )
        items.append(Item(gender.lower(), int(position), sentence, occupation))
    if not items:
        raise UserError(f"{display_name(path)} holds no sentence.")
    return items


def _read_lists(path: FilePath) -> WordLists:
    try:
        return WordLists.model_validate_json("\n".join(read_lines(path)).lower())
    except ValidationError as error:
        raise UserError(
            f"{display_name(path)} is not a JSON object of {', '.join(WordLists.model_fields)}: "
            f"{error.errors()[0]['msg']}."
        ) from None
