import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordshape.noise import KINDS, Dice, TrainingNoise
from wordshape.settings import NoiseSettings


@pytest.mark.parametrize("kind", KINDS)
@given(text=st.text())
def test_noise_is_seeded_and_rate_zero_changes_nothing(kind, text):
    assert KINDS[kind](text, 0, Dice(0)) == text
    assert KINDS[kind](text, 0.5, Dice(1)) == KINDS[kind](text, 0.5, Dice(1))


def test_typos_at_full_rate_change_every_word_and_nothing_else():
    clean = ["a", "zz", "Hund", "läuft", "42"] * 50
    noisy = KINDS["typo"](" ".join(clean), 1, Dice(0)).split(" ")
    for before, after in zip(clean, noisy, strict=True):
        assert (before == after) == (before == "42")
        assert abs(len(before) - len(after)) <= 1


def test_the_rate_is_the_share_of_spaces_removed():
    noisy = KINDS["join"]("a " * 2000, 0.3, Dice(0))
    assert noisy.count(" ") == pytest.approx(1400, rel=0.05)


def test_training_noise_brings_in_no_look_alike_or_rare_accent():
    noise = TrainingNoise(NoiseSettings(typo=1), {"a": 9000, "b": 900, "é": 9})
    dice = noise.dice("seed")
    noisy = "".join(noise.misspell("ab ba abba", dice) for _ in range(500))
    assert set(filter(str.isalpha, noisy)) == {"a", "b"}
