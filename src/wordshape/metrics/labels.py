"""Accuracy and F1, for outputs that are right or wrong as a whole."""

from collections.abc import Sequence

import numpy as np

from wordshape.metrics.measure import Measure, Numbers, References
from wordshape.text.words import tidy


def accuracy(outputs: Sequence[str], references: References) -> Measure:
    given, true = _numbered(outputs, references, {})
    is_right = (given == true).astype(np.float64)
    return Measure("match:exact", len(outputs), lambda w: 100 * (w @ is_right) / w.sum())


def f1(outputs: Sequence[str], references: References, positive: str | None = None) -> Measure:
    """The F1 of the label `positive`, or the mean F1 of all labels that occur on either side."""
    numbers = {} if positive is None else {tidy(positive): 0}
    given, true = _numbered(outputs, references, numbers)

    def weighted(weights: Numbers) -> float:
        hits = np.bincount(true, weights * (given == true), len(numbers))
        uses = np.bincount(true, weights, len(numbers)) + np.bincount(given, weights, len(numbers))
        if positive is not None:
            return float(200 * hits[0] / max(1, uses[0]))
        if "" in numbers and numbers[""] not in true:
            uses[numbers[""]] = 0  # To give no label is a miss, but no label of its own.
        return float(100 * np.mean(2 * hits[uses > 0] / uses[uses > 0]))

    average = "average:macro" if positive is None else f"positive:{positive}"
    return Measure(f"match:exact|{average}", len(outputs), weighted)


def _numbered(
    outputs: Sequence[str], references: References, numbers: dict[str, int]
) -> np.ndarray[tuple[int, ...], np.dtype[np.int64]]:
    """Given and true labels, (2, outputs). Of several references, one that matches is the truth."""
    rows = []
    for output, choices in zip(map(tidy, outputs), references, strict=True):
        truth = output if output in map(tidy, choices) else tidy(choices[0])
        rows.append([numbers.setdefault(label, len(numbers)) for label in (output, truth)])
    return np.array(rows).T
