"""Draw unrelated pairs, where the data holds only matches."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from random import Random

from wordshape.edit.retrieval import Index
from wordshape.errors import UserError
from wordshape.glyphs.romanizing import romanize
from wordshape.text.pairs import Pair
from wordshape.text.records import MATCH, NON_MATCH

log = logging.getLogger(__name__)

_NEAR = 10


def with_negatives(pairs: Sequence[Pair], count: int, seed: int = 0) -> list[Pair]:
    """Pairs of both labels as they are, or matches with about `count` non-matches each.

    A left text gets other pairs' right texts: half of them at random, and half from those that
    look most like it or its partner, since telling such apart is the hard part.
    """
    labels = {pair.target for pair in pairs}
    if MATCH not in labels:
        raise UserError(f"None of these {len(pairs):,} pairs is a match. Some of them have to be.")
    if NON_MATCH in labels:
        return list(pairs)
    texts = [pair.source.split("\t") for pair in pairs]
    keys = {text: romanize(text) for both in texts for text in both}
    partners = defaultdict[str, set[str]](set)
    for left, right in texts:
        for text in (left, right):
            partners[keys[text]] |= {keys[left], keys[right]}
    rights = list(dict.fromkeys(right for _, right in texts))
    rng, drawn = Random(seed), []
    queries = [keys[rng.choice(both)] for both in texts]
    nearest = Index(keys[right] for right in rights).nearest(queries, _NEAR).tolist()
    for (left, _), near in zip(texts, nearest, strict=True):
        far = rng.sample(range(len(rights)), min(len(rights), count + _NEAR))
        pools = [
            [
                rights[at]
                for at in pool
                if at >= 0 and partners[keys[left]].isdisjoint(partners[keys[rights[at]]])
            ]
            for pool in (near, far)
        ]
        chosen = (rng.choice(p) for _ in range(count) if (p := rng.choice(pools) or pools[1]))
        drawn += [Pair(f"{left}\t{right}", NON_MATCH) for right in dict.fromkeys(chosen)]
    if not drawn:
        raise UserError(
            f"These {len(pairs):,} matches are too few to draw unrelated pairs from. Give more, "
            "or label some pairs as non-matches."
        )
    log.info("All %d pairs are matches, so %d non-matches were drawn.", len(pairs), len(drawn))
    return [*pairs, *drawn]
