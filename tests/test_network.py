import numpy as np
import pytest
import torch
from torch.nn import functional as F
from toy import TINY, toy_pairs

from wordshape.models.batch import to_tensors
from wordshape.nn.dropout import Dropout
from wordshape.nn.losses import cross_entropy
from wordshape.settings import Settings, read_config
from wordshape.tasks.translate.translator import Translator
from wordshape.text.pairs import Pair
from wordshape.text.symbols import END
from wordshape.training.optimizer import orthogonalize

PRESETS = {path.stem: read_config(path) for path in Translator.presets.glob("*.toml")}
PRESETS["learned letters"] = {"model.embedding": "learned"}


@pytest.fixture(scope="module", params=sorted(PRESETS))
def model(request):
    torch.manual_seed(0)
    settings = Settings().updated(PRESETS[request.param] | TINY | {"model.decoder_layers": 2})
    return Translator.create([Pair(*pair) for pair in toy_pairs(200)], settings)


def batch(model, *texts):
    source = model.codec.source
    return source.batch([source.encode(model.codec.words(text)) for text in texts])


def test_a_sentence_encodes_the_same_alone_and_padded(model):
    alone = model.network.start(batch(model, "ox")).memory[0]
    padded = model.network.start(batch(model, "ox", "abcdefghij" * 30)).memory[0]
    torch.testing.assert_close(padded[: len(alone)], alone, atol=1e-4, rtol=0)


def test_cached_steps_equal_teacher_forcing(model):
    network, arrays = model.network, batch(model, "hund katze baum")
    target = [9, network.target_size + int(arrays["can_copy"][0].nonzero()[0][1]), 12, 7, END]
    decoding = network.start(arrays)
    steps = [decoding.step(np.array([[token]]))[0, 0] for token in [END, *target[:-1]]]
    stepwise = -np.mean([step[token] for step, token in zip(steps, target, strict=True)])
    source = to_tensors(arrays, network.device)
    memory = network.encoder(network.read(source), source["is_padding"])
    forced = network.loss(memory, source, torch.tensor([target]).to(network.device), 0)
    assert forced.item() == pytest.approx(stepwise, abs=1e-4)
    assert all(np.exp(step).sum() <= 1 + 1e-5 for step in steps)


def test_reordered_hypotheses_keep_their_own_past(model):
    both = model.network.start(batch(model, "milch", "hund katze baum"))
    both.step(np.array([[END], [END]]))
    both.keep(np.array([0, 1]), np.array([[0, 0], [0, 0]]))
    both.step(np.array([[6, 7], [8, 9]]))
    both.keep(np.array([1]), np.array([[1, 0]]))
    alone = model.network.start(batch(model, "hund katze baum"))
    expected = [alone.step(np.array([[token]])) for token in (END, 9, 10)][-1]
    np.testing.assert_allclose(both.step(np.array([[10, 11]]))[0, 0], expected[0, 0], atol=1e-4)


def test_training_attention_equals_the_fused_kernel(model):
    source = to_tensors(batch(model, "ox", "hund katze baum"), model.network.device)
    encoder, vectors = model.network.encoder, model.network.read(source)
    written_out = encoder.train()(vectors, source["is_padding"])
    torch.testing.assert_close(written_out, encoder.eval()(vectors, source["is_padding"]))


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
