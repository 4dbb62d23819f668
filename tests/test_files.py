import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordshape import Layout, UserError
from wordshape.text.files import MAX_LINE, read_lines
from wordshape.text.pairs import Pair, group_references, read_pairs, split_pairs
from wordshape.text.tables import Table

PAIRS = [("Ja, gern.", 'Say "yes".'), ("Guten Tag; hallo", "Good day"), ("Tschüs jetzt", "Bye now")]
TSV = "".join(f"{source}\t{target}\n" for source, target in PAIRS)
CSV = '"Ja, gern.","Say ""yes""."\nGuten Tag; hallo,Good day\nTschüs jetzt,Bye now\n'
SEMICOLONS = 'Ja, gern.;"Say ""yes""."\n"Guten Tag; hallo";Good day\nTschüs jetzt;Bye now\n'


def test_only_line_feeds_end_lines(write):
    path = write("a.txt", "a\u2028b\nc\x0cd\ne\x85f\ng\rh\r\n")
    assert list(read_lines(path)) == ["a\u2028b", "c\x0cd", "e\x85f", "g\rh"]


def test_a_byte_order_mark_does_not_stick_to_the_first_entry(write):
    path = write("a.tsv", "\ufeffspam\twin cash\nspam\tfree prize\n")
    assert {pair.source for pair in read_pairs(path)} == {"spam"}


@pytest.mark.parametrize(
    "rows",
    [
        [('"inch', "IH N CH"), ("null", "N AH L"), ("nan", "N AE N")],
        [('"open', "a"), ("middle", "b"), ('close"', "c")],
        [('"Hallo"', '"Hello"'), ("Tag", "day")],
    ],
)
def test_a_plain_tsv_is_read_literally(write, rows):
    assert read_pairs(write("a.tsv", "".join(f"{a}\t{b}\n" for a, b in rows))) == rows


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", TSV),
        ("a.txt", TSV.replace("\n", "\r\n").removesuffix("\r\n")),
        ("a.tsv", "\n" + TSV.replace("\n", "\n\t\n\n")),
        ("a.tsv", TSV.replace("\n", "\t\t\n")),
        ("a.tsv", "My corpus\n\n Source \tTARGET\n" + TSV),
        ("a.tsv", "id\ttarget\tsource\n" + "".join(f"1\t{b}\t{a}\n" for a, b in PAIRS)),
        ("a.tsv", TSV.replace('Say "yes".', '"Say ""yes""."')),
        ("a.TSV.GZ", gzip.compress(TSV.encode())),
        ("a.csv", CSV),
        ("a.csv", TSV),
        ("a.csv", "Title,\n,\nsource,target\n" + CSV),
        ("a.csv", SEMICOLONS),
        ("a.CSV", "sep=;\nsource;target\n" + SEMICOLONS),
        ("a.txt", "source,target\n" + CSV),
        ("a.jsonl", "\n".join(json.dumps({"Target": b, "source": a}) for a, b in PAIRS)),
    ],
)
def test_tables_as_people_save_them_give_the_same_pairs(write, name, content):
    assert read_pairs(write(name, content)) == PAIRS


def test_a_quoted_cell_may_hold_a_line_break(write):
    path = write("a.tsv", 'eins\t"one\nmore"\nzwei\ttwo\n')
    assert read_pairs(path) == [("eins", "one\nmore"), ("zwei", "two")]


def test_columns_are_picked_by_name_or_number(write):
    rows = "".join(f"7\t{b}\t{a}\n" for a, b in PAIRS)
    assert read_pairs(write("a.tsv", "id\tEN\tDE\n" + rows), Layout(["de", "en"])) == PAIRS
    assert read_pairs(write("b.tsv", rows), Layout(["3", "2"])) == PAIRS


def test_a_header_with_other_names_is_pointed_out(write, caplog):
    read_pairs(write("a.tsv", "de\ten\n" + TSV))
    assert "If it is a header" in caplog.text


def test_another_encoding_is_named(write):
    assert read_pairs(write("a.tsv", TSV.encode("utf-16")), Layout(encoding="utf-16")) == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", TSV.encode("cp1252"), "line 3.*--encoding"),
        ("a.tsv", TSV.encode("utf-16-le"), "--encoding"),
        ("a.tsv", TSV.replace("\n", "\r"), "carriage returns"),
        ("a.tsv", TSV + "alone\n", "line 4"),
        ("a.tsv", TSV + "a\tb\tc\n", "line 4"),
        ("a.tsv", "1\ta\tb\n2\tc\td\n", "--columns"),
        ("a.txt", "Ja, gern.\nNein, danke.\n", "1 column"),
        ("a.csv", CSV + '"open,end\n', "line 4.*CSV"),
        ("a.jsonl", '{"source": "a", "target": "b"}\n[1]\n', "line 2"),
        ("a.tsv.gz", gzip.compress(TSV.encode())[:30], "gzip"),
        ("a.tsv", "\n", "no pair"),
        pytest.param("a.tsv", "x" * (MAX_LINE + 1), "line 1.*characters", id="long"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(write, name, content, message):
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        read_pairs(write(name, content))


@given(st.text('ab\t\n\r",;{}:', max_size=30), st.sampled_from(["tsv", "csv", "jsonl"]))
def test_any_table_gives_pairs_or_a_user_error(tmp_path_factory, text, suffix):
    path = tmp_path_factory.getbasetemp() / f"any.{suffix}"
    path.write_bytes(text.encode())
    try:
        assert all(source and target for source, target in read_pairs(path))
    except UserError as error:
        assert path.name in str(error)  # noqa: PT017


def test_a_blank_line_drops_its_pair_and_shifts_nothing(write, caplog):
    files = write("a.de", "eins\n\ndrei\n"), write("a.en", "one\ntwo\nthree\n")
    assert read_pairs(files) == [("eins", "one"), ("drei", "three")]
    assert "dropped 1 pair" in caplog.text


def test_unequal_files_are_refused_with_both_counts(write):
    with pytest.raises(UserError, match=r"a\.de has 1 and .*a\.en has 2"):
        read_pairs([write("a.de", "eins\n"), write("a.en", "one\ntwo\n")])


def test_rows_with_one_source_are_several_references():
    pairs = [Pair("a", "x"), Pair("b", "y"), Pair("a", "z")]
    assert group_references(pairs) == {"a": ["x", "z"], "b": ["y"]}


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), min_size=1, max_size=40))
def test_a_split_loses_no_pair_and_shares_no_sentence(numbers):
    pairs = [Pair(f"s{a}" if b % 2 else f"S{a}!", f"t{b}") for a, b in numbers]
    parts = split_pairs(pairs, [4, 4], seed=0, by_target=True)
    assert sorted(pair for part in parts for pair in part) == sorted(pairs)
    sentences = [{side.lower().strip("!") for pair in part for side in pair} for part in parts]
    assert sum(map(len, sentences)) == len(set.union(*sentences))


def test_an_output_that_looks_like_a_formula_is_written_as_text(write):
    table, stream = Table(write("a.csv", "id,text\n-1,a\n"), ["text"]), io.StringIO()
    [row] = table
    table.write(stream, row.whole, "=SUM(A1,A2)")
    assert stream.getvalue() == '-1,a,"\'=SUM(A1,A2)"\n'


@pytest.mark.parametrize("header", ["Target text;Source text", "Pronunciation;Word"])
def test_usual_synonyms_name_the_columns_under_a_title(write, header):
    assert read_pairs(write("a.csv", f"My list;\n;\n{header}\nb;a\nd;c\n")) == [
        ("a", "b"),
        ("c", "d"),
    ]


def test_an_unclear_header_under_a_title_and_a_workbook_are_refused(write):
    with pytest.raises(UserError, match="--columns 'Name A,Name B'"):
        read_pairs(write("a.csv", "My list;\nName A;Name B\nb;a\nd;c\n"))
    with pytest.raises(UserError, match="workbook"):
        read_pairs(write("a.xlsx", b"PK\x03\x04\0"))


def test_a_single_column_keeps_its_commas(write):
    rows = Table(write("a.csv", "Text\nJa, gut.\nNein.\n"), ["text"])
    assert [row.values for row in rows] == [["Ja, gut."], ["Nein."]]
