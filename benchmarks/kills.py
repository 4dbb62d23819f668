"""Kill training at random moments, and fill its disk. Then load and resume what is left.

python benchmarks/kills.py --kills 50

Checkpoints are written at every step, so that many kills land inside a write. Linux only.
"""

import argparse
import logging
import multiprocessing
import time
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import torch

import wordshape
from wordshape.folder import CHECKPOINT, DESCRIPTION, WEIGHTS, read_arrays

PAIRS = [(f"wort {'ab' * n}", f"word {'ba' * n}") for n in range(1, 9)]
SETTINGS = {
    "model": {
        "width": 32,
        "feed_forward": 32,
        "encoder_layers": 1,
        "decoder_layers": 1,
        "filters": 16,
    },
    "training.checkpoint_seconds": 0,
}


def train(folder: Path, steps: int = 120) -> None:
    wordshape.train(
        "translate", PAIRS, valid=PAIRS[:2], out=folder, steps=steps, settings=SETTINGS, resume=True
    )


def inspect(folder: Path) -> str:
    """What the folder holds. Anything unsound raises an error."""
    try:
        wordshape.load(folder).predict("wort ab")
        found = "a model"
    except wordshape.UserError as error:
        if "yet" not in str(error):
            raise
        found = "a checkpoint" if (folder / CHECKPOINT).exists() else "nothing yet, and says so"
    step = (
        read_arrays(folder / CHECKPOINT)[1]["state"]["step"]
        if (folder / CHECKPOINT).exists()
        else 0
    )
    train(folder, step + 1)
    wordshape.load(folder)
    return found


def kill(folder: Path, seconds: float) -> str:
    process = multiprocessing.get_context("fork").Process(target=train, args=[folder])
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    is_inside = any(folder.glob(".partial-*"))
    return f"killed {'inside' if is_inside else 'outside'} a write: {inspect(folder)}"


def fill(folder: Path, name: str, steps: int) -> str:
    """The next write of the file meets a device that has no space left."""
    if steps:
        train(folder, steps)
    (folder / f".partial-{name}").symlink_to("/dev/full")
    try:
        train(folder, steps + 50)
    except wordshape.UserError as error:
        if "No space left" in str(error):
            return f"disk full: {inspect(folder)}"
    raise AssertionError(f"The full disk went unreported for {name}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    kills, rng, outcomes = parser.parse_args().kills, Random(0), Counter()
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    with TemporaryDirectory() as root:

        def fresh() -> Path:
            folder = Path(root, str(rng.getrandbits(64)))
            folder.mkdir()
            return folder

        train(fresh(), 1)  # Imports all that training needs.
        began = time.monotonic()
        train(fresh())
        whole = time.monotonic() - began
        outcomes.update(kill(fresh(), rng.uniform(0, whole)) for _ in range(kills))
        cases = [(CHECKPOINT, 0), (CHECKPOINT, 1), (WEIGHTS, 0), (WEIGHTS, 1), (DESCRIPTION, 1)]
        outcomes.update(fill(fresh(), *case) for case in cases)
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:3}  {outcome}")


if __name__ == "__main__":
    main()
