import json
import subprocess
from itertools import count

import pytest
from toy import as_tsv, unseen_pairs

from wordshape.cli.printing import as_they_come
from wordshape.tasks.model import CHUNK


def test_blank_lines_keep_their_places(cli, write, toy_folder):
    result = cli("predict", toy_folder, write("a.txt", "hund.\n\n   \nkatze."))
    assert result == (0, "dog.\n\n\ncat.\n", "")


def test_json_lines(cli, write, toy_folder):
    result = cli("predict", toy_folder, write("a.txt", "hund.\nkаtze.\n"), "--json", "--nbest", 2)
    clean, disguised = map(json.loads, result.out.splitlines())
    assert list(clean) == ["input", "output", "score", "alternatives"]
    assert clean["alternatives"][0] == {"output": "dog.", "score": clean["score"]}
    assert disguised["warnings"] == ["characters not seen in training: а (U+0430)"]


@pytest.mark.parametrize(
    ("name", "table", "expected"),
    [
        ("a.csv", "id;Text\n007;hund.\n8;\n", "id;Text;output\n007;hund.;dog.\n8;;\n"),
        ("a.jsonl", '{"id": 7, "text": "hund."}', '{"id": 7, "text": "hund.", "output": "dog."}\n'),
    ],
)
def test_a_table_keeps_its_other_columns(cli, write, toy_folder, name, table, expected):
    assert cli("predict", toy_folder, write(name, table), "--column", "text").out == expected


def test_each_line_is_answered_before_the_next_is_typed(command, toy_folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "predict", toy_folder], **pipes) as process:
        for question, answer in [("hund.", "dog."), ("katze.", "cat.")]:
            print(question, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{answer}\n"
    assert process.returncode == 0


def test_endless_input_is_read_a_bounded_way_ahead(toy_model):
    numbers = count()
    assert next(as_they_come(str(n) for n in numbers))[0] == "0"
    assert next(numbers) <= 2 * CHUNK + 1
    numbers = count()
    assert next(toy_model.stream(("hund." for _ in numbers), beam=1)).output == "dog."
    assert next(numbers) == CHUNK


def test_evaluating_a_model_equals_evaluating_its_output(cli, write, toy_folder):
    pairs = [(source, target.replace("dog", "hound")) for source, target in unseen_pairs(30)]
    source, target = (
        write(n, "\n".join(s)) for n, s in zip("ab", zip(*pairs, strict=True), strict=True)
    )
    output = write("output", cli("predict", toy_folder, source).out)
    results = [
        json.loads(cli("evaluate", *arguments, "--json").out)
        for arguments in (
            [toy_folder, "--test", source, target],
            [toy_folder, "--test", write("test.tsv", as_tsv(pairs))],
            ["--hypotheses", output, "--references", target, "--metric", "bleu", "chrf"],
        )
    ]
    assert results[0] == results[1] == results[2]
    assert 40 < results[0]["bleu"] < 95


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("predict nowhere", "neither a folder"),
        ("predict {model} missing.txt", "missing.txt: No such file"),
        ("predict {model} {data} --beam 0", "beam"),
        ("predict {model} {data} --encoding klingon", "no encoding"),
        ("predict {model} --colour", "--colour"),
        ("evaluate {model}", "--test"),
        ("train dance --train {data} --out {out}", "no task 'dance'"),
        ("train translate --train {data} --out {out} --preset fast", "pixels, robust"),
        ("train translate --train {data} --out {out} --set model.with=3", "model.width"),
        ("train translate --train {data} --out {out} --set model.width=wide", "integer"),
        ("train translate --train {data} --out {out} --minutes 1 --steps 1", "not both"),
        ("train translate --train {data} --out {data}", "Cannot write"),
        ("evaluate {model} --test {data} --metric rouge", "no metric 'rouge'"),
        ("stress {model} --test {data} --out {out} --kinds leet:0.3", "no rate to vary"),
        ("predict {model} {data} --encoding hex", "no encoding"),
        ("noise --kind blur", "no kind of noise"),
        ("noise --kind mixed --rate 30", "from 0 to 1"),
        ("noise --kind natural", "--errors"),
        ("noise --kind keyboard --keyboard dvorak", "azerty"),
        ("stress --test {data} --out {out}", "Give a model"),
        ("stress {model} --test {data} --out {data} --kinds join", "Cannot write"),
        ("stress {model} --test {data} --out {out} --rates high", "--rates"),
        ("stress {model} --test {data} --out {out} --fail-under 101", "percentage"),
        ("data multi30k --source xx --out {out}", "de, fr, cs"),
    ],
)
def test_a_mistake_exits_with_2_and_one_message(cli, write, toy_folder, arguments, message):
    data = write("a.tsv", as_tsv(unseen_pairs(5)))
    places = {"model": toy_folder, "data": data, "out": data.parent / "out"}
    status, out, err = cli(*(argument.format(**places) for argument in arguments.split()))
    assert (status, out) == (2, "")
    assert message in err
    assert err.count("\n") == 1
