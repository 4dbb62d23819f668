"""The decoding speed of presets in PyTorch, with each made to write its reference's length.

python benchmarks/preset_speed.py data/multi30k robust character

The weights are random. So the figures show the architectures' costs, whatever training would make
of their outputs' lengths.
"""

import argparse
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from timing import taking_turns

from wordshape.search import Stepper, beam_search
from wordshape.settings import Settings
from wordshape.tasks.batching import by_size
from wordshape.tasks.presets import read_preset
from wordshape.tasks.translate.translator import Translator
from wordshape.text.pairs import Pair, read_pairs
from wordshape.text.symbols import END
from wordshape.threads import limit_threads


@dataclass
class Endless:
    stepper: Stepper

    def step(self, tokens):
        log_probs = self.stepper.step(tokens)
        log_probs[..., END] = -np.inf
        return log_probs

    def keep(self, sentences, parents) -> None:
        self.stepper.keep(sentences, parents)


def translate(model: Translator, pairs: list[Pair], beam: int) -> None:
    codec = model.codec
    jobs = [
        (codec.source.encode(codec.words(source)), 1 + len(codec.target.encode(f" {target}")))
        for source, target in pairs
    ]
    for batch in by_size(jobs, lambda job: len(job[0].units), 12_000 // max(beam, 3), 30):
        sources, limits = zip(*batch, strict=True)
        beam_search(Endless(model.start(sources)), limits, beam=beam)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("presets", nargs="+")
    parser.add_argument("--sentences", type=int, default=200)
    arguments = parser.parse_args()
    limit_threads(1)
    train, test = (read_pairs(arguments.data / f"{part}.tsv") for part in ("train", "test"))
    test, models = test[: arguments.sentences], {}
    for name in arguments.presets:
        models[name] = Translator.create(
            train, Settings().updated(read_preset(Translator.presets, name, 0))
        )
        translate(models[name], test[:2], 1)
    for beam in (1, 5):
        times = taking_turns(
            {name: partial(translate, m, test, beam) for name, m in models.items()}
        )
        print(
            f"Beam {beam}:",
            *(f"{name} {len(test) / s:.0f}/s" for name, s in times.items()),
            sep="  ",
        )


if __name__ == "__main__":
    main()
