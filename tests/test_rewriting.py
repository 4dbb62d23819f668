import csv
import io
import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordshape.text.rewriting import rewrite_column

CELLS = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r"), max_size=8)


def test_lines_keep_every_other_byte(command):
    text = "\ufeff  one\u2028two \r\n\r\npin\u0303a\rx\nend"
    arguments = [*command, "noise", "--kind", "upper", "--rate", "1"]
    assert subprocess.check_output(arguments, input=text.encode()) == text.upper().encode()


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("a.tsv", 'id\ttext\tnote\n007\t"HI" THERE \tkeep\n\n8\t\tx'),
        ("a.csv", '\ufeffA title\r\n\r\nid;Text;x\r\n;"A ""B"";\r\nC";"q"\r\n;;\r\n2; D;e\r\n'),
        ("a.csv", 'text,id\n"A, B",x\nC,"y\nz"\nD,w\n'),
        ("a.tsv", '"id"\t"text"\n"a"\t"B"\n'),
        ("a.jsonl", '{"id":1.50,"x":{"text":"}"},  "text" : "A\\nB"}\n\n{"text":null}\r\n'),
    ],
)
def test_only_the_column_changes(cli, write, name, table):
    arguments = "--kind", "lower", "--rate", 1, "--column", "text"
    expected = table.lower().replace("a title", "A title").replace(";text", ";Text")
    assert cli("noise", write(name, table), *arguments).out == expected


@given(rows=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4))
def test_any_cell_of_a_csv_or_json_table_can_be_rewritten(tmp_path_factory, rows):
    def change(cell):
        return f'{cell},"!'

    folder, rows = tmp_path_factory.mktemp("table"), [(f"x{a}", f"y{b}") for a, b in rows]
    with (folder / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *rows])
    objects = (json.dumps({"id": a, "text": b}, ensure_ascii=False) for a, b in rows)
    (folder / "a.jsonl").write_bytes("\n".join(objects).encode())
    as_csv, as_json = (
        "".join(rewrite_column(folder / n, "text", change)) for n in ("a.csv", "a.jsonl")
    )
    expected = [[a, change(b)] for a, b in rows]
    assert list(csv.reader(io.StringIO(as_csv, newline="")))[1:] == expected
    assert [list(json.loads(line).values()) for line in as_json.split("\n")] == expected


def test_a_usual_header_is_kept_when_the_column_is_numbered(cli, write):
    table = write("a.csv", "id,Review\n1,good\n")
    result = cli("noise", table, "--kind", "upper", "--rate", 1, "--column", 2)
    assert result.out == "id,Review\n1,GOOD\n"


def test_a_table_is_not_corrupted_whole_by_mistake(cli, write):
    result = cli("noise", write("a.txt", "source\ttarget\n"), "--kind", "mixed")
    assert (result.status, result.out) == (2, "")
    assert "--column" in result.err
