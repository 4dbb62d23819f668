"""What `evaluate` looks at: models, or files of outputs. The second of each is for `--against`."""

from collections.abc import Sequence
from dataclasses import dataclass

from wordshape.errors import UserError
from wordshape.metrics import Scores, Scoring, score_files
from wordshape.tasks.model import Model
from wordshape.text.files import read_lines
from wordshape.text.pairs import Layout, group_references, read_aligned


@dataclass(frozen=True)
class Trained:
    models: list[Model]
    beam: int | None
    scoring: Scoring
    layout: Layout

    def __post_init__(self) -> None:
        if len({model.task for model in self.models}) > 1:
            raise UserError("A paired test needs two models of one task.")

    def scores(self, test: list[str]) -> list[Scores]:
        pairs = self.models[0].read(test, self.layout)
        return [model.score(pairs, self.scoring, self.beam) for model in self.models]

    def domain(self, files: list[str]) -> Scores:
        return self.scores(files)[0]

    def answers(self, sources: Sequence[str], wanted: Sequence[int]) -> list[str]:
        if self.models[0].task != "translate":
            raise UserError("--novel, --winomt and --suite are for translators.")
        return self.models[0].predict([sources[at] for at in wanted], beam=self.beam)

    def beside_references(self, test: list[str]) -> list[list[str]]:
        found = group_references(self.models[0].read(test, self.layout))
        return [
            self.answers(list(found), range(len(found))),
            [first for first, *_ in found.values()],
        ]


@dataclass(frozen=True)
class Outputs:
    files: list[str]
    sources: str | None
    scoring: Scoring
    layout: Layout

    def scores(self, references: list[str]) -> list[Scores]:
        sources, encoding = self.sources, self.layout.encoding
        return score_files(self.files, references, self.scoring, sources=sources, encoding=encoding)

    def domain(self, files: list[str]) -> Scores:
        return score_files(files[:1], files[1:], self.scoring, encoding=self.layout.encoding)[0]

    def answers(self, sources: Sequence[str], wanted: Sequence[int]) -> list[str]:
        """A line may also be `source ||| output`, as WinoMT stores them."""
        file = self.files[0]
        lines = list(read_lines(file, self.layout.encoding))
        if len(lines) < len(sources) or any(map(str.strip, lines[len(sources) :])):
            raise UserError(f"{file} has {len(lines):,} lines for {len(sources):,} sentences.")
        return [lines[at].rpartition(" ||| ")[2] for at in wanted]

    def beside_references(self, references: list[str]) -> list[list[str]]:
        return read_aligned([self.files[0], references[0]], self.layout.encoding)
