import csv
import io
import json
import tracemalloc
from random import Random

import numpy as np
import pytest
from toy_words import CYRILLIC, SMALL, TEST, TRAIN, labelled, spellings

import wordshape
from wordshape.edit.retrieval import Index
from wordshape.glyphs.romanizing import romanize
from wordshape.tasks.match.decision import Decision, best_threshold
from wordshape.tasks.match.negatives import with_negatives
from wordshape.text.lists import read_list
from wordshape.text.records import read_matches


def trained(rows, folder, steps=150, settings=None, **options):
    settings = SMALL | (settings or {})
    return wordshape.train("match", rows, out=folder, steps=steps, settings=settings, **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("matcher")
    trained(spellings(TRAIN), path)
    return path


@pytest.fixture(scope="module")
def model(folder):
    return wordshape.load(folder)


@pytest.mark.parametrize(
    ("preset", "settings", "steps"),
    [
        ("edit", {"model.embedding": "glyph", "words.romanize": False}, 250),
        ("learned-edit", {"words.romanize": False}, 1),
        ("levenshtein", {}, 1),
        ("stance", {}, 100),
        ("cls", {"model.encoder_layers": 2}, 500),
    ],
)
def test_each_preset_learns_and_explains(preset, settings, steps, tmp_path):
    model = trained(labelled(TRAIN), tmp_path, steps, settings, preset=preset)
    assert model.evaluate(labelled(TEST)).values["f1"] > 80  # To accept every pair scores 67.
    for pair in [("bak", "molabo"), ("molabo", "bak")]:
        edits = model.explain(*pair).script.edits
        assert ("".join(e.source for e in edits), "".join(e.target for e in edits)) == pair


def test_matches_alone_teach_it_and_order_and_case_change_nothing(model):
    assert model.evaluate(labelled(TEST)).values["f1"] > 90
    same = model.predict([("baxol", "бацол"), ("бацол", "baxol"), ("BAXOL", "Бацол")])
    assert same == pytest.approx([model.predict(("baxol", "бацол"))] * 3, abs=1e-5)
    assert same[0] > model.threshold > model.predict("baxol\tмеке")


def test_the_saved_threshold_gives_the_recorded_validation_score(tmp_path):
    rows = [(a, b, label ^ (at % 7 == 0)) for at, (a, b, label) in enumerate(labelled(TEST))]
    model = trained(labelled(TRAIN), tmp_path, 60, valid=rows)
    assert model.evaluate(rows).values["f1"] == model.provenance["validation"]["f1"] < 100


def test_calibration_recovers_true_chances():
    rng = np.random.default_rng(0)
    scores = rng.normal(50, 10, (5000, 1))
    chances = 1 / (1 + np.exp(-(scores[:, 0] - 55) / 4))
    fitted = Decision.fit(scores, rng.random(5000) < chances, scores[:0])
    assert np.abs(fitted.probabilities(scores) - chances).max() < 0.03


def test_no_threshold_has_a_better_f1():
    rng = np.random.default_rng(0)
    chances = rng.random(200).round(1)
    is_match = rng.random(200) < chances

    def f1(threshold):
        return (is_match & (chances >= threshold)).sum() / (
            is_match.sum() + (chances >= threshold).sum()
        )

    assert f1(best_threshold(chances, is_match)) == max(map(f1, chances))


def test_drawn_negatives_are_never_known_matches():
    groups = [[word, word.upper(), word + "m", word + "mo"] for word in TRAIN[:50] if len(word) > 5]
    matches = read_matches([(group[0], other) for group in groups for other in group[1:]])
    drawn = [pair.source.split("\t") for pair in with_negatives(matches, 3) if pair.target == "0"]
    assert len(drawn) > 2 * len(matches)
    assert not any(left in group and right in group for left, right in drawn for group in groups)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "Köln\tCologne\tTRUE\nBonn\tBern\t0,00\n"),
        ("a.csv", "Pairs\n\nLabel;id;Left;Right\r\nyes;7;Köln;Cologne\r\n0;8;Bonn;Bern\r\n"),
        (
            "a.jsonl",
            '{"left":"Köln","right":"Cologne","label":true}\n{"left":"Bonn","right":"Bern","label":0}',
        ),
    ],
)
def test_labels_are_read_as_people_write_them(write, name, content):
    assert read_matches(write(name, content)) == [("Köln\tCologne", "1"), ("Bonn\tBern", "0")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a\tb\t1\nc\td\tmaybe\n", "line 2, has the label 'maybe'"),
        ("name_a\tname_b\na\tb\n", "--columns name_a,name_b"),
        ("a\tb\t1\nc\td\t\n", "line 2, has the label ''"),
        ("left\tright\tsame\na\tb\t0\n", "--columns left,right,same"),
    ],
)
def test_doubtful_labels_are_refused(write, content, cause):
    with pytest.raises(wordshape.UserError, match=cause):
        read_matches(write("a.tsv", content))


@pytest.mark.parametrize(
    ("text", "plain"),
    [("Москва", "moskva"), ("Раris", "paris"), ("Mосква", "moskva"), ("Ｋöln\u200b", "koln")],
)
def test_romanising_goes_by_shape_only_in_a_disguise(text, plain):
    assert romanize(text) == plain


def test_predict_prints_probabilities_and_keeps_a_table(cli, folder, write):
    lines = cli("predict", folder, write("in", "bak\tбак\n\nbak\tмеломе\n")).out.split()
    assert [round(float(line)) for line in lines] == [1, 0, 0]
    table = write("in.csv", "id,a,b\n7,bak,бак\n")
    assert cli("predict", folder, table, "--column", "a,b").out.split() == [
        "id,a,b,output",
        f"7,bak,бак,{lines[0]}",
    ]
    for content in ("no tab", "a\tb\t1", "a" * 301 + "\tb"):
        assert cli("predict", folder, write("in", content)).status == 2


def test_link_ranks_the_partner_first_and_returns_every_repeat(model):
    right = [word.translate(CYRILLIC) for word in TEST]
    found = list(model.link([*TEST, ""], ["", *right, right[0]], top=3))
    assert np.mean([links[0].index == at for at, links in enumerate(found[:-1], 1)]) > 0.9
    assert ([link.index for link in found[0][:2]], found[-1]) == ([1, len(right) + 1], [])
    assert found[1][0].probability == pytest.approx(model.predict((TEST[1], right[1])), abs=1e-5)


def test_link_keeps_the_columns_of_both_tables_as_text(cli, folder, write):
    left = write("left.csv", "ID;Name\r\n=1+1;bakol\r\n2;水\r\n")
    right = write("right.tsv", "town\tcode\nмеке\tA\nбакол\t@B\n")
    out = cli("link", folder, left, right, "--right-column", "town").out
    header, first, second = csv.reader(io.StringIO(out), delimiter="\t")
    assert header == ["left_ID", "left_Name", "right_town", "right_code", "probability", "is_match"]
    assert (first[:4], first[-1], second[2:]) == (
        ["'=1+1", "bakol", "бакол", "'@B"],
        "1",
        ["", "", "0.0000", "0"],
    )
    assert "--right-column" in cli("link", folder, left, right).err
    plain = cli("link", folder, write("l.txt", "meke\n"), write("r.txt", "name\nмеке\n"), "--json")
    assert json.loads(plain.out)["links"][0]["line"] == 2


def generated_names(count):
    rng = Random(0)
    syllables = [c + v for c in "bdgklmnprst" for v in "aeiou"]
    return list({"".join(rng.choices(syllables, k=rng.randint(3, 5))): 0 for _ in range(count)})


def test_retrieval_among_fifty_thousand_finds_names_with_a_typo():
    names = generated_names(52_000)[:50_000]
    typos = wordshape.noise.corrupt(names[:500], "typo", rate=1)
    offers = Index(names).nearest(typos, 20)
    assert np.mean([at in row for at, row in enumerate(offers)]) > 0.95


def test_linking_holds_a_chunk_and_never_the_whole_matrix(tmp_path):
    model = trained(labelled(TRAIN), tmp_path, preset="levenshtein")
    names = generated_names(52_000)[:50_000]
    links = model.link(names, names, top=3)
    assert next(links)[0].index == 0
    tracemalloc.start()
    firsts = [next(links)[0].index for _ in range(2000)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert firsts == list(range(1, 2001))
    assert peak < 30e6  # These rows of the matrix would take 400 MB.


def test_the_shipped_matcher_is_not_fooled_by_rare_symbols():
    model = wordshape.load("places")
    strangers = [("123", "456"), ("10115", "75001"), ("???", "!!!"), ("-", "?"), ("Bonn", "Lyon")]
    partners = [("Paris", "Paris"), ("Москва", "Moskva"), ("北京", "Beijing"), ("10115", "10115")]
    assert max(model.predict(strangers)) < model.threshold < min(model.predict(partners))


def test_rare_matches_and_lopsided_pairs_still_train(tmp_path):
    rows = [(a, b, 0) for a, b, label in labelled(TRAIN[:190]) if not label]
    rows += [(word * 40, "bak", 1) for word in TRAIN[:6]] + [("双" * 70, "shuang", 0)]
    assert trained(rows, tmp_path, 12).provenance["validation"]["f1"] > 0


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'City\r\nParis, Texas\r\n\r\n"Mexico City"\r\n'),
        ("a.txt", "Paris, Texas\nMexico City\n"),
        ("a.csv", "Our list\nid;Name\n1;Paris, Texas\n2;Mexico City\n"),
    ],
)
def test_a_list_is_read_as_people_save_it(write, name, content):
    texts = [entry.text for entry in read_list(write(name, content), None, "utf-8")]
    assert texts == ["Paris, Texas", "Mexico City"]


def test_a_bad_line_is_named_after_the_good_ones_are_answered(cli, folder, write):
    result = cli("predict", folder, write("in", "bak\tbak\nbak\n"))
    assert (result.status, len(result.out.split()), "line 2" in result.err) == (2, 1, True)
