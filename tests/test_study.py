import csv
import json
import shutil
from pathlib import Path
from statistics import stdev

import pytest
from toy import as_tsv
from toy_words import TEST, TRAIN, pronunciations

import wordshape
from wordshape.metrics import Estimate
from wordshape.studies.recipe import read_recipe
from wordshape.studies.summary import pooled
from wordshape.tasks.run import Run
from wordshape.text.pairs import read_pairs
from wordshape.text.records import read_labels

RECIPES = Path(__file__).parent.parent / "recipes"
STUDIES = [path for path in sorted(RECIPES.glob("*.toml")) if "[[grid]]" in path.read_text("utf-8")]
RECIPE = """
title = "A <b> | study"
task = "transduce"
data = "words"
preset = "learned-edit"
seeds = [0, 1]
metrics = ["cer"]
spread = ["clean", "noisy"]

[tests]
clean = {}
noisy.noise = ["swap:1", "delete:1"]

[[grid]]
"decoding.beam" = [1, 3]

[smoke]
seeds = [0]
sample = 40
"""


@pytest.fixture
def recipe(write, tmp_path):
    (tmp_path / "words").mkdir()
    write("words/train.tsv", as_tsv(pronunciations(TRAIN[:200])))
    write("words/test.tsv", as_tsv(pronunciations(TEST)))
    return write("recipe.toml", RECIPE)


@pytest.fixture
def runs(monkeypatch):
    made, execute = [], Run.execute
    monkeypatch.setattr(Run, "execute", lambda run: made.append(run) or execute(run))
    return made


def test_a_study_scores_each_cell_once_and_writes_tables(cli, recipe, runs, tmp_path):
    out = tmp_path / "out"
    first = cli("study", recipe, "--out", out)
    assert (len(runs), cli("study", recipe, "--out", out).out, len(runs)) == (4, first.out, 4)
    assert first.out == (out / "results.md").read_text("utf-8")
    assert first.out.startswith(r"# A \<b\> \| study")
    row = json.loads((out / "results.json").read_bytes())["rows"][1]
    clean, noisy = (row["scores"][test]["cer"] for test in ("clean", "noisy"))
    models = [wordshape.load(run.out) for run in runs[2:]]
    direct = [model.evaluate(pronunciations(TEST)).values["cer"] for model in models]
    assert (row["labels"], clean["value"]) == ({"beam": "3"}, pytest.approx(sum(direct) / 2))
    assert clean["low"] < clean["value"] < clean["high"] < noisy["value"]
    assert row["spread"] == pytest.approx(stdev([clean["value"], noisy["value"]]))
    assert (out / "results.png").read_bytes().startswith(b"\x89PNG")


def test_shards_from_two_machines_add_up_to_the_whole(recipe, runs, tmp_path):
    for part in (1, 2):
        assert wordshape.study(recipe, tmp_path / str(part), shard=(part, 2)).missing == 2
    shutil.copytree(tmp_path / "2/cells", tmp_path / "1/cells", dirs_exist_ok=True)
    assert (wordshape.study(recipe, tmp_path / "1").missing, len(runs)) == (0, 4)


def test_changed_settings_or_data_are_run_anew_and_smoke_stays_apart(recipe, runs, write, tmp_path):
    out = tmp_path / "out"
    wordshape.study(recipe, out, smoke=True)
    assert (len(runs), len(runs[0].train), (out / "results.md").exists()) == (2, 40, False)
    wordshape.study(write("recipe.toml", RECIPE.replace("[1, 3]", "[1, 2]")), out, smoke=True)
    assert len(runs) == 3
    write("words/train.tsv", as_tsv(pronunciations(TRAIN[:199])))
    wordshape.study(recipe, out, smoke=True)
    assert len(runs) == 5


def test_new_tests_are_scored_on_the_models_already_trained(recipe, runs, write, tmp_path):
    def scores(out):
        return [row.scores for row in wordshape.study(recipe, tmp_path / out).rows]

    before = scores("out")
    write("words/test.tsv", as_tsv(pronunciations(TEST[:9])))
    write("recipe.toml", RECIPE.replace('["cer"]', '["wer", "cer"]'))
    after = scores("out")
    assert len(runs) == 4
    assert before != after == scores("fresh")


def test_a_deleted_model_is_trained_again(recipe, runs, write, tmp_path):
    wordshape.study(recipe, tmp_path / "out", smoke=True)
    shutil.rmtree(runs[0].out)
    write("words/test.tsv", as_tsv(pronunciations(TEST[:9])))
    assert (wordshape.study(recipe, tmp_path / "out", smoke=True).missing, len(runs)) == (0, 3)


def test_the_table_says_when_its_hardware_differs(recipe, write, tmp_path, monkeypatch):
    write("recipe.toml", "steps = 1\n" + RECIPE.replace("learned-edit", "rnn"))
    first = wordshape.study(recipe, tmp_path, smoke=True, shard=(1, 2)).markdown()
    monkeypatch.setattr("torch.get_num_threads", lambda: 99)
    both = wordshape.study(recipe, tmp_path, smoke=True).markdown()
    assert ("99 thread(s)" in first, "99 thread(s)" in both) == (False, True)
    assert ("hardware differs" in first, "hardware differs" in both) == (False, True)


def test_an_interrupted_cell_goes_on_from_its_checkpoint(recipe, write, tmp_path, monkeypatch):
    from wordshape.training.loop import Trainer

    text = """task = "transduce"\ndata = "words"\nsteps = 6
    settings = { model = { width = 16, members = 1 }, training.checkpoint_seconds = 0 }"""
    steps, update = [], Trainer.update

    def counted(self, *arguments):
        steps.append(self.state.step)
        if len(steps) == 4:
            raise KeyboardInterrupt
        update(self, *arguments)

    monkeypatch.setattr(Trainer, "update", counted)
    with pytest.raises(KeyboardInterrupt):
        wordshape.study(write("recipe.toml", text), tmp_path / "out")
    assert wordshape.study(recipe, tmp_path / "out").missing == 0
    assert steps == [0, 1, 2, 3, 3, 4, 5]


def test_seeds_that_disagree_widen_the_interval():
    agreeing = pooled([Estimate(50, 49, 51)] * 3)
    apart = pooled([Estimate(value, value - 1, value + 1) for value in (48, 50, 52)])
    assert agreeing == Estimate(50, 49, 51)
    assert apart.high - 50 == pytest.approx((1 + (4.303 * 2) ** 2 / 3) ** 0.5, abs=0.01)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("decoding.beam", "decoding.bean", "decoding.bean"),
        ("swap:1", "swop:1", "swop"),
        ('task = "transduce"', "", "task"),
        ('"noisy"]', '"loud"]', "spread"),
        ("[1, 3]", "[1, 1]", "Two rows"),
        ('"words"', '"wrods"', "wrods"),
        ('"learned-edit"', '"lerned"', "lerned"),
    ],
)
def test_a_mistake_in_a_recipe_is_named_before_any_work(cli, recipe, write, runs, old, new, cause):
    result = cli("study", write("recipe.toml", RECIPE.replace(old, new)), "--out", recipe.parent)
    assert (result.status, cause in result.err, runs) == (2, True, [])


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_each_recipe_is_valid_and_has_a_small_smoke_setting(path):
    assert len(read_recipe(path)[1]) >= len(cells := read_recipe(path, smoke=True)[1]) > 1
    assert all(cell.setup.steps <= 60 and cell.setup.sample <= 1000 for cell in cells)


def test_drug_reviews_are_read_from_the_users_download(cli, tmp_path):
    header = [
        "",
        "rating",
        "effectiveness",
        "benefitsReview",
        "sideEffectsReview",
        "commentsReview",
    ]
    for part, numbers in (("Train", range(40)), ("Test", range(39, 50))):
        with (tmp_path / f"drugLib{part}_raw.tsv").open("w", newline="") as file:
            rows = ([n, 1 + n % 10, "Ineffective", f'"ok"\r\r\n{n}', "", "a\rb"] for n in numbers)
            csv.writer(file, delimiter="\t").writerows([header, *rows])
    paths = wordshape.fetch("drug-ratings", tmp_path / "out", download=tmp_path)
    train, valid, test = map(read_labels, paths.values())
    assert (len(train), len(valid), test[0]) == (35, 4, ('"ok" 39 a b', "7 to 10"))
    assert "--from" in cli("data", "drug-reviews", "--out", tmp_path / "other").err


def test_iwslt_is_read_from_its_xml_and_tagged_text(mirror, tmp_path):
    download = shutil.copytree(mirror / "translation/iwslt16-fr-en", tmp_path / "own/fr-en")
    download.chmod(0o755)
    for language, text in (("fr", "Tom &amp; moi"), ("en", "Tom &amp; me")):
        (download / f"train.tags.fr-en.{language}").write_text(f"<url>x</url>\n {text} \n")
    paths = wordshape.fetch("iwslt", tmp_path / "out", source="fr", download=tmp_path / "own")
    train, valid, test = map(read_pairs, paths.values())
    assert (train, len(valid), len(test)) == ([("Tom & moi", "Tom & me")], 887, 1305)


def test_the_spam_split_has_no_repeated_row(mirror, tmp_path):
    parts = list(map(read_labels, wordshape.fetch("sms-spam", tmp_path).values()))
    assert [len(part) for part in parts] == [3619, 517, 1035]


def test_the_synthetic_thirds_are_what_they_say(tmp_path):
    parts = {
        name: read_labels(path) for name, path in wordshape.fetch("synthetic", tmp_path).items()
    }
    words = {word for text, _ in parts["train"] for word in text.split()}
    assert len(words) == 30
    assert {len(set(text.split()) - words) for text, _ in parts["replaced"]} == {1}
    assert {len(text) for text, _ in parts["inserted"]} == {12, 13, 14}
    assert parts["test"] == parts["seen"] + parts["inserted"] + parts["replaced"]


def test_further_measures_facts_and_plots(recipe, write, tmp_path):
    text = """task = "transduce"\ndata = "words"\npreset = "learned-edit"\nmetrics = ["cer"]
    facts = ["speed"]\nplots = [["beam", "a"]]
    tests = { a = {}, links.measure = "alignment" }
    grid = [{ "decoding.beam" = [1, 3] }]"""
    summary = wordshape.study(write("recipe.toml", text), tmp_path)
    assert summary.rows[0].scores["links"]["alignment F1"].value > 70
    assert "| a | alignment F1 | inputs/s |" in summary.markdown()
    assert (tmp_path / "plots.png").exists()


def test_a_reversed_study_reads_the_other_column(recipe, write, tmp_path):
    text = 'task = "transduce"\ndata = "words"\npreset = "learned-edit"\nreverse = true'
    wordshape.study(write("recipe.toml", text), tmp_path)
    [folder] = tmp_path.glob("cells/*/model")
    assert wordshape.load(folder).predict("B AA K") == "bak"


def test_the_examples_come_from_the_search_that_was_scored(recipe, write, tmp_path):
    text = 'task = "transduce"\ndata = "words"\npreset = "learned-edit"\n'
    wordshape.study(write("recipe.toml", f"{text}tests.a.decoding.length_penalty = 5"), tmp_path)
    [cell] = tmp_path.glob("cells/*")
    sources, _, outputs = zip(
        *json.loads((cell / "result.json").read_bytes())["examples"], strict=True
    )
    model = wordshape.load(cell / "model")
    assert list(outputs) == model.decoding(length_penalty=5).predict(list(sources))
    assert list(outputs) != model.predict(list(sources))
