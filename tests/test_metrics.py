import csv
import json
import sys
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from toy import unseen_pairs

from wordshape import Scoring, UserError, score
from wordshape.noise import corrupt

REFERENCES = [target for _, target in unseen_pairs(200)]


def values(outputs, references, **options):
    return score(outputs, references, Scoring(**options)).values


@pytest.mark.parametrize(
    ("pair", "system", "letters"),
    [("en-de", "UEdin", "ACD"), ("en-cs", "CUNI-Transformer2018", "AB")],
)
def test_the_official_wmt21_figures(cli, mirror, pair, system, letters):
    folder = mirror / "translation/wmt21-news"
    with (folder / "automatic-scores.tsv").open(encoding="utf-8") as file:
        rows = csv.reader(file, delimiter="\t")
        official = {row[4]: float(row[5]) for row in rows if row[:2] == [pair, system]}
    stem, language = folder / f"newstest2021.{pair}", pair[-2:]
    for name, chosen in [*zip(letters, letters, strict=True), ("all", letters)]:
        references = [f"{stem}.ref.{letter}.{language}" for letter in chosen]
        hypotheses = f"{stem}.hyp.{system}.{language}"
        result = cli("evaluate", "--hypotheses", hypotheses, "--references", *references, "--json")
        for metric in ("bleu", "chrf"):
            expected = official[f"{metric}-{name}"]
            assert json.loads(result.out)[metric] == pytest.approx(expected, abs=0.01)


def test_a_weighted_corpus_scores_as_sacrebleu_scores_it_written_out():
    outputs = corrupt(REFERENCES, "mixed", 0.3)
    measures = score(outputs, REFERENCES, Scoring(beta=3)).measures
    weights = np.random.default_rng(0).integers(3, size=len(outputs))
    outputs, references = (np.repeat(texts, weights).tolist() for texts in (outputs, REFERENCES))
    bleu = sacrebleu.corpus_bleu(outputs, [references]).score
    assert measures["bleu"].weighted(weights) == pytest.approx(bleu)
    chrf = sacrebleu.corpus_chrf(outputs, [references], beta=3).score
    assert measures["chrf"].weighted(weights) == pytest.approx(chrf)
    assert measures["chrf"].signature.startswith("beta:3|nrefs:1")


@pytest.mark.parametrize(
    ("outputs", "references", "wer", "cer"),
    [
        (
            ["the cat sat", "good day"],
            ["the cat sat down", ["bad night", "good day"]],
            1 / 6,
            5 / 24,
        ),
        (["kat", "read"], ["cat", ["reed", "read"]], 1 / 2, (1 / 3 + 0) / 2),
        (["K AE T", "t͡ʃ iː s"], ["K AE T", "t͡ʃ iː z"], 1 / 2, (0 + 1 / 3) / 2),
        (["我们 明天 去 学校"], ["我们 今天 去 学校"], 1 / 4, 1 / 10),
    ],
    ids=["sentences", "words", "symbols", "segmented"],
)
def test_error_rates_take_the_nearest_reference(outputs, references, wer, cer):
    found = values(outputs, references)
    assert (found["wer"], found["cer"]) == pytest.approx((100 * wer, 100 * cer))


def test_equivalent_spellings_and_spaces_are_no_errors():
    assert values(["la pin\u0303a\u00a0es dulce "], ["la piña es dulce"]) == pytest.approx(
        {"bleu": 100, "chrf": 100, "wer": 0, "cer": 0, "accuracy": 100}
    )


def test_accuracy_and_macro_f1():
    found = values(["a", "a", "a", "b"], ["a", "a", "b", "b"])
    assert (found["accuracy"], found["f1"]) == pytest.approx((75, 100 * (4 / 5 + 2 / 3) / 2))


@given(st.lists(st.tuples(st.text(), st.text()), min_size=1, max_size=3))
def test_any_text_gets_finite_scores(pairs):
    assert np.isfinite(list(values(*zip(*pairs, strict=True)).values())).all()


def test_the_interval_of_an_accuracy_is_the_binomial_one():
    estimate = score(["a"] * 800 + ["b"] * 200, ["a"] * 1000).estimates["accuracy"]
    margin = 196 * (0.8 * 0.2 / 1000) ** 0.5
    assert (estimate.low, estimate.high) == pytest.approx((80 - margin, 80 + margin), abs=0.3)


def test_the_paired_test_finds_a_small_steady_gain_but_not_chance(cli, write):
    def compare(*systems):
        a, b, truth = (
            write(n, "\n".join(s)) for n, s in zip("abc", [*systems, "y" * 400], strict=True)
        )
        arguments = "--hypotheses", a, "--against", b, "--references", truth, "--metric", "accuracy"
        assert "p = " in cli("evaluate", *arguments).out
        return json.loads(cli("evaluate", *arguments, "--json").out)["differences"]["accuracy"]

    worse, better = "y" * 200 + "n" * 200, "y" * 212 + "n" * 188
    assert compare(better, worse)["value"] == pytest.approx(3)
    assert compare(better, worse)["p"] < 0.01
    assert compare(Random(0).sample(better, 400), worse)["p"] > 0.2
    assert compare(worse, worse)["p"] == 1


def test_comet_says_what_is_missing(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "comet", SimpleNamespace())
    with pytest.raises(UserError, match="not a file"):
        Scoring(comet="nowhere.ckpt")
    with pytest.raises(UserError, match=r"wordshape\[comet\]"):
        Scoring(comet=write("model.ckpt", "x"))


def test_a_table_is_not_taken_for_references(cli, write):
    arguments = "--hypotheses", write("a", "dog\n"), "--references", write("b", "hund\tdog\n")
    assert "is a table" in cli("evaluate", *arguments).err
