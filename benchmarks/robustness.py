"""BLEU of translators on clean text and on identical noisy copies of it, as a Markdown table.

python benchmarks/robustness.py MODEL... --test test.tsv --confusables confusables.txt
"""

import argparse
import string
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping

import wordshape
from wordshape.noise import KINDS, Dice
from wordshape.text.files import read_lines
from wordshape.text.pairs import group_references, read_pairs

BLEU = wordshape.Scoring(metrics=["bleu"])

Noise = Callable[[str, Dice], str]
Substitutes = Mapping[str, list[str]]


def confusables(path: str, scripts: tuple[str, ...]) -> Substitutes:
    """The letters that Unicode (UTS #39) lists as confusable with each ASCII letter."""
    groups = defaultdict(list)
    for line in read_lines(path):
        if len(fields := line.partition("#")[0].split(";")) == 3:
            character, prototype = ("".join(chr(int(n, 16)) for n in f.split()) for f in fields[:2])
            groups[prototype].append(character)
    prototypes = {member: prototype for prototype, group in groups.items() for member in group}
    return {
        letter: [
            member
            for member in groups[prototypes.get(letter, letter)]
            if member.isalpha()
            and unicodedata.name(member).startswith(scripts)
            and not unicodedata.normalize("NFKC", member).isascii()  # Folding alone undoes those.
        ]
        for letter in string.ascii_letters
    }


def accented() -> Substitutes:
    """Every precomposed accented form of each ASCII letter."""
    forms = defaultdict(list)
    for character in map(chr, range(0xC0, 0x1F00)):
        if (base := unicodedata.normalize("NFD", character)[0]) in string.ascii_letters:
            forms[base].append(character)
    return forms


def substitution(table: Substitutes, share: float) -> Noise:
    """Swap `share` of all letters, or as many as have a substitute."""

    def corrupt(text: str, dice: Dice) -> str:
        places = [at for at, character in enumerate(text) if table.get(character)]
        wanted = int(share * sum(map(str.isalpha, text)) + dice.random())
        chosen = set(dice.sample(places, min(wanted, len(places))))
        return "".join(dice.choice(table[c]) if at in chosen else c for at, c in enumerate(text))

    return corrupt


def conditions(confusables_path: str) -> dict[str, Noise]:
    def kind(name: str, rate: float) -> Noise:
        return lambda text, dice: KINDS[name](text, rate, dice)

    common = confusables(confusables_path, ("CYRILLIC", "GREEK"))
    return {
        "Clean": lambda text, dice: text,
        "One random edit in every word": kind("typo", 1.0),
        "30% of letters Cyrillic or Greek look-alikes": substitution(common, 0.3),
        "30% of letters accented": substitution(accented(), 0.3),
        "30% of letters look-alikes from any script": substitution(
            confusables(confusables_path, ("",)), 0.3
        ),
        "ALL CAPITALS": lambda text, dice: text.upper(),
        "all lower case": lambda text, dice: text.lower(),
        "30% of spaces removed": kind("join", 0.3),
        "30% of words split": kind("split", 0.3),
        "30% leetspeak": kind("leet", 0.3),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--test", nargs="+", required=True)
    parser.add_argument("--confusables", required=True, help="Unicode's confusables.txt")
    parser.add_argument("--beam", type=int)
    parser.add_argument("--show", type=int, default=0, help="outputs to print for each row")
    arguments = parser.parse_args()

    references = group_references(read_pairs(arguments.test))
    models = [wordshape.load(name) for name in arguments.models]
    clean: dict[wordshape.Model, float] = {}
    print("| Test text |", " | ".join(arguments.models), "|\n|---|" + "---:|" * len(models))
    for name, noise in conditions(arguments.confusables).items():
        dice = Dice(name)
        sources = [noise(source, dice) for source in references]
        cells = []
        for model in models:
            outputs = model.predict(sources, beam=arguments.beam)
            bleu = wordshape.score(outputs, list(references.values()), BLEU).values["bleu"]
            cells.append(f"{bleu:.1f} ({bleu / clean.setdefault(model, bleu):.1%})")
            for source, output in list(zip(sources, outputs, strict=True))[: arguments.show]:
                print(f"    {source}  →  {output}")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
