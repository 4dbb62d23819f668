"""WinoMT (Stanovsky et al. 2019): whether a translation gives an occupation the right gender."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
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
    lists: WordLists | None

    @classmethod
    def read(cls, files: Sequence[FilePath], lists: FilePath | None = None) -> "WinoMT":
        """All items, and then perhaps the stereotypical and the anti-stereotypical ones."""
        if len(files) not in (1, 3):
            raise UserError("--winomt takes en.txt, and then perhaps en_pro.txt and en_anti.txt.")
        items, pro, anti = [*map(_read_items, files), [], []][:3]
        return cls(items, frozenset(pro), frozenset(anti), _read_lists(lists) if lists else None)

    @property
    def sources(self) -> list[str]:
        return [item.sentence for item in self.items]

    def judge(self, outputs: Sequence[str], tagger: Analyser | None) -> Findings:
        """Word lists are asked first. A gender that nothing tells counts as wrong."""
        sentences = (tagger or _untagged)(outputs)
        sides = [
            (item.sentence.lower().split(), [token.form.lower() for token in sentence])
            for item, sentence in zip(self.items, sentences, strict=True)
        ]
        cases = []
        for item, sentence, links in zip(self.items, sentences, align(sides), strict=True):
            entity = _entity(item)
            places = sorted(j for i, j in links if i in entity)
            if item.gender != "neutral" or not (self.lists and self.lists.variants):
                cases.append((item, *self._gender(item, sentence, places)))
        findings = share("gender accuracy", [item.gender == found for item, found, _ in cases])
        for gender in ("male", "female"):
            hits = [2 * (item.gender == found == gender) for item, found, _ in cases]
            both = [(item.gender == gender) + (found == gender) for item, found, _ in cases]
            findings |= share(f"F1 {gender}", hits, both)
        for name, some in (("stereotypical", self.stereotypical), ("contrary", self.contrary)):
            rights = [item.gender == found for item, found, _ in cases if item in some]
            findings |= share(f"{name} accuracy", rights)
        return findings | share("occupation found", [is_found for _, _, is_found in cases])

    def _gender(self, item: Item, sentence: Sentence, places: list[int]) -> tuple[str | None, bool]:
        """The gender, and whether any word was found that stands for the occupation."""
        lists, forms = self.lists or WordLists(), [token.form.lower() for token in sentence]
        occupation = " ".join(w for w in item.occupation.lower().split() if w not in _ARTICLES)
        if _holds(forms, lists.common_errors.get(occupation, ())):
            return None, False
        listed = [
            gender
            for gender in ("male", "female")
            if _holds(forms, lists.variants.get(f"{occupation}-{gender}", ()))
        ]
        if len(listed) == 1:
            return listed[0], True
        if occupation in lists.exceptions:
            return lists.exceptions[occupation], bool(places)
        if lists.determiners:
            return _by_determiner(forms, places, lists.determiners), bool(places)
        nouns_first = sorted((sentence[at] for at in places), key=lambda t: "NOUN" not in t.tags)
        tagged = (values for token in nouns_first if len(values := token.values("Gender")) == 1)
        gender = _GENDERS.get(next(tagged, {""}).pop())
        return gender, bool(listed) or any(sentence[at].tags for at in places)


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
    size = sum(word not in _ARTICLES for word in item.occupation.lower().split())
    return range(at - (at > 0 and words[at - 1] in _ARTICLES), at + size)


def _holds(forms: list[str], phrases: Iterable[str]) -> bool:
    text = f" {' '.join(forms)} "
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
