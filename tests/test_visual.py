import copy
import json
import subprocess
import sys
from string import ascii_letters, ascii_lowercase

import numpy as np
import pytest
import torch
from toy import TINY, accuracy, toy_pairs, unseen_pairs

import wordshape
from wordshape.glyphs import embed
from wordshape.glyphs.controls import fit_table
from wordshape.nn import VisualEmbedding, WordReader
from wordshape.noise.mixture import TrainingNoise
from wordshape.settings import NoiseSettings, Settings

VOCABULARY = ["<pad>", "<unk>", *ascii_lowercase, " "]


def test_it_takes_the_place_of_an_embedding_and_keeps_its_glyphs_frozen():
    torch.manual_seed(0)
    embedding, head = VisualEmbedding(VOCABULARY, 16, padding_idx=0), torch.nn.Linear(16, 29)
    table, ids = embedding.table.clone(), torch.arange(1, 29)
    optimizer = torch.optim.Adam([*embedding.parameters(), *head.parameters()], 0.03)
    for _ in range(100):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(head(embedding(ids)), ids).backward()
        optimizer.step()
    assert head(embedding(ids)).argmax(dim=1).tolist() == ids.tolist()
    assert head(embedding(embedding.encode("сореá"))).argmax(dim=1).tolist() == [4, 16, 17, 6, 2]
    assert torch.equal(embedding.table, table)
    assert (embedding.weight.shape, embedding.weight[0].abs().sum()) == ((29, 16), 0)


def test_a_state_dict_carries_known_and_unseen_characters_to_other_fonts():
    saved = VisualEmbedding(VOCABULARY, 8, 0)
    same, other = (VisualEmbedding(VOCABULARY, 8, 0, fonts=f) for f in ([], ["DejaVu Serif"]))
    ids = saved.encode(["bär 水", "ж火"])
    for loaded in (same, other):
        loaded.load_state_dict(saved.state_dict())
        assert torch.equal(loaded.weight, saved.weight)
    for twin in (same, copy.deepcopy(saved)):
        assert torch.equal(twin(ids), saved(ids))
    assert not torch.allclose(saved(ids)[0, 4], saved(ids)[1, 1])


def test_a_mapping_keeps_its_ids_and_first_letters_can_be_lowered():
    embedding = VisualEmbedding({"a": 5, "B": 1, "b": 2, " ": 3}, lower_first=True)
    assert embedding.encode("Ba BB").tolist() == [2, 5, 3, 2, 1]
    assert embedding(torch.tensor(4)).shape == (embedding.embedding_dim,)
    with pytest.raises(ValueError, match="padding_idx"):
        embedding.encode(["a", "ab"])


def test_the_word_reader_reads_alone_as_in_a_batch_and_sees_through_disguise():
    torch.manual_seed(0)
    reader, words = WordReader(32), ["ox", "harbour", "hаrbоur", "meadow", "", "x" * 80]
    reader(["ox"]).sum().backward()
    assert reader.convolution.weight.grad is not None
    vectors = reader.eval()(words)
    torch.testing.assert_close(torch.cat([reader([w]) for w in words]), vectors, atol=1e-4, rtol=0)
    assert torch.dist(vectors[1], vectors[2]) < torch.dist(vectors[1], vectors[3]) / 10


def test_the_table_comes_as_an_array_without_torch():
    code = "import sys; from wordshape.glyphs import embed; print(embed('abcde', dimension=3).shape"
    out = subprocess.check_output([sys.executable, "-c", f"{code}, 'torch' in sys.modules)"])
    assert out.strip() == b"(5, 3) False"


def test_without_whitening_the_table_keeps_the_distances_of_the_pictures():
    table = embed(ascii_letters, whitening=0, variance=1)
    pictures = np.stack([wordshape.glyphs.Renderer((), 20).draw(c) for c in ascii_letters])
    ratios = [np.linalg.norm(x[1:] - x[0], axis=1) for x in (table, pictures)]
    assert np.std(ratios[0] / ratios[1]) < 1e-3
    assert np.mean(table**2) == pytest.approx(1, abs=1e-3)


def test_the_controls_lose_the_likeness_of_shape():
    def likeness(kind):
        table = fit_table(
            dict.fromkeys(ascii_letters, 1), Settings().updated({"model.embedding": kind})
        )
        pairs = [
            np.array([table.project(c) for c in pair]) for pair in ("OQ", "ce", "Il", "hb", "EF")
        ]
        return np.mean([np.corrcoef(pair)[0, 1] for pair in pairs])

    assert likeness("visual") > 0.5 > 0.3 > max(likeness("random"), likeness("shuffled"))


@pytest.mark.parametrize("embedding", ["visual", "one-hot"])
def test_the_papers_translator_learns(embedding, tmp_path):
    settings = TINY | {"model.embedding": embedding}
    options = {"steps": 400, "preset": "word-cnn", "settings": settings}
    model = wordshape.train("translate", toy_pairs(2000), out=tmp_path, **options)
    assert accuracy(model, unseen_pairs(50)) > 0.8


def test_fixed_training_noise_has_its_kind_and_rate():
    noise = TrainingNoise(NoiseSettings(typo=0, leet=0, fixed="delete:0.1"), {"a": 1})
    words = noise.misspell("abcd " * 2000, noise.dice("0")).split()
    assert {len(word) for word in words} == {3, 4}
    assert 170 < sum(len(word) == 3 for word in words) < 230


def test_the_glyph_report_compares_fonts_and_names_what_to_install(cli, write, tmp_path):
    corpus = write("corpus.txt", f'{ascii_letters}\t<script>&"\n水水火 ሀ\u200b\n')
    fonts = ("--font", "DejaVu Sans", "--font", "STIXGeneral")
    result = cli("glyphs", *fonts, "--corpus", corpus, "--out", tmp_path, "--variance", 0.9)
    report = json.loads((tmp_path / "report.json").read_bytes())
    gaps = [(gap["characters"], gap["font"]) for gap in report["gaps"]]
    assert gaps == [("水火", "Noto Sans CJK SC"), ("ሀ", "Noto Sans Ethiopic")]
    assert "fonts-noto-cjk" in result.out
    for font in report["fonts"]:
        assert (
            font["explained"][font["dimension"] - 2]
            < 0.9
            <= font["explained"][font["dimension"] - 1]
        )
        assert {"Q", "G"} < set(font["neighbours"]["O"])
    assert report["fonts"][0]["neighbours"] != report["fonts"][1]["neighbours"]
    page = (tmp_path / "report.html").read_text("utf-8")
    assert ('title="&lt;"' in page, 'title="""' in page) == (True, False)
