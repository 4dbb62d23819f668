from itertools import product

import numpy as np
import pytest
import torch
from toy_words import SMALL, TRAIN, labelled, pronunciations

from wordshape.models.batch import to_tensors
from wordshape.models.matchers import transport
from wordshape.nn import lattice
from wordshape.nn.encoders import ENCODERS
from wordshape.settings import Settings
from wordshape.tasks.match.matcher import Matcher
from wordshape.tasks.transduce.transducer import Transducer
from wordshape.text.symbols import END

UNEVEN = [("abk", ["K"]), ("a", ["B", "L", "M", "S"]), ("", ["K"])]
TRANSDUCERS = [
    *({"architecture": "seq2seq", "encoder": encoder} for encoder in ("rnn", "transformer")),
    *(
        {"architecture": "edit", "encoder": encoder, "normalized": normalized}
        for encoder, normalized in product(ENCODERS, (True, False))
    ),
]
MATCHERS = [
    *({"architecture": "edit", "encoder": encoder} for encoder in ENCODERS),
    *({"architecture": "stance", "encoder": e} for e in ("unigram", "rnn", "transformer")),
    {"architecture": "cls", "encoder": "transformer"},
]


def named(parts):
    return "-".join(map(str, parts.values()))


def random_model(kind, rows, parts, **changes):
    torch.manual_seed(0)
    model = {"embedding": "learned", "encoder_layers": 2, "decoder_layers": 2, **parts}
    settings = Settings().updated(SMALL).updated({"model": model, **changes})
    made = kind.create(kind.read(rows), settings)
    for name, weight in made.networks.module.named_parameters():
        if name.endswith("heads"):
            torch.nn.init.normal_(weight, std=0.3)
    return made


def transducer(parts, **changes):
    changes.setdefault("training", {"label_smoothing": 0})
    return random_model(Transducer, pronunciations(TRAIN[:50]), parts, **changes)


def batch_of(model, pairs):
    readings = [model.codec.read(source, []) for source, _ in pairs]
    return to_tensors(model.codec.batch(readings, [t for _, t in pairs]), model.networks.device)


def stepwise(model, pairs):
    """The log-probability of each target, from the search's interface."""
    batch, totals = batch_of(model, pairs), np.zeros(len(pairs))
    steps, latest = model.networks.module[0].start(batch), np.full((len(pairs), 1), END)
    for tokens in batch["target"].cpu().numpy().T:
        totals += np.where(tokens > 0, steps.step(latest)[range(len(pairs)), 0, tokens], 0)
        latest = np.maximum(tokens, END)[:, None]
    return totals


@pytest.mark.parametrize("parts", TRANSDUCERS, ids=named)
def test_a_word_scores_the_same_alone_and_padded(parts):
    model = transducer(parts)
    alone = [stepwise(model, [pair])[0] for pair in UNEVEN]
    np.testing.assert_allclose(stepwise(model, UNEVEN), alone, atol=1e-4)


@pytest.mark.parametrize("parts", TRANSDUCERS, ids=named)
@torch.no_grad()
def test_stepwise_states_equal_teacher_forcing(parts):
    model = transducer(parts)
    network, batch = model.networks.module[0], batch_of(model, UNEVEN)
    context, previous = network.encode(batch), torch.nn.functional.pad(batch["target"], (1, -1))
    previous[:, 0] = END
    steps = [network.follow(tokens[:, None], context) for tokens in previous.T]
    torch.testing.assert_close(torch.cat(steps, 1), network.teach(batch)[1], atol=1e-4, rtol=0)


@pytest.mark.parametrize("encoder", ENCODERS)
@torch.no_grad()
def test_the_normalised_lattice_totals_the_probability_that_decoding_gives(encoder):
    model = transducer({"architecture": "edit", "encoder": encoder})
    alpha = lattice.prefixes(model.networks.module[0].arcs(batch_of(model, UNEVEN)))
    totals = lattice.totals(alpha, torch.tensor([(len(s), len(t) + 1) for s, t in UNEVEN]))
    np.testing.assert_allclose(totals.cpu(), stepwise(model, UNEVEN), atol=1e-4)
    assert (totals < 0).all()


def test_the_published_next_symbol_loss_sees_what_decoding_sees():
    parts, weights = {"architecture": "edit", "normalized": False}, {"em": 0, "alpha": 0}
    model = transducer(parts, edit=weights)
    loss = model.networks.module[0].loss(batch_of(model, UNEVEN)).item()
    assert loss == pytest.approx(-stepwise(model, UNEVEN).sum() / 9, abs=1e-4)


@pytest.mark.parametrize("parts", TRANSDUCERS, ids=named)
def test_a_hypothesis_keeps_its_own_state_when_the_beam_is_reordered(parts):
    model = transducer(parts)
    b, k, m = model.codec.target.encode(["B", "K", "M"])
    steps = model.networks.module[0].start(batch_of(model, UNEVEN))
    first = steps.step(np.full((3, 1), END))
    steps.keep(np.arange(3), np.zeros((3, 2), dtype=int))
    second = steps.step(np.array([[b, k]] * 3))
    steps.keep(np.array([1]), np.array([[1, 0]]))
    third = steps.step(np.array([[m, b]]))
    total = first[1, 0, k] + second[1, 1, m] + third[0, 0, END]
    assert total == pytest.approx(stepwise(model, [("a", ["K", "M"])])[0], abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        *((Transducer, name) for name in ("em", "next_symbol", "alpha", "interpretability")),
        *((Matcher, name) for name in ("em", "non_match", "cross_entropy", "interpretability")),
    ],
)
def test_each_loss_can_be_the_only_one(kind, name):
    def gradient(weights):
        parts = {"architecture": "edit", "normalized": False}
        weights = dict.fromkeys(Settings().edit.model_dump(), 0) | weights
        if kind is Transducer:
            model = transducer(parts, edit=weights)
            batch = batch_of(model, UNEVEN)
        else:
            model = random_model(Matcher, labelled(TRAIN[:50]), parts, edit=weights)
            arrays = model.codec.batch([("balo", "b"), ("xe", "molab")])
            batch = to_tensors(arrays | {"labels": np.array([True, False])}, model.networks.device)
        model.networks.module[0].loss(batch).backward()
        return model.networks.module[0].cells.rows.weight.grad.norm()

    assert gradient({}) == 0
    assert 0 < gradient({name: 1}) < 100


@pytest.mark.parametrize("parts", MATCHERS, ids=named)
@torch.no_grad()
def test_a_pair_scores_the_same_alone_and_padded(parts):
    model = random_model(Matcher, labelled(TRAIN[:50]), parts)
    pairs = [("abc", "x"), ("a", "wxyz"), ("", "q"), ("balomabalo", "kel")]

    def logits(some):
        return model.networks.module[0](to_tensors(model.codec.batch(some), model.networks.device))

    alone = torch.cat([logits([pair]) for pair in pairs])
    torch.testing.assert_close(logits(pairs), alone, atol=1e-4, rtol=1e-4)
    assert alone.std() > 1e-3


def test_the_transport_plan_has_uniform_marginals_over_real_places():
    torch.manual_seed(0)
    no_row, no_column = torch.arange(4)[None] > 1, torch.arange(5)[None] > 3
    plan = transport(torch.randn(1, 4, 5), no_row, no_column)[0]
    np.testing.assert_allclose(plan.sum(dim=1), [0.5, 0.5, 0, 0], atol=1e-4)
    np.testing.assert_allclose(plan.sum(dim=0), [0.25] * 4 + [0], atol=1e-4)
