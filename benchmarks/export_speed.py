"""An exported translator against its PyTorch model, and against CTranslate2 in int8.

pip install ctranslate2 sentencepiece
python benchmarks/export_speed.py MODEL data/multi30k --threads 1

CTranslate2 runs a subword Transformer with random weights, and with our layer sizes and number of
output symbols. It is made to write as many tokens as our model did for the same sentence. Both
go from text to text. Each round loads our models anew, so their caches start empty.
"""

import argparse
import io
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import ctranslate2
import numpy as np
import sentencepiece
from timing import taking_turns

import wordshape
from wordshape.text.pairs import group_references, read_pairs
from wordshape.threads import limit_threads

ROUNDS = 3


def write_peer(folder: str, model, pieces: list[str]) -> None:
    sizes, rng = model.settings.model, np.random.default_rng(0)
    width, outputs = sizes.width, len(model.codec.target)
    spec = ctranslate2.specs.TransformerSpec.from_config(
        (sizes.encoder_layers, sizes.decoder_layers), sizes.heads
    )

    def matrix(layer, rows: int, columns: int = width) -> None:
        layer.weight = (rng.normal(size=(rows, columns)) * columns**-0.5).astype(np.float32)

    def norm(owner) -> None:
        owner.layer_norm.gamma = np.ones(width, np.float32)
        owner.layer_norm.beta = np.zeros(width, np.float32)

    for stack in (spec.encoder, spec.decoder):
        norm(stack)
        for layer in stack.layer:
            attentions = [(layer.self_attention, (3, 1))]
            attentions += [(layer.attention, (1, 2, 1))] if stack is spec.decoder else []
            for attention, multiples in attentions:
                norm(attention)
                for linear, multiple in zip(attention.linear, multiples, strict=True):
                    matrix(linear, multiple * width)
            norm(layer.ffn)
            matrix(layer.ffn.linear_0, sizes.feed_forward)
            matrix(layer.ffn.linear_1, width, sizes.feed_forward)
    matrix(spec.encoder.embeddings[0], len(pieces))
    matrix(spec.decoder.embeddings, outputs)
    matrix(spec.decoder.projection, outputs)
    spec.register_source_vocabulary(pieces)
    spec.register_target_vocabulary(pieces[:outputs])
    spec.validate()
    spec.optimize("int8")
    spec.save(folder)


def run_peer(peer, cutter, by_length: dict[int, list[str]], beam: int) -> None:
    for length, sources in by_length.items():
        results = peer.translate_batch(
            cutter.encode(sources, out_type=str),
            beam_size=beam,
            max_batch_size=128,
            min_decoding_length=length,
            max_decoding_length=length,
        )
        cutter.decode([result.hypotheses[0] for result in results])


def fresh(folder: str, sources: list[str], beam: int):
    models = [wordshape.load(folder) for _ in range(ROUNDS)]
    return lambda: models.pop().predict(sources, beam=beam)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--timed", type=int, default=1000, help="Sentences. BLEU is over all.")
    arguments = parser.parse_args()
    limit_threads(arguments.threads)
    model, written = wordshape.load(arguments.model), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(
            pair.source for pair in read_pairs(arguments.data / "train.tsv")[:50_000]
        ),
        model_writer=written,
        vocab_size=max(8000, len(model.codec.target)),
        model_type="bpe",
        minloglevel=2,
    )
    cutter = sentencepiece.SentencePieceProcessor(model_proto=written.getvalue())
    test = read_pairs(arguments.data / "test.tsv")
    sources = list(group_references(test))[: arguments.timed]
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
        exported = wordshape.export(arguments.model, ours)
        write_peer(theirs, model, list(map(cutter.id_to_piece, range(cutter.get_piece_size()))))
        peer = ctranslate2.Translator(theirs, compute_type="int8", intra_threads=arguments.threads)
        for beam in (1, 4):
            by_length = defaultdict(list)
            for source, output in zip(sources, exported.predict(sources, beam=beam), strict=True):
                by_length[1 + len(model.codec.target.encode(f" {output}"))].append(source)
            jobs = {
                "exported": fresh(ours, sources, beam),
                "PyTorch": fresh(arguments.model, sources, beam),
                "CTranslate2": partial(run_peer, peer, cutter, by_length, beam),
            }
            times = taking_turns(jobs, ROUNDS)
            for name, seconds in times.items():
                ratio = seconds / times["exported"]
                print(f"Beam {beam}, {name}: {len(sources) / seconds:,.0f}/s; ratio {ratio:.2f}")
            bleus = (each.evaluate(test, beam=beam).values["bleu"] for each in (exported, model))
            print("Beam {}, BLEU: {:.2f} exported, {:.2f} in PyTorch".format(beam, *bleus))


if __name__ == "__main__":
    main()
