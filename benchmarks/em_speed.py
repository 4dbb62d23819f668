"""Pairs a second in one pass of Ristad–Yianilos EM, against maxwell.

pip install maxwell
python benchmarks/em_speed.py data/ar2en/train.tsv
"""

import argparse
import time

from maxwell.sed import StochasticEditDistance

from wordshape.edit.learned import LearnedEdit
from wordshape.text.pairs import read_pairs

PASSES = 5


def seconds(function) -> float:
    began = time.perf_counter()
    function()
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    pairs = read_pairs(parser.parse_args().table)
    sources, targets = zip(*pairs, strict=True)
    peer = StochasticEditDistance.build_sed(set("".join(sources)), set("".join(targets)), None)

    def peer_pass() -> None:
        peer.em(sources, targets, epochs=1)

    theirs = len(pairs) / seconds(peer_pass)
    print(f"maxwell: {theirs:,.0f} pairs/s")
    LearnedEdit.fit(pairs[:10])  # Loads the compiled kernel.
    for threads in (1, 2):
        # The time includes numbering the symbols and building the first table.
        took = seconds(lambda n=threads: LearnedEdit.fit(pairs, iterations=PASSES, threads=n))
        ours = PASSES * len(pairs) / took
        print(f"Wordshape, {threads} thread(s): {ours:,.0f} pairs/s, {ours / theirs:.0f} times")


if __name__ == "__main__":
    main()
