import json
from random import Random

import numpy as np
import pytest
from PIL import ImageFont, features
from toy import as_tsv
from toy_words import TRAIN

import wordshape
from wordshape.glyphs import Renderer
from wordshape.glyphs.picture import LINE, WIDTH, Typesetter
from wordshape.tasks.calibration import Calibration
from wordshape.tasks.classify.classifier import Classifier
from wordshape.text.ngrams import Ngrams
from wordshape.text.records import read_labels

CUES = {"ham": ["see you", "dinner"], "spam": ["prize", "cash offer"], "rare": ["question"]}
SMALL = {"model.filters": 32, "model.width": 32, "training.precision": "float32"}
CYRILLIC = str.maketrans("aceopxyisACEHP", "асеорхуіѕАСЕНР")


def messages(count, seed=0, fillers=3):
    rng, rows = Random(seed), []
    for label in rng.choices(list(CUES), [80, 16, 4], k=count):
        words = [*rng.sample(TRAIN[:60], fillers), rng.choice(CUES[label])]
        rows.append((" ".join(rng.sample(words, len(words))), label))
    return rows


def trained(rows, folder, steps=120, settings=None, **options):
    settings = SMALL | (settings or {})
    return wordshape.train("classify", rows, out=folder, steps=steps, settings=settings, **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("classifier")
    trained(messages(400), path, 200)
    return path


@pytest.fixture(scope="module")
def model(folder):
    return wordshape.load(folder)


@pytest.mark.parametrize(
    ("preset", "settings", "fillers"),
    [
        ("ngram", {}, 3),
        ("cnn-lstm", {"model.embedding": "one-hot", "training.learning_rate": 0.01}, 1),
        ("cnn-lstm", {"training.learning_rate": 0.005, "training.dropout": 0}, 7),
        ("image", {"training.learning_rate": 0.01}, 1),
    ],
)
def test_each_preset_learns_and_scores_alone_as_in_a_batch(preset, settings, fillers, tmp_path):
    model = trained(messages(1500, 0, fillers), tmp_path, 200, settings, preset=preset)
    assert model.evaluate(messages(200, 1, fillers)).values["accuracy"] > 93
    texts = ["ox", "a prize " * 40, "", "dinner at eight, then a question"]
    alone = np.vstack([model.probabilities([text]) for text in texts])
    np.testing.assert_allclose(model.probabilities(texts), alone, atol=1e-4)


def test_four_hundred_unbalanced_rows_teach_the_rare_label_too(model):
    assert model.evaluate(messages(300, 1)).values["f1"] > 95


def test_disguise_and_case_change_no_probability(model):
    texts = [text for text, _ in messages(30, 1)]
    for disguise in (str.upper, lambda t: t.translate(CYRILLIC), lambda t: "\u200b".join(t)):
        found = model.probabilities(list(map(disguise, texts)))
        np.testing.assert_allclose(found, model.probabilities(texts), atol=1e-5)


def test_disguise_fails_too_where_both_scripts_are_familiar(tmp_path):
    rows = messages(100) + [(f"привет, как дела, сыр и хор {n}", "ham") for n in range(50)]
    plain = trained(rows, tmp_path, 1, preset="ngram").codec.plain
    assert plain("cash offer".translate(CYRILLIC)) == "cash offer"
    assert plain("пpивeт") == plain("привет") != plain("ghbdtn")


def test_nonsense_gets_a_probability_and_can_be_refused(model):
    blank, nonsense, clear = model.stream(["", "qzqzqz", "a cash offer, a prize"], nbest=5)
    for prediction in (blank, nonsense, clear):
        chances = [alternative.probability for alternative in prediction.alternatives]
        assert chances == sorted(chances, reverse=True)
        assert (len(chances), sum(chances)) == (3, pytest.approx(1))
        assert 0 < chances[-1] <= chances[0] < 1
    assert (blank.output, nonsense.probability < 0.95 < clear.probability) == ("", True)
    assert model.abstaining(0.95).predict([nonsense.input, clear.input]) == ["", "spam"]
    assert model.predict("qzqzqz") in CUES


def test_calibration_undoes_overconfidence_and_a_wrong_prior():
    rng = np.random.default_rng(0)
    true = rng.normal(size=(5000, 3)) * 2
    chances = np.exp(true) / np.exp(true).sum(axis=1, keepdims=True)
    labels = (rng.random((5000, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    logits = np.stack([4 * true + [3, 0, 0], rng.normal(size=true.shape)])
    assert np.abs(np.exp(Calibration.fit(logits, labels).log_probs(logits)) - chances).max() < 0.1


def test_with_nothing_to_read_it_answers_the_commonest_label(tmp_path):
    model = trained(messages(200), tmp_path, preset="ngram", settings={"labels.ngrams": False})
    assert model.predict(["prize", "question"]) == ["ham", "ham"]


def test_validation_takes_a_share_of_each_label_but_never_the_last_text():
    pairs = read_labels([*messages(400), ("the only one", "single")])
    valid, train = Classifier.hold_out(pairs, 60, 0)
    assert {label for _, label in valid} == set(CUES)
    assert sorted(valid + train) == sorted(pairs)
    assert {text for text, _ in valid}.isdisjoint(text for text, _ in train)


def test_fine_tuning_adds_a_label(folder, tmp_path):
    rows = messages(200, 2) + [(f"{word} invoice", "bill") for word in TRAIN[:40]]
    tuned = wordshape.train("classify", rows, out=tmp_path, parent=folder, steps=150)
    assert tuned.predict(["your invoice", "a cash offer"]) == ["bill", "spam"]


def test_ngrams_stay_inside_their_text():
    texts = ["win 100 now", "", "a", "né 水"]
    ngrams = Ngrams.learn(texts, 2**16)
    together = ngrams.batch(texts)
    for name in ("buckets", "weights"):
        alone = np.concatenate([ngrams.batch([text])[name] for text in texts])
        np.testing.assert_allclose(together[name], alone, rtol=1e-6)


def test_labels_in_another_case_are_one_and_swapped_columns_are_refused(write):
    pairs = read_labels(write("a.csv", "Label,Text\nspam,win\nSPAM ,cash\nspam,now\n0,hi\n"))
    assert [label for _, label in pairs] == ["spam", "spam", "spam", "0"]
    with pytest.raises(wordshape.UserError, match="--columns 2,1"):
        read_labels(write("b.tsv", as_tsv(row[::-1] for row in messages(20))))


@pytest.mark.parametrize("text", ["كتب", "كتب 25"])
def test_a_picture_is_set_letter_by_letter_with_or_without_a_shaping_library(text, monkeypatch):
    def drawn(text):
        return Typesetter(Renderer((), LINE)).draw(text)

    picture, first = drawn(text), drawn(text[0])
    width = np.flatnonzero(first.any(axis=0))[-1] + 1
    np.testing.assert_array_equal(picture[:, :width], first[:, :width])
    assert picture.sum() == pytest.approx(sum(drawn(letter).sum() for letter in text))
    monkeypatch.setattr(ImageFont.core, "HAVE_RAQM", not features.check("raqm"))
    np.testing.assert_array_equal(drawn(text), picture)


def test_a_long_text_wraps_and_is_never_shrunk():
    typesetter = Typesetter(Renderer((), LINE))
    picture = typesetter.draw("word " * 30 + "m" * 50)
    assert (picture.shape[1], len(picture) > 4 * LINE) == (WIDTH, True)
    ink = 30 * typesetter.draw("word").sum() + 50 * typesetter.draw("m").sum()
    assert picture.sum() == pytest.approx(ink, rel=1e-4)


def test_the_commands_predict_evaluate_and_stress(cli, folder, write, tmp_path):
    lines = write("in", "a cash offer\nqzqzqz\n" + "dinner " * 200)
    result = cli("predict", folder, lines, "--abstain", 0.95)
    assert result.out == "spam\n\nham\n"
    assert "first 1,024 characters" in result.err
    assert cli("predict", folder, lines, "--top", 2).out.startswith("spam\t")
    test = write(
        "test.tsv", "label\ttext\nSPAM\tcash offer\nspam\tsee you\nham\tdinner\nham\tdinner\n"
    )
    scores = json.loads(cli("evaluate", folder, "--test", test, "--json", "--positive", "spam").out)
    assert (scores["accuracy"], round(scores["f1"])) == (75, 67)
    assert cli("stress", folder, "--test", test, "--out", tmp_path, "--kind", "upper").status == 0
    report = json.loads((tmp_path / "report.json").read_bytes())
    assert report["metric"] == "f1"
    assert report["systems"][0]["clean"]["value"] > 60


def test_to_abstain_is_a_miss_and_no_label_of_its_own():
    outputs, truths = ["a"] * 50 + ["b"] * 49 + [""], ["a"] * 50 + ["b"] * 50
    scores = wordshape.score(outputs, truths, wordshape.Scoring(metrics=["f1"]))
    assert scores.values["f1"] == pytest.approx(99.5, abs=0.01)
