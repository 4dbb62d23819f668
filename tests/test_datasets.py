from itertools import combinations

import pytest

import wordshape
from wordshape.noise import Misspellings
from wordshape.text.pairs import read_pairs
from wordshape.text.records import read_matches, read_words


def fetched(name, source, out):
    return [read_pairs(path) for path in wordshape.fetch(name, out, source=source).values()]


@pytest.mark.parametrize("source", ["de", "fr", "cs"])
def test_multi30k_tables_hold_the_upstream_lines(mirror, tmp_path, source):
    parts = fetched("multi30k", source, tmp_path)
    assert [len(part) for part in parts] == [29000, 1014, 1000]
    upstream = [mirror / f"translation/multi30k/test_2016_flickr.{s}.gz" for s in (source, "en")]
    assert parts[2] == read_pairs(upstream)


@pytest.mark.parametrize("source", ["de", "fr"])
def test_no_tatoeba_sentence_is_in_two_parts(mirror, tmp_path, source):
    parts = fetched("tatoeba", source, tmp_path)
    assert [round(len(part), -3) for part in parts[1:]] == [2000, 3000]
    assert sum(" the " in pair.target for pair in parts[2]) > 300
    for one, other in combinations(parts, 2):
        for side in (0, 1):
            assert {pair[side] for pair in one}.isdisjoint(pair[side] for pair in other)


def test_a_file_with_the_wrong_checksum_is_refused(tmp_path, monkeypatch):
    (tmp_path / "translation/tatoeba").mkdir(parents=True)
    (tmp_path / "translation/tatoeba/deu-eng.zip").write_bytes(b"something else")
    monkeypatch.setenv("WORDSHAPE_DATA", str(tmp_path))
    with pytest.raises(wordshape.UserError, match="altered"):
        wordshape.fetch("tatoeba", tmp_path / "out")


def test_existing_tables_are_kept(write, tmp_path):
    write("train.tsv", "mine")
    with pytest.raises(wordshape.UserError, match="--overwrite"):
        wordshape.fetch("tatoeba", tmp_path)


def test_the_error_tables_are_fetched_whole(mirror, tmp_path):
    paths = wordshape.fetch("typos", tmp_path)
    lines = {language: path.read_bytes().count(b"\n") for language, path in paths.items()}
    assert lines == {"cs": 6036, "de": 1344, "en": 13551, "fr": 65156}
    assert len(Misspellings.read(paths["en"]).errors["because"]) > 100


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("ar2en", [12877, 1431, 1590]),
        ("cmudict", [108952, 5447, 12855]),
        ("toponyms", [5000, 2500, 2495]),
        ("cognates-ie", [162337, 23911, 46358]),
        ("cognates-aa", [244802, 35985, 67707]),
    ],
)
def test_word_tables_have_their_published_sizes(mirror, tmp_path, name, sizes):
    paths = wordshape.fetch(name, tmp_path)
    assert [path.read_bytes().count(b"\n") - 1 for path in paths.values()] == sizes
    read = read_words if name in ("ar2en", "cmudict") else read_matches
    assert len(read(paths["valid"])) == sizes[1]


def test_the_leaky_split_has_the_published_size_and_says_that_it_leaks(mirror, tmp_path, cli):
    result = cli("data", "cognates-ie-leaky", "--out", tmp_path)
    assert (tmp_path / "train.tsv").read_bytes().count(b"\n") - 1 == 1_573_418 - 40_000
    assert "leaks" in result.err
