import shutil
import string
from itertools import combinations

import numpy as np
import pytest

from wordshape import UserError
from wordshape.glyphs import GlyphTable, Renderer
from wordshape.glyphs.fonts import Font
from wordshape.glyphs.respelling import Respeller
from wordshape.settings import GlyphSettings

LETTERS = dict.fromkeys(string.ascii_lowercase, 100)


@pytest.fixture(scope="module")
def table():
    return GlyphTable.fit(LETTERS, GlyphSettings())


def test_the_dimension_is_the_smallest_that_explains_enough():
    table = GlyphTable.fit(LETTERS, GlyphSettings(variance=0.9))
    assert table.basis.explained[table.dimension - 2] < 0.9
    assert table.basis.explained[table.dimension - 1] >= 0.9
    assert np.mean(table.vectors**2) == pytest.approx(1, rel=1e-3)


def test_a_dimension_past_the_rank_is_capped_with_a_warning(caplog):
    assert GlyphTable.fit(LETTERS, GlyphSettings(dimension=12)).dimension == 12
    assert GlyphTable.fit(LETTERS, GlyphSettings(dimension=80)).dimension == 52
    assert "span 52 dimensions" in caplog.text


def test_rendering_on_arrival_equals_the_stored_vector(table):
    np.testing.assert_allclose(table.project("а"), table.project("a"), atol=1e-4)


@pytest.mark.parametrize(
    ("unseen", "letters"), [("аеорс", "aeopc"), ("ΝВΗ", "nbh"), ("éšøł", "esol")]
)
def test_unseen_characters_are_read_as_the_letters_they_resemble(table, unseen, letters):
    known = np.stack([table.read(letter) for letter in LETTERS])
    nearest = (np.linalg.norm(known - table.read(c), axis=1).argmin() for c in unseen)
    assert "".join(string.ascii_lowercase[index] for index in nearest) == letters


def test_accents_and_descenders_fit_the_image():
    for character in "Ägj":
        image = Renderer([], 20).draw(character).reshape(20, 20)
        assert image.max() > 0.5 > image[[0, -1]].max()


def test_characters_in_no_font_get_distinct_vectors_and_a_warning(table, caplog):
    fitted = GlyphTable.fit(LETTERS | dict.fromkeys("水火ሀ", 5), GlyphSettings())
    assert "No font has 3" in caplog.text
    for glyphs in (table, fitted):
        for one, other in combinations("水火ሀ ", 2):
            assert np.linalg.norm(glyphs.read(one) - glyphs.read(other)) > 0.5


def test_a_font_that_lacks_a_character_falls_back():
    chosen, plain = Renderer(["cmr10"], 20), Renderer([], 20)
    assert not np.array_equal(chosen.draw("a"), plain.draw("a"))
    assert np.array_equal(chosen.draw("ж"), plain.draw("ж"))


def test_known_characters_need_no_font(tmp_path, caplog):
    font = shutil.copy(Font("DejaVu Serif").path, tmp_path / "mine.ttf")
    settings = GlyphSettings(fonts=(str(font),))
    table = GlyphTable.fit(LETTERS, settings)
    font.unlink()
    restored = GlyphTable.restore(table.describe(), table.arrays(), settings)
    assert np.array_equal(restored.read("a"), table.read("a"))
    assert not caplog.text
    restored.read("ж")
    assert "mine.ttf" in caplog.text


def test_a_bad_font_is_refused(write):
    for font in ("No Such Font", str(write("text.ttf", "not a font"))):
        with pytest.raises(UserError, match=r"No Such Font|text\.ttf"):
            GlyphTable.fit(LETTERS, GlyphSettings(fonts=(font,)))


@pytest.mark.parametrize(
    ("disguised", "read"),
    [
        ("hαnd", "hand"),
        ("Rαt", "Rot"),
        ("hαndy", "handy"),
        ("grоb", "grob"),
        ("hᎥnd", "hand"),
        ("ᎥᎥᎥd", "ᎥᎥᎥd"),
        ("h水nd", "h水nd"),
    ],
)
def test_known_words_and_trigrams_settle_what_shapes_leave_open(disguised, read):
    readings = {"α": {"o": 0.9, "a": 0.89}, "о": {"o": 1.0}, "Ꭵ": {}, "水": {}}
    assert Respeller({"hand": 100, "rot": 100, "grab": 9}, readings.get)(disguised) == read
