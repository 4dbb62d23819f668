import numpy as np
import pytest
import torch
from torch.nn import functional as F
from toy import TINY, toy_pairs

import wordshape
from wordshape.models.batch import to_tensors
from wordshape.nn.convolution import FilterNorm
from wordshape.nn.dropout import Dropout
from wordshape.nn.losses import cross_entropy
from wordshape.nn.transformer import Encoder
from wordshape.settings import Settings
from wordshape.tasks.presets import read_preset
from wordshape.tasks.translate.translator import Translator
from wordshape.text.pairs import Pair
from wordshape.text.symbols import END
from wordshape.training.optimizer import orthogonalize

NAMES = sorted({path.stem for path in Translator.presets.glob("*.toml")} - {"base", "big"})
KINDS = {name: (name, {}) for name in [*NAMES, "canine+two-step", "charformer+two-step"]}
KINDS["learned letters"] = "robust", {"model.embedding": "learned"}
for name in ("character", "lee", "canine", "charformer"):
    KINDS[f"{name}, glyphs"] = name, {"model.embedding": "glyph", "model.factor": 1}
for name in ("lee", "canine", "charformer"):
    KINDS[f"{name} 5/5"] = name, {"model.factor": 5, "model.decoder_factor": 5}


@pytest.fixture(scope="module", params=sorted(KINDS))
def model(request):
    torch.manual_seed(0)
    name, changes = KINDS[request.param]
    preset = read_preset(Translator.presets, name, 0)
    settings = Settings().updated(preset | TINY | {"model.decoder_layers": 2} | changes)
    return Translator.create([Pair(*pair) for pair in toy_pairs(200)], settings)


def batch(model, *texts):
    codec = model.codec
    return codec.batch([codec.source.encode(codec.words(text)) for text in texts])


def encoded(model, arrays):
    source = to_tensors(arrays, model.network.device)
    return model.network.encode(model.network.read(source), source)


@pytest.mark.parametrize("text", ["o", "ox", "hund katze", "hund, katze baum"])
def test_a_sentence_encodes_the_same_alone_and_padded(model, text):
    alone = encoded(model, batch(model, text)).states[0]
    padded = encoded(model, batch(model, text, "abcdefghij" * 30)).states[0]
    torch.testing.assert_close(padded[: len(alone)], alone, atol=1e-4, rtol=0)


def test_no_output_sees_a_later_token(model):
    def states(tokens):
        memory = encoded(model, batch(model, "hund katze"))
        return model.network.decode(torch.tensor([tokens]).to(model.network.device), memory)[0]

    tokens = [END, *range(6, 22)]
    before = states(tokens)
    for at in range(1, len(tokens)):
        change = (states([*tokens[:at], 5, *tokens[at + 1 :]]) - before).abs().amax(dim=1)
        assert change[:at].max() < 1e-5 < change[at]


def test_cached_steps_equal_teacher_forcing(model):
    network, arrays = model.network, batch(model, "hund katze baum")
    copy = network.target_size + int(arrays["can_copy"][0].nonzero()[0][1])
    target = [9, copy, *range(6, 22), END]
    decoding = network.start(arrays)
    steps = [decoding.step(np.array([[token]]))[0, 0] for token in [END, *target[:-1]]]
    stepwise = -np.mean([step[token] for step, token in zip(steps, target, strict=True)])
    forced = network.loss(encoded(model, arrays), torch.tensor([target]).to(network.device), 0)
    assert forced.item() == pytest.approx(stepwise, abs=1e-4)
    assert all(np.exp(step).sum() <= 1 + 1e-5 for step in steps)


def test_the_loss_has_gradients_in_bfloat16(model):
    network = model.network
    with torch.autocast(network.device.type, torch.bfloat16):
        memory = encoded(model, batch(model, "ox", "hund katze"))
        loss = network.loss(memory, torch.tensor([[6, 7, 8, 9, END]] * 2).to(network.device), 0.1)
    [gradient] = torch.autograd.grad(loss, [network.encoder.norm.weight])
    assert gradient.isfinite().all()


def test_loaded_equals_saved(model, tmp_path):
    model.provenance = {}
    model.save(tmp_path)
    texts = ["Hund, 12 Katzen.", "żółw"]
    assert list(wordshape.load(tmp_path).stream(texts, beam=1)) == list(model.stream(texts, beam=1))


def test_reordered_hypotheses_keep_their_own_past(model):
    both = model.network.start(batch(model, "milch", "hund katze baum"))
    both.step(np.array([[END], [END]]))
    both.keep(np.array([0, 1]), np.array([[0, 0], [0, 0]]))
    both.step(np.array([[6, 7], [8, 9]]))
    both.keep(np.array([1]), np.array([[1, 0]]))
    alone = model.network.start(batch(model, "hund katze baum"))
    for token in (END, 9):
        alone.step(np.array([[token]]))
    for token in range(10, 16):
        expected = alone.step(np.array([[token]]))[0, 0]
        np.testing.assert_allclose(both.step(np.array([[token, 6]]))[0, 0], expected, atol=1e-4)


def test_training_attention_equals_the_fused_kernel():
    torch.manual_seed(0)
    encoder, x = Encoder(Settings().updated(TINY).model), torch.randn(2, 5, 48)
    is_padding = torch.arange(5) >= torch.tensor([[2], [5]])
    torch.testing.assert_close(encoder.train()(x, is_padding), encoder.eval()(x, is_padding))


def test_a_filter_that_never_varies_does_not_swamp_the_rest():
    torch.manual_seed(0)
    norm, features = FilterNorm(2), torch.randn(64, 2) * torch.tensor([1, 0])
    for step in range(300):
        norm(features + step / 300)
    assert norm.eval()(features + 1)[:, 1].abs().max() < 0.5


def test_cross_entropy_equals_pytorchs():
    torch.manual_seed(0)
    logits = torch.randn(6, 9, requires_grad=True)
    labels, weights = torch.randint(9, (6,)), torch.rand(6)
    ours = cross_entropy(logits, labels, weights, 0.1)
    theirs = F.cross_entropy(logits, labels, label_smoothing=0.1, reduction="none") @ weights
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(loss, logits) for loss in (ours, theirs)))


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropout = Dropout()
    dropout.rate = 0.25
    output = dropout(torch.ones(301, 301))
    assert (output == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert output.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("shape", [(2, 32, 96), (2, 96, 32)])
def test_orthogonalizing_approximates_the_svd(shape):
    torch.manual_seed(0)
    matrices = 0.01 * torch.randn(shape)
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    error = torch.linalg.matrix_norm(orthogonalize(matrices) - left @ right, ord=2)
    assert error.max() < 0.35


def test_the_shortcut_for_oblong_matrices_equals_the_plain_iteration():
    torch.manual_seed(0)
    matrices = torch.randn(2, 32, 5) @ torch.randn(2, 5, 96) + 0.01 * torch.randn(2, 32, 96)
    plain = orthogonalize(matrices.double()).float()
    torch.testing.assert_close(orthogonalize(matrices), plain, atol=1e-3, rtol=0)
