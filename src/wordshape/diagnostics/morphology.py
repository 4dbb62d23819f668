"""Contrast, agreement and consistency tests in the style of Morpheval (Burlot and Yvon 2017)."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from wordshape.diagnostics.analyses import Analyser, Sentence, Token
from wordshape.diagnostics.finding import Findings, share
from wordshape.errors import UserError
from wordshape.text.files import FilePath, display_name
from wordshape.text.tables import Table

log = logging.getLogger(__name__)

_COLUMNS = ("id", "sentence")
# What the tests of the WMT18 English suite ask of a language with number, tense and case.
RULES = {
    "pos_neg": "contrast Polarity=Neg PronType=Neg",
    "sing_plur": "contrast NOUN+Number=Plur",
    "pron_sing_plur": "contrast PRON+Number=Plur",
    "masc_fem_pron": "contrast PRON+Gender=Fem",
    "pres_past": "contrast Tense=Past VERB+VerbForm=Part",
    "pres_fut": "contrast Tense=Fut lemma=werden",
    "comp_adj": "contrast Degree=Cmp",
    "complex_np": "agreement ADJ NOUN Gender Number Case",
}


@dataclass(frozen=True)
class Suite:
    """Lines of `TEST:ID.N<tab>sentence`. TEST is a name in `RULES`, or a rule written out."""

    sources: list[str]
    groups: dict[tuple[str, str], list[int]]
    """The lines of each test and id, ordered by N."""

    @classmethod
    def read(cls, path: FilePath) -> "Suite":
        sources, groups = [], defaultdict[tuple[str, str], list[tuple[int, int]]](list)
        for at, row in enumerate(Table(path, _COLUMNS, default=_COLUMNS)):
            group, _, number = row.values[0].strip().rpartition(".")
            if ":" not in group or not number.isdecimal():
                place = f"{display_name(path)}, line {row.line},"
                raise UserError(f"{place} does not begin with TEST:ID.N, as in pos_neg:7.2.")
            sources.append(row.values[1].strip())
            groups[group.partition(":")[0], group].append((int(number), at))
        known = {
            key: [at for _, at in sorted(lines)] for key, lines in groups.items() if _rule(key[0])
        }
        if lonely := [group for (_, group), lines in known.items() if len(lines) < 2]:
            raise UserError(f"{display_name(path)}: {lonely[0]} has only one sentence.")
        if not known:
            raise UserError(f"{display_name(path)} has none of the tests {', '.join(RULES)}.")
        if others := sorted({test for test, _ in groups.keys() - known}):
            log.warning("No rule scores these tests: %s.", ", ".join(others))
        return cls(sources, known)

    @property
    def scored(self) -> list[int]:
        """The lines that some rule reads."""
        return [at for lines in self.groups.values() for at in lines]

    def judge(self, outputs: Sequence[str], tagger: Analyser) -> Findings:
        """`outputs` are those of the `scored` lines."""
        sentences = dict(zip(self.scored, tagger(outputs), strict=True))
        by_test, by_kind = defaultdict(list), defaultdict(list)
        for (test, _), lines in self.groups.items():
            kind, *terms = _rule(test)
            check = {"contrast": _contrasts, "agreement": _agrees, "consistency": _entropy}[kind]
            result = check([sentences[at] for at in lines], terms)
            by_test[test].append(result)
            by_kind[f"{kind} entropy" if kind == "consistency" else kind].append(result)
        scored = (share(name, results) for name, results in (by_kind | by_test).items())
        return {name: finding for findings in scored for name, finding in findings.items()}


def _rule(test: str) -> list[str]:
    words = RULES.get(test.lower(), test).split()
    least = {"contrast": 2, "agreement": 4, "consistency": 3}
    return words if words and len(words) >= least.get(words[0], math.inf) else []


def _new(sentence: Sentence, others: Sequence[Sentence]) -> list[Token]:
    """The words by which a translation differs: those that some other lacks."""
    shared = set.intersection(*({token.form.lower() for token in other} for other in others))
    return [token for token in sentence if token.form.lower() not in shared]


def _bears(token: Token, term: str) -> bool:
    return {*term.split("+")} <= token.tags | {f"lemma={token.lemma.lower()}"}


def _contrasts(group: Sequence[Sentence], terms: Sequence[str]) -> float:
    """Whether a new word of the last translation bears one of the terms."""
    return any(_bears(token, term) for token in _new(group[-1], group[:1]) for term in terms)


def _agrees(group: Sequence[Sentence], terms: Sequence[str]) -> float:
    """Whether two new words, of the first two terms, can share each of the features."""
    new = _new(group[-1], group[:1])
    firsts, seconds = ([token for token in new if _bears(token, term)] for term in terms[:2])
    return any(
        one is not other and all(one.values(f) & other.values(f) for f in terms[2:])
        for one, other in product(firsts, seconds)
    )


def _entropy(group: Sequence[Sentence], terms: Sequence[str]) -> float:
    """Of a feature over the words that vary, from 0 to 1. Each missing value is a distinct one."""
    term, feature = terms[:2]
    readings = [
        {
            value
            for token in _new(own, group)
            if _bears(token, term)
            for value in token.values(feature)
        }
        for own in group
    ]
    votes = Counter(value for values in readings for value in values)
    chosen = Counter(
        max(sorted(values), key=votes.__getitem__) if values else at
        for at, values in enumerate(readings)
    )
    size = len(group)
    return sum(count * math.log(size / count) for count in chosen.values()) / size / math.log(size)
