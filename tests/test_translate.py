import pytest
from toy import LEXICON, TINY, accuracy, toy_pairs, unseen_pairs

import wordshape
from wordshape.noise import KINDS, Dice
from wordshape.settings import Settings
from wordshape.tasks.translate.codec import Codec
from wordshape.tasks.translate.examples import Examples
from wordshape.text.pairs import Pair

SOURCES = [source for source, _ in unseen_pairs(20)]


@pytest.mark.parametrize(
    "disguise",
    [
        str,
        str.upper,
        lambda text: text.translate(str.maketrans("aeopc", "аеорс")),
        lambda text: text.translate(str.maketrans("aeuns", "áèůñš")),
        lambda text: "\u200b".join(text.translate(str.maketrans("aeo", "ａ𝐞ｏ"))),
    ],
    ids=["clean", "capitals", "cyrillic", "accents", "fancy"],
)
def test_a_tiny_model_learns_to_read_its_source(toy_model, disguise):
    assert accuracy(toy_model, [(disguise(s), t) for s, t in unseen_pairs(100)]) >= 0.9


def test_a_tiny_model_reads_through_typos(toy_model):
    dice = Dice(0)
    assert accuracy(toy_model, [(KINDS["typo"](s, 1, dice), t) for s, t in unseen_pairs(100)]) > 0.8


@pytest.mark.parametrize(("preset", "space"), [("subword", " "), ("robust", "")])
def test_subwords_and_text_without_spaces_are_learned_too(tmp_path, preset, space):
    pairs = toy_pairs(2000, space=space)
    model = wordshape.train(
        "translate", pairs, out=tmp_path, steps=600, preset=preset, settings=TINY
    )
    assert accuracy(model, unseen_pairs(100, space)) >= 0.8


@pytest.mark.parametrize("beam", [1, 4])
def test_alone_equals_batched(toy_model, beam):
    texts = ["ox", "abcdefghij" * 30, *SOURCES]
    for text, together in zip(texts, toy_model.stream(texts, beam=beam), strict=True):
        [alone] = toy_model.stream([text], beam=beam)
        assert (alone.output, alone.warnings) == (together.output, together.warnings)
        assert alone.score == pytest.approx(together.score, abs=1e-4)


@pytest.mark.parametrize(("text", "unseen"), [("Fußweg", "ß"), ("smørbrød", "ø"), ("🦉", "🦉")])
def test_unseen_characters_are_reported(toy_model, text, unseen):
    [prediction] = toy_model.stream([text])
    assert prediction.output
    assert f"{unseen} (U+{ord(unseen):04X})" in prediction.warnings[0]


def test_equivalent_spellings_are_one_input(toy_model):
    composed, decomposed = toy_model.stream(["pi\u00f1a", "pin\u0303a"])
    assert toy_model.describe()[0]["settings"]["text"]["normalization"] == "NFC"
    assert (composed.output, composed.warnings) == (decomposed.output, decomposed.warnings)
    assert composed.score == pytest.approx(decomposed.score, abs=1e-5)
    assert decomposed.input == "pin\u0303a"


def test_lone_marks_and_invisible_lines_get_a_result(toy_model):
    outputs = toy_model.predict(["\u0301ta", "\u0361", "\u200d", "...", "\0", "\ufffc"])
    assert outputs[1:] == ["\u0361", "", "...", "", "\ufffc"]


def test_long_input_is_split_and_flagged(toy_model):
    first, long, last = toy_model.stream(["hund.", "walk on " * 2000, "katze."], beam=1)
    assert (first.output, last.output) == ("dog.", "cat.")
    assert any("split into" in warning for warning in long.warnings)
    with pytest.raises(wordshape.UserError, match="characters"):
        toy_model.predict("x" * 200_001)


def test_a_long_line_loses_no_sentence(toy_model):
    assert toy_model.predict(" ".join(SOURCES * 5)) == " ".join(toy_model.predict(SOURCES * 5))


def test_protected_spans_come_through_once_whatever_the_network_does(toy_model):
    spans = ["{name}", "https://example.org/ａ?b=1", "a@example.org", "%s", "<b>"]
    output = toy_model.predict(" hund ".join(spans))
    assert [output.count(span) for span in spans] == [1] * len(spans)


def test_nbest_holds_both_readings_in_order(tmp_path):
    pairs = [("lead", "L IY D"), ("lead", "L EH D"), *LEXICON.items()] * 20
    model = wordshape.train("translate", pairs, valid=pairs, out=tmp_path, steps=100, settings=TINY)
    [prediction] = model.stream(["lead"], nbest=3)
    outputs = [alternative.output for alternative in prediction.alternatives]
    scores = [alternative.score for alternative in prediction.alternatives]
    assert len(set(outputs)) == 3
    assert set(outputs[:2]) == {"L IY D", "L EH D"}
    assert 0 > prediction.score == scores[0] >= scores[1] >= scores[2]


def test_control_like_targets_survive_saving_and_loading(tmp_path):
    pairs = [("eins", "x <pad> </s> y"), ("zwei", "a_b  c\u2581d")] * 50
    wordshape.train("translate", pairs, valid=pairs, out=tmp_path, steps=100, settings=TINY)
    assert accuracy(wordshape.load(tmp_path), pairs[:2]) == 1


def test_copies_point_at_the_right_words_under_all_noise():
    pairs = [
        Pair("Ich gab Annas Hund 12 von {n} Keksen.", "I gave Anna's dog 12 of {n} treats.")
    ] * 30
    noisy = {f"noise.{kind}": 0.7 for kind in ("typo", "join", "split", "leet")}
    fixed = {"noise.case": 0, "copying.rare": 99, "copying.names": 0, "copying.numbers": 0}
    codec = Codec.learn(pairs, Settings().updated(noisy | fixed | {"copying.planted": 0}))
    examples = Examples(pairs, codec).prepare(list(range(30)), "seed")
    assert len({tuple(example.source.units) for example in examples}) > 20
    for source, target, _ in examples:
        copies = [token - len(codec.target) for token in target if token >= len(codec.target)]
        assert [source.units[at].strip() for at in copies] == ["Annas", "12", "\ufffc"]


def test_each_position_is_asked_for_its_own_clean_word_under_all_noise():
    pairs = [Pair("aaaaaaa nnnnnnn uuuuuuu", "x")] * 100
    noisy = {"noise.join": 0.7, "noise.split": 0.7, "noise.typo": 0, "noise.leet": 0}
    settings = Settings().updated(noisy | {"noise.case": 0, "copying.planted": 0})
    data = Examples(pairs, Codec.learn(pairs, settings))
    examples = data.prepare(list(range(100)), "seed")
    assert len({tuple(example.source.units) for example in examples}) > 20
    for source, _, labels in examples:
        for piece, label in zip(source.units, labels, strict=True):
            assert label in {data.clean_words[letter * 7] for letter in piece[1:-1]}
