from itertools import product

import numpy as np
import pytest

from wordshape.search import beam_search
from wordshape.tasks.translate.owing import Owing
from wordshape.text.symbols import END

A, B = 0, 2


class Stub:
    """A decoder whose next-token probabilities are `table(sentence, prefix)`."""

    def __init__(self, table, sentences=1):
        self.table = table
        self.rows = [(sentence, [()]) for sentence in range(sentences)]
        self.sizes = []

    def step(self, tokens):
        self.sizes.append(len(tokens))
        self.rows = [
            (sentence, [(*prefix, token) for prefix, token in zip(prefixes, new, strict=True)])
            for (sentence, prefixes), new in zip(self.rows, tokens.tolist(), strict=True)
        ]
        probabilities = [[self.table(s, p[1:]) for p in prefixes] for s, prefixes in self.rows]
        return np.log(np.array(probabilities, dtype=np.float32))

    def keep(self, sentences, parents):
        kept = [self.rows[sentence] for sentence in sentences]
        self.rows = [
            (s, [prefixes[parent] for parent in row])
            for (s, prefixes), row in zip(kept, parents, strict=True)
        ]


def random_table(sentence, prefix):
    return np.random.default_rng([sentence, len(prefix), *prefix]).dirichlet(np.ones(3))


def test_search_goes_on_while_a_better_hypothesis_is_alive():
    steps = {(): [0.45, 0.5, 0.05], (A,): [0.005, 0.005, 0.99], (A, B): [0.005, 0.99, 0.005]}
    stub = Stub(lambda _, prefix: steps.get(prefix, [0.3, 0.4, 0.3]))
    [[best, *_]] = beam_search(stub, [10], beam=2)
    assert best.tokens == [A, B]
    assert best.score == pytest.approx(np.log(0.45 * 0.99 * 0.99) / 3, abs=1e-6)


@pytest.mark.parametrize("penalty", [0, 0.6, 1])
def test_a_wide_beam_equals_trying_everything(penalty):
    def score(sentence, tokens):
        steps = [random_table(sentence, tokens[:at])[t] for at, t in enumerate((*tokens, END))]
        return np.log(steps).sum() / len(steps) ** penalty

    everything = [tokens for length in range(4) for tokens in product((A, B), repeat=length)]
    results = beam_search(Stub(random_table, 8), [4] * 8, beam=24, nbest=3, penalty=penalty)
    for sentence, found in enumerate(results):
        expected = sorted(everything, key=lambda tokens: -score(sentence, tokens))[:3]
        assert [tuple(hypothesis.tokens) for hypothesis in found[:3]] == expected


def test_finished_sentences_are_retired_and_endless_ones_are_flagged():
    stub = Stub(lambda sentence, _: [0.9, 0.01, 0.09] if sentence else [0.01, 0.98, 0.01], 2)
    [ended], [endless] = beam_search(stub, [5, 5], beam=1)
    assert stub.sizes == [2, 1, 1, 1, 1]
    assert (ended.tokens, ended.is_cut) == ([], False)
    assert (endless.tokens, endless.is_cut) == ([A] * 5, True)


@pytest.mark.parametrize("beam", [1, 2])
def test_an_owed_token_is_written_once_and_only_where_it_is_owed(beam):
    stub = Stub(lambda _, prefix: [0.05, 0.75, 0.2] if len(prefix) < 3 else [0.01, 0.98, 0.01], 2)
    results = beam_search(Owing(stub, [[], [B]]), [4, 4], beam=beam, penalty=0)
    assert [found[0].tokens for found in results] == [[], [B]]
