"""The shipped model, on model-written sentences."""

import pytest

import wordshape
from wordshape.folder import SHIPPED


@pytest.fixture(scope="module")
def model():
    return wordshape.load("de-en")


@pytest.mark.parametrize(
    "messy",
    [
        "Mien Brudr hat ein nues Auto gekuaft.",
        "Μеіn Вrudеr hаt еіn nеuеѕ Аutо gеkаuft.",
        "Mèïn Brůdér hát eîn néues Aútõ gekåuft.",
        "MEIN BRUDER HAT EIN NEUES AUTO GEKAUFT.",
        "M3in Brud3r ha7 e1n n3ues Aut0 gek4uft.",
        "MeinBruder hat ein neu es Auto ge kauft.",
    ],
)
def test_messy_text_is_translated_like_clean_text(model, messy):
    clean, noisy = model.predict(["Mein Bruder hat ein neues Auto gekauft.", messy])
    assert noisy == clean
    assert "bought a new car" in clean


def test_numbers_names_and_spans_are_carried_over(model):
    output = model.predict("Henrike hat 4821 Bücher gekauft. Schreib {name} an a.b@example.org!")
    for part in ("Henrike", "4821 books", "{name}", "a.b@example.org"):
        assert part in output


def test_text_without_a_final_mark_ends_without_one(model):
    texts = ["Guten Morgen", "Ich bin müde", "Das Haus ist alt. Ich habe einen Hund"]
    assert model.predict(texts) == [model.predict(f"{text}.").rstrip(".") for text in texts]


def test_a_disguised_name_is_copied_plainly(model):
    assert "Henrike" in model.predict("Ich habe Hеnrіkе gesehen.")


def test_a_long_line_loses_no_sentence(model):
    output = model.predict(" ".join(f"Ich habe {number} Bücher." for number in range(20, 220)))
    assert [int(word) for word in output.split() if word.isdecimal()] == list(range(20, 220))


def test_each_shipped_model_has_a_card_and_all_are_small():
    assert all((folder / "README.md").is_file() for folder in SHIPPED.iterdir())
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*")) < 30e6
