"""Peak memory and time when the corpus, or the input to translate, grows tenfold. Unix only.

python benchmarks/scaling.py data/multi30k/train.tsv --pairs 500000 --lines 5000

The corpus is made of the table's pairs, each with a new word on both sides, so that its vocabulary
keeps growing. Training makes 20 updates, so its time is mostly that of reading and preparing.
"""

import argparse
import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import wordshape
from wordshape.text.pairs import read_pairs

LETTERS = str.maketrans("0123456789", "aeioubdklm")


def measure(title: str, runs: list[list]) -> None:
    found = []
    for arguments in runs:
        began, quiet = time.monotonic(), subprocess.DEVNULL
        process = subprocess.Popen([sys.executable, "-m", "wordshape", *arguments], stdout=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{title} failed.")
        found.append((time.monotonic() - began, usage.ru_maxrss / 1024))
    (seconds, memory), (more_seconds, more_memory) = found
    print(
        f"{title}: {seconds:.0f} s and {memory:,.0f} MB; tenfold {more_seconds:.0f} s and "
        f"{more_memory:,.0f} MB ({more_seconds / seconds:.1f} and {more_memory / memory:.2f} times)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--pairs", type=int, default=500_000)
    parser.add_argument("--lines", type=int, default=5000)
    arguments = parser.parse_args()
    pairs = read_pairs(arguments.table)
    with TemporaryDirectory() as folder:

        def sides(count: int) -> list[Path]:
            paths = [Path(folder, f"{count}.{side}") for side in (0, 1)]
            for side, path in enumerate(paths):
                rows = enumerate(islice(cycle(pairs), count))
                with path.open("w", encoding="utf-8") as file:
                    file.writelines(
                        f"{str(n).translate(LETTERS)} {pair[side]}\n" for n, pair in rows
                    )
            return paths

        train = [
            "train",
            "translate",
            "--steps",
            "20",
            "--out",
            Path(folder, "model"),
            "--overwrite",
        ]
        sizes = arguments.pairs, 10 * arguments.pairs
        measure(f"Training on {sizes[0]:,} pairs", [[*train, "--train", *sides(n)] for n in sizes])
        wordshape.export("de-en", exported := Path(folder, "exported"))
        sizes = arguments.lines, 10 * arguments.lines
        predict = [["predict", exported, sides(n)[0], "--beam", "1", "--json"] for n in sizes]
        measure(f"Translating {sizes[0]:,} lines", predict)


if __name__ == "__main__":
    main()
