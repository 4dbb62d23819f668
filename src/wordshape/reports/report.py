"""What a stress test found. `report.json` holds exactly these fields."""

from dataclasses import dataclass

from wordshape.errors import UserError
from wordshape.metrics import Estimate
from wordshape.noise import Achieved


@dataclass(frozen=True)
class Cell:
    kind: str
    rate: float | None
    """None for the user's real noise."""
    achieved: list[Achieved]
    score: Estimate
    kept: Estimate | None
    """The score as a percentage of the clean score. None if that is zero."""

    @property
    def label(self) -> str:
        return self.kind if self.rate is None else f"{self.kind} {100 * self.rate:g}%"


@dataclass(frozen=True)
class FiveScores:
    """The row of Wang et al. (2020). p, 2p and 3p average the four single edits at 10, 20, 30%."""

    clean: float
    natural: float | None
    """None without a table of errors. The deviation is then that of the other four."""
    p: float
    p2: float
    p3: float
    std: float


@dataclass(frozen=True)
class Example:
    kind: str
    rate: float | None
    source: str
    noisy_source: str
    reference: str | None
    output: str
    noisy_output: str
    chrf_lost: float


@dataclass(frozen=True)
class Result:
    """One system's part of the report."""

    name: str
    clean: Estimate
    cells: list[Cell]
    sensitivity: dict[str, Estimate | None]
    """For each kind, slope over intercept of the line through score against rate."""
    sampled_chrf: Estimate | None
    five_scores: FiveScores | None
    worst: list[Example]
    ignores_input: bool
    """It gave one output for nearly all sources, which makes it look perfectly robust."""


@dataclass(frozen=True)
class Report:
    metric: str
    signature: str
    sentences: int
    has_references: bool
    """If not, each system is scored against its own output on the clean text."""
    seed: int
    systems: list[Result]

    def failures(self, least_kept: float) -> list[str]:
        """What keeps less than this percentage of its clean score. Up to 1, it is a share."""
        floor = as_percentage(least_kept)
        found = [f"{s.name} ignores its input" for s in self.systems if s.ignores_input]
        for system in self.systems:
            for cell in system.cells:
                if cell.kept is None:
                    found.append(f"{system.name} scores nothing on clean text")
                elif cell.kept.value < floor:
                    found.append(f"{system.name} keeps {cell.kept.value:.1f}% on {cell.label}")
        return list(dict.fromkeys(found))


def as_percentage(least_kept: float) -> float:
    if not 0 <= least_kept <= 100:
        raise UserError("--fail-under takes the percentage of the clean score to keep, such as 85.")
    return 100 * least_kept if least_kept <= 1 else least_kept
