"""The options of `evaluate` that go beyond one test set and its scores."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from cyclopts import Parameter

from wordshape.cli.options import Files
from wordshape.errors import UserError

if TYPE_CHECKING:
    from wordshape.cli.subjects import Outputs, Trained
    from wordshape.diagnostics.analyses import Analyser
    from wordshape.diagnostics.finding import Findings
    from wordshape.text.pairs import Layout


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
        if any(vars(self).values()) and not (self.novel or self.winomt or self.suite):
            raise UserError("Say what to diagnose: --novel, --winomt or --suite.")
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

    def run(self, subject: "Trained | Outputs", test: Files | None, layout: "Layout") -> "Findings":
        from wordshape.diagnostics.analyses import Lemmatiser, Tagger
        from wordshape.diagnostics.gender import WinoMT
        from wordshape.diagnostics.morphology import Suite
        from wordshape.diagnostics.novelty import novelty
        from wordshape.text.pairs import stream_pairs

        findings: Findings = {}
        if self.novel and test:
            analyse = Tagger(self.tagger) if self.tagger else Lemmatiser(self.language or "")
            training = list({pair.target: None for pair in stream_pairs(self.novel, layout)})
            outputs, references = subject.beside_references(test)
            findings |= novelty(outputs, references, training, analyse)
        if self.winomt:
            winomt = WinoMT.read(self.winomt, self.gender_words)
            outputs = subject.answers(winomt.sources, range(len(winomt.sources)))
            findings |= winomt.judge(outputs, self._tagger(subject, winomt.sources))
        if self.suite:
            suite = Suite.read(self.suite)
            if tagger := self._tagger(subject, suite.sources):
                findings |= suite.judge(subject.answers(suite.sources, suite.scored), tagger)
        return findings

    def _tagger(self, subject: "Trained | Outputs", sources: list[str]) -> "Analyser | None":
        from wordshape.diagnostics.analyses import Tagger, read_analyses

        if self.analyses:
            outputs = subject.answers(sources, range(len(sources)))
            known = dict(zip(outputs, read_analyses(self.analyses, outputs), strict=True))
            return lambda lines: [known[line] for line in lines]
        return Tagger(self.tagger) if self.tagger else None
