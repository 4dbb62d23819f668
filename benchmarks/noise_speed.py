"""Lines a second of typo noise, against nlpaug at the same achieved rate.

    pip install nlpaug
    python benchmarks/noise_speed.py train.tsv

Each makes one edit in a chosen word. nlpaug runs first, and the share of words that it really
changed sets our rate.
"""

import argparse
import re
import time
from collections.abc import Callable
from functools import partial
from statistics import median

from nlpaug.augmenter.char import KeyboardAug, RandomCharAug
from rapidfuzz.distance import Levenshtein

from wordshape.noise import corrupt
from wordshape.text.pairs import read_pairs

Corrupt = Callable[[list[str]], list[str]]

ONE_EDIT = {"aug_word_p": 0.3, "aug_word_max": None, "aug_char_max": 1, "min_char": 2}
LETTERS = {"include_upper_case": False, "include_numeric": False}
PEERS = {
    "delete": RandomCharAug("delete", **ONE_EDIT),
    "insert": RandomCharAug("insert", spec_char="", **ONE_EDIT, **LETTERS),
    "replace": RandomCharAug("substitute", spec_char="", **ONE_EDIT, **LETTERS),
    "swap": RandomCharAug("swap", **ONE_EDIT),
    "keyboard": KeyboardAug(include_special_char=False, **ONE_EDIT, **LETTERS),
}


def changed_words(lines: list[str], noise: Corrupt) -> float:
    """Blind to spacing, which nlpaug rewrites."""
    clean, noisy = ([re.findall(r"[^\W\d]+", t) for t in texts] for texts in (lines, noise(lines)))
    return sum(map(Levenshtein.distance, clean, noisy)) / sum(map(len, clean))


def lines_a_second(lines: list[str], noises: list[Corrupt]) -> list[float]:
    """Medians of three rounds, in which they take turns."""
    rounds: list[list[float]] = [[] for _ in noises]
    for _ in range(3):
        for noise, speeds in zip(noises, rounds, strict=True):
            began = time.perf_counter()
            noise(lines)
            speeds.append(len(lines) / (time.perf_counter() - began))
    return list(map(median, rounds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", help="the first 10,000 targets are corrupted")
    lines = [pair.target for pair in read_pairs(parser.parse_args().table)[:10_000]]

    print("| Kind | nlpaug, lines/s (rate) | Wordshape, lines/s (rate) | Ratio |")
    print("|---|---:|---:|---:|")
    for kind, peer in PEERS.items():
        wanted = changed_words(lines, peer.augment)
        reach = changed_words(lines, partial(corrupt, kind=kind, rate=1))
        ours = partial(corrupt, kind=kind, rate=min(1, wanted / reach))
        their_speed, our_speed = lines_a_second(lines, [peer.augment, ours])
        theirs = f"{their_speed:,.0f} ({wanted:.1%})"
        own = f"{our_speed:,.0f} ({changed_words(lines, ours):.1%})"
        print(f"| `{kind}` | {theirs} | {own} | {our_speed / their_speed:.1f} |")


if __name__ == "__main__":
    main()
