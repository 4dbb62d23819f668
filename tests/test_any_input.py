"""Whatever comes in, out comes a result or a `UserError`."""

import gzip
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordshape
from wordshape.noise import KINDS, corrupt
from wordshape.tasks import TASKS, model_class
from wordshape.text.lists import read_list
from wordshape.text.segments import cut
from wordshape.text.subwords import Subwords
from wordshape.text.words import split_words

TOKENS = [
    "\t",
    "\n",
    "\r\n",
    "\r",
    '"',
    ",",
    ";",
    " ",
    "1",
    "0",
    "a",
    "\ufeff",
    "{",
    "}",
    ":",
    "[]",
]
NAMES = ["source", "target", "text", "label", "left", "right", "features", "name", "id", "null"]
TEXT = st.text(max_size=40) | st.text("a \u0301\u200d<>{}%@.1ß水\t\n\ufffc", max_size=20)
TABLES = st.lists(st.sampled_from(TOKENS + NAMES) | st.characters(codec="utf-8"), max_size=30)
BYTES = st.binary(max_size=60) | TABLES.map(lambda parts: "".join(parts).encode())


@settings(max_examples=600)
@given(BYTES, st.sampled_from(["tsv", "csv", "jsonl", "txt", "gz", "tsv.gz"]), st.booleans())
def test_any_bytes_as_a_file(tmp_path_factory, content, suffix, is_wide):
    path = tmp_path_factory.getbasetemp() / f"any.{suffix}"
    path.write_bytes(gzip.compress(content) if suffix == "tsv.gz" else content)
    layout = wordshape.Layout(encoding="utf-16" if is_wide and len(content) % 3 == 0 else "utf-8")
    for task in TASKS:
        for data in (path, [path, path]):
            with suppress(wordshape.UserError):
                assert all(
                    isinstance(side, str)
                    for p in model_class(task).read(data, layout)
                    for side in p
                )
    with suppress(wordshape.UserError):
        assert all(isinstance(entry.text, str) for entry in read_list(path, None, layout.encoding))


@given(TEXT)
def test_any_text_as_symbols(text):
    subwords = Subwords.learn(Counter([text] * 3), 20, 1)
    assert subwords.decode(subwords.encode(text)) == text
    assert all(word.text for folded in (False, True) for word in split_words(text, folded=folded))
    assert all(
        symbol for as_symbols in (False, True) for symbol in cut(text, as_symbols=as_symbols)
    )


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "natural"])
@settings(max_examples=40)
@given(text=TEXT | st.text(st.characters(), max_size=5), rate=st.floats(0, 1))
def test_any_text_under_noise(kind, text, rate):
    assert corrupt(text, kind, 0) == text
    assert corrupt(text, kind, rate).count("\n") == text.count("\n")
