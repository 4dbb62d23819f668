"""The exported `en-g2p` against Phonetisaurus, on CMUdict's test words and with no lexicon.

pip install phonetisaurus
python benchmarks/g2p_speed.py data/cmudict --peer runs/cmudict.fst --threads 1

The peer is trained first if its file is missing. Its time leaves out the loading of its model.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import phonetisaurus
from timing import taking_turns

import wordshape
from wordshape.text.pairs import group_references
from wordshape.text.records import read_words
from wordshape.threads import limit_threads


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    limit_threads(arguments.threads)
    train, test = (
        group_references(read_words(arguments.data / f"{p}.tsv")) for p in ("train", "test")
    )
    environment, words = phonetisaurus.guess_environment(), list(test)
    if not arguments.peer.exists():
        lexicon = {word: [sounds.split() for sounds in ways] for word, ways in train.items()}
        phonetisaurus.train(lexicon, arguments.peer.resolve(), env=environment)

    def peer(some: list[str]) -> list[str]:
        found = dict(phonetisaurus.predict(some, arguments.peer, env=environment))
        return [" ".join(found.get(word, ())) for word in some]

    with tempfile.TemporaryDirectory() as folder:
        exported = wordshape.export("en-g2p", folder)
    jobs = {
        f"exported, beam {beam}": partial(exported.predict, words, beam=beam) for beam in (1, 2, 5)
    }
    jobs["Phonetisaurus"] = partial(peer, words)
    outputs = {}
    timed = {name: lambda name=name: outputs.update({name: jobs[name]()}) for name in jobs}
    times = taking_turns(timed | {"loading": partial(peer, words[:1])})
    times["Phonetisaurus"] -= times.pop("loading")
    for name, seconds in times.items():
        wer = wordshape.score(
            outputs[name], list(test.values()), wordshape.Scoring(metrics=["wer"])
        )
        ratio = times["Phonetisaurus"] / seconds
        print(f"{name}: WER {wer.values['wer']:.2f}, {len(words) / seconds:,.0f}/s ({ratio:.2f})")


if __name__ == "__main__":
    main()
