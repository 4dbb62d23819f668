import json
import shutil

import numpy as np
import pytest
from toy import as_tsv
from toy_words import SMALL, TEST, TRAIN, pronounce, pronunciations

import wordshape
from wordshape.diagnostics.alignment import alignment_f1
from wordshape.settings import WordSettings
from wordshape.tasks.presets import read_preset
from wordshape.tasks.transduce.codec import Form
from wordshape.tasks.transduce.links import links
from wordshape.tasks.transduce.transducer import Transducer
from wordshape.text.pairs import COLUMNS, Pair
from wordshape.text.records import read_words

AMBIGUOUS = [("lelo", "L IY L OW"), ("lelo", "L EH L OW")] * 15


def trained(rows, folder, steps=150, settings=None, **options):
    settings = SMALL | (settings or {})
    return wordshape.train("transduce", rows, out=folder, steps=steps, settings=settings, **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("g2p")
    trained(pronunciations(TRAIN) + AMBIGUOUS, path, 250, valid=pronunciations(TRAIN[:30]))
    return path


@pytest.fixture(scope="module")
def model(folder):
    return wordshape.load(folder)


@pytest.fixture(scope="module")
def inflector(tmp_path_factory):
    rows = [(w, form, tags) for w in TRAIN for form, tags in [(w + "m", "N;PL"), ("o" + w, "N;SG")]]
    return trained(rows, tmp_path_factory.mktemp("inflector"), 350)


@pytest.mark.parametrize(
    ("preset", "settings", "steps", "most"),
    [
        ("edit", {"model.normalized": False, "model.embedding": "learned"}, 150, 20),
        ("edit", {"model.members": 2, "model.encoder": "cnn"}, 100, 20),
        ("rnn", {}, 250, 30),
        ("transformer", {}, 350, 30),
        ("learned-edit", {}, 1, 65),
    ],
)
def test_each_preset_learns_and_explains(preset, settings, steps, most, tmp_path):
    model = trained(pronunciations(TRAIN), tmp_path, steps, settings, preset=preset)
    assert model.evaluate(pronunciations(TEST)).values["wer"] <= most
    edits = model.explain("boxe", "B OW K S").script.edits
    assert "".join(edit.source for edit in edits) == "boxe"
    assert [edit.target for edit in edits if edit.target] == ["B", "OW", "K", "S"]
    pairs = [Pair(*pair) for pair in pronunciations(TEST) if "x" not in pair[0]]
    found = links(model, pairs)
    assert found == [links(model, [pair])[0] for pair in pairs]
    diagonals = [{(at, at) for at in range(len(pair.target.split()))} for pair in pairs]
    assert alignment_f1(found, diagonals)["alignment F1"].value > 50
    if model.architecture != "seq2seq":
        assert found == [substitutions(model.explain(*pair).script.edits) for pair in pairs]


@pytest.mark.parametrize(
    ("changes", "penalty"),
    [
        ({"model.normalized": False}, 0),
        ({"edit.em": 0}, 0),
        ({"model.normalized": False, "edit.em": 0}, 1),
        ({"model.normalized": False, "edit.em": 0, "decoding.length_penalty": 0}, 0),
    ],
)
def test_the_published_form_without_em_gets_a_length_penalty(changes, penalty, tmp_path):
    model = trained(pronunciations(TRAIN[:50]), tmp_path, 1, changes)
    assert model.settings.decoding.length_penalty == penalty


def substitutions(edits):
    rows, columns = (np.cumsum([bool(getattr(e, side)) for e in edits]) for side in COLUMNS)
    return {
        (i - 1, j - 1)
        for e, i, j in zip(edits, rows, columns, strict=True)
        if e.source and e.target
    }


def test_the_default_pronounces_unseen_words_in_either_case_or_in_disguise(model):
    assert model.evaluate(pronunciations(TEST)).values["wer"] <= 5
    spellings = ["bakom", "BAKOM", "Bákom", "bаkоm", "ВАКОМ", " ba\u200bkom "]
    assert model.predict(spellings) == [pronounce("bakom")] * len(spellings)


def test_alone_equals_batched(model):
    texts = [*TEST[:5], "", "ba" * 100]
    for together, text in zip(model.stream(texts), texts, strict=True):
        (alone,) = model.stream(text)
        assert (alone.output, alone.score) == (
            together.output,
            pytest.approx(together.score, abs=1e-3),
        )


def test_the_n_best_are_distinct_sorted_and_hold_both_readings(model):
    (prediction,) = model.stream("lelo", nbest=3)
    outputs = [alternative.output for alternative in prediction.alternatives]
    chances = [alternative.probability for alternative in prediction.alternatives]
    assert set(outputs[:2]) == {"L IY L OW", "L EH L OW"}
    assert len(set(outputs)) == 3
    assert chances == sorted(chances, reverse=True)
    assert 0.8 < sum(chances) <= 1


def test_several_words_and_odd_input_keep_their_place_and_are_flagged(model):
    two, blank, foreign, long = model.stream(["bak  molo", " ", "水", "balo" * 50])
    assert two.output == pronounce("bakmolo")
    assert (blank.output, blank.warnings, foreign.output) == ("", (), "")
    assert "U+6C34" in foreign.warnings[0]
    assert "pieces" in long.warnings[0]
    assert len(long.output.split()) > 100


def test_symbols_of_several_characters_stay_whole(tmp_path):
    rows = [("cheese", "t͡ʃ iː z"), ("ace", "EY1 S"), ("tag", "x <pad> </s> y")]
    model = trained(rows + pronunciations(TRAIN[:3]), tmp_path, 60, valid=rows)
    assert model.predict(["cheese", "ace", "tag"]) == [target for _, target in rows]
    assert {"t͡ʃ", "iː", "EY1", "<pad>"} < set(model.codec.target.symbols)
    assert model.evaluate([("cheese", "t͡ʃ EY1 z")]).values["cer"] == pytest.approx(100 / 3)


@pytest.mark.parametrize(("word", "sounds"), [("queue", "K Y UW"), ("x", "EH K S"), ("", "K")])
def test_an_edit_script_rebuilds_both_sides(model, word, sounds):
    edits = model.explain(word, sounds).script.edits
    assert "".join(edit.source for edit in edits) == word
    assert " ".join(edit.target for edit in edits if edit.target) == sounds
    assert all(0 < edit.probability <= 1 for edit in edits)


def test_hangul_is_read_and_written_by_its_letters(tmp_path):
    initials, vowels = {"g": 0, "n": 2, "m": 6, "s": 9}, {"a": 0, "o": 8, "u": 13, "i": 20}
    syllables = {
        chr(0xAC00 + 588 * initial + 28 * vowel): c + v
        for c, initial in initials.items()
        for v, vowel in vowels.items()
    }
    seen = [syllable for syllable in syllables if syllable != "미"]
    rows = [(a + b, syllables[a] + syllables[b]) for a in seen for b in seen]
    assert trained(rows, tmp_path / "a", preset="learned-edit").predict("미소") == "miso"
    back = trained([row[::-1] for row in rows], tmp_path / "b", preset="learned-edit")
    assert back.predict("miso") == "미소"


def test_features_choose_the_form_in_any_order(inflector):
    inputs = [("bakol", "N;PL"), ("bakol", "sg;n"), "bakol\tN;PL"]
    assert inflector.predict(inputs) == ["bakolm", "obakol", "bakolm"]
    assert inflector.predict(("bakol", "N;SG")) == "obakol"
    assert "DU" in next(inflector.stream([("bakol", "N;DU")])).warnings[0]
    assert "no features" in next(inflector.stream("bakol")).warnings[0]


def test_a_model_that_copies_passes_unseen_letters_on(inflector):
    assert inflector.predict([("bøkal", "N;PL"), ("maßol", "N;SG")]) == ["bøkalm", "omaßol"]


@pytest.mark.parametrize(
    ("sources", "targets", "ignores_case"),
    [
        (["Anna", "otto"], ["AA N AH", "AA T OW"], True),
        (["Анна", "Отто"], ["Anna", "Otto"], True),
        (["Haus", "geht"], ["Häuser", "ging"], False),
    ],
)
def test_case_is_kept_only_where_it_tells_something(sources, targets, ignores_case):
    assert Form.of(sources, targets, WordSettings()).ignores_case == ignores_case


def test_a_lexicon_comes_first_and_leaves_the_model_as_it_was(model):
    entries = [("BAK", "X"), ("BAK", "Y Z"), ("BAK", "Y Z")]
    known, unknown, both = model.with_lexicon(entries).stream(["bak", "mol", "bak mol"], nbest=2)
    found = [(a.output, round(a.probability, 2)) for a in known.alternatives]
    assert found == [("Y Z", 0.67), ("X", 0.33)]
    assert (known.in_lexicon, unknown.in_lexicon, both.output) == (True, False, "Y Z M OW L")
    assert model.predict("bak") == "B AA K"


def test_fine_tuning_grows_both_alphabets_and_keeps_old_words(folder, tmp_path):
    rows = [(f"ż{word}", f"ZH {pronounce(word)}") for word in TRAIN[:200]]
    tuned = wordshape.train("transduce", rows, out=tmp_path, parent=folder, steps=150)
    assert tuned.predict("żbakol") == "ZH B AA K OW L"


def test_resumed_equals_uninterrupted(tmp_path, monkeypatch):
    from wordshape.training.loop import Trainer

    rows, settings = pronunciations(TRAIN), {"training.symbol_dropout": 0.1}
    whole = trained(rows, tmp_path / "whole", 20, settings)
    update = Trainer.update

    def crashing(self, *arguments):
        if self.state.step == 9:
            raise KeyboardInterrupt
        update(self, *arguments)

    settings["training.checkpoint_seconds"] = 0
    monkeypatch.setattr(Trainer, "update", crashing)
    with pytest.raises(KeyboardInterrupt):
        trained(rows, tmp_path / "parts", 20, settings)
    monkeypatch.undo()
    resumed = trained(rows, tmp_path / "parts", 20, settings, resume=True)
    for name, array in whole.describe()[1].items():
        np.testing.assert_array_equal(array, resumed.describe()[1][name])


def test_a_run_ends_at_its_last_epoch_with_a_falling_rate(tmp_path):
    settings = SMALL | {"training.max_epochs": 2}
    model = wordshape.train("transduce", pronunciations(TRAIN), out=tmp_path, settings=settings)
    record = model.provenance["validation"]
    assert record["epoch"] == pytest.approx(2, abs=0.1)
    assert record["learning_rate"] < SMALL["training.learning_rate"] / 10


def test_a_preset_adapts_to_the_amount_of_data():
    small, large = (read_preset(Transducer.presets, "edit", pairs) for pairs in (800, 100_000))
    assert small["model.width"] < large["model.width"]


@pytest.mark.parametrize(
    "content",
    [
        "geh\tging\tV;PST\n",
        "Features,TARGET,source\r\nV;PST,ging,geh\r\n",
        '{"source": "geh", "target": "ging", "features": "V;PST"}\n',
    ],
)
def test_the_feature_column_is_found(write, content):
    assert read_words(write("words.txt", content)) == [("geh\tV;PST", "ging")]


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        ("geh\tging\t3\n", "--columns 1,2 "),
        ("geh\t0.37\tG EY\n", "--columns 1,3 "),
        ("arabic\tenglish\nآب\tabbe\n", "--columns arabic,english"),
        ("7\tgeh\tging\n", "--columns 2,3 "),
        ("source\ttarget\ttags\ngeh\tging\tPST\n", "--columns source,target,tags"),
    ],
)
def test_a_doubtful_third_column_is_refused(write, content, remedy):
    with pytest.raises(wordshape.UserError, match=remedy):
        read_words(write("words.tsv", content))


@pytest.mark.parametrize(
    ("task", "setting"),
    [
        ("transduce", "noise.typo=0"),
        ("transduce", "model.architecture=cls"),
        ("translate", "model.members=2"),
    ],
)
def test_a_setting_that_the_task_cannot_use_is_refused(cli, write, tmp_path, task, setting):
    data = write("train.tsv", as_tsv(pronunciations(TRAIN[:40])))
    result = cli("train", task, "--train", data, "--out", tmp_path / "m", "--set", setting)
    assert (result.status, setting.partition("=")[0] in result.err) == (2, True)


def test_the_commands_predict_evaluate_and_explain(cli, folder, write, tmp_path):
    moved = shutil.copytree(folder, tmp_path / "moved")
    lexicon = write("lexicon.tsv", "mol\tZ Z\tnoun\n")
    assert cli("predict", moved, write("in", "bak\n\nmol\n"), "--lexicon", lexicon).out == (
        "B AA K\n\nZ Z\n"
    )
    assert json.loads(cli("predict", moved, write("in", "bak"), "--json").out)["probability"] > 0.5
    test = write("test.tsv", "bak\tB AA K\nmol\tM OW M\n")
    scores = json.loads(cli("evaluate", moved, "--test", test, "--json").out)
    assert (scores["wer"], round(scores["cer"])) == (50, 17)
    result = cli("explain", moved, "bak", "$^{ AA K", "--plot", tmp_path / "lattice.png", "--json")
    assert json.loads(result.out)["edits"][-1]["target"] == "K"
    assert (tmp_path / "lattice.png").read_bytes().startswith(b"\x89PNG")
    assert cli("explain", moved, "ba" * 200).status == 2


def test_spaced_ideographs_are_not_taken_for_symbols():
    form = Form.of(["山田 太郎", "김 민수"], ["yamada taro", "kim minsu"], WordSettings())
    assert (form.reads_symbols, form.writes_symbols) == (False, False)


def test_the_shipped_transducers_know_plain_cases():
    assert wordshape.load("en-g2p").predict(["cat", "Shape"]) == ["K AE T", "SH EY P"]
    assert wordshape.load("ar-en-names").predict("مارتن") in ("martin", "marten")


def test_validation_leaves_out_what_training_contradicts(model, tmp_path):
    train, valid = (
        read_words([("bak", "B"), ("mol", "M")]),
        [("bak", "K"), ("mol", "M"), ("x", "S")],
    )
    assert model.problem(train, read_words(valid), tmp_path, 0).valid == valid[1:]
