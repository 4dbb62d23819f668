"""Turn the logits of one or more networks into probabilities that can be taken at their word."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Calibration:
    """A temperature for each network and a bias for each label."""

    scales: list[float]
    biases: list[float]

    @classmethod
    def fit(cls, logits: Floats, labels: NDArray[np.int64]) -> "Calibration":
        """`logits` is (networks, texts, labels).

        A few rows that are all classified rightly do not prove certainty. So the targets are
        softened by the rule of succession, as in Platt (1999), and priors pull to plain averaging.
        """
        from scipy.optimize import minimize

        count, texts, classes = logits.shape
        doubt = 1 / (texts + 2)
        targets = np.full((texts, classes), doubt / classes)
        targets[np.arange(texts), labels] += 1 - doubt
        start = np.concatenate([np.full(count, 1 / max(1, count)), np.zeros(classes)])

        def loss(values: Floats) -> tuple[float, Floats]:
            log_probs = cls(list(values[:count]), list(values[count:])).log_probs(logits)
            errors, drift = np.exp(log_probs) - targets, values - start
            gradient = np.concatenate([(logits * errors).sum(axis=(1, 2)), errors.sum(axis=0)])
            return -(targets * log_probs).sum() + drift @ drift, gradient + 2 * drift

        found = minimize(loss, start, jac=True, method="L-BFGS-B").x
        return cls(found[:count].tolist(), found[count:].tolist())

    def log_probs(self, logits: Floats) -> Floats:
        mixed = np.tensordot(self.scales, logits, axes=1) + self.biases
        mixed -= mixed.max(axis=1, keepdims=True)
        log_probs: Floats = mixed - np.log(np.exp(mixed).sum(axis=1, keepdims=True))
        return log_probs
