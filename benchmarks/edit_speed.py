"""Training and decoding speed of `edit` at the published size, on one core in float32.

python benchmarks/edit_speed.py data/ar2en/train.tsv data/ar2en/valid.tsv

The authors' code trained on 47 pairs/s and decoded 7.4 words/s at beam 5, where a matrix product
ran at 70 GFLOP/s. Those figures are scaled by this machine's product.
"""

import argparse
import tempfile
import time

import torch

import wordshape
from wordshape.text.records import read_words

PUBLISHED = {
    "model.width": 256,
    "model.cell_width": 256,
    "model.encoder_layers": 2,
    "model.decoder_layers": 2,
    "model.members": 1,
    "model.embedding": "learned",
    "training.precision": "float32",
    "training.warmup_steps": 20,
}


def gigaflops() -> float:
    matrix, times = torch.randn(1024, 1024), []
    for _ in range(20):
        began = time.perf_counter()
        matrix @ matrix
        times.append(time.perf_counter() - began)
    return 2 * 1024**3 / min(times) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("valid")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    scale = gigaflops() / 70
    print(
        f"{70 * scale:.0f} GFLOP/s: {47 * scale:.0f} pairs/s and {7.4 * scale:.1f} words/s to beat"
    )
    few = read_words(arguments.valid)[:100]
    with tempfile.TemporaryDirectory() as folder:  # Imports what training needs.
        wordshape.train("transduce", few, valid=few, out=folder, steps=1)
    for normalized in (True, False):
        settings, records = PUBLISHED | {"model.normalized": normalized}, []
        for steps in (1, 50):  # The short run tells how long starting up takes.
            with tempfile.TemporaryDirectory() as folder:
                model = wordshape.train(
                    "transduce",
                    arguments.train,
                    out=folder,
                    steps=steps,
                    settings=settings,
                    valid=few,
                )
            records.append(model.provenance["validation"])
        first, record = records
        training = (record["examples"] - first["examples"]) / (record["seconds"] - first["seconds"])
        words, began = [pair.source for pair in model.read(arguments.valid)], time.perf_counter()
        model.predict(words, beam=5)
        decoding = len(words) / (time.perf_counter() - began)
        print(
            f"{'normalised' if normalized else 'published'} (CER {record['cer']:.0f}): "
            f"{training:.0f} pairs/s, {training / 47 / scale:.1f} times; "
            f"{decoding:.0f} words/s, {decoding / 7.4 / scale:.0f} times"
        )


if __name__ == "__main__":
    main()
