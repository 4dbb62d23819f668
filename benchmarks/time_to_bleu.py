"""Time to 35 BLEU on Multi30k German to English, against Joey NMT.

pip install joeynmt importlib_metadata sentencepiece==0.2.0   # in an environment of its own
python benchmarks/time_to_bleu.py data/multi30k --out runs/race --peer-python PEER/bin/python

Both are scored greedily on the validation set. Our time is that of the whole command. The peer's
clock stands still while it validates, and it is stopped at its first validation past three
times our time.
"""

import argparse
import re
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import sentencepiece

import wordshape
from wordshape.text.pairs import Pair, read_pairs

GOAL, EPOCHS, BATCH = 35, 20, 2400


def ours(data: Path, out: Path, steps: int) -> tuple[float, float]:
    command = [sys.executable, "-m", "wordshape", "train", "translate", "--steps", str(steps)]
    command += ["--train", data / "train.tsv", "--valid", data / "valid.tsv", "--out", out]
    began = time.monotonic()
    subprocess.run([*command, "--overwrite"], check=True)
    return time.monotonic() - began, wordshape.load(out).provenance["validation"]["bleu"]


def write_sides(folder: Path, part: str, pairs: list[Pair]) -> None:
    for language, lines in zip(("de", "en"), zip(*pairs, strict=True), strict=True):
        (folder / f"{part}.{language}").write_text("\n".join(lines) + "\n", "utf-8")


def prepare_peer(data: Path, folder: Path) -> None:
    """A joint vocabulary, and each epoch in runs of like lengths, as Joey NMT has no buckets."""
    pairs, rng, ordered = read_pairs(data / "train.tsv"), Random(0), []
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(side for pair in pairs for side in pair),
        model_prefix=folder / "joint",
        vocab_size=6000,
        model_type="bpe",
        character_coverage=1.0,
        minloglevel=2,
    )
    cutter = sentencepiece.SentencePieceProcessor(str(folder / "joint.model"))
    pieces = map(cutter.id_to_piece, range(3, cutter.get_piece_size()))
    (folder / "vocabulary.txt").write_text("\n".join(pieces) + "\n", "utf-8")
    sizes = {pair: 2 + max(map(len, cutter.encode(list(pair)))) for pair in pairs}
    for _ in range(EPOCHS):
        batches: list[list[Pair]] = [[]]
        for pair in sorted(rng.sample(pairs, len(pairs)), key=sizes.get):
            if len(batches[-1]) * sizes[pair] >= 2 * BATCH:
                batches.append([])
            batches[-1].append(pair)
        ordered += [pair for batch in rng.sample(batches, len(batches)) for pair in batch]
    write_sides(folder, "train", ordered)
    write_sides(folder, "valid", read_pairs(data / "valid.tsv"))


def peer(python: str, folder: Path, limit: float) -> None:
    config = Path(__file__).with_name("joey.yaml").resolve()
    command = [python, "-m", "joeynmt", "train", config, "--skip-test"]
    began = paused = time.monotonic()
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr:
            now = time.monotonic()
            if "EPOCH 1" in line:  # Its loading of our twenty copies is not held against it.
                began = now
            if "example(s)" in line:  # It begins to validate.
                paused = now
            if found := re.search(r"Evaluation result.*bleu: +([\d.]+)", line):
                began += now - paused
                print(f"Joey NMT: {found[1]} BLEU after {now - began:.0f} s", flush=True)
                if float(found[1]) >= GOAL or now - began > limit:
                    process.kill()
    if process.returncode > 0:
        sys.exit(f"Joey NMT failed: {line}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--steps", type=int, default=500, help="Our budget")
    arguments = parser.parse_args()
    seconds, bleu = ours(arguments.data, arguments.out / "wordshape", arguments.steps)
    print(f"Wordshape: {bleu:.2f} BLEU after {seconds:.0f} s", flush=True)
    if bleu < GOAL:
        sys.exit("That is short of the goal. Raise --steps.")
    prepare_peer(arguments.data, arguments.out)
    peer(arguments.peer_python, arguments.out, 3 * seconds)


if __name__ == "__main__":
    main()
