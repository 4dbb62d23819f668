"""Training losses."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class _SmoothedCrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, logits: Tensor, labels: Tensor, weights: Tensor, smoothing: float) -> Any:
        log_probs = logits.log_softmax(dim=-1)
        correct = log_probs.gather(1, labels[:, None])[:, 0].float()
        losses = -(1 - smoothing) * correct - smoothing * log_probs.mean(dim=-1).float()
        gradient = log_probs.exp_().sub_(smoothing / logits.shape[1])
        at_label = correct.exp() - smoothing / logits.shape[1] - (1 - smoothing)
        gradient.scatter_(1, labels[:, None], at_label[:, None].to(gradient.dtype))
        ctx.save_for_backward(gradient, weights)
        return (losses * weights).sum()

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Any:
        gradient, weights = ctx.saved_tensors
        return gradient.mul_((upstream * weights)[:, None].to(gradient.dtype)), None, None, None


def cross_entropy(logits: Tensor, labels: Tensor, weights: Tensor, smoothing: float) -> Tensor:
    """The weighted sum of label-smoothed losses over (rows, classes).

    It equals PyTorch's, but fills one array of that size where PyTorch fills five in float32.
    """
    return _SmoothedCrossEntropy.apply(logits, labels, weights, smoothing)


class CleanWordLoss(nn.Module):
    """Asks the vector of a noisy word which clean word it came from.

    This pulls a word's misspellings together and speeds up the reader's learning. The softmax
    runs over the batch's candidates only.
    """

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.words = nn.Embedding(words, width)
        nn.init.zeros_(self.words.weight)

    def forward(self, vectors: Tensor, candidates: Tensor, answers: Tensor) -> Tensor:
        logits = F.linear(vectors, self.words(candidates))
        weights = torch.full_like(answers, 1 / max(1, len(answers)), dtype=torch.float32)
        return cross_entropy(logits, answers, weights, 0.0)
