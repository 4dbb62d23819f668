"""Draw outputs at random, and choose among them by minimum Bayes risk."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordshape.search import Hypothesis, Stepper
from wordshape.text.symbols import END

_ORDERS, _BETA = 6, 2


def sample(
    stepper: Stepper,
    limits: Sequence[int],
    seeds: Sequence[Sequence[int]],
    *,
    count: int,
    temperature: float = 1.0,
    floor: float = 0.0,
) -> list[list[Hypothesis]]:
    """`count` independent outputs for each sentence, which depend on its own seed alone.

    `floor` is taken off each probability. Label smoothing puts that much on every token, and
    would make one draw in ten a random one.
    """
    generators = [np.random.default_rng(seed) for seed in seeds]
    drawn: list[list[Hypothesis]] = [[] for _ in limits]
    active, limit = np.arange(len(limits)), np.asarray(limits)
    history = np.zeros((len(limits), count, 0), dtype=np.int64)
    latest, totals = np.full((len(limits), 1), END), np.zeros((len(limits), count))
    is_open = np.ones((len(limits), count), dtype=bool)
    while len(active):
        log_probs = stepper.step(latest)
        bounds = (_above(log_probs, floor) ** (1 / temperature)).cumsum(axis=2)
        chances = 1 - np.stack([generators[at].random(count, np.float32) for at in active])
        tokens = (bounds < chances[..., None] * bounds[..., -1:]).sum(axis=2)
        totals += np.take_along_axis(log_probs, tokens[..., None], axis=2)[..., 0]
        history = np.concatenate([history, tokens[..., None]], axis=2)
        length = history.shape[2]
        is_done = is_open & ((tokens == END) | (length >= limit[active, None]))
        for row, slot in np.argwhere(is_done):
            written, total = history[row, slot].tolist(), float(totals[row, slot])
            is_cut = written[-1] != END
            kept_tokens = written if is_cut else written[:-1]
            drawn[active[row]].append(Hypothesis(kept_tokens, total, total / length, is_cut))
        is_open &= ~is_done
        kept = np.flatnonzero(is_open.any(axis=1))
        stepper.keep(kept, np.tile(np.arange(count) % latest.shape[1], (len(kept), 1)))
        active, history, totals = active[kept], history[kept], totals[kept]
        latest, is_open = tokens[kept], is_open[kept]
    return drawn


def _above(log_probs: NDArray[np.float32], floor: float) -> NDArray[np.float32]:
    """Each probability less `floor`, relative to the likeliest token, which always remains."""
    best = log_probs.max(axis=2, keepdims=True)
    cut = np.minimum(floor / np.exp(best).clip(min=1e-30), 0.5)
    weights: NDArray[np.float32] = (np.exp(log_probs - best) - cut).clip(min=0) / (1 - cut)
    return weights


def expected_chrf(texts: Sequence[str]) -> list[float]:
    """Each text's mean chrF against all of them. Repeats count, since they carry probability."""
    shares = Counter(texts)
    plain = ["".join(text.split()) for text in shares]
    precision, recall, orders = np.zeros((3, len(plain), len(plain)))
    for order in range(1, _ORDERS + 1):
        matches = _shared_ngrams(plain, order)
        sizes = matches.diagonal()
        is_counted = np.outer(sizes, sizes) > 0
        precision += matches / sizes.clip(min=1)[:, None]
        recall += matches / sizes.clip(min=1)
        orders += is_counted
    both = (1 + _BETA**2) * precision * recall / orders.clip(min=1)
    scores = 100 * both / (_BETA**2 * precision + recall).clip(min=1e-12)
    means = dict(zip(shares, scores @ list(shares.values()) / len(texts), strict=True))
    return [float(means[text]) for text in texts]


def _shared_ngrams(texts: Sequence[str], order: int) -> NDArray[np.float32]:
    """For each two texts. Numbering the repeats of an n-gram makes clipping a dot product."""
    columns: dict[tuple[str, int], int] = {}
    rows = []
    for text in texts:
        counts = Counter(text[at : at + order] for at in range(len(text) - order + 1))
        keys = ((ngram, repeat) for ngram, count in counts.items() for repeat in range(count))
        rows.append([columns.setdefault(key, len(columns)) for key in keys])
    has = np.zeros((len(texts), len(columns)), dtype=np.float32)
    for own, row in zip(has, rows, strict=True):
        own[row] = 1
    return has @ has.T
