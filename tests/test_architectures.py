import json
from itertools import product
from random import Random

import numpy as np
import pytest
from PIL import features
from sacrebleu.metrics.chrf import CHRF
from test_search import Stub, random_table
from toy import TINY, accuracy, as_tsv, toy_pairs, unseen_pairs

import wordshape
from wordshape.glyphs import Renderer
from wordshape.glyphs.strips import HEIGHT, Printer
from wordshape.sampling import expected_chrf, sample
from wordshape.tasks.data import TAG, TrainingData
from wordshape.tasks.presets import read_preset
from wordshape.tasks.translate.translator import Translator
from wordshape.text.pairs import Layout
from wordshape.text.symbols import END

PRESETS = sorted(
    {path.stem for path in Translator.presets.glob("*.toml")} - {"small", "base", "big"}
)
WORDS = {"hund": "dog", "baum": "tree", "katze": "cat", "eis": "ice", "tag": "day", "kuh": "cow"}
THREES = [(" ".join(s), " ".join(map(WORDS.get, s))) for s in product(WORDS, repeat=3)]
Random(0).shuffle(THREES)
QUICK = TINY | {"training.warmup_steps": 10, "training.dropout": 0, "copying.planted": 0}


def trained(folder, preset, steps, **settings):
    options = {"steps": steps, "preset": preset, "settings": QUICK | settings}
    return wordshape.train(
        "translate", THREES[30:] * 10, valid=THREES[30:40], out=folder, **options
    )


@pytest.mark.parametrize("preset", [*PRESETS, "canine+two-step", "charformer+two-step"])
def test_each_preset_learns_from_its_source(tmp_path, preset):
    assert accuracy(trained(tmp_path, preset, 200), THREES[:30]) >= 0.8


def test_a_curriculum_ends_in_characters_and_keeps_its_numbering(tmp_path):
    model = trained(tmp_path, "curriculum", 30, **{"training.curriculum": [10, 0]})
    records = map(json.loads, (tmp_path / "metrics.jsonl").read_text().splitlines())
    assert [(record["step"], record["stage"]) for record in records] == [(12, 0), (21, 1), (30, 2)]
    codec, parent = model.codec, trained(tmp_path / "parent", "subword", 1).codec
    assert len(codec.target.encode(" tree")) == 5 > len(parent.target.encode(" tree"))
    assert codec.target.symbols.symbols == parent.target.symbols.symbols
    source = codec.source.encode(codec.words("katze"))
    chances = np.exp(model.start([source]).step(np.array([[END]])))[0, 0]
    assert (len(source.units), chances[codec.target.retired].max()) == (6, 0)


def test_presets_compose():
    settings = read_preset(Translator.presets, "canine+two-step+big", 0)
    shape = [settings[f"model.{key}"] for key in ("reader", "decoder_factor", "width")]
    assert (shape, settings["text.target"]) == (["canine", 3, 1024], "characters")


@pytest.mark.skipif(not features.check("raqm"), reason="Pillow has no text shaping here")
def test_pixels_join_arabic_letters_in_reading_order():
    printer = Printer(Renderer([], HEIGHT))
    joined = printer.draw("كتب")
    inked = np.flatnonzero(joined.max(axis=0) > 0.2)
    assert len(inked) == inked[-1] - inked[0] + 1
    assert len(inked) < sum((printer.draw(c).max(axis=0) > 0.2).sum() for c in "كتب")
    tall = np.flatnonzero(joined[:5].max(axis=0) > 0.2)  # Only the first letter is tall.
    assert tall.max() < inked.mean()


def test_without_shaping_latin_is_the_same_and_arabic_is_refused(monkeypatch):
    before = Printer(Renderer([], HEIGHT)).draw("Fußweg水")
    monkeypatch.setattr(features, "check", lambda _: False)
    printer = Printer(Renderer([], HEIGHT))
    assert np.array_equal(printer.draw("Fußweg水"), before)
    with pytest.raises(wordshape.UserError, match="FriBiDi"):
        printer.draw("كتب")


def test_back_translations_are_tagged_and_never_validated_on():
    real = toy_pairs(300)
    data = TrainingData.read(Translator, Layout(), real, None, [(s, "made up") for s, _ in real])
    train, valid = data.split(100, 0)
    tagged = {source.removeprefix(f"{TAG} ") for source, target in train if target == "made up"}
    assert set(valid) <= set(real)
    assert tagged == {source for source, _ in real} - {source for source, _ in valid}
    assert all(source.startswith(TAG) == (target == "made up") for source, target in train)


def test_samples_follow_the_distribution():
    [drawn] = sample(Stub(random_table), [3], [[0]], count=3000)
    for tokens in ([], [0], [2, 0]):
        steps = (random_table(0, tokens[:at])[token] for at, token in enumerate([*tokens, END]))
        chance, same = np.prod(list(steps)), [each for each in drawn if each.tokens == tokens]
        assert len(same) / 3000 == pytest.approx(chance, abs=0.025)
        assert same[0].log_prob == pytest.approx(np.log(chance), abs=1e-5)
    assert all(each.is_cut == (len(each.tokens) == 3) for each in drawn)


def test_samples_leave_out_what_label_smoothing_added():
    def smoothed(sentence, tokens):
        chances = np.zeros_like(random_table(sentence, tokens))
        chances[[0, END]] = 0.25, 0.75
        return 0.6 * chances + 0.4 / len(chances)

    floor = 0.4 / len(smoothed(0, []))
    [drawn] = sample(Stub(smoothed), [9], [[0]], count=3000, floor=1.0001 * floor)
    assert {token for each in drawn for token in each.tokens} == {0}
    assert np.mean([not each.tokens for each in drawn]) == pytest.approx(0.75, abs=0.025)


def test_expected_chrf_equals_sacrebleus():
    texts = ["the cat sat", "the cat sat", "a cat sat at the cat", "ca", "", "dogs"]
    naive = [np.mean([CHRF().sentence_score(a, [b]).score for b in texts]) for a in texts]
    assert expected_chrf(texts) == pytest.approx(naive, abs=1e-3)


def test_mbr_is_right_more_often_than_one_sample_and_ignores_neighbours(toy_model):
    pairs, hot = unseen_pairs(30), toy_model.decoding(method="sample", temperature=1.8)
    assert accuracy(hot.decoding(method="mbr"), pairs) > accuracy(hot, pairs) + 0.2
    sources = [source for source, _ in pairs]
    assert hot.predict(sources) == list(map(hot.predict, sources))
    assert hot.predict(sources) != hot.decoding(seed=1).predict(sources)


def test_tuning_stores_its_choice_with_the_model(cli, write, toy_model, tmp_path):
    toy_model.decoding(length_penalty=30).save(tmp_path / "model")
    assert accuracy(wordshape.load(tmp_path / "model"), unseen_pairs(10)) < 0.5
    assert cli("tune", tmp_path / "model", "--valid", write("v.tsv", as_tsv(toy_pairs(20))))[0] == 0
    tuned = wordshape.load(tmp_path / "model")
    assert tuned.settings.decoding.length_penalty <= 1.4
    assert accuracy(tuned, unseen_pairs(10)) >= 0.8
