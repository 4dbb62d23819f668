import json
import unicodedata
from collections import Counter
from itertools import pairwise
from random import Random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from wordshape.text.sentences import SentenceSplitter
from wordshape.text.subwords import Subwords
from wordshape.text.symbols import CONTROLS, UNKNOWN, Symbols
from wordshape.text.words import cut_word, fold, join_words, split_words

SPLITTER = SentenceSplitter(frozenset({"dr"}), frozenset({"Er", "Wir"}), longest=40)


def learned(*texts):
    return Subwords.learn(Counter(texts), size=50, min_count=1)


def test_text_that_looks_like_a_control_symbol_is_ordinary():
    tokens = ["x", "<pad>", "</s>", "y"]
    symbols = Symbols(json.loads(json.dumps(Symbols(tokens).symbols)))
    assert symbols.encode(tokens) == list(range(CONTROLS, CONTROLS + 4))
    assert symbols.decode(symbols.encode(tokens)) == tokens


@given(st.text())
@example("a_b  c\u2581d")
@example("x <pad> </s> y")
def test_subwords_give_back_the_exact_text(text):
    subwords = Subwords(**json.loads(json.dumps(learned(text).describe())))
    assert subwords.decode(subwords.encode(text)) == text
    assert subwords.decode(subwords.encode(text, 0.5, Random(0))) == text


@given(st.lists(st.text("abc", min_size=1, max_size=8), min_size=1, max_size=10))
def test_each_merge_is_the_commonest_pair_by_a_full_recount(words):
    subwords = learned(*words)
    for done, merge in enumerate(subwords.merges):
        earlier = Subwords(subwords.symbols.symbols, subwords.merges[:done])
        cuts = [earlier.symbols.decode(earlier.encode(word)) for word in words]
        counts = Counter(pair for cut in cuts for pair in pairwise(cut))
        assert counts[merge] == max(counts.values())


def test_grown_subwords_cut_old_text_as_before():
    old = learned("the low road")
    grown = old.grown(learned("żółw old hat"))
    assert UNKNOWN in old.encode("żółw")
    assert grown.decode(grown.encode("żółw")) == "żółw"
    assert grown.encode("the old hat") == old.encode("the old hat")


@given(st.text(st.characters(exclude_categories=["Cs"])))
@example("\u0301ta")
@example("\u0361")
@example("\u200d")
@example("a\x1cb\x85 c")
def test_words_join_back_into_the_text(text):
    joined = join_words(split_words(text))
    assert unicodedata.normalize("NFC", joined) == unicodedata.normalize("NFC", text.rstrip())


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("Hu\u200bn\u00add\u2060", "Hund"),
        ("Ｈｕｎｄ 𝐇𝐮𝐧𝐝 ﬁx ①", "Hund Hund fix 1"),
        ("10² und 3½, geht´s", "10² und 3½, geht´s"),
    ],
)
def test_folding_reads_as_a_person_does(text, plain):
    assert fold(text) == plain


@pytest.mark.parametrize(
    "span",
    [
        "https://example.org/a_(b)?c=1&d=ｅ",
        "www.example.com/x",
        "a.b+c@mail.example.de",
        "{name}",
        "{{ user.name }}",
        "${x}",
        "%(city)s",
        "%1$s",
        '<a href="x">',
        "👩\u200d💻",
    ],
)
def test_a_protected_span_is_one_unchanged_word(span):
    words = split_words(f"Siehe ({span}), oder {span}.", folded=True)
    assert [word.text for word in words if word.is_protected] == [span, span]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Das K!nd h@t 5€, $10!", "Das K!nd h@t 5 € , $ 10 !"),
        ("3s i57 2:30", "3s i57 2 : 30"),
        ("我有3个iPhone。", "我有 3 个 iPhone 。"),
    ],
)
def test_numbers_and_punctuation_stand_alone_but_disguised_letters_do_not(text, words):
    assert [word.text for word in split_words(text)] == words.split()


@given(st.text("ab水", min_size=1, max_size=60))
def test_the_pieces_of_a_word_cover_it_once(word):
    pieces = cut_word(word, whole=10, stride=6)
    assert "".join(piece[1:-1] for piece in pieces) == word
    assert max(map(len, pieces)) <= 12


@pytest.mark.parametrize(
    "marked",
    [
        "Es regnet.| wir bleiben!| Warum?",
        "Dr. Meier kam am 3. Mai, z. B. um 2.30 Uhr.",
        "Sie ist 25.| Er ist 30.",
        "„Komm!“| Er kam...| Gut.|Wir gehen.",
        "下雨了。|走吧！",
    ],
)
def test_sentence_boundaries(marked):
    sentences = SPLITTER.sentences(split_words(marked.replace("|", "")))
    assert "|".join(map(join_words, sentences)) == marked


@given(st.lists(st.sampled_from(["ab", " ", ", ", "x" * 50, "{a b}", "."]), min_size=1))
def test_pieces_are_short_and_lose_nothing(parts):
    words = split_words("".join(parts))
    pieces = [piece for part in SPLITTER.sentences(words) for piece in SPLITTER.pieces(part)]
    assert "".join(map(join_words, pieces)) == join_words(words)
    assert all(0 < sum(len(word.visible) for word in piece) <= 40 for piece in pieces)


def test_abbreviations_are_learned():
    lines = ["Wir sahen Prof. Ott gehen.", "Wir gehen.", "Wir gehen. Prof. Ott bleibt."]
    splitter = SentenceSplitter.learn(map(split_words, lines))
    assert splitter.abbreviations == {"prof"}
    assert splitter.starters == {"Wir"}
