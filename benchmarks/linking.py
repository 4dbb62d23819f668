"""Time, memory and recall of linking 50,000 names to 50,000.

python benchmarks/linking.py places data/toponyms data/cmudict/train.tsv

The list holds the right sides of the matches in the toponyms' test part, the other place names,
and words of CMUdict, most of which are surnames. Each name is then sought with one typo, and each
test match by its left side.
"""

import argparse
import resource
import time
from pathlib import Path
from random import Random

import wordshape
from wordshape.edit.retrieval import Index
from wordshape.glyphs.romanizing import romanize
from wordshape.glyphs.table import script
from wordshape.text.records import MATCH, read_matches, read_words

SIZE, CANDIDATES = 50_000, 20


def with_one_typo(name: str, rng: Random) -> str:
    """Delete, insert, replace or swap once, with a letter of the same name."""
    at, letter = rng.randrange(len(name) - 1), rng.choice(name.replace(" ", ""))
    a, b = name[at : at + 2]
    changes = [c for c in (b, a + letter + b, letter + b, b + a) if c != a + b]
    return name[:at] + rng.choice(changes) + name[at + 2 :]


def main_script(name: str) -> str:
    scripts = [script(character) for character in name if character.isalpha()]
    return max(scripts, key=scripts.count, default="")


def report(title: str, model, queries: list[str], partners: list[str], names: list[str]) -> None:
    began = time.perf_counter()
    linked = [[link.text for link in links] for links in model.link(queries, names, top=3)]
    seconds = time.perf_counter() - began
    offers = Index(map(romanize, names)).nearest(list(map(romanize, queries)), CANDIDATES)
    results = {
        "offered": ([names[at] for at in row if at >= 0] for row in offers.tolist()),
        "among the best 3": linked,
        "first": (row[:1] for row in linked),
    }
    shares = (
        f"{name} {sum(p in row for p, row in zip(partners, rows, strict=True)) / len(queries):.1%}"
        for name, rows in results.items()
    )
    print(f"{title}, {len(queries):,} names in {seconds:.0f} s: partner {', '.join(shares)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("toponyms", type=Path)
    parser.add_argument("cmudict")
    parser.add_argument("--part", default="test")
    parser.add_argument("--queries", type=int, default=SIZE)
    arguments = parser.parse_args()
    model, rng = wordshape.load(arguments.model), Random(0)
    rows = read_matches(arguments.toponyms / f"{arguments.part}.tsv")
    matches = [line.split("\t") for line, label in rows if label == MATCH]
    sought = {left for left, _ in matches}
    places = [
        name
        for file in sorted(arguments.toponyms.glob("*.tsv"))
        for line, _ in read_matches(file)
        for name in line.split("\t")
        if name not in sought and len(name) > 2
    ]
    words = sorted({w.title() for w, _ in read_words(arguments.cmudict) if len(w) > 2})
    rng.shuffle(words)
    names = list(dict.fromkeys([*(right for _, right in matches), *places, *words]))[:SIZE]

    asked = [name for name in rng.sample(names, arguments.queries) if len(name) > 1]
    report("One typo", model, [with_one_typo(name, rng) for name in asked], asked, names)
    for title, is_same in (("Other names in one script", True), ("Across scripts", False)):
        some = [m for m in matches if (main_script(m[0]) == main_script(m[1])) == is_same]
        report(title, model, [left for left, _ in some], [right for _, right in some], names)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    main()
