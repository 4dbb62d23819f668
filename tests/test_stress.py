import json
import shlex
import sys
from dataclasses import asdict
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy import as_tsv, unseen_pairs

import wordshape
from wordshape import Command, Scoring, UserError
from wordshape.metrics import Estimate
from wordshape.noise import Misspellings, corrupt
from wordshape.reports.analysis import five_scores
from wordshape.reports.page import changes
from wordshape.reports.report import Cell

LINES = [f"the quiet harbour has {number} small boats in it" for number in range(40)]
PAIRS = list(zip(LINES, LINES, strict=True))
SMALL = {"kinds": ["leet", "upper"], "rates": [0.2, 0.5]}


def echo(texts):
    return texts


def lower(texts):
    return [text.lower() for text in texts]


def python(code):
    return shlex.join([sys.executable, "-c", code])


class Recorder:
    def __init__(self, function=echo, calls=None):
        self.function, self.calls, self.seen = function, calls, []

    def __call__(self, texts):
        if len(self.seen) == self.calls:
            raise KeyboardInterrupt
        self.seen.append(texts)
        return self.function(texts)


def test_systems_get_the_same_copies_and_cells_equal_direct_scores():
    one, other = Recorder(), Recorder(lower)
    report = wordshape.stress({"echo": one, "lower": other}, PAIRS, seed=3, **SMALL)
    assert one.seen == other.seen
    assert one.seen[1] == corrupt(LINES, "leet", 0.2, seed=3)
    cell = report.systems[0].cells[0]
    assert cell.score == wordshape.score(one.seen[1], LINES).estimates["bleu"]
    assert cell.kept.value == pytest.approx(cell.score.value)
    assert [c.kept.value == pytest.approx(100) for c in report.systems[1].cells] == [0, 0, 1, 1]
    assert report.systems[1].sensitivity["upper"].value == pytest.approx(0)


def test_sensitivity_is_slope_over_intercept():
    words = [(f"word{n}", f"word{n}") for n in range(2000)]

    def half_right(texts):
        return [text if text[-1] < "5" else "" for text in texts]

    (system,) = wordshape.stress(half_right, words, kinds=["upper"], rates=[0.5, 1]).systems
    assert system.clean.value == 50
    assert system.sensitivity["upper"].low < -1 < system.sensitivity["upper"].high < -0.9


def test_an_error_rate_keeps_what_is_right():
    report = wordshape.stress(echo, PAIRS, scoring=Scoring(metrics=["wer"]), **SMALL)
    for cell in report.systems[0].cells:
        assert cell.kept.value == pytest.approx(100 - cell.score.value)


def test_the_five_scores_have_the_published_deviation():
    def cell(kind, rate, score):
        return Cell(kind, rate, [], Estimate(score, score, score), None)

    edits = {"delete": -1, "insert": 1, "replace": -2, "swap": 2}
    rates = {0.1: 51.49, 0.2: 46.39, 0.3: 41.60}
    cells = [
        cell(k, r, score + offset) for k, offset in edits.items() for r, score in rates.items()
    ]
    row = five_scores(57.35, [*cells, cell("natural", 1, 28.86)])
    assert row.std == pytest.approx(10.82, abs=0.005)


def test_the_default_grid_gives_every_summary():
    errors = Misspellings({"quiet": ["quite"]})
    (system,) = wordshape.stress(echo, PAIRS[:5], errors=errors).systems
    assert len(system.sensitivity) == 18
    assert system.five_scores.natural < system.five_scores.clean
    assert 50 < system.sampled_chrf.value < 95


def test_models_and_commands_from_the_command_line(cli, write, toy_folder, toy_model, tmp_path):
    pairs = unseen_pairs(20)
    arguments = (
        "--test",
        write("test.tsv", as_tsv(pairs)),
        "--out",
        tmp_path,
        "--kinds",
        "mixed,join",
    )
    result = cli("stress", toy_folder, "--command", "KEY=secret cat", *arguments, "--rates", 0.3)
    assert result.status == 0
    assert "join 30%" in result.out
    report = json.loads((tmp_path / "report.json").read_bytes())
    assert [system["name"] for system in report["systems"]] == [toy_folder.name, "cat"]
    assert report["systems"][0]["clean"]["value"] == toy_model.evaluate(pairs).values["bleu"]
    assert not any(b"secret" in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


@pytest.mark.parametrize(
    ("command", "floor", "status"),
    [("cat", 90, 1), ("cat", 0.9, 1), ("cat", 5, 0), ("tr A-Z a-z", 100, 0), ("sed s/.*/x/", 5, 1)],
)
def test_without_references_and_with_a_floor(cli, write, tmp_path, command, floor, status):
    arguments = "--test", write("a.txt", "\n".join(LINES)), "--out", tmp_path, "--kind", "upper"
    result = cli("stress", "--command", command, *arguments, "--fail-under", floor)
    assert result.status == status
    for text in (result.out, result.err, (tmp_path / "report.html").read_text("utf-8")):
        assert "own clean output" in text


def test_real_noise_stays_aligned_across_blank_lines(write):
    source = write("clean", "one two\n\nthree four\nfive six\n")
    target = write("target", "one two\n\n\nfive six\n")
    noisy = write("noisy", "ONE TWO\n\nthre four\nfive sicks\n")
    system = Recorder(lower)
    report = wordshape.stress(system, [source, target], noisy=noisy, **SMALL)
    assert system.seen[:2] == [["one two", "five six"], ["ONE TWO", "five sicks"]]
    assert report.systems[0].cells[0].achieved[0].rate == 0.75
    with pytest.raises(UserError, match="has 1 lines, but"):
        wordshape.stress(echo, [source, target], noisy=write("short", "x"))


def test_an_interrupted_run_goes_on_unless_the_system_changed(tmp_path):
    def interrupted_then(system, **options):
        with pytest.raises(KeyboardInterrupt):
            wordshape.stress(Recorder(calls=3), PAIRS, out=tmp_path, **SMALL)
        return wordshape.stress(system, PAIRS, out=tmp_path, **SMALL, **options)

    same, changed, trusted = (
        Recorder(),
        Recorder(lambda ts: [t.replace("4", "a") for t in ts]),
        Recorder(),
    )
    assert interrupted_then(same) == wordshape.stress(Recorder(), PAIRS, **SMALL)
    assert [len(texts) == len(LINES) for texts in same.seen] == [False, True, True]
    with pytest.raises(UserError, match="answers differently"):
        interrupted_then(changed)
    afresh = wordshape.stress(changed, PAIRS, out=tmp_path, overwrite=True, **SMALL)
    assert afresh == wordshape.stress(changed, PAIRS, **SMALL)
    interrupted_then(trusted, resume=True)
    assert len(trusted.seen) == 2


def test_a_finished_run_is_not_reused_for_a_function(tmp_path):
    wordshape.stress(Recorder(), PAIRS, out=tmp_path, **SMALL)
    wordshape.stress(again := Recorder(), PAIRS, out=tmp_path, **SMALL)
    assert len(again.seen) == 5


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (Command("echo broken >&2; exit 3"), "status 3.*broken"),
        (Command("head -n 2"), "given 40 lines and printed 2"),
        (Command("yes"), "far more"),
        (Command("cat /dev/zero"), "a line of over"),
        (Command("sleep 60 & sleep 60", timeout=0.2), "--timeout"),
        (Command(python(r"import sys; sys.stdout.buffer.write(b'\xff\n' * 40)")), "UTF-8"),
        (dict.fromkeys, "as many strings"),
        (str, "as many strings"),
        (lambda texts: texts[1:], "as many strings"),
    ],
)
def test_a_broken_system_gets_a_clear_error(system, message):
    with pytest.raises(UserError, match=f"(?s)on clean text: .*{message}"):
        wordshape.stress(system, PAIRS, **SMALL)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("cd app && /usr/bin/python -u src/translate.py --key secret", "python translate.py"),
        (r"AUTH=Bearer\ secret cat", "command"),
        ("KEY=$(printf secret) cat", "command"),
    ],
)
def test_a_commands_name_holds_no_argument(line, name):
    assert Command(line).name == name


def test_text_stays_text_in_the_shell_and_in_the_page(tmp_path):
    class Tags(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("script", "img", "link")
            assert not {"src", "href", "onerror"} & dict(attributes).keys()

    markup = "<script>alert(1)</script>\u2028<img src=x onerror=y>"
    lines = [f"$(touch {tmp_path}/ran) {markup}"]
    systems = {"<script>": Command("cat")}
    report = wordshape.stress(
        systems, list(zip(lines, lines, strict=True)), out=tmp_path, kinds=["join"], rates=[1]
    )
    assert report.systems[0].clean.value == pytest.approx(100)
    assert not (tmp_path / "ran").exists()
    assert json.loads((tmp_path / "report.json").read_bytes()) == asdict(report)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;script&gt;alert(1)" in page
    Tags().feed(page)


@given(st.text("abж東 .,<", max_size=12), st.booleans())
def test_highlights_rebuild_both_texts(text, by_word):
    noisy = corrupt(text, "typo+join", 0.5)
    old, new = changes(text, noisy, by_word=by_word)
    assert ["".join(span.text for span in side) for side in (old, new)] == [text, noisy]
    assert [s for s in old if not s.is_changed] == [s for s in new if not s.is_changed]
