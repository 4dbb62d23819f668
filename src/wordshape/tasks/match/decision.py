"""Turn scores into probabilities, and choose the threshold at which a pair counts as a match."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordshape.edit.lattice import Floats
from wordshape.tasks.calibration import Calibration


@dataclass(frozen=True)
class Decision:
    """A logistic regression over one or more scores of a pair."""

    weights: list[float]
    bias: float = 0.0
    threshold: float = 0.5

    @classmethod
    def fit(cls, scores: Floats, is_match: NDArray[np.bool_], invented: Floats) -> "Decision":
        """`invented` are the scores of more matches, which have no say in the threshold."""
        every, labels = np.vstack([scores, invented]), np.append(is_match, [1] * len(invented))
        mean, spread = every.mean(axis=0), every.std(axis=0).clip(min=0.05)
        standard = ((every - mean) / spread).T
        fitted = Calibration.fit(np.stack([0 * standard, standard], axis=-1), labels.astype(int))
        weights = fitted.scales / spread
        plain = cls(weights.tolist(), float(fitted.biases[1] - fitted.biases[0] - weights @ mean))
        return cls(plain.weights, plain.bias, best_threshold(plain.probabilities(scores), is_match))

    def logits(self, scores: Floats) -> Floats:
        logits: Floats = scores @ np.array(self.weights) + self.bias
        return logits

    def probabilities(self, scores: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -self.logits(scores)))


def best_threshold(probabilities: Floats, is_match: NDArray[np.bool_]) -> float:
    """The one with the highest F1, halfway between two neighbouring probabilities."""
    values, groups, sizes = np.unique(-probabilities, return_inverse=True, return_counts=True)
    f1 = 2 * np.bincount(groups, is_match).cumsum() / (sizes.cumsum() + is_match.sum())
    return float(-np.append(values, 0)[f1.argmax() :][:2].mean())
