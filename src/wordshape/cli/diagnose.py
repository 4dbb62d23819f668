"""The options of `evaluate` that go beyond one test set and its scores."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from cyclopts import Parameter

from wordshape.cli.options import Files
from wordshape.errors import UserError

if TYPE_CHECKING:
    from wordshape.diagnostics.analyses import Analyser
    from wordshape.diagnostics.finding import Findings
    from wordshape.text.pairs import Layout

System = Callable[[Sequence[str]], list[str]]


@Parameter(name="*")
@dataclass(frozen=True)
class Diagnostics:
    _: KW_ONLY
    novel: Files | None = None
    """The training data, to report the recall of forms and lemmas that its targets lack."""
    winomt: Files | None = None
    """WinoMT's en.txt, and then perhaps en_pro.txt and en_anti.txt."""
    gender_words: str | None = None
    """For --winomt: a JSON file of word lists that tell gender."""
    suite: str | None = None
    """A Morpheval-style suite of contrast, agreement and consistency tests."""
    tagger: str | None = None
    """A shell command that reads lines in the output language and prints CoNLL-U."""
    analyses: str | None = None
    """For --winomt and --suite: the CoNLL-U of --hypotheses, in place of --tagger."""
    language: str | None = None
    """For --novel: the code of the output language, for simplemma's lemmas in place of --tagger."""

    def check(self, *, has_test: bool, has_hypotheses: bool) -> None:
        """Refuse before the work what would fail after it."""
        can_tag = self.tagger or self.analyses
        if self.novel and not (has_test and (self.tagger or self.language)):
            raise UserError("--novel needs references, and --language or --tagger.")
        if self.winomt and not (can_tag or self.gender_words):
            raise UserError("--winomt needs --gender-words, --tagger or --analyses.")
        if self.suite and not can_tag:
            raise UserError("--suite needs --tagger or --analyses.")
        if self.analyses and not has_hypotheses:
            raise UserError("--analyses describes --hypotheses. For a model, give --tagger.")
        if has_hypotheses and has_test + bool(self.winomt) + bool(self.suite) > 1:
            raise UserError("--hypotheses answers one of --references, --winomt and --suite.")

    def recall(self, outputs: list[str], references: list[str], layout: "Layout") -> "Findings":
        from wordshape.diagnostics.analyses import Lemmatiser, Tagger
        from wordshape.diagnostics.novelty import novelty
        from wordshape.text.pairs import stream_pairs

        analyse = Tagger(self.tagger) if self.tagger else Lemmatiser(self.language or "")
        training = list({pair.target: None for pair in stream_pairs(self.novel or (), layout)})
        return novelty(outputs, references, training, analyse)

    def challenges(self, system: System) -> "Findings":
        findings: Findings = {}
        if self.winomt:
            from wordshape.diagnostics.gender import WinoMT

            winomt = WinoMT.read(self.winomt, self.gender_words)
            outputs = system(winomt.sources)
            findings |= winomt.judge(outputs, self._tagger(outputs))
        if self.suite:
            from wordshape.diagnostics.morphology import Suite

            suite = Suite.read(self.suite)
            outputs = system(suite.sources)
            tagger = self._tagger(outputs)
            findings |= suite.judge(outputs, tagger) if tagger else {}
        return findings

    def _tagger(self, outputs: list[str]) -> "Analyser | None":
        from wordshape.diagnostics.analyses import Tagger, read_analyses

        if self.analyses:
            known = dict(zip(outputs, read_analyses(self.analyses, outputs), strict=True))
            return lambda lines: [known[line] for line in lines]
        return Tagger(self.tagger) if self.tagger else None


def stored(hypotheses: str, encoding: str) -> System:
    """A file as a system. A line may also be `source ||| output`, as WinoMT stores them."""
    from wordshape.text.files import read_lines

    def answer(sources: Sequence[str]) -> list[str]:
        lines = list(read_lines(hypotheses, encoding))
        if len(lines) < len(sources) or any(map(str.strip, lines[len(sources) :])):
            raise UserError(
                f"{hypotheses} has {len(lines):,} lines for {len(sources):,} sentences."
            )
        return [line.rpartition(" ||| ")[2] for line in lines[: len(sources)]]

    return answer
