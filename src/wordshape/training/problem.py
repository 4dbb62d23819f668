"""What the training loop needs from a task."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from torch import Tensor, nn

Position = tuple[int, ...]
"""A place in the endless sequence of batches. The empty tuple is its start."""


class Batch(NamedTuple):
    content: Any
    examples: int
    next: Position
    """Where to continue after this batch."""


class Problem(Protocol):
    module: nn.Module
    """Everything that is trained."""
    examples: int
    """The number of training examples."""
    metric: str
    """The validation score that picks the best weights. Higher is better."""
    seed: int
    hopeless: float
    """A loss from which training counts as diverged."""

    def batches(self, start: Position, stage: int = 0) -> Iterator[Batch]:
        """Endless, and a function of the seed, the position and the curriculum's stage alone."""

    def loss(self, content: Any) -> Tensor: ...

    def validate(self) -> dict[str, float]:
        """Score the module as it stands."""

    def save(self, record: dict[str, float]) -> None:
        """Store the module as it stands, with its line of the metrics log."""
