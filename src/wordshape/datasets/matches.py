"""Labelled pairs of cognates and of place names."""

from collections import defaultdict
from functools import partial
from itertools import combinations, product
from random import Random
from typing import NamedTuple

from wordshape.datasets.dataset import Dataset, Request, table
from wordshape.datasets.download import GITHUB, download
from wordshape.text.files import read_lines
from wordshape.text.records import MATCH, NON_MATCH
from wordshape.text.tables import Table

_COGNATES = f"{GITHUB}/PhyloStar/AutoCogPhylo/a417e64458491942f417828f9d48ea9972ce3595/data"
_TOPONYMS = (
    f"{GITHUB}/Living-with-machines/DeezyMatch/b3e550422187a7c5872efbbc469f7071b53bc0ab/dataset"
)
_INDO_EUROPEAN, _AUSTRO_ASIATIC = "data-ie-42-208.tsv", "data-aa-58-200.tsv"
_HEADER = ("left", "right", "label")
_TRAIN, _VALID, _TEST = range(3)
_LEAKY_NEGATIVES, _LEAKY_HELD_OUT = 10, 20_000


class _Entry(NamedTuple):
    concept: str
    doculect: str
    tokens: str
    cogid: str


def _entries(file: str) -> list[_Entry]:
    path = download(f"{_COGNATES}/{file}", "pairs/cognates")
    return [_Entry(*row.values) for row in Table(path, _Entry._fields)]


def _by_concept(file: str, request: Request) -> list[str]:
    """Unordered pairs from different languages. No meaning is in two parts."""
    concepts = defaultdict(list)
    for entry in _entries(file):
        concepts[entry.concept].append(entry)
    parts: list[list[tuple[str, str, str]]] = [[], [], []]
    for index, concept in enumerate(sorted(concepts)):
        parts[{0: _TEST, 1: _TEST, 2: _VALID}.get(index % 10, _TRAIN)] += [
            (a.tokens, b.tokens, MATCH if a.cogid == b.cogid else NON_MATCH)
            for a, b in combinations(concepts[concept], 2)
            if a.doculect != b.doculect
        ]
    return [table(part, _HEADER) for part in parts]


def _by_pair(request: Request) -> list[str]:
    """The protocol of Libovický and Fraser (2022), with a random draw of our own."""
    classes, rng = defaultdict(list), Random(0)
    for entry in _entries(_INDO_EUROPEAN):
        classes[entry.cogid].append(entry.tokens)
    groups = list(classes.values())
    rows = [(a, b, MATCH) for group in groups for a, b in product(group, repeat=2)]
    for _ in range(_LEAKY_NEGATIVES * len(rows)):
        one, other = rng.sample(groups, 2)
        rows.append((rng.choice(one), rng.choice(other), NON_MATCH))
    rng.shuffle(rows)
    held = _LEAKY_HELD_OUT
    return [table(part, _HEADER) for part in (rows[2 * held :], rows[:held], rows[held : 2 * held])]


def _toponyms(request: Request) -> list[str]:
    def part(name: str) -> str:
        path = download(f"{_TOPONYMS}/dataset-string-matching_{name}.txt", "pairs/toponyms")
        rows = (line.split("\t") for line in read_lines(path))
        labels = {"TRUE": MATCH, "FALSE": NON_MATCH}
        return table(((left, right, labels[label]) for left, right, label, *_ in rows), _HEADER)

    return [part(name) for name in ("train", "finetune", "test")]


_RAMA = "The word lists are by Rama, List, Wahle and Jäger (2018), from {}. GPL 3.0."
_IELEX = _RAMA.format("Michael Dunn's IELex")
DATASETS = {
    "cognates-ie": Dataset(partial(_by_concept, _INDO_EUROPEAN), _IELEX),
    "cognates-aa": Dataset(
        partial(_by_concept, _AUSTRO_ASIATIC), _RAMA.format("Paul Sidwell's data")
    ),
    "cognates-ie-leaky": Dataset(
        _by_pair,
        f"{_IELEX} This split leaks: nearly all test matches are in the training part, so a lookup "
        "table scores about 99 F1. Use it only to compare with published figures.",
    ),
    "toponyms": Dataset(
        _toponyms,
        "The names are from GeoNames (CC BY 4.0), paired by Santos, Murrieta-Flores, Calado and "
        "Martins (2018). These subsets come with DeezyMatch, under the MIT licence.",
    ),
}
