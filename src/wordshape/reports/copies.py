"""Plan and make the noisy copies of the test text. Every system gets the same ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from wordshape.noise import KINDS, Achieved, Noise
from wordshape.reports.sentences import Sentences

DEFAULT_KINDS = tuple(kind for kind in KINDS if kind not in ("typo", "upper", "lower", "natural"))
DEFAULT_RATES = (0.1, 0.2, 0.3)
NATURAL_RATES = tuple(tenths / 10 for tenths in range(1, 11))
"""As in the noise sensitivity of Libovický et al. (2022). Tables of errors cover few words."""
SAMPLED_KIND, SAMPLED_RATE, SAMPLED_COPIES = "mixed", 0.4, 5
CLEAN, REAL, SAMPLED = "clean", "real", "sampled"


@dataclass(frozen=True)
class Copy:
    kind: str
    """A kind of noise, or CLEAN, REAL or SAMPLED."""
    rate: float | None
    sources: list[str]
    achieved: list[Achieved]

    @property
    def label(self) -> str:
        return f"{self.kind} text" if self.rate is None else f"{self.kind} at {100 * self.rate:g}%"


def make_copies(
    sentences: Sentences,
    kinds: Sequence[str],
    rates: Sequence[float] | None,
    seed: int,
    noise: Callable[[str, float, int], Noise],
) -> list[Copy]:
    """The clean text first."""

    def noisy(name: str, rate: float, corrupt: Noise) -> Copy:
        return Copy(name, rate, list(map(corrupt, sentences.sources)), corrupt.achieved)

    copies = [Copy(CLEAN, None, sentences.sources, [])]
    if sentences.noisy is not None:
        copies.append(
            Copy(REAL, None, sentences.noisy, [_changed(sentences.sources, sentences.noisy)])
        )
    for kind in kinds:
        for rate in sorted(set(rates or (NATURAL_RATES if kind == "natural" else DEFAULT_RATES))):
            copies.append(noisy(kind, rate, noise(kind, rate, seed)))
    for index in range(SAMPLED_COPIES if SAMPLED_KIND in kinds else 0):
        corrupt = noise(SAMPLED_KIND, SAMPLED_RATE, seed + 1 + index)
        copies.append(noisy(SAMPLED, SAMPLED_RATE, corrupt))
    return copies


def _changed(clean: list[str], noisy: list[str]) -> Achieved:
    pairs = [(one.split(), other.split()) for one, other in zip(clean, noisy, strict=True)]
    edits = sum(Levenshtein.distance(*pair) for pair in pairs)
    return Achieved(REAL, None, "words", edits, sum(len(words) for words, _ in pairs))
