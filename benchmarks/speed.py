"""Time per sentence of trained translators: in their own runs, and taking turns now.

python benchmarks/speed.py MODEL... --train train.tsv --test test.tsv
"""

import argparse
import json
import time
from functools import partial
from itertools import takewhile
from pathlib import Path
from statistics import median

from timing import taking_turns

import wordshape
from wordshape.folder import METRICS
from wordshape.settings import Budget
from wordshape.text.pairs import Pair, read_pairs
from wordshape.training.loop import Trainer


def training_milliseconds(folder: str) -> float:
    """The whole run's time, with its set-up and validations, over the sentences it saw."""
    last = json.loads(Path(folder, METRICS).read_text().splitlines()[-1])
    return float(1000 * last["seconds"] / last["examples"])


def update_milliseconds(folders: list[str], pairs: list[Pair]) -> list[float]:
    """Preparing one pool of batches, plus 40 updates in which the models take turns."""
    runs = []
    for folder in folders:
        model = wordshape.load(folder)
        problem = model.problem(pairs, [], Path(folder), 0)
        trainer = Trainer(problem, model.settings.training, Budget(steps=1000), Path(folder))
        trainer.state.examples = 100 * len(pairs)  # So that dropout is at its full strength.
        began = time.perf_counter()
        batches = list(takewhile(lambda batch: not batch.next[0], problem.batches(())))
        runs.append((trainer, batches, time.perf_counter() - began, []))
    for step in range(40):
        for trainer, batches, _, updates in runs:
            began = time.perf_counter()
            trainer.update([batches[step]], trainer.backward([batches[step]]))
            updates.append(time.perf_counter() - began)
    return [
        1000 * (preparing + median(updates) * len(batches)) / sum(b.examples for b in batches)
        for _, batches, preparing, updates in runs
    ]


def decoding_milliseconds(folders: list[str], sources: list[str], beam: int) -> list[float]:
    """Medians of three rounds, in which the models take turns."""
    jobs = {f: partial(wordshape.load(f).predict, sources, beam=beam) for f in folders}
    return [1000 * seconds / len(sources) for seconds in taking_turns(jobs).values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--test", nargs="+", required=True)
    parser.add_argument("--train", nargs="+", required=True)
    arguments = parser.parse_args()

    folders, sources = arguments.models, [pair.source for pair in read_pairs(arguments.test)]
    rows = {
        "Training, whole runs": [training_milliseconds(folder) for folder in folders],
        "Training, taking turns": update_milliseconds(folders, read_pairs(arguments.train)),
    }
    for beam in (1, 5):
        rows[f"Decoding, beam {beam}"] = decoding_milliseconds(folders, sources, beam)
    print("| ms per sentence |", " | ".join(folders), "| First over last |")
    print("|---|" + "---:|" * (len(folders) + 1))
    for name, cells in rows.items():
        print(f"| {name} |", *(f"{ms:.2f} |" for ms in [*cells, cells[0] / cells[-1]]))


if __name__ == "__main__":
    main()
