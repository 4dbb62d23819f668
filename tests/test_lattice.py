import math
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from toy_words import TRAIN, pronounce

from wordshape.edit import levenshtein
from wordshape.edit.generation import Generation
from wordshape.edit.lattice import solve
from wordshape.edit.learned import LearnedEdit
from wordshape.nn import lattice
from wordshape.nn.edit_losses import em_loss
from wordshape.search import beam_search
from wordshape.text.symbols import UNKNOWN

LENGTHS = [(3, 1), (1, 4), (0, 1), (0, 0), (2, 0), (3, 4)]
ARCS = np.random.default_rng(0).normal(-1.5, 1, (len(LENGTHS), 4, 5, 3))
PAIRS = [(word, pronounce(word).split()) for word in TRAIN]


def paths(i, j):
    """Every path to a cell, as a list of (row, column, edit)."""
    if i == j == 0:
        yield []
    for edit, (up, left) in enumerate([(1, 0), (0, 1), (1, 1)]):
        if i >= up and j >= left:
            yield from ([*path, (i, j, edit)] for path in paths(i - up, j - left))


def enumerated(arcs, lengths, best):
    weighted = [(math.exp(sum(arcs[arc] for arc in path)), path) for path in paths(*lengths)]
    weighted = [max(weighted)] if best else weighted
    total, posteriors = sum(weight for weight, _ in weighted), np.zeros_like(arcs)
    for weight, path in weighted:
        for arc in path:
            posteriors[arc] += weight / total
    return math.log(total), posteriors


def compiled(arcs, lengths, best):
    solution = solve(arcs, lengths, best=best)
    return solution.totals, solution.posteriors


def differentiable(arcs, lengths, best):
    arcs, lengths = torch.tensor(arcs), torch.tensor(lengths)
    totals = lattice.totals(lattice.prefixes(arcs, best=best), lengths)
    return totals.numpy(), lattice.posteriors(arcs, lengths, best=best).numpy()


@pytest.mark.parametrize("best", [False, True])
@pytest.mark.parametrize("implementation", [compiled, differentiable])
def test_a_batch_of_mixed_lengths_equals_the_enumeration_of_all_paths(implementation, best):
    for total, posteriors, arcs, lengths in zip(
        *implementation(ARCS, LENGTHS, best), ARCS, LENGTHS, strict=True
    ):
        expected_total, expected = enumerated(arcs, lengths, best)
        assert total == pytest.approx(expected_total)
        np.testing.assert_allclose(posteriors, expected, atol=1e-9)


def test_threads_change_no_result():
    arcs, lengths = np.tile(ARCS, (200, 1, 1, 1)), LENGTHS * 200
    for one, many in zip(*(solve(arcs, lengths, threads=n) for n in (1, 3)), strict=True):
        np.testing.assert_array_equal(one, many)
    one, many = (LearnedEdit.fit(PAIRS, threads=n).table for n in (1, 2))
    np.testing.assert_allclose(one, many, rtol=1e-5)


def test_a_last_cell_outside_the_table_is_refused():
    with pytest.raises(ValueError, match="outside"):
        solve(ARCS[:1], [(4, 0)])


def test_the_em_target_is_the_posterior_within_each_cell():
    arcs = torch.tensor(ARCS[-1:], requires_grad=True)
    em_loss(arcs, lattice.prefixes(arcs)).sum().backward()
    posteriors = enumerated(ARCS[-1], LENGTHS[-1], best=False)[1].reshape(-1, 3)[1:]
    expected = posteriors / posteriors.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(-arcs.grad.view(-1, 3)[1:], expected, atol=1e-9)


@given(st.text("abc ", max_size=8), st.text("abc ", max_size=8))
def test_levenshtein_agrees_with_rapidfuzz_and_its_script_rebuilds_both_sides(source, target):
    table, script = levenshtein.table(source, target), levenshtein.script(source, target)
    for (i, j), distance in np.ndenumerate(table):
        assert distance == Levenshtein.distance(source[:i], target[:j])
    assert sum(edit.source != edit.target for edit in script.edits) == table[-1, -1]
    assert "".join(edit.source for edit in script.edits) == source
    assert "".join(edit.target for edit in script.edits) == target


def test_a_script_prints_its_edits_and_can_be_reversed():
    script = levenshtein.script("kitten", "sitting")
    assert str(script) == "k→s i→i t→t t→t e→i n→n +g"
    assert script.reversed() == levenshtein.script("sitting", "kitten")


def test_em_never_lowers_the_likelihood():
    history = LearnedEdit.fit(PAIRS, smoothing=0).likelihoods
    assert history[-1] > history[0] + 5
    assert all(later >= earlier - 1e-9 for earlier, later in pairwise(history))


@pytest.mark.parametrize("best", [False, True])
def test_learned_probabilities_equal_their_enumeration(best):
    model, pairs = LearnedEdit.fit(PAIRS), [("abc", "B"), ("a", "KSLM"), ("", "K")]
    assert np.exp(model.table).sum() == pytest.approx(1)
    for (source, target), found in zip(pairs, model.log_probs(pairs, best=best), strict=True):
        expected, _ = enumerated(model.arcs(source, target), (len(source), len(target)), best)
        assert found == pytest.approx(expected + model.table[0, 0])


def test_log_odds_do_not_punish_length():
    model, long = LearnedEdit.fit(PAIRS), "balomabalo"
    pairs = [(long, pronounce(long).split()), ("ba", ["L", "OW"])]
    assert np.argmax(model.log_probs(pairs)) == 1
    assert np.argmax(model.log_odds(pairs)) == 0


def test_generation_writes_the_likely_target_with_the_probability_of_all_its_scripts():
    model, sources = LearnedEdit.fit(PAIRS), ["bax", "mo"]
    found = beam_search(Generation(model, sources), [9, 9], beam=3, penalty=0)
    targets = [model.target.decode(hypotheses[0].tokens) for hypotheses in found]
    assert (targets[0][:2], targets[1]) == (["B", "AA"], ["M", "OW"])
    chances = np.exp(model.table)
    chances[:, UNKNOWN] = 0
    for source, target, (best, *_) in zip(sources, targets, found, strict=True):
        totals = [chances[0, 1:].sum() + chances[row].sum() for row in model.source.encode(source)]
        totals = np.log([*totals, chances[0].sum()])[:, None]
        arcs = model.arcs(source, target) - np.roll(totals, 1, axis=0)[..., None] * [1, 0, 1]
        arcs[..., 1] -= totals
        expected = enumerated(arcs, (len(source), len(target)), best=False)[0]
        assert best.log_prob == pytest.approx(
            expected + model.table[0, 0] - totals[-1, 0], abs=1e-4
        )
