"""How often a German-to-English model carries over numbers, unseen names and protected spans.

python benchmarks/carry_over.py MODEL --train train.tsv --test test.tsv

Values are put into the test sentences that have a name or a number on both sides, and into the
model-written frames below. Names that occur in the training data are left out. An ordinal
such as "5th" counts as its number.
"""

import argparse
import re
from collections.abc import Callable, Sequence
from random import Random

import wordshape
from wordshape.text.pairs import Pair, read_pairs

PEOPLE = """Henrike Jannik Malte Svenja Torben Annika Fynn Leonie Matthis Wiebke Gesine Lorenz
Ottilie Quirin Ronja Mehmet Aylin Zeynep Dimitri Olga Svetlana Piotr Agnieszka Giuseppe Chiara
Joaquín Ximena Thiago Amélie Benoît Siobhan Declan Kwame Chidi Amara Priya Rajesh Ananya Haruto
Sakura Minjun Xiaoming Farid Yasmin Noor Kowalski Lindqvist Nakamura Okonkwo Brandstetter Zoe Ida
Uwe Nils Ravi Ines Oskar Gustav Hedwig Konstantin Bartholomäus"""
PLACES = """Wuppertal Bielefeld Rostock Paderborn Erfurt Göttingen Klagenfurt Winterthur Utrecht
Ljubljana Tampere Gdańsk Tbilisi Windhoek Valparaíso Ouagadougou Chengdu Surabaya Tucson Winnipeg
Ulm Jena Graz Bilbao Trondheim Mombasa Cusco Pune Darmstadt Oldenburg"""
SPANS = """https://example.org/a_b?x=1&y=2 www.example.com/Über anna.k@example.de {name} {0}
{{count}} ${user} %s %(city)s"""
NUMBER_FRAMES = """Ich wohne in Zimmer #.|Das kostet # Euro.|Die Stadt hat # Einwohner.
Meine Nummer ist #.|Wir haben # Bücher verkauft.|Der Zug Nummer # kommt heute später.
Bitte gib den Code # ein.|Sie ist # Kilometer gefahren.|# Menschen waren dort.|Lies Seite #!"""
NAME_FRAMES = """Ich habe gestern mit # gesprochen.|# ist meine beste Freundin.|Wo wohnt #?
Mein Name ist #.|Kennst du Herrn #?|Das Hotel # ist sehr teuer.|Frau # kommt morgen.
Hallo #, wie geht es dir?|Wir warten auf #.|Sag #, dass ich später komme."""
SPAN_FRAMES = """Schreib mir an #.|Mehr dazu findest du unter #|Hallo #, wie geht es dir?
Du hast # neue Nachrichten.|# ist nicht erreichbar.|Bitte öffne # und warte."""


def frames_with(pattern: str, pairs: Sequence[Pair]) -> list[str]:
    """Sources in which one word that both sides share is replaced by `#`."""
    frames = []
    for source, target in pairs:
        found = re.findall(pattern, source)
        if len(found) == 1 and found == re.findall(pattern, target) and "#" not in source:
            frames.append(re.sub(pattern, "#", source))
    return frames


def measure(
    model: wordshape.Model, frames: Sequence[str], draw: Callable[[], str], show: int
) -> str:
    cases = [(frame, draw()) for frame in frames * -(-500 // len(frames))]
    outputs = model.predict([frame.replace("#", value) for frame, value in cases])
    lost = [
        f"    {frame.replace('#', value)}  →  {output}"
        for (frame, value), output in zip(cases, outputs, strict=True)
        if not re.search(rf"(?<!\w){re.escape(value)}(st|nd|rd|th)?(?!\w)", output)
    ]
    return "\n".join([f"{len(frames)} | {1 - len(lost) / len(cases):.1%} |", *lost[:show]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--train", nargs="+", required=True)
    parser.add_argument("--test", nargs="+", required=True)
    parser.add_argument("--show", type=int, default=0, help="failures to print for each row")
    arguments = parser.parse_args()

    model, test, rng = wordshape.load(arguments.model), read_pairs(arguments.test), Random(0)
    seen = set(re.findall(r"\w+", " ".join(map(" ".join, read_pairs(arguments.train))).lower()))
    people, places = ([n for n in ns.split() if n.lower() not in seen] for ns in (PEOPLE, PLACES))

    def number() -> str:
        digits = rng.randint(1, 7)
        return str(rng.randrange(10 ** (digits - 1), 10**digits))

    def written(frames: str) -> list[str]:
        return re.split(r"[|\n]", frames)

    rows: dict[str, tuple[list[str], Callable[[], str]]] = {
        "Numbers, test sentences": (frames_with(r"\b\d+\b", test), number),
        "Numbers, written frames": (written(NUMBER_FRAMES), number),
        "People, test sentences": (frames_with(r"\bTom\b", test), lambda: rng.choice(people)),
        "Places, test sentences": (frames_with(r"\bBoston\b", test), lambda: rng.choice(places)),
        "Names, written frames": (written(NAME_FRAMES), lambda: rng.choice(people + places)),
        "Protected spans, written frames": (
            written(SPAN_FRAMES),
            lambda: rng.choice(SPANS.split()),
        ),
    }
    print("| What | Frames | Carried over |\n|---|---:|---:|")
    for name, (frames, draw) in rows.items():
        print(f"| {name} | {measure(model, frames, draw, arguments.show)}")


if __name__ == "__main__":
    main()
