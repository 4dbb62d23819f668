import json
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from test_classify import messages
from toy import unseen_pairs
from toy_words import SMALL, TEST, TRAIN, pronunciations, spellings

import wordshape
from wordshape.exporting import layers
from wordshape.runtime import translating

ROOT = Path(__file__).parent.parent
UNEVEN = ["a", "abcdefghij" * 4, "smørbrød", "水"]
FEATURED = [
    (word, "PL" if at % 2 else "SG", word + "x" * (at % 2)) for at, word in enumerate(TRAIN)
]
CASES = {
    "transduce": (pronunciations(TRAIN), {"model.members": 2}, TEST[:9] + UNEVEN),
    "transduce features": (
        [(word, form, tag) for word, tag, form in FEATURED],
        {"model.embedding": "learned", "model.encoder_layers": 2, "model.decoder_layers": 2},
        [f"{word}\tPL" for word in TEST[:9] + UNEVEN],
    ),
    "match": (spellings(TRAIN), {}, [*spellings(TEST[:9]), *zip(UNEVEN, TEST, strict=False)]),
    "classify": (messages(200), {}, [text for text, _ in messages(9, 1)] + UNEVEN + [""]),
}


@pytest.fixture(scope="module", params=["translate", *CASES])
def case(request, tmp_path_factory):
    """A default model's folder, and inputs for it."""
    if request.param == "translate":
        texts = [source for source, _ in unseen_pairs(9)] + UNEVEN + ["hund 12 {x} katze"]
        return request.getfixturevalue("toy_folder"), texts
    (rows, settings, texts), folder = CASES[request.param], tmp_path_factory.mktemp("model")
    wordshape.train(request.param.split()[0], rows, out=folder, steps=50, settings=SMALL | settings)
    return folder, texts


@pytest.mark.parametrize("beam", [1, 4])
def test_without_quantisation_an_export_equals_its_model(case, tmp_path, monkeypatch, beam):
    monkeypatch.setattr(layers, "SMALLEST_QUANTIZED", 10**9)
    folder, texts = case
    exported = wordshape.export(folder, tmp_path).stream(texts, beam=beam)
    for ours, original in zip(
        exported, wordshape.load(folder).stream(texts, beam=beam), strict=True
    ):
        assert (ours.output, ours.score) == pytest.approx(
            (original.output, original.score), abs=1e-3
        )
        assert ours.warnings == original.warnings


def test_in_int8_it_stays_close_and_alone_equals_batched(case, tmp_path, monkeypatch):
    monkeypatch.setattr(layers, "SMALLEST_QUANTIZED", 500)
    folder, texts = case
    wordshape.export(folder, tmp_path)
    exported = wordshape.load(tmp_path)
    scores = [
        [found.score for found in m.stream(texts)] for m in (exported, wordshape.load(folder))
    ]
    assert 0 < np.median(np.abs(np.subtract(*scores))) < 0.05
    alone = [next(exported.stream([text])).score for text in texts]
    assert np.median(np.abs(np.subtract(alone, scores[0]))) < 1e-5


def test_it_runs_where_pytorch_cannot_be_imported(case, tmp_path):
    folder, texts = case
    code = (
        "import json, sys; sys.modules['torch'] = None; import wordshape;"
        "print(json.dumps(wordshape.export(*sys.argv[1:3]).predict(json.loads(sys.argv[3]))))"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", code, folder, tmp_path, json.dumps(texts)]
    )
    assert json.loads(printed) == wordshape.load(tmp_path).predict(texts)


@pytest.fixture(scope="module")
def exported(toy_folder, tmp_path_factory):
    wordshape.export(toy_folder, folder := tmp_path_factory.mktemp("exported"))
    return folder


def test_cached_equals_uncached_and_the_cache_is_bounded(exported, monkeypatch):
    monkeypatch.setattr(translating, "_CACHED_PIECES", 5)
    model, texts = wordshape.load(exported), [source for source, _ in unseen_pairs(9)]
    first = list(model.stream(texts))
    assert (list(model.stream(texts)), len(model._pieces._known)) == (first, 5)


def test_short_words_do_not_wait_for_a_long_line(exported, monkeypatch):
    shapes, step = [], translating.Translating.step

    def recorded(self, tokens):
        shapes.append((len(tokens), self.slots.arrays["memory"].shape[1]))
        return step(self, tokens)

    monkeypatch.setattr(translating.Translating, "step", recorded)
    wordshape.load(exported).predict(["hund."] * 1000 + ["hund katze baum milch sonne."], beam=1)
    assert sum(rows for rows, _ in shapes) <= 1000 * 3 + 8
    assert sum(rows * positions for rows, positions in shapes) < 1000 * 3 * 2 * 1.5


@pytest.mark.skipif(not Path("/proc/self/task").is_dir(), reason="It counts threads through /proc")
@pytest.mark.parametrize("is_exported", [True, False])
def test_one_thread_means_one_thread(exported, toy_folder, write, is_exported):
    code = """import os, sys, time; from wordshape.cli import run
run(["predict", *sys.argv[1:], "--threads", "1"])
print(round(100 * time.thread_time() / time.process_time()))"""
    arguments = exported if is_exported else toy_folder, write("a.txt", "hund katze.\n" * 1000)
    printed = subprocess.check_output([sys.executable, "-c", code, *arguments], text=True)
    assert int(printed.split()[-1]) >= 95  # The share of all work that the main thread did.


def test_mistakes_are_refused(cli, exported, toy_folder, write, tmp_path):
    rows = write("a.tsv", "ab\tba\nac\tca\nad\tda\n")
    cli(
        "train",
        "transduce",
        "--train",
        rows,
        "--preset",
        "learned-edit",
        "--out",
        tmp_path / "other",
    )
    for arguments, message in [
        (["export", tmp_path / "other", "--out", tmp_path / "x"], "default preset, `edit`"),
        (["export", exported, "--out", tmp_path / "x"], "exported already"),
        (["export", toy_folder, "--out", toy_folder, "--overwrite"], "no export"),
        (["export", toy_folder, "--out", exported], "--overwrite"),
        (
            ["train", "translate", "--train", rows, "--from", exported, "--out", tmp_path / "x"],
            "is exported",
        ),
    ]:
        result = cli(*arguments)
        assert (result.status, message in result.err) == (2, True)
    wordshape.export(toy_folder, tmp_path / "cut")
    (tmp_path / "cut/step.onnx").write_bytes(b"x")
    assert "step.onnx is missing, damaged" in cli("predict", tmp_path / "cut", rows).err


def test_the_deployment_list_is_the_dependencies_without_pytorch():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["export"]]
    listed = (ROOT / "requirements-deploy.txt").read_text("utf-8").splitlines()[1:]
    assert listed == sorted(line for line in wanted if not line.startswith("torch"))
