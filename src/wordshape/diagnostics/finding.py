"""What a diagnostic reports."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordshape.metrics import Estimate, Measure


@dataclass(frozen=True)
class Finding(Estimate):
    count: int
    """The cases that it rests on."""


Findings = dict[str, Finding]
"""A figure that rests on no case is left out."""


def share(name: str, hits: Sequence[float], cases: Sequence[float] | None = None) -> Findings:
    """Hits over cases in percent, with a bootstrap over the items that these lists run along."""
    above = np.array(hits, dtype=np.float64)
    below = np.ones_like(above) if cases is None else np.array(cases, dtype=np.float64)
    if not below.sum():
        return {}
    measure = Measure(
        "", len(above), lambda w: 100 * float(w @ above) / (float(w @ below) or np.nan)
    )
    estimate = Estimate.of(measure.draws)
    return {name: Finding(**vars(estimate), count=int(below.sum()))}
