"""Accuracy and F1, for outputs that are right or wrong as a whole."""

from collections.abc import Sequence

import numpy as np

from wordshape.metrics.measure import Measure, Numbers, References
from wordshape.text.words import tidy


def accuracy(outputs: Sequence[str], references: References) -> Measure:
    given, true = _numbered(outputs, references)
    is_right = (given == true).astype(np.float64)
    return Measure("match:exact", len(outputs), lambda w: 100 * (w @ is_right) / w.sum())


def f1(outputs: Sequence[str], references: References) -> Measure:
    """The mean F1 of all labels that occur on either side."""
    given, true = _numbered(outputs, references)
    labels = 1 + max(given.max(), true.max())

    def weighted(weights: Numbers) -> float:
        hits = np.bincount(true, weights * (given == true), labels)
        uses = np.bincount(true, weights, labels) + np.bincount(given, weights, labels)
        return float(100 * np.mean(2 * hits[uses > 0] / uses[uses > 0]))

    return Measure("match:exact|average:macro", len(outputs), weighted)


def _numbered(
    outputs: Sequence[str], references: References
) -> np.ndarray[tuple[int, ...], np.dtype[np.int64]]:
    """Given and true labels, (2, outputs). Of several references, one that matches is the truth."""
    numbers: dict[str, int] = {}
    rows = []
    for output, choices in zip(map(tidy, outputs), references, strict=True):
        truth = output if output in map(tidy, choices) else tidy(choices[0])
        rows.append([numbers.setdefault(label, len(numbers)) for label in (output, truth)])
    return np.array(rows).T
