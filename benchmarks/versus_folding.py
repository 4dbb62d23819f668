"""Stress `robust` beside `subword`, and beside the best that can be done without glyphs.

    python benchmarks/versus_folding.py ROBUST SUBWORD NOISY --train train.tsv --test test.tsv \\
        --confusables confusables.txt --out report

NOISY is a subword model trained on the same noise as `robust`. In front of it stands a Unicode
fold: a rare or unseen character loses its accents, or becomes the letter that UTS #39 names.
"""

import argparse
import unicodedata
from collections import Counter
from functools import cache

from robustness import confusables

import wordshape
from wordshape.reports.systems import Function
from wordshape.reports.terminal import print_report
from wordshape.text.pairs import read_pairs

KINDS = ["typo", "keyboard", "ocr", "lookalike", "accents", "leet", "upper", "join"]


def behind_a_fold(model: wordshape.Model, known: set[str], confusables_path: str) -> Function:
    table = confusables(confusables_path, ("",))
    # Where "l" and "I" share their look-alikes, the commoner lower case wins.
    plain = {twin: letter for letter in sorted(table) for twin in table[letter]}

    @cache
    def fold(character: str) -> str:
        if character in known:
            return character
        parts = unicodedata.normalize("NFKD", plain.get(character, character))
        return "".join(plain.get(part, part) for part in parts if not unicodedata.combining(part))

    return lambda texts: model.predict("".join(map(fold, text)) for text in texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs=3)
    for option in ("--train", "--test", "--confusables", "--out"):
        parser.add_argument(option, required=True)
    arguments = parser.parse_args()

    robust, subword, noisy = map(wordshape.load, arguments.models)
    counts = Counter("".join(pair.source for pair in read_pairs(arguments.train)))
    known = {character for character, count in counts.items() if count >= 100}
    systems = {
        "robust": robust,
        "subword": subword,
        "subword + noise + fold": behind_a_fold(noisy, known, arguments.confusables),
    }
    options = {"kinds": KINDS, "rates": [0.2, 0.5], "sample": 500, "out": arguments.out}
    print_report(wordshape.stress(systems, arguments.test, **options))


if __name__ == "__main__":
    main()
