import random
import subprocess
import unicodedata

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from wordshape import UserError
from wordshape.noise import KINDS, Keyboard, Misspellings, Noise, corrupt
from wordshape.noise.mixture import TrainingNoise
from wordshape.settings import NoiseSettings

ERRORS = Misspellings({"eau": ["o"], "ok": ["okay"], "harbour": ["harbor"], "a": ["an"]})
TEXTS = (
    st.text()
    | st.text("abeoklsrnm AÉéßж東\u0301\u00a0\t'.1")
    | st.just("  l'eau\u00a0!\tv2.1  ok ")
)


def forms(word, kind, **options):
    return set(corrupt([word] * 400, kind, 1, **options))


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=40)
@given(text=TEXTS, rate=st.sampled_from([0.3, 1]), seed=st.integers())
def test_noise_is_pure_and_makes_only_the_edits_that_it_records(kind, text, rate, seed):
    assert corrupt(text, kind, 0, seed, errors=ERRORS) == text
    noise = Noise(kind, rate, seed, errors=ERRORS)
    noisy = noise(text)
    assert [noisy] == corrupt([text], kind, rate, seed, errors=ERRORS)
    (tally,) = noise.achieved
    assert 0 <= tally.changed <= tally.units
    assert (noisy == text) == (tally.changed == 0)

    brought_in = {"join": " ", "split": " ", "leet": r"\d@!|$+", "ocr": r"\d"}.get(kind, "")
    brought_in += "\u00ad\u200b-\u200d\u2060" * (kind == "invisible")
    letters = regex.compile(rf"[\p{{L}}\p{{M}}{brought_in}]")
    assert letters.sub("", noisy) == letters.sub("", text)
    if kind not in ("join", "split"):
        assert len(noisy.split()) == len(text.split())


@pytest.mark.parametrize(
    ("kind", "word", "expected"),
    [
        ("delete", "cat", "at ct ca"),
        ("delete", "a", "a"),
        ("delete", "में", "में"),
        ("scramble", "a\u0300b", "a\u0300b ba\u0300"),
        ("swap", "house", "huose hosue"),
        ("swap", "cat", "cat"),
        ("middle", "word", "word wrod"),
        ("scramble", "no", "no on"),
        ("keyboard", "Q", "W A"),
        ("keyboard", "ф", "й ц ы я"),
        ("leet", "no", "n0"),
        ("ocr", "rn", "m"),
        ("ocr", "m", "rn in ni"),
        ("accents", "ée\u0301й", "eeи"),
        ("case", "Hund", "HUND hund"),
        ("elongate", "no", "nooo noooo nooooo noooooo"),
        ("natural", "l'eau!", "l'o!"),
        ("upper+leet", "no", "N0"),
        ("upper+leet:0", "no", "NO"),
    ],
)
def test_a_kind_makes_exactly_these_forms(kind, word, expected):
    assert forms(word, kind, errors=ERRORS) == set(expected.split())


@pytest.mark.parametrize("kind", ["insert", "replace", "mixed", "typo"])
def test_at_full_rate_every_word_gets_one_edit(kind):
    clean = ["a", "zz", "Hund", "läuft", "42"] * 50
    for before, after in zip(clean, corrupt(" ".join(clean), kind, 1).split(" "), strict=True):
        assert (before == after) == (before == "42")
        assert abs(len(before) - len(after)) <= 1


def test_typos_stay_in_the_script_of_their_line():
    assert set("".join(forms("тихая гавань", "mixed"))) == set("тихая гавань")


def test_added_accents_keep_the_letter():
    assert {unicodedata.normalize("NFD", form)[0] for form in forms("e", "accents") - {"e"}} == {
        "e"
    }


@pytest.mark.parametrize(("letter", "twin"), ["aа", "оo", "ΑA", "հh", "רך"])
def test_look_alikes_are_the_nearest_glyphs_in_any_script(letter, twin):
    found = forms(letter, "lookalike")
    assert twin in found
    assert letter not in found


@pytest.mark.parametrize("kind", ["delete", "keyboard", "lookalike", "leet", "join", "split"])
def test_the_achieved_rate_is_near_the_one_asked_for(kind):
    noise = Noise(kind, 0.3)
    noise("open house " * 2000)
    assert noise.achieved[0].rate == pytest.approx(0.3, abs=0.02)


def test_copies_vary_runs_match_and_global_chance_is_untouched(command):
    state = random.getstate()
    here = corrupt("quiet harbour\n" * 100, "mixed+case", 0.5, seed=0)
    assert random.getstate() == state
    assert len(set(here.split("\n"))) > 50
    assert here != corrupt("quiet harbour\n" * 100, "mixed+case", 0.5, seed=1)
    arguments = [*command, "noise", "--kind", "mixed+case", "--rate", "0.5", "--seed", "0"]
    assert subprocess.check_output(arguments, input=b"quiet harbour\n" * 100).decode() == here


def test_keyboard_noise_reports_what_it_could_not_change(cli, write):
    file = write("a.txt", "§\nж7\n東\n\n")
    latin = cli("noise", file, "--kind", "keyboard", "--rate", 1, "--keyboard", "QWERTZ")
    assert latin.out == "§\nж7\n東\n\n"
    assert "0 of 2 words" in latin.err
    assert "1 of 2 words" in cli("noise", file, "--kind", "keyboard", "--rate", 1).err


@pytest.mark.parametrize(
    ("layout", "key", "around"),
    [
        ("qwerty", "z", "asx"),
        ("qwertz", "z", "tugh"),
        ("azerty", "a", "ézq"),
        ("czech", "ů", "lpú"),
    ],
)
def test_layouts(layout, key, around):
    assert forms(key, "keyboard", keyboard=layout) == set(around)


@pytest.mark.parametrize(
    "content", ["abc\ndef\n", "A B C\r\n\r\nD E F", "a;b;c\nd;e;f\n", "a b d\nb a\nd a\n"]
)
def test_own_keyboards_as_rows_or_as_neighbours(write, content):
    assert forms("a", "keyboard", keyboard=write("own.key", content)) == {"b", "d"}


def test_rows_with_a_repeated_key_are_refused(write):
    with pytest.raises(UserError, match="no letter twice"):
        Keyboard.read(write("own.key", "qwertyuiop\nasdfghjkl\nzxcvbnmq\n"))


@pytest.mark.parametrize("content", ["the teh\nthe hte the\n", "\ufeffthe,teh,hte\r\n,,\r\n"])
def test_an_error_table_merges_its_lines(write, content):
    assert forms("the The", "natural", errors=write("t", content)) == {"teh The", "hte The"}


def test_errors_are_learned_from_pairs(cli, write):
    pairs = [("I recieve teh mail , ok", "I receive the post, ok"), ("teh end", "the end")]
    assert Misspellings.learn(pairs).errors == {"receive": ["recieve"], "the": ["teh", "teh"]}
    table = write("pairs.csv", "Clean;Noisy\nthe;teh\n")
    arguments = "--kind", "natural", "--rate", 1, "--pairs", table
    assert cli("noise", write("a.txt", "the end"), *arguments).out == "teh end"


def test_noise_never_turns_text_into_a_formula():
    assert {form[0] for form in forms("at", "leet")} == {"a", "4"}


def test_training_noise_brings_in_no_look_alike_or_rare_accent():
    noise = TrainingNoise(NoiseSettings(typo=1), {"a": 9000, "b": 900, "é": 9})
    dice = noise.dice("seed")
    noisy = "".join(noise.misspell("ab ba abba", dice) for _ in range(500))
    assert set(filter(str.isalpha, noisy)) == {"a", "b"}
