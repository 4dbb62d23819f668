"""Which source symbols a transducer ties to which target symbols, for many pairs at once."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordshape.diagnostics.alignment import Links, Sides
from wordshape.edit.lattice import SUBSTITUTE, solve
from wordshape.errors import UserError
from wordshape.tasks.transduce.codec import Reading
from wordshape.tasks.transduce.transducer import Transducer, check_alignable
from wordshape.text.pairs import Pair

_LEAST_ATTENTION = 0.15  # As in Libovický and Fraser (2022).
_CELLS = 10_000  # In a batch.


def sides(model: Transducer, pairs: Sequence[Pair]) -> list[Sides]:
    """The symbols that links count."""
    return [(reading.symbols, target) for reading, target in _read(model, pairs)]


def links(model: Transducer, pairs: Sequence[Pair]) -> list[Links]:
    """The substitutions of each best script. Sequence to sequence has attention in their place."""
    if model.graphs:
        raise UserError("An exported model cannot be scored on alignment. Name the original.")
    words, shapes = _read(model, pairs), defaultdict(list)
    for at, (reading, target) in enumerate(words):
        shapes[len(reading.symbols), len(target)].append(at)
    check_alignable(max(map(max, shapes), default=0))
    found: list[Links] = [set() for _ in pairs]
    for (rows, columns), alike in shapes.items():
        size = 1 + _CELLS // ((1 + rows) * (1 + columns))
        for start in range(0, len(alike), size):
            batch = alike[start : start + size]
            are_linked = _are_linked(model, *zip(*(words[at] for at in batch), strict=True))
            for pair, i, j in np.argwhere(are_linked[:, :rows, :columns]).tolist():
                found[batch[pair]].add((i, j))
    return found


def _read(model: Transducer, pairs: Sequence[Pair]) -> list[tuple[Reading, list[str]]]:
    codec = model.codec
    readings = ((codec.read(*codec.fields(source)), target) for source, target in pairs)
    return [(reading, reading.masking(codec.form.target(target))) for reading, target in readings]


def _are_linked(
    model: Transducer, readings: Sequence[Reading], targets: Sequence[list[str]]
) -> NDArray[np.bool_]:
    """(pairs, source, target), for pairs of one shape. An end symbol may follow either side."""
    if model.architecture == "seq2seq":
        attention = model.networks.inspect("attention", model.codec.batch(readings, targets))
        return attention > _LEAST_ATTENTION
    if model.is_neural:
        arcs: NDArray[np.floating] = model.networks.inspect(
            "arcs", model.codec.batch(readings, targets)
        )
    else:
        both = zip(readings, targets, strict=True)
        arcs = np.stack([model.aligner.arcs(reading.symbols, target) for reading, target in both])
    taken = solve(arcs, [np.subtract(arcs.shape[1:3], 1)] * len(arcs), best=True).posteriors
    first = arcs.shape[1] - len(readings[0].symbols)  # As published, a boundary opens the source.
    return taken[:, first:, 1:, SUBSTITUTE] > 0
