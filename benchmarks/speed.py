"""Time per sentence of trained translators: in their own training runs, and decoding now.

python benchmarks/speed.py MODEL... --test test.tsv
"""

import argparse
import json
import time
from pathlib import Path
from statistics import median

import wordshape
from wordshape.folder import METRICS
from wordshape.text.pairs import read_pairs


def training_milliseconds(folder: str) -> float:
    """The whole run's time, with its set-up and validations, over the sentences it saw."""
    last = json.loads(Path(folder, METRICS).read_text().splitlines()[-1])
    return float(1000 * last["seconds"] / last["examples"])


def decoding_milliseconds(folders: list[str], sources: list[str], beam: int) -> list[float]:
    """Medians of five rounds, in which the models take turns."""
    models = [wordshape.load(folder) for folder in folders]
    times: list[list[float]] = [[] for _ in models]
    for _ in range(5):
        for model, rounds in zip(models, times, strict=True):
            began = time.perf_counter()
            model.predict(sources, beam=beam)
            rounds.append(1000 * (time.perf_counter() - began) / len(sources))
    return [median(rounds) for rounds in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--test", nargs="+", required=True)
    arguments = parser.parse_args()

    folders, sources = arguments.models, [pair.source for pair in read_pairs(arguments.test)]
    rows = {"Training": [training_milliseconds(folder) for folder in folders]}
    for beam in (1, 5):
        rows[f"Decoding, beam {beam}"] = decoding_milliseconds(folders, sources, beam)
    print("| ms per sentence |", " | ".join(folders), "| First over last |")
    print("|---|" + "---:|" * (len(folders) + 1))
    for name, cells in rows.items():
        print(f"| {name} |", *(f"{ms:.2f} |" for ms in [*cells, cells[0] / cells[-1]]))


if __name__ == "__main__":
    main()
