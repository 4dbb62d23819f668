"""Numbers that a network in PyTorch and its exported graph must share."""

IMPOSSIBLE = -1e4
"""Stands for log 0. Infinity would make gradients NaN, and a larger number would cost precision."""
LEAST_VARIANCE = 0.1
"""Of a pooled filter, in prediction. `FilterNorm` says why."""
NGRAM_GAIN = 8.0
"""Lets the n-grams, each of which is met seldom, learn at the networks' rate."""
SINKHORN_STEPS = 20
