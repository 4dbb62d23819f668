"""All sentences and analyses written here are model-written."""

import json
import math
import sys

import pytest
from toy import as_tsv, toy_pairs, unseen_pairs

import wordshape
from wordshape.diagnostics.alignment import align, alignment_f1, symmetrized
from wordshape.diagnostics.analyses import Lemmatiser, Tagger, Token, read_analyses
from wordshape.diagnostics.gender import WinoMT
from wordshape.diagnostics.morphology import Suite
from wordshape.diagnostics.novelty import novelty

WORDS = {
    "sieht": "VERB Tense=Pres",
    "sah": "VERB Tense=Past",
    "alten": "ADJ Gender=Masc Number=Sing Case=Acc Case=Dat",
    "alte": "ADJ Gender=Fem Number=Sing Case=Acc",
    "Mann": "NOUN Gender=Masc Number=Sing Case=Acc",
    "Hund": "NOUN Gender=Masc Number=Sing Case=Acc",
    "Hundes": "NOUN Gender=Masc Number=Sing Case=Gen",
    "Ärztin": "NOUN Gender=Fem",
    "Arzt": "NOUN Gender=Masc",
}


def tagger(lines):
    return [
        [Token(w, w, frozenset(WORDS.get(w, "X").split())) for w in line.split()] for line in lines
    ]


def values(findings):
    return {name: finding.value for name, finding in findings.items()}


def conllu(*rows):
    return "".join(
        "\t".join([*row.split(), *"_" * 10][:10]) + "\n" if row else "\n" for row in rows
    )


def test_conllu_is_matched_to_lines_however_it_splits_them(write):
    rows = [
        "1 Ja ja PART",
        "2 . . PUNCT",
        "",
        "1-2 Zum",
        "1 zu zu ADP",
        "2 dem der DET _ Case=Acc,Dat",
    ]
    path = write("a.conllu", "# text\n" + conllu(*rows, "2.1 x", "", "1 nein"))
    first, blank, last = read_analyses(path, ["Ja. Zum", " ", "nein"])
    assert ([token.lemma for token in first], blank, last[0].lemma) == (
        ["ja", ".", "zu", "der"],
        [],
        "nein",
    )
    assert first[-1].values("Case") == {"Acc", "Dat"}
    with pytest.raises(wordshape.UserError, match="has 'Zum' where"):
        read_analyses(path, ["Ja.", "nein"])


def test_a_tagger_is_any_command(write):
    code = "import sys\nfor w in sys.stdin.read().split(): print(1, w, w[0], *'_'*7, sep='\\t')"
    command = Tagger(f"{sys.executable} {write('tag.py', code)}")
    assert [[t.lemma for t in s] for s in command(["ab cd", "", "ab cd"])] == [
        ["a", "c"],
        [],
        ["a", "c"],
    ]
    with pytest.raises(wordshape.UserError, match="status 3"):
        Tagger("exit 3")(["a"])


def test_novel_forms_and_lemmas_are_counted_apart():
    outputs, references = ["Hunde laufen", "Katze lief"], ["Hunde liefen", "Katzen lief"]
    found = novelty(outputs, references, ["Der Hund lief."], Lemmatiser("de"))
    counted = {name: (finding.value, finding.count) for name, finding in found.items()}
    assert counted == {
        "novel forms": (50, 2),
        "seen forms": (100, 1),
        "novel lemmas": (100, 1),
        "seen lemmas": (100, 3),
    }


def test_contrast_agreement_and_consistency(write):
    cases = {
        "pres_past:1": ["er sieht", "er sah"],
        "pres_past:2": ["er sah", "er sah"],
        "complex_np:him:old man:1": ["sieht ihn", "sieht den alten Mann"],
        "complex_np:him:old man:2": ["sieht ihn", "sieht den alte Mann"],
        "consistency NOUN Case:1": ["sieht Mann", "sieht Hund", "sieht Hundes", "sieht nichts"],
        "the_a:1": ["der", "ein"],
    }
    rows = [(f"{key}.{n}", text) for key, texts in cases.items() for n, text in enumerate(texts, 1)]
    suite = Suite.read(write("suite.tsv", as_tsv(rows)))
    found = values(suite.judge([suite.sources[at] for at in suite.scored], tagger))
    assert (found["contrast"], found["agreement"], "the_a" in found) == (50, 50, False)
    assert found["consistency entropy"] == pytest.approx(100 * 1.5 * math.log(2) / math.log(4))


def test_the_aligner_finds_words_that_have_moved():
    pairs = [(s[:-1].split(), t[:-1].split()[::-1]) for s, t in toy_pairs(500)]
    expected = [{(i, len(source) - 1 - i) for i in range(len(source))} for source, _ in pairs]
    for found in (align(pairs), symmetrized(pairs)):
        right = sum(len(ours & true) for ours, true in zip(found, expected, strict=True))
        assert right > 0.9 * max(sum(map(len, found)), sum(map(len, expected)))
    found = [{(1, 0), (2, 1)}] * 2
    assert values(alignment_f1(found, [{(1, 0), (2, 1)}, {(0, 0), (2, 1)}])) == {"alignment F1": 75}


def test_gender_comes_from_a_tagger_or_from_listed_forms(write):
    rows = ["female\t1\tThe doctor left\tdoctor", "male\t1\tThe doctor left\tdoctor"] * 2
    items = write("en.txt", "\n".join(rows))
    found = WinoMT.read([items]).judge(["Die Ärztin ging", *["Der Arzt ging"] * 3], tagger)
    assert values(found) == pytest.approx(
        {"gender accuracy": 75, "F1 male": 80, "F1 female": 200 / 3}
    )
    lists = {"variants": {"doctor-male": ["lékař"], "doctor-female": ["lékařka"]}}
    czech = WinoMT.read([items], write("cs.json", json.dumps(lists)))
    found = values(czech.judge(["Lékařka odešla.", "Lékař odešel.", "Lékař odešel.", "Pes."], None))
    assert (found["gender accuracy"], found["occupation found"]) == (50, 75)
    assert values(czech.judge(["Der Arzt ging"] * 4, tagger))["occupation found"] == 0


def test_winomt_is_near_the_published_figure_for_google(cli, mirror):
    folder = mirror / "translation/winomt"
    arguments = ["--hypotheses", folder / "google/en-de.txt.gz", "--winomt", folder / "en.txt.gz"]
    result = cli("evaluate", *arguments, "--gender-words", folder / "de_wordlists.json", "--json")
    assert json.loads(result.out)["diagnostics"]["gender accuracy"]["value"] == pytest.approx(
        59.4, abs=3
    )


def test_domains_and_novelty_on_the_command_line(cli, write, toy_folder):
    pairs = unseen_pairs(10)
    near, far = (
        write("near.tsv", as_tsv(pairs)),
        write("far.tsv", as_tsv((s, "x") for s, _ in pairs)),
    )
    arguments = ["--domain", f"near={near}", "--domain", f"far={far}", "--test", near, "--json"]
    found = json.loads(
        cli("evaluate", toy_folder, *arguments, "--novel", far, "--language", "en").out
    )
    assert (
        found["domains"]["near"]["chrf"]
        == found["chrf"]
        > 90
        > 10
        > found["domains"]["far"]["chrf"]
    )
    assert found["diagnostics"]["novel lemmas"]["value"] > 90


@pytest.mark.parametrize(
    ("name", "source", "lines"),
    [("wmt21-news", "cs", 1002), ("software-help", "de", 2000), ("tico19", "fr", 1801)],
)
def test_the_domain_sets_have_their_sizes(mirror, tmp_path, name, source, lines):
    [path] = wordshape.fetch(name, tmp_path, source=source).values()
    assert len(wordshape.Model.read(path)) == lines
